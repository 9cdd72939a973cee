package dbt

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// assertion is a [[tests]] of a model.
type assertion struct {
	of                             *unit
	kind, column, severity, filter string
	keys                           []any // and their values, in turn
	// other is the table that a relationships test looks in.
	other *jinja.Text
}

func (a *assertion) write(d *document) {
	d.item("tests")
	d.set("type", a.kind, "column", a.column)
	d.set(a.keys...)
	d.set("filter", a.filter, "severity", a.severity)
}

var bareCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$`) })

// argument evaluates one of a generic test, in which a call such as ref('x') needs no braces.
func (e *evaluation) argument(v any) any {
	switch v := v.(type) {
	case string:
		if bareCall().MatchString(v) {
			return e.Evaluate("{{ " + v + " }}")
		}
	case *jinja.List:
		list := new(jinja.List)
		for _, item := range v.Items {
			list.Items = append(list.Items, e.argument(item))
		}
		return list
	}
	return e.Evaluate(v)
}

func (e *evaluation) testArguments() *jinja.Dict {
	arguments := new(jinja.Dict)
	for key, value := range e.unit.Generic.Arguments.All() {
		if key != "column_name" {
			arguments.Set(key, e.argument(value))
		}
	}
	if e.unit.Generic.Column != "" {
		arguments.Set("column_name", e.unit.Generic.Column)
	}
	return arguments
}

func (e *evaluation) testMacro() any {
	namespace, name, qualified := strings.Cut(e.unit.Generic.Macro, ".")
	if qualified {
		return e.find("test_"+name, e.packageNamed(namespace))
	}
	return e.find("test_"+namespace, e.unit.Package, e.im.Root(), e.im.builtins)
}

func (e *evaluation) genericTest() jinja.Text {
	arguments, test := e.testArguments(), e.testMacro()
	if test == nil {
		jinja.Fail("the generic test %s is not defined; if a package has it, run `dbt deps`", e.unit.Generic.Macro)
	}
	if narrow, _ := e.Globals("get_where_subquery"); arguments.Has("model") {
		arguments.Set("model", e.Call(narrow, jinja.With(arguments.Get("model"))))
	}
	return jinja.TextOf(jinja.Track(jinja.Concat(e.Call(test, jinja.Args{Named: arguments})), &jinja.Origin{Data: jinja.Printed{}}))
}

func (im *importer) translateTest(u *unit) {
	if u.Generic != nil {
		e := im.newEvaluation(u, true)
		if e.Try(func() { u.assertion = e.declare() }) == nil && u.assertion != nil {
			e.keep()
			return
		}
	}
	e, text, err := im.evaluate(u, false, (*evaluation).body)
	if u.first = &text; im.takeCompiled(u, e, false, err) {
		return
	}
	if u.fail(err); err == nil {
		e.keep()
		u.schema()
	}
}

// threshold returns the condition on a test's failures under which it fails or warns, or "" for that there are any.
func (u *unit) threshold() string {
	condition := u.config.Str("error_if")
	if u.severity() == "warning" {
		condition = u.config.Str("warn_if")
	}
	condition, measure := cmp.Or(condition, "!= 0"), cmp.Or(u.config.Str("fail_calc"), "count(*)")
	if measure == "count(*)" && slices.Contains([]string{"!=0", ">0", "<>0"}, strings.ReplaceAll(condition, " ", "")) {
		return ""
	}
	return measure + " " + condition
}

func (u *unit) severity() string {
	return map[string]string{"warn": "warning"}[strings.ToLower(u.config.Str("severity"))]
}

// declare returns the declarative test that passes exactly when a generic one does, or nil.
func (e *evaluation) declare() *assertion {
	u, arguments := e.unit, e.testArguments()
	subject, isRelation := arguments.Get("model").(relation)
	name := u.Generic.Macro
	if m, defined := e.testMacro().(macro); defined && (m.Package == e.im.Root() || e.find("default__"+m.Name, e.im.Root()) != nil) || !isRelation || u.threshold() != "" {
		return nil
	}
	a := &assertion{severity: u.severity(), filter: textOf(jinja.Plain(e.Adopt(u.config.Get("where"))))}
	if names := dottedNames(jinja.Str(subject), tokensOf(jinja.Str(subject), e.im.syntax, false)); len(names) == 1 {
		a.of = e.im.unitAt(names[0].parts)
	}
	column, isColumn := e.im.columnName(u.Generic.Column)
	only := func(keys string) bool {
		return !slices.ContainsFunc(jinja.Items(arguments), func(key any) bool { return !slices.Contains(strings.Fields("model column_name "+keys), jinja.Str(key)) })
	}
	bounds := func() []any {
		return []any{"min", copyOf(jinja.Plain(arguments.Get("min_value"))), "max", copyOf(jinja.Plain(arguments.Get("max_value")))}
	}
	isNumber := func(key string) bool {
		return slices.Contains([]string{"None", "int", "float"}, jinja.TypeName(arguments.Get(key)))
	}
	hasBounds := isNumber("min_value") && isNumber("max_value") && cmp.Or(jinja.Peek(arguments.Get("min_value")), jinja.Peek(arguments.Get("max_value"))) != nil
	switch a.column = column; name {
	case "not_null", "dbt_expectations.expect_column_values_to_not_be_null", "unique":
		a.kind = map[bool]string{true: "unique", false: "not_null"}[name == "unique"]
		isColumn = isColumn && only("")
	case "accepted_values", "dbt_expectations.expect_column_values_to_be_in_set":
		values := jinja.DictOf("all", jinja.Clone(cmp.Or(arguments.Get("values"), arguments.Get("value_set")))).Strings("all")
		quoted := jinja.Truth(cmp.Or(arguments.Get("quote"), arguments.Get("quote_values"), true))
		a.kind, a.keys = "accepted_values", []any{"values", values}
		isColumn = isColumn && values != nil && only("values value_set quote quote_values") && !slices.ContainsFunc(values, func(v string) bool {
			return strings.ContainsAny(v, `'\`) || !quoted && !numberPattern().MatchString(v)
		})
	case "relationships":
		field, isField := e.im.columnName(textOf(jinja.Plain(arguments.Get("field"))))
		to, isTable := arguments.Get("to").(relation)
		a.kind, a.keys, a.other = name, []any{"to_column", field}, new(jinja.TextOf(to))
		isColumn = isColumn && isField && isTable && to.text == "" && to.kind != "cte" && only("to field")
	case "dbt_utils.accepted_range", "dbt_expectations.expect_column_values_to_be_between":
		a.kind, a.keys = "in_range", bounds()
		isColumn = isColumn && hasBounds && only("min_value max_value inclusive") && jinja.Truth(cmp.Or(arguments.Get("inclusive"), true))
	case "dbt_utils.expression_is_true":
		a.kind, a.column, a.keys = "expression", "", []any{"expression", strings.TrimSpace(u.Generic.Column + " " + jinja.Str(arguments.Get("expression")))}
		isColumn = only("expression") && arguments.Has("expression") && !strings.Contains(strings.ToLower(jinja.Str(a.keys[1])), "select")
	case "dbt_utils.unique_combination_of_columns":
		columns := jinja.DictOf("all", jinja.Clone(arguments.Get("combination_of_columns"))).Strings("all")
		a.kind, a.column, a.keys = "composite", "", []any{"kind", "unique", "columns", columns}
		isColumn = len(columns) > 1 && only("combination_of_columns quote_columns") && !slices.ContainsFunc(columns, func(c string) bool { name, _ := e.im.columnName(c); return name != c })
	}
	if a.kind == "" || !isColumn || a.of == nil || a.of.Kind == project.Seed || strings.Contains(strings.ToLower(a.filter), "select") {
		return nil
	}
	return a
}

