package graphql

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// executor writes the answer to a valid query. A field is the Go method or field of its name, in any case.
// The schema has no interfaces or unions, so every fragment applies.
type executor struct {
	ctx       context.Context
	variables map[string]any
	out       bytes.Buffer
	scalars   *json.Encoder
	spent     int
	members   map[member]resolver
}

type member struct {
	owner reflect.Type
	name  string
}

// resolver is a method's index, or else a field's.
type resolver struct {
	method int
	field  []int
}

func newExecutor(ctx context.Context, variables map[string]any) *executor {
	e := &executor{ctx: ctx, variables: variables, members: map[member]resolver{}}
	e.scalars = json.NewEncoder(&e.out)
	e.scalars.SetEscapeHTML(false)
	return e
}

func (e *executor) spend(cost int) error {
	if e.spent += cost; e.spent > maxCost {
		return fmt.Errorf("the query costs more than %d values; ask for fewer fields, or page with first and offset", maxCost)
	}
	return e.ctx.Err()
}

// selected is a field, with the selections of every mention of it.
type selected struct {
	*ast.Field
	selections ast.SelectionSet
}

func (e *executor) collect(fields []selected, set ast.SelectionSet, spread map[string]bool) []selected {
	for _, selection := range set {
		e.spent++
		switch s := selection.(type) {
		case *ast.Field:
			if !e.includes(s.Directives) {
				continue
			}
			if i := slices.IndexFunc(fields, func(f selected) bool { return f.Alias == s.Alias }); i >= 0 {
				fields[i].selections = slices.Concat(fields[i].selections, s.SelectionSet)
			} else {
				fields = append(fields, selected{s, s.SelectionSet})
			}
		case *ast.InlineFragment:
			if e.includes(s.Directives) {
				fields = e.collect(fields, s.SelectionSet, spread)
			}
		case *ast.FragmentSpread:
			if e.includes(s.Directives) && !spread[s.Name] {
				spread[s.Name] = true
				fields = e.collect(fields, s.Definition.SelectionSet, spread)
			}
		}
	}
	return fields
}

func (e *executor) includes(directives ast.DirectiveList) bool {
	return !slices.ContainsFunc(directives, func(d *ast.Directive) bool {
		condition := d.ArgumentMap(e.variables)["if"]
		return d.Name == "skip" && condition == true || d.Name == "include" && condition == false
	})
}

func (e *executor) object(object reflect.Value, typeName string, set ast.SelectionSet, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("the query is nested more than %d deep", maxDepth)
	}
	e.out.WriteByte('{')
	for i, field := range e.collect(nil, set, map[string]bool{}) {
		if i > 0 {
			e.out.WriteByte(',')
		}
		e.out.WriteString(`"` + field.Alias + `":`) // a name holds only letters, digits and _
		value, err := e.resolve(object, typeName, field.Field)
		if err != nil {
			return gqlerror.ErrorPosf(field.Position, "%s: %v", field.Alias, err)
		}
		if err := e.value(value, field.Definition.Type, field.selections, depth); err != nil {
			return err
		}
	}
	e.out.WriteByte('}')
	return nil
}

func (e *executor) value(value reflect.Value, t *ast.Type, set ast.SelectionSet, depth int) error {
	if err := e.spend(1); err != nil {
		return err
	}
	switch kind := value.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice && !t.NonNull) && value.IsNil():
		e.out.WriteString("null")
	case t.Elem != nil:
		e.out.WriteByte('[')
		for i := range value.Len() {
			if i > 0 {
				e.out.WriteByte(',')
			}
			if err := e.value(value.Index(i), t.Elem, set, depth); err != nil {
				return err
			}
		}
		e.out.WriteByte(']')
	case len(set) > 0:
		if kind != reflect.Pointer {
			value = value.Addr()
		}
		return e.object(value, t.NamedType, set, depth+1)
	default:
		before := e.out.Len()
		if err := e.scalars.Encode(value.Interface()); err != nil {
			return err
		}
		e.out.Truncate(e.out.Len() - len("\n"))
		e.spent += (e.out.Len() - before) / 100
	}
	return nil
}

func (e *executor) resolve(object reflect.Value, typeName string, field *ast.Field) (reflect.Value, error) {
	switch field.Name {
	case "__typename":
		return reflect.ValueOf(typeName), nil
	case "__schema":
		return reflect.ValueOf(introspection.WrapSchema(schema())), nil
	case "__type":
		name, _ := field.ArgumentMap(e.variables)["name"].(string)
		return reflect.ValueOf(introspection.WrapTypeFromDef(schema(), schema().Types[name])), nil
	}
	key := member{object.Type(), field.Name}
	found, known := e.members[key]
	if !known {
		found = findResolver(key)
		e.members[key] = found
	}
	if found.field != nil {
		return object.Elem().FieldByIndex(found.field), nil
	}
	method := object.Method(found.method)
	arguments, err := e.arguments(method.Type(), field)
	if err != nil {
		return reflect.Value{}, err
	}
	results := method.Call(arguments)
	if len(results) > 1 && !results[1].IsNil() {
		return reflect.Value{}, results[1].Interface().(error)
	}
	return results[0], nil
}

func findResolver(m member) resolver {
	matches := func(name string) bool { return strings.EqualFold(name, m.name) }
	for i := range m.owner.NumMethod() {
		if matches(m.owner.Method(i).Name) {
			return resolver{method: i}
		}
	}
	field, _ := m.owner.Elem().FieldByNameFunc(matches) // a test asks for every field of the schema
	return resolver{field: field.Index}
}

// arguments gives a method as many as it takes, in the schema's order. JSON converts each to its Go type.
func (e *executor) arguments(method reflect.Type, field *ast.Field) ([]reflect.Value, error) {
	if method.NumIn() == 0 {
		return nil, nil
	}
	given, arguments := field.ArgumentMap(e.variables), make([]reflect.Value, method.NumIn())
	for i := range arguments {
		definition := field.Definition.Arguments[i]
		value, argument := given[definition.Name], reflect.New(method.In(i))
		if text, isOne := value.(string); isOne && definition.Type.Elem != nil { // GraphQL takes one value for a list
			value = []string{text}
		}
		text, err := json.Marshal(value)
		if err == nil {
			err = json.Unmarshal(text, argument.Interface())
		}
		if err != nil {
			return nil, fmt.Errorf("%s is not a value for %s", text, definition.Name)
		}
		arguments[i] = argument.Elem()
	}
	return arguments, nil
}
