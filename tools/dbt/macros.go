package dbt

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

var (
	//go:embed builtin/cross_database.sql
	crossDatabase string
	//go:embed builtin/project.sql
	projectMacros string
)

// builtinPackage holds the macros that dbt itself brings. Each default__x also gets the x that dispatches to it.
var builtinPackage = sync.OnceValue(func() *project.Package {
	pkg := &project.Package{Name: "dbt", Macros: map[string]*project.Macro{}}
	source := crossDatabase + projectMacros
	for _, definition := range strings.Split(source, "{% macro default__")[1:] {
		signature, _, _ := strings.Cut(definition, ") %}")
		name, parameters, _ := strings.Cut(signature, "(")
		var arguments []string
		for parameter := range strings.SplitSeq(parameters, ", ") {
			arguments = append(arguments, strings.Split(parameter, "=")[0])
		}
		source += "{% macro " + signature + ") %}{{ return(adapter.dispatch('" + name + "', 'dbt')(" + strings.Join(arguments, ", ") + ")) }}{% endmacro %}"
	}
	if err := pkg.Define("dbt", source); err != nil {
		panic(err)
	}
	return pkg
})

// macro is one that an evaluation can call.
type macro struct {
	e *evaluation
	*project.Macro
}

// find returns the macro of that name from the first package that has one, or nil.
func (e *evaluation) find(name string, packages ...*project.Package) any {
	for _, pkg := range packages {
		if pkg != nil && pkg.Macros[name] != nil {
			return macro{e, pkg.Macros[name]}
		}
	}
	return nil
}

func (m macro) Call(r *jinja.Run, a jinja.Args) any {
	e := m.e
	if series := e.deferredSeries(m.Macro, a); series != nil {
		return series
	}
	definition, err := m.Parse()
	if err != nil {
		panic(&jinja.Error{Message: err.Error()})
	}
	defer func(home *project.Package) { e.home = home }(e.home)
	e.home = m.Package
	result := definition.Call(r, a)
	if r.Depth() == 0 && e.Annotate {
		return e.im.markCall(m.Macro, definition, a, result)
	}
	return result
}

// dispatch is adapter.dispatch.
func (e *evaluation) dispatch(a jinja.Args) any {
	name, namespace := a.Str(0, "macro_name"), textOf(a.Get(1, "macro_namespace", nil))
	packages := []*project.Package{e.unit.Package, e.im.Root(), e.im.builtins, e.home}
	if e.packageNamed(namespace) != nil {
		packages = []*project.Package{e.im.Root(), e.packageNamed(namespace)}
	}
	for _, rule := range e.im.Root().Settings.Dicts("dispatch") {
		if rule.Str("macro_namespace") == namespace {
			packages = nil
			for _, name := range rule.Strings("search_order") {
				packages = append(packages, e.packageNamed(name))
			}
		}
	}
	parent := map[string]string{"redshift": "postgres", "databricks": "spark"}[e.Target.Type]
	for _, pkg := range packages {
		for _, prefix := range []string{e.Target.Type, parent, "default"} {
			if m := e.find(prefix+"__"+name, pkg); m != nil {
				if m.(macro).Package == e.im.builtins && prefix == "default" && !e.knowsWarehouse() && strings.Contains(crossDatabase, "__"+name+"(") {
					e.warnings = append(e.warnings, "dbt."+name+" is written as standard SQL, which "+e.Target.Type+" may not take")
				}
				e.usedStandIn = e.usedStandIn || m.(macro).Package == e.im.builtins && (name == "date_spine" || name == "generate_series" || e.Target.Type != "duckdb")
				return m
			}
		}
	}
	jinja.Fail("no macro %s is found for the adapter %s", name, e.Target.Type)
	return nil
}

func (e *evaluation) knowsWarehouse() bool {
	return slices.Contains([]string{"duckdb", "postgres", "redshift", "snowflake", "bigquery", "spark", "databricks", "trino"}, e.Target.Type)
}

// deferredSeries stands in for a package's generate_series while the bound is a query's result.
// Those macros write one join for each bit of the bound, and so would fix a calendar at the day of the import.
func (e *evaluation) deferredSeries(m *project.Macro, a jinja.Args) any {
	if m.Name != "default__generate_series" || !slices.Contains([]string{"dbt", "dbt_utils", "dbt_date"}, m.Package.Name) {
		return nil
	}
	bound, live := a.Get(0, "upper_bound", nil).(*jinja.Live)
	series := e.find(e.Target.Type+"__open_series", e.im.builtins)
	if !live || series == nil || bound.Origin() == nil {
		return nil
	}
	if _, isQuery := bound.Origin().Data.(*deferredQuery); !isQuery {
		return nil
	}
	return e.Call(series, jinja.With(bound))
}
