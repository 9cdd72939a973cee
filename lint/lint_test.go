package lint_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"rocky/artifacts/diag"
	"rocky/lint"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/typecheck"
)

// example is one model over sources whose columns are not known.
type example struct {
	name, file, text, sidecar string
	settings                  lint.Settings
	keyed                     []lint.Keyed
	// want has "CODE text" for each finding, with the text that it marks.
	want string
}

func (e example) check(t *testing.T) {
	t.Helper()
	in := &parse.Inputs{
		Source: diag.File{Path: cmp.Or(e.file, "m.sql"), Text: e.text}, Folder: new(config.Folder),
		Settings: &parse.Settings{Dialect: dialect.DuckDB, Catalog: "db", Schema: "main"},
	}
	if e.sidecar != "" {
		in.Sidecar = diag.File{Path: "m.toml", Text: e.sidecar}
	}
	model, body, notes := parse.Parse(in)
	if model.Diagnostics != nil {
		t.Fatalf("%s: %v", e.name, model.Diagnostics)
	}
	reads := make([]typecheck.Read, len(model.Reads))
	for i := range reads {
		reads[i].Schema = &typecheck.Schema{Open: true}
	}
	e.settings.Dialect = dialect.DuckDB
	checked := typecheck.Check(&typecheck.Inputs{Dialect: dialect.DuckDB, Body: body, Reads: reads})
	found := lint.Run(&lint.Inputs{Settings: &e.settings, Body: body, Model: checked, Strategy: model.Options, Notes: notes, Keyed: e.keyed})
	found.Sort()
	var got []string
	for _, d := range found {
		got = append(got, fmt.Sprintf("%s %s", d.Code, d.At.Marked.In(d.At.Excerpt)))
	}
	if got := strings.Join(got, ", "); got != e.want {
		t.Errorf("%s: got %q, want %q", e.name, got, e.want)
	}
}

func TestPortability(t *testing.T) {
	const everything = `SELECT nvl(a), IfNull(a), dateadd(a), date_add(a), to_varchar(a), len(a), charindex(a), array_size(a), date_format(a), flatten(a)
		FROM t WHERE a NOT ilike 'x' QUALIFY row_number() OVER () = 1`
	for target, marked := range map[lint.Warehouse]string{
		0:               "",
		lint.Snowflake:  "IfNull date_add date_format",
		lint.Databricks: "IfNull to_varchar len charindex array_size flatten",
		lint.BigQuery:   "nvl dateadd to_varchar len charindex array_size date_format flatten ilike",
		lint.DuckDB:     "nvl dateadd to_varchar charindex array_size",
	} {
		var want []string
		for text := range strings.FieldsSeq(marked) {
			want = append(want, "P001 "+text)
		}
		example{name: target.String(), text: everything, settings: lint.Settings{Target: target}, want: strings.Join(want, ", ")}.check(t)
	}
}

func TestPortabilityReadsSyntaxAndExemptions(t *testing.T) {
	for _, e := range []example{
		{name: "only text", text: `SELECT 'nvl(a)' AS nvl, len, mine.nvl(a), "nvl"(a) /* nvl(a) */ FROM t`},
		{name: "nested", text: "WITH c AS (SELECT (SELECT nvl(a, 1)) FROM t) FROM c, flatten(x)", want: "P001 nvl, P001 flatten"},
		{name: "pragma", text: "SELECT nvl(a), len(a), charindex(a) --Rocky-Allow: NVL , stale,len\nFROM t", want: "P001 charindex"},
		{name: "pragma by code", text: "-- rocky-allow: p001\nSELECT nvl(a) FROM t"},
		{name: "pragma in a string", text: "SELECT nvl(a, '\n-- rocky-allow: nvl\n') FROM t", want: "P001 nvl"},
		{name: "pragma in a block", text: "/* rocky-allow: nvl */ SELECT nvl(a) FROM t", want: "P001 nvl"},
		{name: "allow list", text: "SELECT nvl(a), len(a) FROM t", settings: lint.Settings{Allow: []string{"nvl"}}, want: "P001 len"},
		{name: "off", text: "SELECT nvl(a) FROM t", settings: lint.Settings{Levels: diag.Levels{diag.NotPortable: "off"}}},
		{name: "DSL", file: "m.rocky", text: "---toml\n# it's\n---\n-- rocky-allow: len\nfrom t\nderive { b: nvl(a, 0), c: len(a) }", want: "P001 nvl"},
	} {
		e.settings.Target = lint.BigQuery
		e.check(t)
	}
}

