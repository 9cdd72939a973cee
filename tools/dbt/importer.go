package dbt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"rocky/parse/dialect"
	"rocky/resolve"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
	"rocky/tools/parallel"
	"rocky/typecheck"
)

type importer struct {
	*project.Project
	options   Options
	ctx       context.Context
	syntax    *dialect.Dialect
	builtins  *project.Package
	warehouse *warehouse
	outside   *outside

	units     []*unit            // those that are enabled
	byName    map[string][]*unit // disabled ones too
	byTable   map[Table]*unit
	described map[Table]*resolve.Relation // by catalog.json
	sources   map[[2]string][]*project.Source
	graph     func() (*jinja.Dict, *jinja.Shared)
	functions functions
	variables variables
	result    Result
}

// unit is one node's way through the import.
type unit struct {
	*project.Node
	// name is its name in the rocky project.
	name    string
	config  project.Config
	at      project.Location
	table   Table
	enabled bool

	wanted  []reference
	parents []*unit
	sources []*project.Source
	read    []*unit // those that its SQL names
	// level is above those of its parents. A unit may look at those of lower levels.
	level int

	// first is its query. later is set if the runs after the first have another.
	first, later  *jinja.Text
	before, after []jinja.Text
	seed          *seed
	schema        func() *typecheck.Schema
	assertion     *assertion

	inputs   []project.Input // all that it asked for
	frozen   []string
	warnings []Warning
	err      error
	// rejected is SQL that evaluated but does not compile.
	rejected bool
	// readsWarehouse is set if it reads a table that only the warehouse has.
	readsWarehouse bool

	files []File
	tests []*assertion
}

func (u *unit) materialized() string {
	if u.config.Str("materialized") == "incremental" && u.config.Is("full_refresh", false) { // every run is its first
		return "table"
	}
	return cmp.Or(u.config.Str("materialized"), map[string]string{project.Model: "view"}[u.Kind], u.Kind)
}

func (u *unit) isEphemeral() bool { return u.materialized() == "ephemeral" }

func (u *unit) freeze(what string) {
	if !slices.Contains(u.frozen, what) {
		u.frozen = append(u.frozen, what)
	}
}

func (u *unit) warn(category, format string, args ...any) *Warning {
	w := Warning{Model: cmp.Or(u.name, u.Name), Category: category, Message: fmt.Sprintf(format, args...)}
	i := slices.IndexFunc(u.warnings, func(other Warning) bool { return other.Message == w.Message })
	if i < 0 {
		i, u.warnings = len(u.warnings), append(u.warnings, w)
	}
	return &u.warnings[i]
}

func (u *unit) fail(err error) { u.err = cmp.Or(u.err, err) }

func newImporter(ctx context.Context, p *project.Project, options Options, outside *outside) *importer {
	im := &importer{
		Project: p, options: options, ctx: ctx, syntax: p.Target.Dialect(), builtins: builtinPackage(), outside: outside,
		byName: map[string][]*unit{}, byTable: map[Table]*unit{}, sources: map[[2]string][]*project.Source{},
	}
	im.warehouse = &warehouse{ctx: ctx, project: p, outside: outside, forbidden: options.NoWarehouse}
	im.graph = sync.OnceValues(im.describeGraph)
	im.described = map[Table]*resolve.Relation{}
	for i, r := range p.Described {
		im.described[im.key(Table(r.Name))] = &p.Described[i]
	}
	for _, source := range p.Sources {
		key := [2]string{source.Group, source.Name}
		im.sources[key] = append(im.sources[key], source)
	}
	return im
}

func (im *importer) run() *Result {
	all := make([]*unit, len(im.Nodes))
	for i, node := range im.Nodes {
		all[i] = &unit{Node: node}
		all[i].schema = sync.OnceValue(func() *typecheck.Schema { return im.schemaOf(all[i]) })
	}
	im.each(all, im.configure)
	im.index(all)
	for _, level := range im.levels() {
		im.each(level, im.translate)
	}
	im.write()
	im.result.Evaluated = len(all)
	return &im.result
}

func (im *importer) each(units []*unit, work func(*unit)) {
	parallel.For(len(units), func(i int) {
		defer func() {
			if cause := recover(); cause != nil { // one unit's fault must not lose the others
				units[i].err = fmt.Errorf("internal error: %v", cause)
				units[i].schema = func() *typecheck.Schema { return &typecheck.Schema{Open: true} }
			}
		}()
		if im.ctx.Err() == nil {
			work(units[i])
		}
	})
}

// key makes a table's name comparable.
func (im *importer) key(t Table) Table {
	return Table{strings.ToLower(cmp.Or(t.Catalog, im.Target.Database())), strings.ToLower(t.Schema), strings.ToLower(t.Name)}
}

func textOf(v any) string {
	if v = jinja.Peek(v); v == nil {
		return ""
	}
	return jinja.Str(v)
}

func tableOf(at project.Location) Table {
	return Table{textOf(at.Database), textOf(at.Schema), textOf(at.Identifier)}
}

func (t Table) String() string { return strings.TrimPrefix(t.Catalog+"."+t.Schema+"."+t.Name, ".") }

// index names the enabled units, and finds them by name and by table.
func (im *importer) index(all []*unit) {
	taken := map[string]bool{"_defaults": true, "test_definitions": true}
	for _, u := range all {
		if u.Kind != project.Test {
			im.byName[u.Name] = append(im.byName[u.Name], u)
		}
		if !u.enabled {
			if u.Kind == project.Model {
				im.result.Counts.Disabled++
			}
			continue
		}
		im.units = append(im.units, u)
		if u.name = u.FullName(); u.Kind == project.Test {
			continue
		}
		if taken[strings.ToLower(u.name)] {
			u.name = u.Package.Name + "__" + u.name
		}
		if taken[strings.ToLower(u.name)] {
			u.fail(fmt.Errorf("another node is also named %s", u.FullName()))
		} else if !isFileName(u.name) {
			u.fail(errors.New("its name cannot be that of a file"))
		}
		taken[strings.ToLower(u.name)] = true
		if key := im.key(u.table); im.byTable[key] == nil && !u.isEphemeral() {
			im.byTable[key] = u
		} else if !u.isEphemeral() && u.table.Name != "" {
			u.fail(fmt.Errorf("%s also writes %s", im.byTable[key].name, u.table))
		}
	}
}

func isFileName(name string) bool {
	return name != "" && len(name) < 240 && name[0] != '.' && !strings.ContainsAny(name, `/\`) && !strings.ContainsFunc(name, unicode.IsControl)
}
