package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rocky/tools/dbt/jinja"
	"rocky/tools/parallel"
)

// properties is one YAML file.
type properties struct {
	pkg     *Package
	file    File
	entries *jinja.Dict
	err     error
}

func (f *properties) node(kind, name string, entry *jinja.Dict) *Node {
	return &Node{Kind: kind, Name: name, Package: f.pkg, Path: f.file.Path, Folder: folderOf(f.file.Inner), Line: 1, Properties: entry}
}

func (p *Project) loadProperties() {
	var files []*properties
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			if kind := extension(file.Path); (kind == ".yml" || kind == ".yaml") && file.Role != "macro" {
				files = append(files, &properties{pkg: pkg, file: file})
			}
		}
	}
	parallel.For(len(files), func(i int) { files[i].entries, files[i].err = parseMapping(files[i].file.Text) })
	byName := map[string][]*Node{}
	for _, n := range p.Nodes {
		if n.Kind != Test {
			byName[n.Name] = append(byName[n.Name], n)
		}
	}
	for _, f := range files {
		if f.err != nil {
			p.problem(p.Place(f.pkg, f.file.Path), f.err)
		}
		for _, kind := range []string{Model, Seed, Snapshot} {
			for _, entry := range f.entries.Dicts(kind + "s") {
				p.describe(f, kind, entry, byName)
			}
		}
		for _, entry := range f.entries.Dicts("unit_tests") {
			p.UnitTests = append(p.UnitTests, UnitTest{f.pkg, entry})
		}
		for _, kind := range otherKinds() {
			for _, entry := range f.entries.Dicts(kind) {
				p.Others = append(p.Others, Other{singular(kind), entry.Str("name"), entry})
			}
		}
	}
	p.loadSources(files)
}

func otherKinds() []string {
	return []string{"exposures", "metrics", "semantic_models", "saved_queries", "functions"}
}

func singular(kind string) string {
	return strings.ReplaceAll(strings.Replace(strings.TrimSuffix(kind, "s"), "querie", "query", 1), "_", " ")
}

// describe gives an entry to the node that it names.
func (p *Project) describe(f *properties, kind string, entry *jinja.Dict, byName map[string][]*Node) {
	name := entry.Str("name")
	attach := func(file string, entry *jinja.Dict, version, latest string) bool {
		candidates := byName[file]
		if len(candidates) == 0 {
			return false
		}
		n := candidates[max(0, slices.IndexFunc(candidates, func(n *Node) bool { return n.Package == f.pkg }))]
		n.Name, n.Properties, n.Version, n.LatestVersion = name, entry, version, latest
		subject := fmt.Sprintf("ref(%s)", jinja.Repr(name))
		if version != "" {
			subject = fmt.Sprintf("ref(%s, version=%s)", jinja.Repr(name), jinja.Repr(version))
		}
		p.loadTests(f, entry, n.FullName(), subject)
		return true
	}
	if kind == Snapshot && entry.Has("relation") {
		n := f.node(Snapshot, name, entry)
		n.Code = "select * from {{ " + entry.Str("relation") + " }}"
		p.Nodes, byName[name] = append(p.Nodes, n), append(byName[name], n)
	}
	versions := entry.Dicts("versions")
	if versions == nil {
		attach(name, entry, "", "")
		return
	}
	latest := cmp.Or(entry.Str("latest_version"), slices.MaxFunc(versions, func(a, b *jinja.Dict) int {
		return cmp.Or(cmp.Compare(len(a.Str("v")), len(b.Str("v"))), cmp.Compare(a.Str("v"), b.Str("v")))
	}).Str("v"))
	for _, version := range versions {
		own, v := entry.Copy().Merge(version), version.Str("v")
		own.Set("config", entry.Dict("config").Copy().Merge(version.Dict("config")))
		own.Set("columns", versionColumns(entry.Dicts("columns"), version.Dicts("columns")))
		if !attach(cmp.Or(version.Str("defined_in"), name+"_v"+v), own, v, latest) && v == latest {
			attach(name, own, v, latest)
		}
	}
}

// versionColumns applies a version's include and exclude to its model's columns, and adds its own.
func versionColumns(shared, own []*jinja.Dict) *jinja.List {
	columns := new(jinja.List)
	for _, column := range shared {
		name := column.Str("name")
		if !slices.ContainsFunc(own, func(rule *jinja.Dict) bool {
			_, listed := rule.Get("include").(*jinja.List)
			return rule.Str("name") == name || slices.Contains(rule.Strings("exclude"), name) || listed && !slices.Contains(rule.Strings("include"), name)
		}) {
			columns.Items = append(columns.Items, column)
		}
	}
	for _, column := range own {
		if column.Has("name") {
			columns.Items = append(columns.Items, column)
		}
	}
	return columns
}

// loadTests makes a node of each generic test of an entry and of its columns. subject is the call that gives its table.
func (p *Project) loadTests(f *properties, entry *jinja.Dict, name, subject string) {
	for i, holder := range slices.Concat([]*jinja.Dict{entry}, entry.Dicts("columns")) {
		column := ""
		if i > 0 {
			if column = holder.Str("name"); jinja.Truth(holder.Get("quote")) {
				column = p.Target.Quote(column)
			}
		}
		for _, written := range slices.Concat(holder.List("tests"), holder.List("data_tests")) {
			generic, settings := readTest(written, column)
			generic.Arguments.Set("model", subject)
			title := strings.Trim(strings.ReplaceAll(generic.Macro, ".", "_")+"_"+name+"_"+generic.Column, "_")
			n := f.node(Test, cmp.Or(settings.Str("name"), title), jinja.DictOf("config", settings))
			n.Generic = generic
			p.Nodes = append(p.Nodes, n)
		}
	}
}

// Quote writes a name in the quotes that dbt's adapter uses.
func (t *Target) Quote(name any) string {
	return t.QuoteMark() + strings.ReplaceAll(jinja.Str(name), t.QuoteMark(), t.QuoteMark()+t.QuoteMark()) + t.QuoteMark()
}

// QuoteMark opens and closes a quoted name.
func (t *Target) QuoteMark() string {
	if slices.Contains([]string{"bigquery", "spark", "databricks", "clickhouse"}, t.Type) {
		return "`"
	}
	return `"`
}

func readTest(written any, column string) (generic *Generic, settings *jinja.Dict) {
	generic, settings = &Generic{Macro: jinja.Str(written), Arguments: new(jinja.Dict)}, new(jinja.Dict)
	if use, ok := written.(*jinja.Dict); ok && use.Has("test_name") {
		generic.Macro, generic.Arguments = use.Str("test_name"), use.Copy()
	} else if ok && use.Len() > 0 {
		generic.Macro = jinja.Str(jinja.Items(use)[0])
		generic.Arguments = use.Dict(generic.Macro).Copy()
	}
	arguments := generic.Arguments
	settings.Merge(arguments.Merge(arguments.Dict("arguments")).Dict("config"))
	for key := range strings.FieldsSeq("name severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as meta database schema alias") {
		if arguments.Has(key) && !arguments.Dict("arguments").Has(key) {
			settings.Set(key, arguments.Get(key))
			arguments.Delete(key)
		}
	}
	for _, key := range []string{"config", "test_name", "description", "arguments"} {
		arguments.Delete(key)
	}
	generic.Column = cmp.Or(column, arguments.Str("column_name"))
	return generic, settings
}