func TestConfigAgainstQuery(t *testing.T) {
	const (
		merge  = "[strategy]\ntype = 'merge'\nunique_key = ['ID', 'shop']"
		daily  = "[strategy]\ntype = 'time_interval'\ntime_column = 'day'\ngranularity = 'day'"
		hourly = "[strategy]\ntype = 'time_interval'\ntime_column = 'day'\ngranularity = 'hour'"
		window = " FROM t WHERE day >= @start_date AND day < @end_date"
		notes  = "[columns.id]\ndescription = 'x'\n[columns.name]\ndescription = 'x'\n[classification]\nemail = 'pii'"
	)
	for _, e := range []example{
		{name: "merge key", text: "SELECT id FROM t", sidecar: merge, want: "W006 shop"},
		{name: "merge key, open schema", text: "SELECT * FROM t", sidecar: merge},
		{name: "merge key, pragma", text: "SELECT id FROM t -- rocky-allow: W006", sidecar: merge},
		{name: "notes", text: "SELECT id FROM t", sidecar: notes, want: "W140 name, W140 email"},
		{name: "healthy partitions", text: "SELECT day" + window, sidecar: hourly + "\nfirst_partition = '2025-01-31T09'"},
		{name: "no time column, whatever the pragma", text: "-- rocky-allow: E020\nSELECT id" + window, sidecar: daily, want: "E020 day"},
		{name: "time column's type", text: "SELECT CAST(day AS VARCHAR) AS day" + window, sidecar: daily, want: "E021 day"},
		{name: "hours of a date", text: "SELECT CAST(day AS DATE) AS day" + window, sidecar: hourly, want: "E025 hour"},
		{name: "first partition", text: "SELECT day" + window, sidecar: daily + "\nfirst_partition = '2025-02-30'", want: "E026 2025-02-30"},
		{name: "no window", text: "SELECT day FROM t -- @start_date", sidecar: daily, want: "E024 SELECT day FROM t"},
		{name: "half a window", text: "SELECT day FROM t WHERE day < @end_date", sidecar: daily, want: "W003 @end_date"},
	} {
		e.check(t)
	}
}

func TestPartialKey(t *testing.T) {
	keyed := []lint.Keyed{{Read: 1, Name: "prices", Keys: [][]string{{"plan", "currency"}, {"id"}}}}
	for join, want := range map[string]string{
		"JOIN prices p ON p.plan = s.plan":                             "P003 prices",
		"LEFT JOIN prices USING (PLAN)":                                "P003 prices",
		"JOIN prices p ON p.plan = s.plan AND s.currency = 'EUR'":      "P003 prices",
		"JOIN prices p ON p.plan = s.plan AND p.currency = s.currency": "",
		"JOIN prices p ON p.plan = s.plan WHERE p.currency = 'EUR'":    "",
		"JOIN prices p ON p.plan = s.plan AND p.id = s.price_id":       "",
		"JOIN prices p ON p.region = s.region":                         "",
		"SEMI JOIN prices p ON p.plan = s.plan":                        "",
		"JOIN (SELECT DISTINCT plan FROM prices) p ON p.plan = s.plan": "",
		"JOIN prices p ON p.plan = s.plan -- rocky-allow: P003":        "",
	} {
		example{name: join, text: "SELECT 1 AS n FROM s " + join, keyed: keyed, want: want}.check(t)
	}
	const through = "WITH a AS (SELECT * FROM s), p AS (SELECT * FROM prices%s) SELECT 1 AS n FROM a JOIN p USING (plan)"
	example{name: "a copy", text: fmt.Sprintf(through, ""), keyed: keyed, want: "P003 p"}.check(t)
	example{name: "a filter", text: fmt.Sprintf(through, " WHERE currency = 'EUR'"), keyed: keyed}.check(t)
}
