// Package exec is the last stage, and the only one with effects. It sends an emitted plan to a
// warehouse, as many steps at once as the graph and the caller allow. It composes no SQL.
//
// Each step is one transaction, so readers see a model's old rows or its new ones. A step that
// fails, or whose rows break its contract or a test, is undone.
// It stops those that wait for it, and no other.
package exec

import (
	"context"
	"fmt"
	"sync"
	"time"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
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
)

func (s Status) String() string { return [...]string{"skipped", "built", "failed"}[s] }

// Outcome is what became of one step.
type Outcome struct {
	Status   Status
	Started  time.Time
	Duration time.Duration
	Rows     int64
	Err      error // an [adapter.StatementError] has an offset only if it is in the script's Build
	// Findings is what the step's checks found. An error among them is why it failed.
	Findings diag.List
}

// Run returns an outcome for each step. An error with no outcomes means that no step was started.
func Run(ctx context.Context, warehouse adapter.Warehouse, job *Job) (outcomes []Outcome, err error) {
	sessions := make([]adapter.Session, max(1, min(job.Parallel, len(job.Scripts))))
	for i := range sessions {
		if sessions[i], err = warehouse.Session(ctx); err != nil {
			return nil, err
		}
		defer sessions[i].Close() //nolint:errcheck // all work is committed or undone by then
	}
	if err := sessions[0].Transact(ctx, func() error { return execAll(ctx, sessions[0], job.Setup) }); err != nil {
		return nil, fmt.Errorf("preparing the warehouse: %w", err)
	}

	outcomes = make([]Outcome, len(job.Scripts))
	start, finished := make(chan int), make(chan int)
	var workers sync.WaitGroup
	for _, session := range sessions {
		workers.Go(func() {
			for step := range start {
				if job.Admit == nil || job.Admit(step) {
					outcomes[step] = runStep(ctx, session, job.Scripts[step], job.Dialect)
				}
				if job.Ended != nil && outcomes[step].Status != Skipped {
					job.Ended(step, &outcomes[step])
				}
				finished <- step
			}
		})
	}
	dispatch(ctx, job, outcomes, start, finished)
	close(start)
	workers.Wait()
	if after := job.Plan.Hooks.After; after != nil && ctx.Err() == nil {
		if err := sessions[0].Transact(ctx, func() error { return execAll(ctx, sessions[0], after) }); err != nil {
			return outcomes, fmt.Errorf("a hook after the pipeline failed: %w", err)
		}
	}
	return outcomes, nil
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
	for running, stopped := 0, false; ; {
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
			if outcomes[step].Status != Built {
				stopped = stopped || job.FailFast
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
