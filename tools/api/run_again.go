package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"rocky/emit/standard"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/tools/driver"
)

// This file finds the steps whose work an earlier run has done: one that this run resumes, or one with the same idempotency key.

// recall fills in which steps are kept, and refuses a plan that is out of date for any other.
func (r *run) recall(ctx context.Context, warehouse adapter.Warehouse) error {
	steps := r.emitted.Plan.Steps
	earlier, err := r.resumed()
	if err != nil {
		return err
	}
	once := exec.Once{Key: r.record.ID, RunID: r.record.ID, Expired: time.Now().AddDate(0, 0, -r.build.Config.State.Idempotency.RetentionDays)}
	if r.IdempotencyKey != "" {
		once.Key, once.Every, r.result.IdempotencyKey = "key:"+r.IdempotencyKey, true, r.IdempotencyKey
	} else if earlier != nil {
		once.Key, r.record.ResumedFrom, r.result.ResumedFrom = earlier.Key, earlier.ID, earlier.ID
	}
	r.emitted.Once, r.record.Key, r.kept = once, once.Key, make([]string, len(steps))
	if once.Key != r.record.ID {
		if err := r.keepCommitted(ctx, warehouse); err != nil {
			return err
		}
	}
	if earlier != nil {
		if err := r.keepBuilt(earlier); err != nil {
			return err
		}
	}
	left := 0
	for i := range steps {
		if r.result.SkippedBy = max(r.result.SkippedBy, r.kept[i]); r.kept[i] == "" && steps[i].Kind != plan.Nothing {
			left++
		}
	}
	if left == 0 && earlier != nil && earlier.Status == Success {
		return fmt.Errorf("%s succeeded, so there is nothing to resume", earlier.ID)
	}
	if left > 0 || !once.Every || r.result.SkippedBy == "" {
		r.result.SkippedBy = ""
		return r.emitted.Outdated(func(step int) bool { return r.kept[step] == "" })
	}
	r.result.Status, r.result.Skipped = SkippedIdempotent, len(steps)
	return nil
}

// resumed returns the run to resume, or nil if none is asked for.
func (r *run) resumed() (*state.Run, error) {
	switch {
	case r.Resume == "":
		return nil, nil
	case r.IdempotencyKey != "":
		return nil, errors.New("a run with an idempotency key already goes on where the last with that key stopped; leave out --resume")
	}
	runs, err := r.build.State().Runs()
	if err != nil {
		return nil, err
	}
	for _, run := range slices.Backward(runs) {
		latest := r.Resume == driver.Latest && run.Warehouse == r.record.Warehouse && run.Environment == r.record.Environment && run.Pipeline == r.record.Pipeline
		switch {
		case !latest && run.ID != r.Resume:
		case run.Warehouse != r.record.Warehouse:
			return nil, fmt.Errorf("%s wrote to %s, and this run would write to %s", run.ID, run.Warehouse, r.record.Warehouse)
		default:
			return &run, nil
		}
	}
	return nil, fmt.Errorf("the history has no run %q to resume; see `rocky history`", r.Resume)
}

// keepCommitted goes by the marks in the warehouse, which are exact even after a crash.
func (r *run) keepCommitted(ctx context.Context, warehouse adapter.Warehouse) error {
	fold, committed := r.build.Project.Settings.Dialect.Case, map[ident.Table]string{}
	err := driver.WithSession(ctx, warehouse, func(session adapter.Session) error {
		for _, relation := range r.emitted.Before.Relations {
			if fold.TableKey(relation.Name) != fold.TableKey(standard.Commits(relation.Name.Catalog)) {
				continue
			}
			runs, err := exec.Committed(ctx, session, r.emitted.Dialect, relation.Name.Catalog, r.emitted.Once.Key)
			if maps.Copy(committed, runs); err != nil {
				return err
			}
		}
		return nil
	})
	for i, step := range r.emitted.Plan.Steps {
		if step.Kind != plan.Nothing {
			r.kept[i] = committed[fold.TableKey(step.Target)]
		}
	}
	return err
}

// keepBuilt goes by the history, for the steps that are safe to repeat. One is repeated if its text has changed, or a step before it runs.
func (r *run) keepBuilt(earlier *state.Run) error {
	then := map[string]state.Model{}
	for _, model := range earlier.Models {
		then[model.Name] = model
	}
	for i, step := range r.emitted.Plan.Steps {
		was, planned := then[step.Query.Main.Model]
		if planned && was.Target != step.Target.String() {
			return fmt.Errorf("%s built %q as %s, and this run would write %s; give it the same flags", earlier.ID, was.Name, was.Target, step.Target)
		}
		done := was.Status == exec.Built.String() || was.Status == exec.Kept.String()
		stands := step.Existing != plan.Nothing || step.Kind == plan.Nothing || r.emitted.IsStored
		if done && stands && was.Text == textHash(&step.Query) && !slices.ContainsFunc(step.After, func(before int32) bool { return r.kept[before] == "" }) {
			r.kept[i] = cmp.Or(r.kept[i], earlier.ID)
		}
	}
	return nil
}
