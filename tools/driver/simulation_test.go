//go:build unix

package driver_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/plan"
	"rocky/tools/driver"
	"rocky/tools/pgtest"
	"rocky/tools/workspace"
)

// simulated holds a strategy and a query for each model. A rerun of each must change nothing.
var simulated = map[string][2]string{
	"merged":  {`type = "merge", unique_key = ["id"]`, "SELECT * FROM raw.t"},
	"parts":   {`type = "delete_insert", partition_by = ["v"]`, "SELECT * FROM raw.t"},
	"unseen":  {`type = "append"`, "SELECT id, v FROM raw.t WHERE id NOT IN (SELECT id FROM unseen)"},
	"events":  {`type = "incremental", timestamp_column = "ts"`, "SELECT * FROM raw.t WHERE @incremental_filter"},
	"late":    {`type = "incremental", timestamp_column = "ts", unique_key = ["id"], lookback = "1 day"`, "SELECT * FROM raw.t"},
	"daily":   {`type = "time_interval", time_column = "ts", granularity = "day", first_partition = "2025-01-01"`, "SELECT * FROM raw.t WHERE ts >= @start_date AND ts < @end_date"},
	"history": {`type = "snapshot", unique_key = ["id"], invalidate_hard_deletes = true`, "SELECT * FROM raw.t"},
}

// TestFaultsChangeNoTable gives two warehouses one history of source changes. In the second, each run
// first dies at each of its statements in turn, is repeated after it commits, and may have lost .rocky/.
func TestFaultsChangeNoTable(t *testing.T) {
	t.Run("duckdb", func(t *testing.T) { simulate(t, newWorld(t), newWorld(t)) })
	t.Run("postgres", func(t *testing.T) {
		server := pgtest.Start(t)
		simulate(t, newServerWorld(t, server, "sound"), newServerWorld(t, server, "faulty"))
	})
}

func simulate(t *testing.T, sound, faulty *world) {
	random := rand.New(rand.NewPCG(1, 2))
	now := time.Date(2025, time.January, 2, 12, 0, 0, 0, time.UTC)
	for round := range 3 {
		change := randomChange(random, now)
		sound.change(change)
		faulty.change(change)
		sound.compile(false)
		faulty.compile(round != 1)
		for model := range int32(len(simulated)) {
			name := sound.build.Models[model].Name
			if !sound.run(model, now, -1) {
				t.Fatalf("%s failed with no fault", name)
			}
			before := faulty.rows(name)
			for survived := 0; !faulty.run(model, now, survived); survived++ {
				if after := faulty.rows(name); !reflect.DeepEqual(before, after) {
					t.Fatalf("round %d: %s died after %d statements, and went from %v to %v", round, name, survived, before, after)
				}
			}
			faulty.run(model, now, -1)
			if want, got := sound.rows(name), faulty.rows(name); len(want) == 0 || !reflect.DeepEqual(want, got) {
				t.Fatalf("round %d: %s has %v, and without faults %v", round, name, got, want)
			}
		}
		now = now.Add(time.Duration(12+random.IntN(30)) * time.Hour)
	}
}

// randomChange deletes some rows, and adds or replaces others. Their times lie in the two days before now.
func randomChange(random *rand.Rand, now time.Time) (script string) {
	for range 6 {
		id, at := random.IntN(8), now.Add(-time.Duration(random.Int64N(int64(48*time.Hour))))
		script += fmt.Sprintf("DELETE FROM raw.t WHERE id = %d;", id)
		if random.IntN(4) > 0 {
			script += fmt.Sprintf("INSERT INTO raw.t VALUES (%d, NULLIF(%d, 0), '%s');", id, random.IntN(3), at.Format(plan.WindowLayout))
		}
	}
	return script
}

