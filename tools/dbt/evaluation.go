package dbt

import (
	"cmp"
	"fmt"
	"strings"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// evaluation is one run of a unit's templates, with the names that dbt gives them.
type evaluation struct {
	*project.Scope
	im   *importer
	unit *unit
	// execute is false in the first pass. later is set for the runs that find the unit's table there.
	execute, later bool

	home    *project.Package // of the macro under way
	cached  map[string]any
	settled int // the number of inputs from before the unit was located

	results map[string]*jinja.Dict
	// forced holds the queries that must be run now, as their values decide something.
	forced   map[string]bool
	deferred []*deferredQuery
	// statements are those that templates ran for their effect.
	statements []jinja.Text
	// looked holds what was asked of the warehouse, in words.
	looked   []string
	warnings []string
	// usedStandIn is set once the SQL may be worded otherwise than dbt's.
	usedStandIn bool
}

func (im *importer) newEvaluation(u *unit, execute bool) *evaluation {
	e := &evaluation{Scope: im.NewScope(u.Package), im: im, unit: u, execute: execute, cached: map[string]any{}, results: map[string]*jinja.Dict{}}
	e.Outer, e.settled = e.lookUp, -1
	return e
}

// lookUp goes in dbt's order, in which a project's macro can hide even ref.
func (e *evaluation) lookUp(name string) (any, bool) {
	if m := e.find(name, e.unit.Package, e.im.Root()); m != nil {
		return m, true
	}
	if v := e.builtin(name); v != nil {
		return v, true
	}
	if m := e.find(name, e.im.builtins, e.home); m != nil {
		return m, true
	}
	if pkg := e.packageNamed(name); pkg != nil {
		return jinja.Module{Name: "the package " + name, Get: func(macro string) any {
			if pkg == e.im.builtins {
				return cmp.Or(e.find(macro, pkg), e.builtin(macro))
			}
			return e.find(macro, pkg)
		}}, true
	}
	return nil, false
}

func (e *evaluation) packageNamed(name string) *project.Package {
	if name == "dbt" {
		return e.im.builtins
	}
	return e.im.Package(name)
}

func (e *evaluation) once(name string, value func() any) any {
	if e.cached[name] == nil {
		e.cached[name] = value()
	}
	return e.cached[name]
}

func (e *evaluation) builtin(name string) any {
	if e.unit.Kind == "" && name != "adapter" && name != "api" { // a macro is being tried apart from any model
		return nil
	}
	switch name {
	case "ref":
		return jinja.Fn(e.ref)
	case "source":
		return jinja.Fn(e.source)
	case "this":
		return e.relationOf(e.unit)
	case "config":
		return configuration{e}
	case "flags": // dbt compiled under other flags than it runs under
		e.usedStandIn = true
	case "execute":
		return e.execute
	case "is_incremental":
		return jinja.Fn(func(jinja.Args) any { return e.later })
	case "adapter":
		return jinja.Module{Name: name, Get: e.adapter}
	case "api":
		return jinja.Module{Name: name, Get: e.api}
	case "model":
		return e.once(name, func() any { return e.im.describe(e.unit) })
	case "graph":
		return e.once(name, e.graph)
	case "database":
		return jinja.Peek(e.unit.at.Database)
	case "schema":
		return textOf(e.unit.at.Schema)
	case "render":
		return jinja.Fn(func(a jinja.Args) any { return jinja.Concat(e.Evaluate(a.Str(0, "string"))) })
	case "run_query", "statement", "load_result":
		return e.queryFunction(name)
	case "builtins":
		return jinja.Module{Name: name, Get: func(name string) any { return cmp.Or(e.builtin(name), e.Builtin(name)) }}
	case "context":
		return jinja.Module{Name: name, Get: e.context}
	}
	return nil
}

func (e *evaluation) context(name string) any {
	if name == "get" {
		return jinja.Fn(func(a jinja.Args) any { return cmp.Or(e.context(a.Str(0, "name")), a.Get(1, "default", nil)) })
	}
	v, _ := e.Globals(name)
	return v
}

func (e *evaluation) graph() any {
	if !e.execute {
		return new(jinja.Dict)
	}
	e.looked = append(e.looked, "dbt's graph")
	graph, shared := e.im.graph()
	e.Shared = shared
	return graph
}

func (e *evaluation) ref(a jinja.Args) any {
	wanted := reference{name: a.Str(max(0, len(a.Values)-1), "name")}
	if len(a.Values) > 1 {
		wanted.pkg = a.Str(0, "package")
	}
	if version := jinja.Plain(cmp.Or(a.Named.Get("version"), a.Named.Get("v"))); version != nil {
		wanted.version = jinja.Str(version)
	}
	if !e.execute {
		e.unit.wanted = append(e.unit.wanted, wanted)
		return e.relationOf(e.unit)
	}
	parent, err := e.im.findModel(e.unit.Package, wanted)
	if err != nil {
		jinja.Fail("%v", err)
	}
	return e.batched(e.relationOf(parent), parent.config.Str("event_time"))
}

func (e *evaluation) source(a jinja.Args) any {
	wanted := reference{group: a.Str(0, "source_name"), name: a.Str(1, "table_name")}
	if !e.execute {
		e.unit.wanted = append(e.unit.wanted, wanted)
		return e.relationOf(e.unit)
	}
	source, err := e.im.findSource(e.unit.Package, wanted)
	if err != nil {
		jinja.Fail("%v", err)
	}
	for _, in := range source.Frozen {
		e.Track(nil, in)
	}
	r := e.newRelation(e.Adopt(source.Database), e.Adopt(source.Schema), e.Adopt(source.Identifier))
	r.text = source.External
	return e.batched(r.with(r.policy(jinja.Args{Named: source.Quoting}, r.quoted), r.shown), source.Properties.Str("event_time"))
}

// configuration is dbt's config.
type configuration struct{ e *evaluation }

func (c configuration) Call(_ *jinja.Run, a jinja.Args) any {
	if !c.e.execute {
		settings, _ := a.Get(0, "", nil).(*jinja.Dict)
		for key, value := range settings.Copy().Merge(a.Named).All() {
			c.e.unit.config.Apply(key, value)
		}
	}
	return ""
}

func (c configuration) Attr(name string) (any, bool) {
	settings := c.e.unit.config.Dict
	switch name {
	case "set":
		return jinja.Fn(func(a jinja.Args) any {
			return c.Call(nil, jinja.With(jinja.DictOf(a.Need(0, "name"), a.Need(1, "value"))))
		}), true
	case "meta_get", "meta_require":
		settings = settings.Dict("meta")
	case "get", "require":
	default:
		return nil, false
	}
	return jinja.Fn(func(a jinja.Args) any {
		key := a.Str(0, "name")
		v := c.e.Adopt(settings.Get(key))
		if _, live := v.(*jinja.Live); !live {
			v = copyOf(v)
		}
		if key == "materialized" {
			return c.e.unit.materialized()
		} else if v == nil && strings.HasSuffix(name, "require") && c.e.execute {
			jinja.Fail("the setting %q is required", key)
		}
		return cmp.Or(v, a.Get(1, "default", nil))
	}), true
}

// body renders the unit's query.
func (e *evaluation) body() (text jinja.Text, err error) {
	u := e.unit
	if u.Generic != nil {
		err = e.Try(func() { text = e.genericTest() })
		return text, err
	}
	template, err := jinja.Parse(e.im.Place(u.Package, u.Path), u.Line, u.Code)
	if err != nil {
		return text, err
	}
	e.Annotate = e.execute
	return e.Render(template)
}

// noteInputs lists the inputs that decided something, and fails the unit if one of them is unknown.
// Of those after the first count, the target's fields are left out: environments stand for them.
func (e *evaluation) noteInputs(count int) {
	u, all := e.unit, e.Inputs(false)
	u.inputs = append(u.inputs, all...)
	if count >= 0 {
		all = all[:count]
	}
	for _, in := range e.Inputs(true) {
		if in.Kind != project.TargetField || count < 0 || containsInput(all, in) {
			e.im.freezeInput(u, in)
		}
	}
}

func containsInput(inputs []project.Input, wanted project.Input) bool {
	for _, in := range inputs {
		if in.Kind == wanted.Kind && in.Name == wanted.Name {
			return true
		}
	}
	return false
}

func (im *importer) freezeInput(u *unit, in project.Input) {
	switch u.freeze(in.String()); {
	case in.Kind == project.Clock:
		im.outside.usesDate()
	case in.Unknown && project.IsSecret(in.Name):
		u.fail(fmt.Errorf("its SQL is computed from the secret %s, which is never written into a file", in.Name))
	case in.Unknown:
		u.fail(fmt.Errorf("its SQL is computed from the environment variable %s, which is not set", in.Name))
	}
}
