package config

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"rocky/artifacts/diag"
)

// follow walks a key down a decoding target. It returns how many parts fit, and the type that they lead to.
func follow(schema reflect.Type, key []string) (int, reflect.Type) {
	for depth, part := range key {
		schema = element(schema)
		if schema.Kind() == reflect.Map {
			schema = schema.Elem()
		} else if field, known := fields(schema)[part]; known {
			schema = field
		} else {
			return depth, schema
		}
	}
	return len(key), schema
}

func element(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t
}

func fields(t reflect.Type) map[string]reflect.Type {
	byKey := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				byKey[key] = field.Type
			}
		}
	}
	return byKey
}

func explainKey(schema reflect.Type, key, planned []string, at diag.Location) diag.Diagnostic {
	depth, table := follow(schema, key)
	key = key[:min(depth+1, len(key))]
	name := strings.Join(key, ".")
	for _, pattern := range planned {
		if matched, _ := path.Match(pattern, name); matched {
			return diag.New(diag.Unsupported, at, "%q is not supported yet", name).WithHelp("remove it; it would have no effect")
		}
	}
	known := slices.Sorted(maps.Keys(fields(table)))
	return diag.New(diag.BadConfig, at, "unknown key %q", name).WithHelp(diag.Choices(key[len(key)-1], slices.Values(known)))
}

func explainType(schema reflect.Type, key []string, at diag.Location) diag.Diagnostic {
	depth, wanted := follow(schema, key)
	return diag.New(diag.BadConfig, at, "%q must be %s", strings.Join(key[:depth], "."), describe(wanted))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Slice:
		return "a list, each item " + describe(t.Elem())
	case reflect.Struct, reflect.Map:
		return "a table"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	}
	return "a number"
}

// oneOf checks a value against its choices. The empty value passes.
func (d Document) oneOf(value string, key []string, choices ...string) diag.List {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	problem := diag.New(diag.BadConfig, d.LocateText(value, key...), "%s cannot be %q", strings.Join(key, "."), value)
	return diag.List{problem.WithHelp(diag.Choices(value, slices.Values(choices)))}
}

// checkKeys holds the settings of a table to the keys that its type has. Those that it needs end in "!".
func (d Document) checkKeys(settings any, keys, table, what string) (problems diag.List) {
	stray, lacking := compareKeys(settings, keys)
	for _, key := range stray {
		problems = append(problems, d.problem([]string{table, key}, "%q has no meaning for %s", key, what))
	}
	for _, key := range lacking {
		problems = append(problems, d.problem([]string{table, "type"}, "%s needs %q", what, key))
	}
	return problems
}

func compareKeys(settings any, keys string) (stray, lacking []string) {
	allowed, set := strings.Fields(keys), setKeys(reflect.Indirect(reflect.ValueOf(settings)))
	for _, key := range set {
		if key != "type" && !slices.Contains(allowed, key) && !slices.Contains(allowed, key+"!") {
			stray = append(stray, key)
		}
	}
	for _, key := range allowed {
		if key, needed := strings.CutSuffix(key, "!"); needed && !slices.Contains(set, key) {
			lacking = append(lacking, key)
		}
	}
	return stray, lacking
}

// setKeys returns the keys of a settings struct that have a value.
func setKeys(settings reflect.Value) (keys []string) {
	for i := range settings.NumField() {
		switch field := settings.Type().Field(i); {
		case field.Anonymous:
			keys = append(keys, setKeys(settings.Field(i))...)
		case field.IsExported() && !settings.Field(i).IsZero():
			keys = append(keys, field.Tag.Get("toml"))
		}
	}
	return keys
}
