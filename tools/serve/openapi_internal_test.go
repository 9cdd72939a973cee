package serve

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"net/http"
	"os"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/invopop/jsonschema"

	"rocky/tools/api"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

func TestOpenAPIIsCurrent(t *testing.T) {
	generated, err := json.MarshalIndent(openAPI(new(Server).allRoutes()), "", "  ")
	if generated = append(bytes.ReplaceAll(generated, []byte("#/$defs/"), []byte("#/components/schemas/")), '\n'); err == nil && *update {
		specification, err = generated, os.WriteFile("openapi.json", generated, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(generated, specification) {
		t.Error("openapi.json is not that of the routes; run go generate ./tools/serve")
	}
}

type object = map[string]any

// openAPI describes the routes, with schemas made from their Go types.
func openAPI(routes []route) object {
	schemas, types := jsonschema.Definitions{}, map[string]reflect.Type{}
	reflector := jsonschema.Reflector{AllowAdditionalProperties: true, Anonymous: true, Namer: func(t reflect.Type) string {
		name := schemaName(t)
		types[name] = t
		return name
	}}
	holding := func(description string, t reflect.Type) object {
		if t == nil {
			return object{"description": description}
		}
		schema := reflector.ReflectFromType(t)
		maps.Copy(schemas, schema.Definitions)
		return object{"description": description, "content": object{"application/json": object{"schema": object{"$ref": schema.Ref}}}}
	}
	paths := map[string]object{}
	for _, r := range routes {
		operation := object{"summary": r.summary, "operationId": operationID(r), "parameters": parameters(r), "responses": object{
			strconv.Itoa(r.status): holding(http.StatusText(r.status), r.reply),
			"default":              holding("A failure", reflect.TypeFor[ErrorEnvelope]()),
		}}
		if r.body != nil {
			operation["requestBody"] = holding("Fields that are not known are ignored", r.body)
		}
		if !r.open {
			operation["security"] = []object{{"token": []string{}}}
		}
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = operation
	}
	for name, schema := range schemas {
		if types[name].Kind() == reflect.Struct {
			loosen(types[name], schema)
		}
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "rocky", "version": api.Version}, "paths": paths,
		"components": object{"schemas": schemas, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}
}

// loosen adds what encoding/json does and the reflector does not know: a nil pointer, map or slice
// is null, and a nil embedded pointer leaves out its fields.
func loosen(t reflect.Type, schema *jsonschema.Schema) {
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		property, listed := schema.Properties.Get(name)
		if kind := field.Type.Kind(); listed && options == "" && (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice) {
			schema.Properties.Set(name, &jsonschema.Schema{AnyOf: []*jsonschema.Schema{property, {Type: "null"}}})
		}
		if options != "" || len(field.Index) > 1 && t.Field(field.Index[0]).Type.Kind() == reflect.Pointer {
			schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
		}
	}
}

// schemaName tells apart the types of one name in two packages.
func schemaName(t reflect.Type) string {
	if from := path.Base(t.PkgPath()); t.Name() != "" && from != "api" {
		return from + "." + t.Name()
	}
	return t.Name()
}

func operationID(r route) string {
	words := strings.FieldsFunc(strings.TrimPrefix(r.path, prefix), func(c rune) bool { return !unicode.IsLetter(c) })
	return strings.ToLower(r.method) + "-" + strings.Join(words, "-")
}

func parameters(r route) []object {
	all := []object{}
	add := func(in string, names ...string) {
		for _, name := range names {
			all = append(all, object{"name": name, "in": in, "required": in == "path", "schema": object{"type": "string"}})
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
