package config

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/dialect"
)

// Schema is the keys of one kind of file, for an editor. It is read from the type that the file decodes into.
type Schema struct{ root reflect.Type }

// Key is one key of a table.
type Key struct {
	Name, Takes string
	IsTable     bool
}

// SchemaOf goes by a file's path. A query's file has that of a sidecar.
func SchemaOf(file string) Schema {
	switch name := strings.ToLower(path.Base(file)); {
	case name == "rocky.toml":
		return Schema{reflect.TypeFor[Project]()}
	case name == DefaultsFile:
		return Schema{reflect.TypeFor[Defaults]()}
	case name == DefinitionsFile:
		return Schema{reflect.TypeFor[map[string]Test]()}
	case strings.HasSuffix(name, ContractSuffix):
		return Schema{reflect.TypeFor[Contract]()}
	case path.Base(path.Dir(file)) == GroupsFolder && path.Ext(name) == ".toml":
		return Schema{reflect.TypeFor[Group]()}
	case strings.HasPrefix(file, "seeds/"):
		return Schema{reflect.TypeFor[Seed]()}
	}
	return Schema{reflect.TypeFor[Model]()}
}

// IsSidecar reports whether the schema is that of a model's own config.
func (s Schema) IsSidecar() bool { return s.root == reflect.TypeFor[Model]() }

// at returns the type under a key, or nil. An [adapter] or a [pipeline] may leave out its name.
func (s Schema) at(key []string) reflect.Type {
	if s.root == reflect.TypeFor[Project]() && len(key) > 0 && (key[0] == "adapter" || key[0] == "pipeline") {
		unnamed := slices.Concat(key[:1], []string{DefaultName}, key[1:])
		if depth, t := follow(s.root, unnamed); depth == len(unnamed) {
			return element(t)
		}
	}
	if depth, t := follow(s.root, key); depth == len(key) {
		return element(t)
	}
	return nil
}

// Keys returns those of a table, by name.
func (s Schema) Keys(table []string) (keys []Key) {
	t := s.at(table)
	if t == nil {
		return nil
	}
	byName := fields(t)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		kind := element(byName[name]).Kind()
		key := Key{Name: name, IsTable: kind == reflect.Struct || kind == reflect.Map}
		if kind != reflect.Interface {
			key.Takes = describe(byName[name])
		}
		if !strings.Contains(name, ".") {
			keys = append(keys, key)
		}
	}
	return keys
}

// IsFlag reports whether a key takes true or false.
func (s Schema) IsFlag(key []string) bool { return s.at(key) == reflect.TypeFor[bool]() }

// Values returns the strings that a key can have, if they are few.
func (s Schema) Values(key []string) []string {
	if len(key) == 0 {
		return nil
	}
	switch name, table := key[len(key)-1], s.at(key[:len(key)-1]); {
	case s.at(key) == nil:
	case name == "type" && table == reflect.TypeFor[Strategy]():
		return slices.Sorted(maps.Keys(strategyKeys))
	case name == "type" && table == reflect.TypeFor[Test]():
		return slices.Sorted(maps.Keys(testKeys))
	case name == "type" && table == reflect.TypeFor[Adapter]():
		return slices.Collect(dialect.Names())
	case name == "type" && table == reflect.TypeFor[Pipeline]():
		return []string{Transformation, Replication}
	case table == reflect.TypeFor[diag.Levels]():
		return diag.LevelNames()
	case table.Kind() == reflect.Struct:
		return map[string][]string{
			"severity": {"error", "warning"}, "granularity": {"hour", "day", "month", "year"}, "layout": {DbtLayout},
			"on_schema_change": {"fail", AppendNewColumns, SyncAllColumns, IgnoreNewColumns}, "on_failure": {Abort, Warn, Ignore},
			"op": {"sum", "count", "avg", "min", "max"}, "cmp": {"lt", "lte", "gt", "gte", "eq", "ne"},
			"target_dialect": {"databricks", "snowflake", "bigquery", "duckdb"},
		}[name]
	}
	return nil
}
