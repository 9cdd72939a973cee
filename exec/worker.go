package exec

import (
	"context"
	"time"

	"rocky/exec/adapter"
)

// worker runs one step at a time, on a session of its own.
type worker struct {
	*Job
	warehouse adapter.Warehouse
	session   adapter.Session
	retrier   *retrier
}

func (w *worker) perform(ctx context.Context, i int) (outcome Outcome) {
	if w.Kept != nil && w.Kept(i) {
		return Outcome{Status: Kept}
	}
	if w.Admit != nil && !w.Admit(i) {
		return outcome
	}
	started := time.Now()
	outcome = w.try(ctx, i)
	var attempts []Attempt
	for tried := started; ; tried = time.Now() {
		backoff, again := w.retrier.allow(outcome.Err, len(attempts)+1)
		if !again || ctx.Err() != nil {
			break
		}
		attempts = append(attempts, Attempt{outcome.Err, time.Since(tried), backoff})
		sleep(ctx, backoff)
		outcome = w.tryAgain(ctx, i, outcome)
	}
	outcome.Started, outcome.Duration, outcome.Attempts = started, time.Since(started), attempts
	switch {
	case outcome.Err != nil && ctx.Err() != nil:
		return Outcome{}
	case outcome.Err != nil:
		outcome.Status = Failed
	}
	if w.Ended != nil {
		w.Ended(i, &outcome)
	}
	return outcome
}

func (w *worker) try(ctx context.Context, i int) Outcome {
	s := step{Outcome: Outcome{Status: Built}, session: w.session, script: w.Scripts[i], dialect: w.Dialect}
	if planned := &w.Plan.Steps[i]; w.Once.marks(planned) {
		s.mark = []string{w.Dialect.Commit(planned.Target, w.Once.Key, w.Once.RunID, time.Now())}
	}
	s.Err = s.transact(ctx)
	return s.Outcome
}

// tryAgain takes a new session, as the failure may have been the loss of the last. If that came
// during the commit, the step's mark says whether the commit took effect.
func (w *worker) tryAgain(ctx context.Context, i int, last Outcome) Outcome {
	session, err := w.warehouse.Session(ctx)
	if err != nil {
		return last
	}
	_ = w.session.Close() // it has nothing left to commit
	w.session = session
	if planned := &w.Plan.Steps[i]; w.Once.marks(planned) {
		runs, err := Committed(ctx, session, w.Dialect, planned.Target.Catalog, w.Once.Key)
		if err != nil {
			return last
		}
		if runs[w.Dialect.Syntax().Case.TableKey(planned.Target)] == w.Once.RunID {
			last.Err = nil
			return last
		}
	}
	return w.try(ctx, i)
}
