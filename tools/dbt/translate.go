package dbt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"rocky/parse/ast"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// translate is the second pass over a unit: it finds its queries and hooks.
func (im *importer) translate(u *unit) {
	switch kind := u.materialized(); {
	case u.err != nil || !u.enabled:
	case u.Kind == project.Test:
		im.translateTest(u)
	case u.IsPython():
		u.fail(errors.New("it is a Python model"))
	case u.Kind == project.Seed:
		u.fail(im.readSeed(u))
	case im.isCustom(kind):
		u.fail(fmt.Errorf("it has the custom materialization %q", kind))
		u.warn(UnsupportedSetting, "the materialization %q is not translated", kind).Details =
			map[string]any{"kind": "unsupported_materialization", "model": u.name, "dbt_materialization": kind, "action": "not imported"}
	default:
		im.translateQueries(u)
	}
	if u.Kind == project.Test || !u.enabled {
		return
	}
	if u.err == nil && !u.isEphemeral() {
		u.before = slices.Concat(im.hooks(u, "pre_hook"), im.hooks(u, "sql_header"), u.before)
		u.after = append(im.hooks(u, "post_hook"), im.grants(u)...)
	}
	for _, parent := range u.parents {
		if parent.err != nil && parent.isEphemeral() {
			u.fail(errEphemeral(parent))
		}
	}
	u.schema()
}

func errEphemeral(parent *unit) error {
	return fmt.Errorf("it reads the ephemeral model %s, which was not imported", parent.name)
}

// isCustom reports whether a materialization does more than store the query's rows, for all that is known.
func (im *importer) isCustom(kind string) bool {
	return !slices.Contains([]string{"view", "table", "incremental", "snapshot"}, kind) &&
		slices.ContainsFunc(im.Packages, func(pkg *project.Package) bool { return pkg.Macros["materialization_"+kind] != nil })
}

// evaluate runs a template of a unit until no deferred query has decided anything.
func (im *importer) evaluate(u *unit, later bool, run func(*evaluation) (jinja.Text, error)) (*evaluation, jinja.Text, error) {
	const patience = 8 // rounds, after which every query is run
	for forced, round := map[string]bool{}, 0; ; round++ {
		e := im.newEvaluation(u, true)
		e.later, e.forced, forced[""] = later, forced, round >= patience
		text, err := run(e)
		text = e.inlineQueries(text)
		for i := range e.statements {
			e.statements[i] = e.inlineQueries(e.statements[i])
		}
		again := false
		for _, q := range e.deferred {
			if q.origin.Pinned {
				again, forced[q.text] = true, true
			}
		}
		if !again {
			return e, text, err
		}
	}
}

// keep takes over what an evaluation whose text is used has found.
func (e *evaluation) keep() {
	e.noteInputs(-1)
	for _, what := range e.looked {
		e.unit.freeze(what)
	}
	for _, message := range e.warnings {
		e.unit.warn(MissingTable, "%s", message)
	}
}

func (im *importer) translateQueries(u *unit) {
	e, first, err := im.evaluate(u, false, (*evaluation).body)
	var again *evaluation
	var later jinja.Text
	if u.first = &first; err == nil && u.materialized() == "incremental" {
		again, later, err = im.evaluate(u, true, (*evaluation).body)
	}
	differs := again != nil && !slices.Equal(words(first.String, im.syntax), words(later.String, im.syntax))
	if im.takeCompiled(u, e, differs, err) {
		return
	}
	if mistake, ok := errors.AsType[*jinja.Error](err); ok && mistake.Undefined != "" {
		u.warn(Unreadable, "%s is not defined; if a package has it, run `dbt deps`", mistake.Undefined).Details =
			map[string]any{"kind": "unresolvable_macro", "model": u.name, "macro_name": mistake.Undefined, "first_call_site_line": mistake.Line}
	}
	if u.fail(err); err != nil {
		return
	}
	if e.keep(); again != nil {
		again.keep()
		im.checkSame(u, "runs statements", e.statements, again.statements)
	}
	if u.before = im.statementsOf(e.statements...); differs {
		u.later = &later
	}
}

var envCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`env_var\(\s*["'](\w+)`) })

// takeCompiled uses the manifest's SQL where the template could not be evaluated, or where dbt made other SQL
// of it with nothing but its variables to go by. That SQL is right for one state of the table only,
// and has the values of any secrets in it.
func (im *importer) takeCompiled(u *unit, e *evaluation, hasLater bool, err error) bool {
	if u.Resolved == nil || u.Resolved.Compiled == "" || hasLater || u.materialized() == "incremental" && err != nil && strings.Contains(u.Code, "is_incremental") {
		return false
	}
	compiled := u.Resolved.Compiled
	for _, in := range e.Inputs(false) {
		if in.Unknown && project.IsSecret(in.Name) {
			return false
		}
	}
	for _, name := range envCall().FindAllStringSubmatch(u.Code, -1) {
		if project.IsSecret(name[1]) {
			return false
		}
	}
	for _, in := range e.Inputs(true) {
		if in.Unknown && err == nil {
			err = fmt.Errorf("the environment variable %s is not set", in.Name)
		}
	}
	switch hasCode := strings.TrimSpace(u.Code) != ""; {
	case hasCode && err == nil && e.agrees(compiled):
		return false
	case (im.options.Vendor == nil && err != nil || im.options.Vendor != nil && !im.options.Vendor.Built) && im.isHollow(compiled):
		u.fail(errors.Join(errHollow, err))
	case !hasCode:
	case err != nil:
		u.warn(CompiledSQL, "its SQL is the manifest's, as its template could not be evaluated: %v", err)
	default:
		u.warn(CompiledSQL, "its SQL is the manifest's, which differs from what its template gives here; was dbt given other variables?")
	}
	u.first = &jinja.Text{String: compiled}
	u.freeze("all of its Jinja, as the manifest has it")
	return true
}

// isHollow recognizes what dbt compiles while the tables that a macro looks into do not exist.
func (im *importer) isHollow(compiled string) bool {
	tree, _ := sql.ParseQuery(compiled, sql.Options{Dialect: im.syntax}) // a part of the tree will do
	for selection := range tree.All(ast.Select) {
		items, nulls := selection.Child(ast.Items), 0
		for item := range items.Children() {
			if value := item.First(); item.Kind() == ast.Aliased && value.Kind() == ast.Cast && value.Child(ast.Constant).Word() == "NULL" {
				nulls++
			}
		}
		if nulls >= max(2, items.Len()-1) && selection.Child(ast.From).Exists() {
			return true
		}
	}
	return strings.Contains(strings.ToLower(compiled), "no columns were returned")
}

// agrees reports whether dbt's SQL is ours, as far as that shows which variables dbt was given.
// Where ours depends on the moment or on the warehouse, it is the better one in any case.
func (e *evaluation) agrees(compiled string) bool {
	if e.unit.Resolved.Inlined || e.looked != nil || e.deferred != nil || e.usedStandIn ||
		slices.ContainsFunc(e.Inputs(false), func(in project.Input) bool { return in.Kind == project.Clock || in.Kind == project.Environment }) {
		return true
	}
	meaning := func(text string) string { // dbt's quoting is no difference
		return strings.ToLower(strings.NewReplacer(`"`, "", "`", "").Replace(strings.Join(words(text, e.im.syntax), " ")))
	}
	return meaning(e.unit.first.String) == meaning(compiled)
}

func (im *importer) checkSame(u *unit, what string, first, later []jinja.Text) {
	if !slices.EqualFunc(first, later, func(a, b jinja.Text) bool {
		return slices.Equal(words(a.String, im.syntax), words(b.String, im.syntax))
	}) {
		u.fail(fmt.Errorf("it %s that differ between its first run and later ones", what))
	}
}
