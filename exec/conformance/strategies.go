package conformance

import (
	"errors"
	"slices"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
)

// model is built as a run would build it, except that no ledger hears of it.
type model struct {
	*bench
	config.Strategy
	target   ident.Table
	existing plan.Kind
	tests    []plan.Test
}

func (b *bench) model(name string, strategy config.Strategy) *model {
	return &model{bench: b, Strategy: strategy, target: b.table(name)}
}

func (m *model) try(query string, windows ...plan.Window) error {
	settings := &parse.Settings{Dialect: m.Dialect.Syntax(), Catalog: m.scratch.Catalog, Schema: m.scratch.Schema}
	parsed, body, _ := parse.Generated(diag.File{Path: "conformance.sql", Text: query}, &config.Model{Name: "conformance", Strategy: &m.Strategy}, m.target, settings)
	work := &plan.Work{Target: m.target, Kind: plan.Table, Existing: m.existing, Tests: m.tests}
	work.Query.Main = plan.Part{Model: parsed.Name, Reads: make([]plan.Read, len(parsed.Reads))}
	if windows == nil {
		windows = make([]plan.Window, 1)
	}
	if m.Type == config.View {
		work.Kind = plan.View
	} else if config.IsIncremental(m.Type) {
		work.Increment, work.Query.Main.Window = &plan.Increment{Strategy: m.Strategy, Fresh: m.existing != plan.Table, Windows: windows}, windows[0]
	}
	script := emit.Step(&emit.Inputs{Work: work, Dialect: m.Dialect, Body: func(*plan.Part) *parse.Body { return body }})
	err := exec.Single(m.ctx, m.session, nil, script, m.Dialect)
	if err == nil {
		m.existing = work.Kind
	}
	return err
}

func (m *model) build(query string, windows ...plan.Window) {
	if m.err == nil {
		m.err = m.try(query, windows...)
	}
}

// refuses holds a build to fail for one of rocky's own findings.
func (m *model) refuses(code diag.Code, query string, windows ...plan.Window) {
	if m.err == nil {
		err := m.try(query, windows...)
		found, _ := errors.AsType[diag.List](err)
		m.expect(len(found) > 0 && found[0].Code == code, "wanted %s, and got: %v", code, err)
	}
}

func (m *model) holds(rows ...string) { m.gives(m.all(m.target), rows...) }

// test has every later build tested, which on some warehouses takes another way.
func (m *model) test(kind, column string) {
	m.tests = []plan.Test{{Test: config.Test{Type: kind, Column: column}}}
}

func lacksStrategy(name string) func(*bench) string {
	return func(b *bench) string {
		if slices.Contains(b.Manifest.Refused(), name) {
			return "the " + name + " strategy"
		}
		return ""
	}
}

func strategySpecs() (specs []spec) {
	for _, s := range []struct {
		name string
		run  func(*bench)
	}{
		{config.FullRefresh, fullRefresh}, {config.View, view}, {config.Append, appends}, {config.Incremental, incremental}, {config.Merge, merge},
		{config.DeleteInsert, deleteInsert}, {config.TimeInterval, timeInterval}, {config.Snapshot, snapshot},
	} {
		specs = append(specs, spec{"strategies", "strategy_" + s.name, lacksStrategy(s.name), s.run})
	}
	return append(specs, spec{"strategies", "failed_build_keeps_rows", nil, failedBuild})
}

func fullRefresh(b *bench) {
	m := b.model("refreshed", config.Strategy{Type: config.FullRefresh})
	m.build(b.values(people, "1|Ann"))
	m.build(b.values(people, "2|Bo"))
	m.holds("2|Bo")
	m.test("unique", "name")
	m.build(b.values("name VARCHAR", "Cy"))
	m.holds("Cy")
}

func view(b *bench) {
	m, source := b.model("viewed", config.Strategy{Type: config.FullRefresh}), b.people("under_view")
	m.build(b.values(people, "9|table"))
	m.Type = config.View
	m.test("unique", "id")
	m.build(b.all(source))
	m.refuses(diag.TestFailed, "SELECT 1 AS id FROM "+b.sql(source))
	b.exec(emit.Insert(source, []string{"(3, 'Cy')"}, b.Dialect))
	m.holds("1|Ann", "2|Bo", "3|Cy")
	m.Type = config.FullRefresh
	m.build(b.values(people, "9|table"))
	m.holds("9|table")
}

func appends(b *bench) {
	m := b.model("appended", config.Strategy{Type: config.Append, OnSchemaChange: config.AppendNewColumns})
	m.build(b.values(people, "1|Ann"))
	m.build(b.values("name VARCHAR, age INTEGER, id INTEGER", "Bo|30|2"))
	m.holds("1|Ann|NULL", "2|Bo|30")
	m.OnSchemaChange = config.SyncAllColumns
	m.build(b.values("id BIGINT, age INTEGER", "5000000000|40"))
	m.holds("1|NULL", "2|30", "5000000000|40")
}

