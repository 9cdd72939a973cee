package serve

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/danielgtaylor/huma/v2"

	"rocky/tools/api"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

func TestOpenAPIIsCurrent(t *testing.T) {
	generated, err := json.MarshalIndent(openAPI(new(Server).allRoutes()), "", "  ")
	if generated = append(generated, '\n'); err == nil && *update {
		specification, err = generated, os.WriteFile("openapi.json", generated, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(generated, specification) {
		t.Error("openapi.json is not that of the routes; run go generate ./tools/serve")
	}
}

// openAPI describes the routes, with schemas made from their Go types.
func openAPI(routes []route) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	content := func(t reflect.Type) map[string]*huma.MediaType {
		if t == nil {
			return nil
		}
		return map[string]*huma.MediaType{"application/json": {Schema: schemas.Schema(t, true, "")}}
	}
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0", Info: &huma.Info{Title: "rocky", Version: api.Version},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}},
	}
	for _, r := range routes {
		operation := &huma.Operation{
			Method: r.method, Path: r.path, Summary: r.summary, OperationID: operationID(r), Parameters: parameters(r),
			Responses: map[string]*huma.Response{
				strconv.Itoa(r.status): {Description: http.StatusText(r.status), Content: content(r.reply)},
				"default":              {Description: "A failure", Content: content(reflect.TypeFor[ErrorEnvelope]())},
			},
		}
		if r.body != nil {
			operation.RequestBody = &huma.RequestBody{Content: content(r.body)}
		}
		if !r.open {
			operation.Security = []map[string][]string{{"token": {}}}
		}
		document.AddOperation(operation)
	}
	for t := range schemaTypes(schemas) {
		loosen(t, schemas.Schema(t, false, ""))
	}
	return document
}

func schemaTypes(schemas huma.Registry) map[reflect.Type]bool {
	types := map[reflect.Type]bool{}
	for name := range schemas.Map() {
		if t := schemas.TypeFromRef("#/components/schemas/" + name); t != nil && t.Name() != "" {
			types[t] = true
		}
	}
	for _, schema := range schemas.Map() {
		schema.AdditionalProperties = nil // a later version may add fields
	}
	return types
}

// loosen says what encoding/json does and huma does not know: a nil pointer or map is null,
// and a nil embedded pointer leaves out its fields.
func loosen(t reflect.Type, schema *huma.Schema) {
	optional := map[string]bool{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		optional[name] = len(field.Index) > 1 && t.Field(field.Index[0]).Type.Kind() == reflect.Pointer
		if kind := field.Type.Kind(); kind == reflect.Map || kind == reflect.Pointer && property.Ref != "" {
			schema.Properties[name] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
	}
	var required []string
	for _, name := range schema.Required {
		if !optional[name] {
			required = append(required, name)
		}
	}
	schema.Required = required
}

// schemaName tells apart the types of one name in two packages.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if from := path.Base(t.PkgPath()); t.Name() != "" && from != "api" {
		return from + "." + name
	}
	return name
}

func operationID(r route) string {
	words := strings.FieldsFunc(strings.TrimPrefix(r.path, prefix), func(c rune) bool { return !unicode.IsLetter(c) })
	return strings.ToLower(r.method) + "-" + strings.Join(words, "-")
}

func parameters(r route) (all []*huma.Param) {
	add := func(in string, names ...string) {
		for _, name := range names {
			all = append(all, &huma.Param{Name: name, In: in, Required: in == "path", Schema: &huma.Schema{Type: huma.TypeString}})
		}
	}
	for segment := range strings.SplitSeq(r.path, "/") {
		if strings.HasPrefix(segment, "{") {
			add("path", strings.Trim(segment, "{}"))
		}
	}
	add("query", r.query...)
	add("header", r.headers...)
	return all
}