// world is a project with its warehouse.
type world struct {
	*testing.T
	dir       string
	build     *driver.Build
	warehouse adapter.Warehouse
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func newWorld(t *testing.T) *world { return newWorldOn(t, "") }

func newServerWorld(t *testing.T, server pgtest.Server, database string) *world {
	if _, err := server.Connect(t).Exec(t.Context(), "CREATE DATABASE "+database); err != nil {
		t.Fatal(err)
	}
	return newWorldOn(t, fmt.Sprintf("adapter = { type = 'postgres', host = '127.0.0.1', port = %s, database = %q, username = 'rocky', password = %q }", server.Port, database, pgtest.Password))
}

func newWorldOn(t *testing.T, config string) *world {
	w := &world{T: t, dir: t.TempDir()}
	w.must(os.Mkdir(filepath.Join(w.dir, "models"), 0o777))
	w.must(os.WriteFile(filepath.Join(w.dir, "rocky.toml"), []byte(config), 0o666))
	for name, model := range simulated {
		text := fmt.Sprintf("---toml\nstrategy = { %s }\n---\n%s", model[0], model[1])
		w.must(os.WriteFile(filepath.Join(w.dir, "models", name+".sql"), []byte(text), 0o666))
	}
	project, err := driver.Open(driver.Options{Place: workspace.Place{Dir: w.dir}})
	w.must(err)
	defer project.Close()
	w.warehouse, err = project.Connect(t.Context(), driver.Write)
	w.must(err)
	t.Cleanup(func() {
		w.closeBuild()
		w.must(w.warehouse.Close())
	})
	w.change("CREATE SCHEMA raw; CREATE TABLE raw.t (id INTEGER, v INTEGER, ts TIMESTAMP)")
	return w
}

func (w *world) change(script string) {
	w.must(driver.WithSession(w.Context(), w.warehouse, func(session adapter.Session) error {
		return exec.Together(w.Context(), session, strings.Split(strings.TrimSuffix(script, ";"), ";"))
	}))
}

func (w *world) closeBuild() {
	if w.build != nil {
		w.build.Close()
		w.build.Project.Close()
	}
}

func (w *world) compile(loseStore bool) {
	if w.closeBuild(); loseStore {
		w.must(os.RemoveAll(filepath.Join(w.dir, ".rocky")))
	}
	opened, err := driver.Open(driver.Options{Place: workspace.Place{Dir: w.dir}})
	w.must(err)
	w.build, err = opened.Compile(w.Context(), driver.Request{Through: driver.Lint, Refresh: true})
	w.must(err)
	if w.build.Diagnostics.HasErrors() {
		w.Fatal(w.build.Diagnostics)
	}
}

// run builds one model on a connection that dies after so many statements, or never at -1.
func (w *world) run(model int32, now time.Time, statements int) (built bool) {
	state, err := w.warehouse.State(w.Context())
	w.must(err)
	selected := make(plan.Selection, len(w.build.Models))
	selected[model] = true
	emitted, err := w.build.Emit(w.Context(), selected, state, plan.Options{Now: now})
	w.must(err)
	mortal := &mortalWarehouse{Warehouse: w.warehouse, left: statements}
	outcomes, err := w.build.Exec(w.Context(), mortal, &emitted.Job)
	if err == nil && outcomes[0].Status == exec.Built {
		return true
	}
	if !mortal.died {
		w.Fatal(err, outcomes)
	}
	return false
}

// rows returns nil for a table that does not exist.
func (w *world) rows(table string) (rows []string) {
	session, err := w.warehouse.Session(w.Context())
	w.must(err)
	defer func() { w.must(session.Close()) }()
	if result, err := session.Query(w.Context(), "SELECT t FROM "+table+" AS t ORDER BY 1"); err == nil {
		rows = []string{}
		for _, row := range result.Values {
			rows = append(rows, *row[0])
		}
	}
	return rows
}

type mortalWarehouse struct {
	adapter.Warehouse
	left int
	died bool
}

func (w *mortalWarehouse) spend() error {
	if w.died = w.died || w.left == 0; w.died {
		return errors.New("the connection died")
	}
	w.left--
	return nil
}

func (w *mortalWarehouse) Session(ctx context.Context) (adapter.Session, error) {
	session, err := w.Warehouse.Session(ctx)
	return mortalSession{session, w}, err
}

type mortalSession struct {
	adapter.Session
	warehouse *mortalWarehouse
}

// Transact counts the commit as a statement.
func (s mortalSession) Transact(ctx context.Context, work func() error) error {
	return s.Session.Transact(ctx, func() error {
		if err := work(); err != nil {
			return err
		}
		return s.warehouse.spend()
	})
}

func (s mortalSession) Exec(ctx context.Context, statement string) (int64, error) {
	if err := s.warehouse.spend(); err != nil {
		return 0, err
	}
	return s.Session.Exec(ctx, statement)
}

func (s mortalSession) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	if err := s.warehouse.spend(); err != nil {
		return nil, err
	}
	return s.Session.Query(ctx, query)
}

func TestOnlyModelsThatNeedTheTimeDependOnIt(t *testing.T) {
	w := newWorld(t)
	w.compile(false)
	for model, m := range w.build.Models {
		selected := make(plan.Selection, len(w.build.Models))
		selected[model] = true
		timeless, err := w.build.Emit(t.Context(), selected, nil, plan.Options{})
		if m.Name == "daily" || m.Name == "history" {
			if refusals, _ := errors.AsType[diag.List](err); len(refusals) != 1 || !strings.Contains(refusals[0].Help, "--now") {
				t.Errorf("%s was planned with no time: %v", m.Name, err)
			}
			continue
		}
		w.must(err)
		timed, err := w.build.Emit(t.Context(), selected, nil, plan.Options{Now: time.Unix(1, 0)})
		if w.must(err); timed.Key != timeless.Key {
			t.Errorf("the time is in the key of %s", m.Name)
		}
	}
}
