package project

import (
	"cmp"
	"fmt"
	"slices"

	"rocky/tools/dbt/jinja"
)

// Location is where a table is. A part is live if it comes from an input, and Database may be nil.
type Location struct{ Database, Schema, Identifier any }

// Source is one table of a declared source.
type Source struct {
	Package     *Package
	Group, Name string
	Location
	Enabled bool
	Quoting *jinja.Dict
	// External is what dbt-duckdb reads in place of a table.
	External string
	// Properties has its description, columns, meta, loaded_at_field and freshness, with those of its group.
	Properties *jinja.Dict
	// Frozen holds the inputs that decided where it is.
	Frozen []Input
	Err    error
}

func (p *Project) loadSources(files []*properties) {
	overrides := map[string]*jinja.Dict{}
	for _, f := range files {
		for _, group := range f.entries.Dicts("sources") {
			if group.Has("overrides") {
				overrides[group.Str("overrides")+"."+group.Str("name")] = group
			}
		}
	}
	for _, f := range files {
		for _, group := range f.entries.Dicts("sources") {
			if group.Has("overrides") {
				continue
			}
			override := overrides[f.pkg.Name+"."+group.Str("name")]
			for _, table := range group.Dicts("tables") {
				for _, other := range override.Dicts("tables") {
					if other.Str("name") == table.Str("name") {
						table = table.Copy().Merge(other)
					}
				}
				source := &Source{Package: f.pkg, Group: group.Str("name"), Name: table.Str("name"), Enabled: true}
				scope := p.NewScope(f.pkg)
				source.Err = scope.Try(func() { source.locate(scope, f, group.Copy().Merge(override), table) })
				source.Frozen, p.Sources = scope.Inputs(true), append(p.Sources, source)
				p.loadTests(f, table, source.Group+"_"+source.Name, fmt.Sprintf("source(%s, %s)", jinja.Repr(source.Group), jinja.Repr(source.Name)))
			}
		}
	}
}

func (s *Source) locate(scope *Scope, f *properties, group, table *jinja.Dict) {
	s.Group, s.Name = jinja.Str(scope.Evaluate(s.Group)), jinja.Str(scope.Evaluate(s.Name))
	part := func(of *jinja.Dict, key string, fallback any) any {
		if v := scope.Evaluate(of.Get(key)); jinja.Peek(v) != nil {
			return jinja.Concat(v)
		}
		return fallback
	}
	s.Location = Location{
		Database:   part(group, "database", part(group, "project", scope.Target.Fields.Get("database"))),
		Schema:     part(group, "schema", part(group, "dataset", s.Group)),
		Identifier: part(table, "identifier", s.Name),
	}
	s.Quoting = group.Dict("quoting").Copy().Merge(table.Dict("quoting"))
	aside := scope.Project.NewScope(s.Package) // whether a source is enabled does not change where it is
	fqn, config := slices.Concat(f.node("source", s.Group, nil).FQN(), []string{s.Name}), Config{new(jinja.Dict)}
	aside.inherit(config, s.Package, "sources", fqn)
	for _, level := range []*jinja.Dict{group, table} {
		aside.layer(config, level, func(key string, _ any) bool { return key == "meta" || key == "freshness" || key == "loaded_at_field" })
		aside.layer(config, level.Dict("config"), nil)
	}
	aside.inherit(config, scope.Project.Root(), "sources", fqn)
	s.Enabled, s.Properties = config.Is("enabled", true), table.Copy().Merge(config.Dict)
	s.findExternal(scope)
}

func (s *Source) findExternal(scope *Scope) {
	meta := s.Properties.Dict("meta").Copy().Merge(s.Properties)
	if s.External = meta.Str("external_location"); s.External == "" || scope.Target.Type != "duckdb" {
		s.External = ""
		return
	}
	names := meta.Merge(jinja.DictOf("name", s.Name, "identifier", jinja.Peek(s.Identifier), "schema", jinja.Peek(s.Schema), "database", jinja.Peek(s.Database)))
	if cmp.Or(meta.Str("formatter"), "newstyle") == "newstyle" {
		s.External = jinja.Str(scope.Call(scope.Attr(s.External, "format"), jinja.Args{Named: names}))
	} else {
		s.External = jinja.Str(jinja.Binary("%", s.External, names))
	}
	if !slices.ContainsFunc([]rune(s.External), func(c rune) bool { return c == '(' || c == '\'' }) {
		s.External = "'" + s.External + "'"
	}
}
