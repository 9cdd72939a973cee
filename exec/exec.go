// Package exec is the last stage, and the only one with effects. It sends an emitted plan to a
// warehouse, as many steps at once as the graph and the caller allow. It composes no SQL.
//
// Each step is one transaction, or else builds aside and ends in one write, so readers see a model's old rows
// or its new ones. A step that fails, or whose rows break its contract or a test, changes nothing.
// It stops those that wait for it, and no other.
package exec

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/plan"
)

// Job is an emitted plan.
type Job struct {
	Plan    *plan.Plan
	Setup   []string
	Scripts []*emit.Script // one for each step
	Dialect emit.Dialect   // fills what the scripts leave open
	// Parallel is the most steps to run at once.
	Parallel int
	// FailFast starts no step after one has failed.
	FailFast bool
	// AbortPercent, unless it is 0, starts none once more than that share of them has failed.
	AbortPercent int
	Resilience   config.Resilience
	Once         Once
	// Kept, if set, says whether an earlier run has done a step's work.
	Kept func(step int) bool
	// Admit, if set, is asked before each step. One that it turns away is skipped. Ended is called after each that
	// was built or failed, before those that wait for it start. Both are called from the step's goroutine.
	Admit func(step int) bool
	Ended func(step int, outcome *Outcome)
	// Done, if set, is called after each step that was started, from one goroutine.
	Done func(step int, outcome *Outcome)
}

// Status is how a step ended.
type Status uint8

// The ways in which a step can end.
const (
	Skipped Status = iota // it was never started, or was interrupted and undone
	Built
	Failed
	Kept // an earlier run did its work
)

func (s Status) String() string { return [...]string{"skipped", "built", "failed", "kept"}[s] }

// Outcome is what became of one step.
type Outcome struct {
	Status   Status
	Started  time.Time
	Duration time.Duration
	Rows     int64
	Err      error // an [adapter.StatementError] has an offset only if it is in the script's Build
	// Findings is what the step's checks found. An error among them is why it failed.
	Findings diag.List
	// Verdicts has those checks that failed, and all of a pipeline's.
	Verdicts []Verdict
	Attempts []Attempt
}

// Run returns an outcome for each step. An error with no outcomes means that no step was started.
func Run(ctx context.Context, warehouse adapter.Warehouse, job *Job) (outcomes []Outcome, err error) {
	if err := refuseUnsupported(job); err != nil {
		return nil, err
	}
	workers, retrier := make([]worker, max(1, min(job.Parallel, len(job.Scripts)))), &retrier{Resilience: job.Resilience}
	for i := range workers {
		w := &workers[i]
		w.Job, w.warehouse, w.retrier = job, warehouse, retrier
		if w.session, err = warehouse.Session(ctx); err != nil {
			return nil, err
		}
		defer func() { _ = w.session.Close() }() // all work is committed or undone by then
	}
	if err := Together(ctx, workers[0].session, slices.Concat(job.Setup, job.Once.setup(job.Plan, job.Dialect))); err != nil {
		return nil, fmt.Errorf("preparing the warehouse: %w", err)
	}

	outcomes = make([]Outcome, len(job.Scripts))
	start, finished := make(chan int), make(chan int)
	var working sync.WaitGroup
	for i := range workers {
		working.Go(func() {
			for step := range start {
				outcomes[step] = workers[i].perform(ctx, step)
				finished <- step
			}
		})
	}
	dispatch(ctx, job, outcomes, start, finished)
	close(start)
	if working.Wait(); ctx.Err() != nil {
		return outcomes, nil
	}
	if err := Together(ctx, workers[0].session, job.Plan.Hooks.After); err != nil {
		return outcomes, fmt.Errorf("a hook after the pipeline failed: %w", err)
	}
	return outcomes, nil
}

// Together runs some statements in one transaction.
func Together(ctx context.Context, session adapter.Session, statements []string) error {
	if len(statements) == 0 {
		return nil
	}
	return session.Transact(ctx, func() error { return execAll(ctx, session, statements) })
}

// dispatch starts each step once all that it waits for are built.
func dispatch(ctx context.Context, job *Job, outcomes []Outcome, start chan<- int, finished <-chan int) {
	steps := job.Plan.Steps
	waiting, followers := make([]int, len(steps)), make([][]int, len(steps))
	var ready []int
	for i := range steps {
		for _, before := range steps[i].After {
			followers[before] = append(followers[before], i)
		}
		if waiting[i] = len(steps[i].After); waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	for running, failed, stopped := 0, 0, false; ; {
		var offer chan<- int // nil, and so never chosen, while nothing can start
		var next int
		if len(ready) > 0 && !stopped && ctx.Err() == nil {
			offer, next = start, ready[0]
		} else if running == 0 {
			return
		}
		select {
		case offer <- next:
			ready, running = ready[1:], running+1
		case step := <-finished:
			running--
			if job.Done != nil {
				job.Done(step, &outcomes[step])
			}
			if status := outcomes[step].Status; status != Built && status != Kept {
				failed++
				stopped = stopped || job.FailFast || job.AbortPercent > 0 && 100*failed > job.AbortPercent*len(steps)
				continue
			}
			for _, follower := range followers[step] {
				if waiting[follower]--; waiting[follower] == 0 {
					ready = append(ready, follower)
				}
			}
		}
	}
}
