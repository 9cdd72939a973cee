package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
)

// Source is a schema whose name starts with a replication pipeline's prefix.
type Source struct {
	ID, Schema string
	// Type is that of the adapter which found it.
	Type       string
	Components []config.Component
	Tables     []resolve.Relation
	// Err says why its name does not fit the pattern, or why its tables are not known. It then has no components.
	Err error
}

// Sources gives each schema that was found its components, and the relations that the warehouse has for its tables.
// A table that the warehouse does not have yet is listed with no columns, so that a run names it.
func Sources(p *config.Pipeline, found []adapter.Discovered, relations []resolve.Relation, catalog string) (sources []Source) {
	key := func(schema, table string) [2]string { return [2]string{ident.Lower(schema), ident.Lower(table)} }
	held, exact := map[[2]string]resolve.Relation{}, map[ident.Table]resolve.Relation{}
	for _, relation := range relations {
		if name := relation.Name; ident.EqualFold(name.Catalog, catalog) {
			held[key(name.Schema, name.Name)], exact[ident.Table{Schema: name.Schema, Name: name.Name}] = relation, relation
		}
	}
	for _, schema := range found {
		source := Source{ID: schema.ID, Schema: schema.Schema, Type: schema.Type}
		if source.Components, source.Err = p.Source.SchemaPattern.Parse(schema.Schema); schema.Failure != "" {
			source.Components, source.Err = nil, fmt.Errorf("the tables of %q are not known: %s", schema.Schema, schema.Failure)
		}
		for _, table := range schema.Tables {
			relation, exists := exact[ident.Table{Schema: schema.Schema, Name: table}]
			if !exists {
				relation, exists = held[key(schema.Schema, table)]
			}
			if !exists {
				relation.Name = ident.Table{Catalog: catalog, Schema: schema.Schema, Name: table}
			}
			source.Tables = append(source.Tables, relation)
		}
		sources = append(sources, source)
	}
	return sources
}

// assetKey names one of the source's tables to orchestrators.
func (s *Source) assetKey(table string) []string {
	key := []string{s.Type}
	for _, component := range s.Components {
		key = append(key, component.Values...)
	}
	return append(key, table)
}

// Filter is --filter KEY=VALUE. The zero value lets everything through.
type Filter struct{ Key, Value string }

// ParseFilter takes the flag's text, which may be empty.
func ParseFilter(text string) (Filter, error) {
	key, value, found := strings.Cut(text, "=")
	if text != "" && (!found || key == "") {
		return Filter{}, fmt.Errorf("--filter takes key=value, not %q", text)
	}
	return Filter{key, value}, nil
}

func (f Filter) check(pattern *config.SchemaPattern) error {
	if keys := append(pattern.Names(), "id", "table"); f.Key != "" && !slices.Contains(keys, f.Key) {
		return fmt.Errorf("--filter has the key %q, which is no part of the schema_pattern; %s", f.Key, diag.Choices(f.Key, slices.Values(keys)))
	}
	return nil
}

func (f Filter) admits(source *Source, table string) bool {
	switch f.Key {
	case "":
		return true
	case "id":
		return source.ID == f.Value
	case "table":
		return table == f.Value
	}
	return slices.ContainsFunc(source.Components, func(c config.Component) bool { return c.Name == f.Key && slices.Contains(c.Values, f.Value) })
}
