package graphql_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"rocky/tools/api"
	"rocky/tools/graphql"
)

// newAsker runs a project that has one of each type of the schema.
func newAsker(t *testing.T) func(query string) *graphql.Response {
	var options api.Options
	options.Dir = t.TempDir()
	for name, text := range map[string]string{
		"rocky.toml":    "[adapter]\ntype = 'duckdb'\n[exposure.report]\ndepends_on = ['a', 'b']",
		"models/a.sql":  "SELECT 1 AS x, 2 AS y",
		"models/a.toml": "tags = { k = 'v' }\ntests = [{ type = 'unique', column = 'x' }]",
		"models/b.sql":  "SELECT * FROM a WHERE y > 0",
		"models/c.sql":  "SELECT absent FROM b",
	} {
		path := filepath.Join(options.Dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	if run, err := api.Run(t.Context(), options, api.RunRequest{Selection: api.Selection{Model: "a"}}); err != nil || run.Status != api.Success {
		t.Fatal(run, err)
	}
	return func(query string) *graphql.Response {
		response, err := api.WithView(t.Context(), options, func(view *api.View) (*graphql.Response, error) {
			return graphql.Execute(t.Context(), view, options, graphql.Request{Query: query}), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return response
	}
}

func TestEveryFieldHasAResolver(t *testing.T) {
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: graphql.Schema})
	arguments := map[string]string{"Query.model": `(name: "a")`, "Query.run": `(id: "latest")`, "Model.column": `(name: "x")`, "Query.__type": `(name: "Query")`}
	var everything func(name string, above []string) string
	everything = func(name string, above []string) string {
		var fields []string
		for _, field := range schema.Types[name].Fields {
			inner, kind := "", schema.Types[field.Type.Name()].Kind
			if kind == ast.Object && strings.Contains(strings.Join(above, " ")+" "+name+" ", field.Type.Name()+" ") {
				inner = "{ __typename }"
			} else if kind == ast.Object {
				inner = everything(field.Type.Name(), append(above, name))
			}
			fields = append(fields, name+"_"+field.Name+": "+field.Name+arguments[name+"."+field.Name]+inner)
		}
		return "{ " + strings.Join(fields, " ") + " }"
	}
	response := newAsker(t)(everything("Query", nil))
	if response.Errors != nil {
		t.Fatal(response.Errors)
	}
	for name, definition := range schema.Types {
		for _, field := range definition.Fields {
			if !strings.Contains(string(response.Data), `"`+name+"_"+field.Name+`":`) {
				t.Errorf("%s.%s was not answered", name, field.Name)
			}
		}
	}
}

func TestTheStandardIntrospectionQuery(t *testing.T) {
	if response := newAsker(t)(introspection.Query); !strings.Contains(string(response.Data), `"kind":"OBJECT","name":"Lineage"`) {
		t.Errorf("%v\n%.500s", response.Errors, response.Data)
	}
}

func TestDepthAndCostAreBounded(t *testing.T) {
	ask := newAsker(t)
	nested := func(open string, n int) string {
		return `{ model(name: "b") { ` + strings.Repeat(open, n) + "name" + strings.Repeat("}", n*strings.Count(open, "{")) + " } }"
	}
	for query, want := range map[string]string{
		nested("parents { children { ", 12):                   "more than 20 deep",
		"{ models { " + strings.Repeat("name ", 6000) + "} }": "token limit",
		`{ models { ...A } } fragment A on Model { ...A }`:    "within itself",
		`{ models { ...A } } fragment A on Model { ` + aliased("columns { model { ...B } }") + `} fragment B on Model { ` + aliased("columns { model { ...C } }") +
			`} fragment C on Model { ` + aliased("columns { model { ...D } }") + `} fragment D on Model { ` + aliased("columns { name }") + "}": "costs more than",
	} {
		if response := ask(query); response.Data != nil || !strings.Contains(response.Errors[0].Message, want) {
			t.Errorf("%.60s gives %v, want %q", query, response.Errors, want)
		}
	}
}

func aliased(field string) (fields string) {
	for letter := 'a'; letter <= 'z'; letter++ {
		fields += string(letter) + ": " + field + " "
	}
	return fields
}
