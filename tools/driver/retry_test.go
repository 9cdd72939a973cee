//go:build unix

package driver_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/pgtest"
)

// flaky fails its transactions as its faults say, in turn.
type flaky struct {
	adapter.Warehouse
	faults []fault
}

type fault struct{ committed, transient bool }

type flakySession struct {
	adapter.Session
	warehouse *flaky
}

func (w *flaky) Session(ctx context.Context) (adapter.Session, error) {
	session, err := w.Warehouse.Session(ctx)
	return flakySession{session, w}, err
}

func (s flakySession) Transact(ctx context.Context, work func() error) error {
	if len(s.warehouse.faults) == 0 {
		return s.Session.Transact(ctx, work)
	}
	next := s.warehouse.faults[0]
	if s.warehouse.faults = s.warehouse.faults[1:]; next.committed {
		if err := s.Session.Transact(ctx, work); err != nil || !next.transient {
			return err
		}
	}
	return &adapter.StatementError{Message: "lost", Offset: -1, Transient: next.transient}
}

// appendOnly leaves the world with one model, which adds a row on each run.
func (w *world) appendOnly(query string) {
	models := filepath.Join(w.dir, "models")
	w.must(os.RemoveAll(models))
	w.must(os.Mkdir(models, 0o777))
	w.must(os.WriteFile(filepath.Join(models, "log.sql"), []byte("---toml\nstrategy.type = 'append'\n---\n"+query), 0o666))
	w.compile(false)
}

func (w *world) retrying(warehouse adapter.Warehouse, id string) exec.Outcome {
	state, err := w.warehouse.State(w.Context())
	w.must(err)
	emitted, err := w.build.Emit(w.Context(), plan.Selection{true}, state, plan.Options{})
	w.must(err)
	emitted.Resilience, emitted.Once = config.Resilience{Enabled: true, Retries: 2, RetriesPerRun: 8, Multiplier: 1}, exec.Once{Key: id, RunID: id}
	outcomes, err := w.build.Exec(w.Context(), warehouse, &emitted.Job)
	w.must(err)
	return outcomes[0]
}

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	w := newWorld(t)
	w.appendOnly("SELECT 1 AS one")
	setUp, lost, lostAfterCommit, refused := fault{committed: true}, fault{transient: true}, fault{true, true}, fault{}
	rows := 0
	for name, c := range map[string]struct {
		faults   []fault
		status   exec.Status
		attempts int
	}{
		"twice":            {[]fault{setUp, lost, lost}, exec.Built, 2},
		"too often":        {[]fault{setUp, lost, lost, lost}, exec.Failed, 2},
		"for good":         {[]fault{setUp, refused}, exec.Failed, 0},
		"after the commit": {[]fault{setUp, lostAfterCommit}, exec.Built, 1},
	} {
		outcome := w.retrying(&flaky{w.warehouse, c.faults}, name)
		if c.status == exec.Built {
			rows++
		}
		if got := len(w.rows("log")); outcome.Status != c.status || len(outcome.Attempts) != c.attempts || got != rows {
			t.Errorf("%s: %s after %d failed attempts, with %d rows; want %s, %d and %d", name, outcome.Status, len(outcome.Attempts), got, c.status, c.attempts, rows)
		}
	}
}

func TestALostConnectionIsRetried(t *testing.T) {
	w := newServerWorld(t, pgtest.Start(t), "retried")
	w.change("CREATE SEQUENCE tries")
	w.appendOnly("SELECT CASE WHEN nextval('tries') = 1 THEN pg_terminate_backend(pg_backend_pid()) AND pg_sleep(5) IS NULL END AS one")
	if outcome := w.retrying(w.warehouse, "run"); outcome.Status != exec.Built || len(outcome.Attempts) != 1 || len(w.rows("log")) != 1 {
		t.Errorf("got %+v and the rows %v", outcome, w.rows("log"))
	}
}
