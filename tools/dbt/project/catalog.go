package project

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"rocky/parse/ident"
	"rocky/resolve"
)

type catalogColumn struct {
	Name, Type string
	Index      int
}

// loadCatalog reads the tables of the catalog.json that `dbt docs generate` writes.
func (p *Project) loadCatalog() error {
	if p.Catalog == "" {
		return nil
	}
	var catalog struct {
		Nodes, Sources map[string]struct {
			Metadata struct{ Database, Schema, Name, Type string }
			Columns  map[string]catalogColumn
		}
	}
	if err := json.Unmarshal([]byte(p.catalog), &catalog); err != nil || catalog.Sources == nil {
		return fmt.Errorf("%s is not a catalog.json of dbt", p.Catalog)
	}
	maps.Copy(catalog.Sources, catalog.Nodes)
	for _, id := range slices.Sorted(maps.Keys(catalog.Sources)) {
		table := catalog.Sources[id]
		r := resolve.Relation{Name: ident.Table{Catalog: table.Metadata.Database, Schema: table.Metadata.Schema, Name: table.Metadata.Name}, IsView: ident.EqualFold(table.Metadata.Type, "view")}
		for _, c := range slices.SortedFunc(maps.Values(table.Columns), func(a, b catalogColumn) int { return a.Index - b.Index }) {
			r.Columns = append(r.Columns, resolve.Column{Name: c.Name, Type: c.Type})
		}
		if r.Columns != nil {
			p.Described = append(p.Described, r)
		}
	}
	return nil
}
