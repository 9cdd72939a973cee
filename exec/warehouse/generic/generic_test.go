package generic_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	"pgregory.net/rapid"

	"rocky/emit"
	duckdbsql "rocky/emit/duckdb"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/exec/warehouse/generic"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type borrowed struct{ *adapter.Database }

func (borrowed) Close() error { return nil }

// options makes of a DuckDB a warehouse with no transactions.
func options(db *sql.DB, merges bool) generic.Options {
	driver := adapter.Driver{
		Manifest: adapter.Manifest{Dialect: "duckdb", Capabilities: adapter.Capabilities{Warehouse: true, CreateSchema: true, Merge: merges}},
		Open: func(context.Context, adapter.Config) (adapter.Client, error) {
			return borrowed{&adapter.Database{DB: db}}, nil
		},
	}
	return generic.Options{Driver: driver, Dialect: must(driver.Manifest.NewDialect("memory", "")), Writes: true}
}

func TestALeaseKeepsASecondRunOut(t *testing.T) {
	db := must(sql.Open("duckdb", ""))
	run := options(db, true)
	run.Exclusive = true
	first := must(generic.Open(t.Context(), run))
	if _, err := generic.Open(t.Context(), run); err == nil || !strings.Contains(err.Error(), "another run is writing to it") {
		t.Fatal(err)
	}
	// A run that was killed long ago leaves its lease, and what it had built aside.
	must(db.Exec("CREATE OR REPLACE VIEW _rocky.lease_v1 AS SELECT 'gone 1' AS holder; CREATE TABLE _rocky.rocky_tmp_p00000aaaaa_built (a INT)"))
	second := must(generic.Open(t.Context(), run))
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := generic.Open(t.Context(), run); err == nil {
		t.Error("the first run released the lease of the second")
	}
	var left int
	if err := second.Close(); err != nil || db.QueryRow("SELECT COUNT(*) FROM information_schema.tables").Scan(&left) != nil || left > 0 {
		t.Errorf("%d relations are left: %v", left, err)
	}
}

// way is one way to write.
type way struct {
	session adapter.Session
	dialect emit.Dialect
}

// write returns whether the batch was taken, and the table's rows.
func (w way) write(ctx context.Context, strategy config.Strategy, rows string, window plan.Window, tests []plan.Test) string {
	batch, target := ident.Table{Catalog: "memory", Schema: "main", Name: "given"}, ident.Table{Catalog: "memory", Schema: "main", Name: "target"}
	must(w.session.Exec(ctx, "CREATE OR REPLACE TABLE given AS FROM target LIMIT 0"))
	if rows != "" {
		must(w.session.Exec(ctx, "INSERT INTO given VALUES "+rows))
	}
	work := &plan.Work{Target: target, Kind: plan.Table, Existing: plan.Table, Copy: batch, Tests: tests, Increment: &plan.Increment{Strategy: strategy, Windows: []plan.Window{window}}}
	err := exec.Single(ctx, w.session, nil, emit.Step(&emit.Inputs{Work: work, Dialect: w.dialect}), w.dialect)
	held := must(w.session.Query(ctx, "SELECT string_agg(CAST(target AS VARCHAR), ' ' ORDER BY target), (SELECT COUNT(*) FROM information_schema.tables) FROM target"))
	return fmt.Sprint(err, " ", adapter.Text(held.Values[0][0]), " ", adapter.Text(held.Values[0][1]))
}

// TestBuildingAsideGivesTheRowsOfATransaction feeds random batches to a transaction, to one MERGE, and to a table that is written anew.
func TestBuildingAsideGivesTheRowsOfATransaction(t *testing.T) {
	ctx := t.Context()
	ways := []way{{must(must(duckdb.Open(ctx, duckdb.Options{Catalog: "memory"})).Session(ctx)), duckdbsql.Dialect{}}}
	for _, merges := range []bool{true, false} {
		o := options(must(sql.Open("duckdb", "")), merges)
		ways = append(ways, way{must(must(generic.Open(ctx, o)).Session(ctx)), o.Dialect})
	}
	key := []string{"k"}
	strategies := []config.Strategy{
		{Type: config.Append}, {Type: config.Merge, UniqueKey: key}, {Type: config.Merge, UniqueKey: []string{"k", "v"}, UpdateColumns: []string{"seen"}},
		{Type: config.DeleteInsert, PartitionBy: key}, {Type: config.DeleteInsert}, {Type: config.TimeInterval, TimeColumn: "seen"},
		{Type: config.Snapshot, UniqueKey: key}, {Type: config.Snapshot, UniqueKey: key, CheckColumns: []string{"v"}, InvalidateHardDeletes: true},
		{Type: config.Snapshot, UniqueKey: key, UpdatedAt: "seen", Layout: config.DbtLayout, InvalidateHardDeletes: true},
	}
	small := rapid.SampledFrom([]string{"1", "2", "3", "NULL"})
	for seed := range 4 * len(strategies) {
		strategy := strategies[seed%len(strategies)]
		versions := strategy.VersionColumns()
		for _, w := range ways {
			must(w.session.Exec(ctx, "CREATE OR REPLACE TABLE target (k INT, v INT, seen TIMESTAMP, "+versions.From+" TIMESTAMP, "+versions.To+" TIMESTAMP, is_current BOOLEAN)"))
		}
		for round := range 4 {
			draw := seed*100 + round*20
			window := plan.Window{Start: fmt.Sprintf("2024-01-0%d 00:00:00", round+1), End: fmt.Sprintf("2024-01-0%d 00:00:00", round+2)}
			if strategy.IsPartitioned() {
				window = plan.Window{Start: fmt.Sprintf("2024-01-0%d 00:00:00", round%2+1), End: fmt.Sprintf("2024-01-0%d 00:00:00", round%2+2)}
			}
			var rows []string
			for n := range rapid.IntRange(0, 3).Example(draw) {
				rows = append(rows, fmt.Sprintf("(%s, %s, '%s', '%[3]s', NULL, true)", small.Example(draw+2*n+1), small.Example(draw+2*n+2), window.Start))
			}
			tests := []plan.Test{{Test: config.Test{Type: "aggregate", Op: "count", Cmp: "lt", Value: "5"}}}[:seed%2]
			var got []string
			for _, w := range ways {
				got = append(got, w.write(ctx, strategy, strings.Join(rows, ", "), window, tests))
			}
			if len(slices.Compact(slices.Clone(got))) > 1 {
				t.Fatalf("seed %d, %+v, after %v:\n%s", seed, strategy, rows, strings.Join(got, "\n"))
			}
		}
	}
}
