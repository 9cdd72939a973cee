package dbt

import (
	"cmp"
	"slices"
	"strings"

	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
)

// hooks evaluates those of one kind to statements.
func (im *importer) hooks(u *unit, kind string) []jinja.Text {
	var runs [2][]jinja.Text
	for _, hook := range u.config.List(kind) {
		if settings, ok := hook.(*jinja.Dict); ok {
			hook = settings.Get("sql")
		}
		for i, later := range []bool{false, true} {
			if later && u.materialized() != "incremental" {
				runs[1] = runs[0]
				break
			}
			e, text, err := im.evaluate(u, later, func(e *evaluation) (text jinja.Text, err error) {
				err = e.Try(func() { text = e.evaluateHook(hook) })
				return text, err
			})
			if err != nil {
				u.dropHook(kind, textOf(hook), err)
				break
			}
			e.keep()
			runs[i] = append(runs[i], im.statementsOf(append(e.statements, text)...)...)
		}
	}
	im.checkSame(u, "has hooks", runs[0], runs[1])
	return runs[0]
}

func (e *evaluation) evaluateHook(hook any) jinja.Text {
	if source := textOf(hook); jinja.IsTemplate(source) {
		return jinja.TextOf(cmp.Or(e.Evaluate(source), ""))
	}
	return jinja.TextOf(cmp.Or(e.Adopt(hook), ""))
}

func (u *unit) dropHook(kind, source string, cause error) {
	when := map[bool]string{true: "post", false: "pre"}[kind == "post_hook" || kind == "on-run-end"]
	u.warn(DroppedHook, "the %s `%s` is not translated: %v", kind, strings.Join(strings.Fields(source), " "), cause).Details =
		map[string]any{"kind": "dropped_hook", "model": u.name, "hook_kind": when, "sql": source}
}

// statementsOf splits scripts, and leaves out what begins or ends a transaction.
func (im *importer) statementsOf(scripts ...jinja.Text) (statements []jinja.Text) {
	for _, script := range scripts {
		for tokens := range sql.Statements(script.String, im.syntax) {
			if !slices.Contains([]string{"BEGIN", "COMMIT", "END", "START"}, wordAt(script.String, tokens, 0)) {
				extent := sql.Extent(tokens)
				statements = append(statements, part(script, int(extent.Start), int(extent.End)))
			}
		}
	}
	return statements
}

// takesGrants reports whether the warehouse has the standard GRANT.
func (im *importer) takesGrants() bool {
	return slices.Contains([]string{"postgres", "redshift", "snowflake", "trino"}, im.Target.Type)
}

// grants returns a statement for each privilege that the unit gives.
func (im *importer) grants(u *unit) (statements []jinja.Text) {
	granted := u.config.Dict.Dict("grants")
	for privilege := range granted.All() {
		if roles := granted.Strings(jinja.Str(privilege)); roles != nil && im.takesGrants() {
			table := im.newEvaluation(u, true).relationOf(u)
			statements = append(statements, jinja.TextOf("grant ", strings.TrimPrefix(jinja.Str(privilege), "+"), " on ", table, " to ", strings.Join(roles, ", ")))
		}
	}
	return statements
}
