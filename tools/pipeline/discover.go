package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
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
	// Err says why its name does not fit the pattern. It then has no components.
	Err error
}

// Discover finds a pipeline's sources among the relations of a warehouse, whose default catalog is given.
func Discover(p *config.Pipeline, relations []resolve.Relation, catalog, adapter string) (sources []Source) {
	pattern := &p.Source.SchemaPattern
	for _, relation := range relations {
		name := relation.Name
		if !ident.EqualFold(name.Catalog, cmp.Or(p.Source.Catalog, catalog)) || !ident.EqualFold(name.Schema[:min(len(name.Schema), len(pattern.Prefix))], pattern.Prefix) {
			continue
		}
		i := slices.IndexFunc(sources, func(s Source) bool { return s.Schema == name.Schema })
		if i < 0 {
			source := Source{ID: name.Schema, Schema: name.Schema, Type: adapter}
			source.Components, source.Err = pattern.Parse(name.Schema)
			i, sources = len(sources), append(sources, source)
		}
		sources[i].Tables = append(sources[i].Tables, relation)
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
