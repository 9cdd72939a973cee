package dbt

import (
	"cmp"
	"slices"
	"strings"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// describe returns the unit as templates see it in model and graph.
func (im *importer) describe(u *unit) *jinja.Dict {
	config := jinja.DictOf("enabled", true, "materialized", u.materialized(), "schema", nil, "alias", nil, "database", nil, "group", nil,
		"tags", new(jinja.List), "meta", new(jinja.Dict), "unique_key", nil, "incremental_strategy", nil, "contract", jinja.DictOf("enforced", false))
	for key, value := range u.config.All() {
		if jinja.TypeName(value) == "str" {
			value = jinja.Peek(value)
		}
		config.Set(key, copyOf(value))
	}
	columns := new(jinja.Dict)
	for _, column := range u.Properties.Dicts("columns") {
		columns.Set(column.Get("name"), jinja.DictOf("description", "", "data_type", nil, "meta", new(jinja.Dict), "tags", new(jinja.List), "constraints", new(jinja.List)).Merge(copyOf(column).(*jinja.Dict)))
	}
	at := tableOf(u.at)
	node := jinja.DictOf(
		"name", u.Name, "unique_id", u.id(), "resource_type", u.Kind, "package_name", u.Package.Name, "fqn", jinja.Strings(u.FQN()),
		"original_file_path", u.Path, "path", strings.TrimPrefix(u.Folder+"/", "/")+u.Path[strings.LastIndexByte(u.Path, '/')+1:],
		"database", jinja.Peek(u.at.Database), "schema", at.Schema, "alias", at.Name, "config", config, "unrendered_config", config,
		"tags", config.Get("tags"), "meta", config.Get("meta"), "group", config.Get("group"), "contract", config.Get("contract"),
		"description", u.Properties.Str("description"), "columns", columns, "raw_code", u.Code, "language", "sql",
		"access", cmp.Or(config.Str("access"), u.Properties.Str("access"), "protected"), "version", nil, "latest_version", nil,
		"deprecation_date", u.Properties.Get("deprecation_date"), "constraints", jinja.ListOf(copyOf(jinja.ListOf(u.Properties.List("constraints")...)).(*jinja.List).Items...),
	)
	if u.Version != "" {
		node.Merge(jinja.DictOf("version", u.Version, "latest_version", u.LatestVersion))
	}
	return node
}

// copyOf is [jinja.Clone] for a value that several goroutines read: it pins nothing.
func copyOf(v any) any {
	switch v := jinja.Peek(v).(type) {
	case *jinja.List:
		list := new(jinja.List)
		for _, item := range v.Items {
			list.Items = append(list.Items, copyOf(item))
		}
		return list
	case *jinja.Dict:
		dict := new(jinja.Dict)
		for key, value := range v.All() {
			dict.Set(key, copyOf(value))
		}
		return dict
	default:
		return v
	}
}

func (u *unit) id() string {
	return strings.TrimSuffix(u.Kind+"."+u.Package.Name+"."+u.Name+".v"+u.Version, ".v")
}

func sourceID(s *project.Source) string {
	return strings.Join([]string{"source", s.Package.Name, s.Group, s.Name}, ".")
}

// describeGraph returns dbt's graph.
func (im *importer) describeGraph() (*jinja.Dict, *jinja.Shared) {
	nodes, sources := new(jinja.Dict), new(jinja.Dict)
	for _, u := range im.units {
		node, parents := im.describe(u), new(jinja.List)
		for _, wanted := range u.wanted {
			id := ""
			if source, _ := im.findSource(u.Package, wanted); source != nil {
				id = sourceID(source)
			} else if parent, _ := im.findModel(u.Package, wanted); parent != nil && wanted.group == "" {
				id = parent.id()
			}
			if id != "" && !slices.Contains(parents.Items, any(id)) {
				parents.Items = append(parents.Items, id)
			}
		}
		if node.Set("depends_on", jinja.DictOf("nodes", parents, "macros", new(jinja.List))); u.Generic != nil {
			name := u.Generic.Macro[strings.LastIndexByte(u.Generic.Macro, '.')+1:]
			node.Merge(jinja.DictOf("column_name", u.Generic.Column, "test_metadata", jinja.DictOf("name", name, "kwargs", u.Generic.Arguments)))
		}
		nodes.Set(u.id(), node)
	}
	for _, s := range im.Sources {
		if at := tableOf(s.Location); s.Enabled && s.Err == nil {
			columns := new(jinja.Dict)
			for _, column := range s.Properties.Dicts("columns") {
				columns.Set(column.Get("name"), column)
			}
			sources.Set(sourceID(s), jinja.DictOf("meta", new(jinja.Dict), "tags", new(jinja.List), "description", "").Merge(s.Properties).Merge(jinja.DictOf(
				"unique_id", sourceID(s), "resource_type", "source", "package_name", s.Package.Name, "source_name", s.Group, "name", s.Name,
				"database", at.Catalog, "schema", at.Schema, "identifier", at.Name, "columns", columns, "config", jinja.DictOf("enabled", true))))
		}
	}
	// Its other parts, such as exposures, are left out, so that a template which reads them fails by name.
	graph, shared := jinja.DictOf("nodes", nodes, "sources", sources), new(jinja.Shared)
	shared.Add(graph)
	return graph, shared
}