// evaluateName returns what rocky calls the table of a call such as ref('x'), or "".
func (im *importer) evaluateName(u *unit, call string) (name string) {
	e := im.newEvaluation(u, true)
	_ = e.Try(func() { name = im.nameOf(u, jinja.TextOf(e.argument(call))) }) // the caller reports that there is none
	return name
}

func (im *importer) nameOf(u *unit, table jinja.Text) string {
	for _, mark := range table.Marks {
		if in, ok := mark.Origin.Data.(project.Input); ok {
			im.freezeInput(u, in)
		}
	}
	return im.spell(u, jinja.Text{String: table.String}, asQuery)
}

// writeTest gives a test to its model, or writes it as a query.
func (im *importer) writeTest(u *unit, taken map[string]bool) {
	counts := &im.result.Counts
	if !u.enabled || im.options.Vendor != nil && u.Package == im.Root() {
		return
	}
	counts.Tests++
	for _, parent := range u.parents {
		if parent.err != nil {
			u.fail(fmt.Errorf("it reads %s, which was not imported", parent.name))
		}
	}
	var query string
	if a := u.assertion; u.err == nil && a != nil && a.other != nil {
		a.keys = append([]any{"to_table", im.nameOf(u, *a.other)}, a.keys...)
	} else if u.err == nil && a == nil {
		text := *u.first
		if condition := u.threshold(); condition != "" {
			text = *im.wrap(text, cmp.Or(u.config.Str("fail_calc"), "count(*)")+" as failures", "\nhaving "+condition)
		}
		query = im.spell(u, text, asQuery) + "\n"
	}
	switch {
	case u.err != nil:
		u.warnings = nil
		u.warn(UnsupportedTest, "the test is not translated: %v", u.err)
		return
	case u.assertion != nil:
		u.assertion.of.tests = append(u.assertion.of.tests, u.assertion)
	default:
		if u.severity() != "" {
			query = "---toml\nseverity = \"warning\"\n---\n" + query
		}
		stem := variableName(u.name)
		stem = stem[:min(len(stem), 120)]
		for n, base := 2, stem; taken[strings.ToLower(stem)]; n++ {
			stem = fmt.Sprintf("%s_%d", base, n)
		}
		taken[strings.ToLower(stem)], u.files = true, []File{{path.Join(im.folderOf(u, "tests"), stem+".sql"), query}}
		counts.TestsAsQueries++
	}
	counts.TestsConverted++
	if u.config.Is("store_failures", false) {
		u.warn(UnsupportedSetting, "these settings are not translated: store_failures")
	}
	if u.severity() == "" && u.config.Str("error_if") != "" && strings.ReplaceAll(u.config.Str("error_if"), " ", "") != strings.ReplaceAll(cmp.Or(u.config.Str("warn_if"), "!=0"), " ", "") {
		u.warn(UnsupportedSetting, "the test fails at its error_if, and does not warn below that")
	}
}
