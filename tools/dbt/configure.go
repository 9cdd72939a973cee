package dbt

import (
	"cmp"
	"slices"
	"strings"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// configure is dbt's first pass over a node: it finds its settings, its table and what it refers to.
func (im *importer) configure(u *unit) {
	e := im.newEvaluation(u, false)
	u.config = project.Config{Dict: new(jinja.Dict)}
	u.at = project.Location{Database: im.Target.Fields.Get("database"), Schema: im.Target.Fields.Str("schema"), Identifier: u.FullName()}
	gather := func(c project.Config) {
		if u.config = c; u.Kind == project.Seed || u.IsPython() {
			return
		}
		e.Lenient = true
		_, _ = e.body() // the second pass meets every mistake that matters
		e.Lenient = false
	}
	u.fail(e.Try(func() {
		if u.Resolved != nil {
			gather(project.Config{Dict: u.Resolved.Config.Copy()})
			u.config, u.at = u.Resolved.Config, u.Resolved.Location
			u.at.Schema = cmp.Or(textOf(u.at.Schema), im.Target.Fields.Str("schema"))
			return
		}
		if u.config = e.Configure(u.Node, gather); u.Kind != project.Test && u.config.Is("enabled", true) {
			u.at = e.locate()
		}
	}))
	e.Lenient = true
	for _, hook := range append(u.config.List("pre_hook"), u.config.List("post_hook")...) {
		_ = e.Try(func() { e.Evaluate(hook) }) // for what it refers to
	}
	if u.Resolved != nil {
		u.wanted = append(u.wanted, manifestReferences(u.Resolved.Parents)...)
	}
	u.table, u.enabled = tableOf(u.at), u.config.Is("enabled", true)
	if im.options.Vendor != nil && u.Package == im.Root() && u.Kind != project.Test {
		u.enabled = false
	}
	if u.Resolved == nil {
		e.noteInputs(e.settled)
	}
}

// manifestReferences reads unique ids such as model.shop.orders.v2 and source.shop.raw.orders.
func manifestReferences(ids []string) (wanted []reference) {
	for _, id := range ids {
		switch parts := append(strings.SplitN(id, ".", 4), "", "", ""); parts[0] {
		case "source":
			wanted = append(wanted, reference{group: parts[2], name: parts[3]})
		default:
			wanted = append(wanted, reference{pkg: parts[1], name: parts[2], version: strings.TrimPrefix(parts[3], "v")})
		}
	}
	return wanted
}

// locate asks the project's generate_*_name macros where the unit is built under the evaluation's target.
func (e *evaluation) locate() project.Location {
	u := e.unit
	e.settled = len(e.Inputs(false))
	name := func(part string) any {
		if fixed := u.config.Get("target_" + part); u.Kind == project.Snapshot && jinja.Peek(fixed) != nil {
			return fixed
		}
		macro := e.find("generate_"+part+"_name", u.Package, e.im.Root(), e.im.builtins)
		custom := u.config.Get(part)
		if custom == any(jinja.Undefined{}) {
			custom = nil
		}
		v := e.Call(macro, jinja.With(custom, e.im.describe(u)))
		if jinja.Peek(v) == nil {
			return nil
		}
		return jinja.TextOf(v).Trim().Value()
	}
	at := project.Location{Database: name("database"), Schema: name("schema"), Identifier: name("alias")}
	if textOf(at.Database) == "None" || textOf(at.Database) == "" {
		at.Database = nil
	}
	return at
}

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
