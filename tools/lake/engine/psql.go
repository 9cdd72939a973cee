package engine

import (
	"regexp"
	"slices"
	"strings"

	"rocky/tools/lake/table"
)

// describes are the queries behind psql's \dt, \d and \l. They need more of pg_catalog than DuckDB imitates.
var describes = []discovery{
	{`SELECT n.nspname as "Schema", c.relname as "Name", CASE c.relkind`, "Schema Name Type Owner",
		matching(func(t *table.Table, text string, add func(...string)) {
			if strings.Contains(text, "c.relkind IN ('r'") {
				add(t.Schema, t.Table, "table", "rocklake")
			}
		})},
	{"SELECT c.oid, n.nspname, c.relname FROM pg_catalog.pg_class c", "oid nspname relname",
		matching(func(t *table.Table, _ string, add func(...string)) { add(oidOf(t.Name), t.Schema, t.Table) })},
	{"SELECT c.relchecks, c.relkind,", "a b c d e f g h i j k l m n o", func(_ *Session, _ string, add func(...string)) {
		add("0", "r", "f", "f", "f", "f", "f", "f", "f", "", "0", "", "p", "d")
	}},
	{"SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod),", "a b c d e f g h i j k",
		matching(func(t *table.Table, text string, add func(...string)) {
			if slices.Contains(wanted(text, "a.attrelid = "), oidOf(t.Name)) {
				for _, c := range t.Columns {
					byDefault := null
					if c.Default.Valid {
						byDefault = c.Type.Format(c.Default)
					}
					add(c.Name, c.Type.String(), byDefault, flag(c.NotNull), null, "", "", "p", "")
				}
			}
		})},
	{`SELECT d.datname as "Name",`, "Name Owner Encoding", func(_ *Session, _ string, add func(...string)) { add("rocklake", "rocklake", "UTF8") }},
	// There are no policies, statistics, publications or inheritance.
	{"SELECT pol.polname,", "none", nil},
	{"SELECT oid, stxrelid::pg_catalog.regclass,", "none", nil},
	{"SELECT pubname", "none", nil},
	{"SELECT c.oid::pg_catalog.regclass", "none", nil},
}

// matching answers for each table whose names match the query's patterns.
func matching(answer func(t *table.Table, text string, add func(...string))) func(*Session, string, func(...string)) {
	return func(s *Session, text string, add func(...string)) {
		matches := func(column, name string) bool {
			return !slices.ContainsFunc(wanted(text, column+" OPERATOR(pg_catalog.~) "), func(pattern string) bool {
				matched, _ := regexp.MatchString(pattern, name)
				return !matched
			})
		}
		for _, schema := range slices.Sorted(slices.Values(s.tx.Schemas())) {
			for t := range s.tx.Tables(schema) {
				visible := schema == "public" || !strings.Contains(text, "pg_table_is_visible")
				if visible && matches("n.nspname", schema) && matches("c.relname", t.Table) {
					answer(t, text, add)
				}
			}
		}
	}
}