func watermarkWhere(b *bench) {
	m, source := b.model("marked", config.Strategy{Type: config.Incremental, TimestampColumn: "id"}), b.people("under_mark")
	m.build(b.all(source) + " WHERE id = 1")
	m.build(b.all(source) + " WHERE " + parse.IncrementalFilter)
	m.holds("1|Ann", "2|Bo")
}

func incremental(b *bench) {
	const columns, first, second = "id INTEGER, seen TIMESTAMP", "1|2024-01-01 00:00:00.250001", "2|2024-01-01 00:00:00.250002"
	m := b.model("events", config.Strategy{Type: config.Incremental, TimestampColumn: "seen"})
	m.build(b.values(columns, first))
	m.build(b.values(columns, first, second))
	m.build(b.values(columns, first, second))
	m.holds(first, second)
}

func mergeInto(b *bench) {
	m := b.model("upserted", config.Strategy{Type: config.Merge, UniqueKey: []string{"id"}})
	m.build(b.values(people, "1|Ann", "2|Bo"))
	m.build(b.values(people, "2|Bob", "3|Cy"))
	m.holds("1|Ann", "2|Bob", "3|Cy")
}

func merge(b *bench) {
	const columns = people + ", note VARCHAR"
	m := b.model("merged", config.Strategy{Type: config.Merge, UniqueKey: []string{"id"}, UpdateColumns: []string{"name"}})
	m.test("unique", "name")
	m.build(b.values(columns, "1|Ann|a", "NULL|Bo|b"))
	m.build(b.values(columns, "NULL|Bob|c", "3|Bo|d"))
	m.refuses(diag.BadBatch, b.values(columns, "NULL|x|x", "NULL|y|y"))
	m.refuses(diag.TestFailed, b.values(columns, "4|Ann|x"))
	m.holds("1|Ann|a", "NULL|Bob|b", "3|Bo|d")
}

func deleteInsert(b *bench) {
	m := b.model("replaced", config.Strategy{Type: config.DeleteInsert, PartitionBy: []string{"id"}})
	m.test("unique", "name")
	m.build(b.values(people, "1|a", "1|b", "NULL|c", "2|d"))
	m.build(b.values(people, "1|b", "NULL|e", "NULL|f", "3|c"))
	m.refuses(diag.TestFailed, b.values(people, "1|d"))
	m.holds("1|b", "NULL|e", "NULL|f", "2|d", "3|c")
}

func day(n byte) plan.Window {
	return plan.Window{Start: "2024-01-0" + string('0'+n) + " 00:00:00", End: "2024-01-0" + string('1'+n) + " 00:00:00"}
}

func timeInterval(b *bench) {
	m := b.model("daily", config.Strategy{Type: config.TimeInterval, TimeColumn: "seen", Granularity: "day"})
	rows := func(rows ...string) string {
		return "SELECT * FROM (" + b.values("id INTEGER, seen TIMESTAMP", rows...) + ") AS given WHERE seen >= " + parse.StartDate + " AND seen < " + parse.EndDate
	}
	m.test("unique", "id")
	m.build(rows("1|2024-01-01 23:59:59", "2|2024-01-02 00:00:00", "3|2024-01-03 12:00:00"), day(1), day(2), day(3))
	m.build(rows("3|2024-01-01 01:00:00", "5|2024-01-02 01:00:00"), day(1), day(3))
	m.refuses(diag.BadBatch, b.values("id INTEGER, seen TIMESTAMP", "6|2024-01-05 00:00:00"), day(1))
	b.gives("SELECT id FROM "+b.sql(m.target), "2", "3")
}

func snapshot(b *bench) {
	m := b.model("versions", config.Strategy{Type: config.Snapshot, UniqueKey: []string{"id"}, InvalidateHardDeletes: true})
	m.tests = []plan.Test{{Test: config.Test{Type: "unique", Column: "id", Filter: "valid_to IS NULL"}}}
	m.build(b.values(people, "1|Ann", "2|NULL", "3|Cy"), day(1))
	m.build(b.values(people, "1|Ann", "2|Bo", "4|Di"), day(2))
	m.build(b.values(people, "1|Ann", "2|Bo", "4|Di"), day(3))
	second := b.Dialect.Syntax().Timestamp(day(2).Start)
	b.gives("SELECT id, name, CASE WHEN is_current AND valid_to IS NULL THEN 'open' WHEN NOT is_current AND valid_to = "+second+" THEN 'closed' END FROM "+b.sql(m.target),
		"1|Ann|open", "2|NULL|closed", "2|Bo|open", "3|Cy|closed", "4|Di|open")
}

func failedBuild(b *bench) {
	m := b.model("guarded", config.Strategy{Type: config.FullRefresh})
	m.build(b.values(people, "1|Ann"))
	b.expect(m.try(b.all(b.table("absent"))) != nil, "a query of a table that is not there was built")
	m.test("not_null", "name")
	m.refuses(diag.TestFailed, b.values(people, "2|NULL"))
	m.Type = config.Append
	m.refuses(diag.TestFailed, b.values(people, "3|NULL"))
	m.holds("1|Ann")
}
