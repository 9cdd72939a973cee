package discovery

import (
	"slices"

	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/resolve"
)

// Among finds the schemas of one catalog that start with a prefix, among the relations of a warehouse of some type.
func Among(relations []resolve.Relation, catalog, prefix, kind string) (found []adapter.Discovered) {
	for _, relation := range relations {
		name := relation.Name
		if !ident.EqualFold(name.Catalog, catalog) || !starts(name.Schema, prefix) {
			continue
		}
		i := slices.IndexFunc(found, func(d adapter.Discovered) bool { return d.Schema == name.Schema })
		if i < 0 {
			i, found = len(found), append(found, adapter.Discovered{ID: name.Schema, Schema: name.Schema, Type: kind})
		}
		found[i].Tables = append(found[i].Tables, name.Name)
	}
	return found
}
