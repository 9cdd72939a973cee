package exec

import (
	"context"
	"errors"
	"slices"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/plan"
)

// This file is the way of a step on a warehouse that cannot undo a write. See [emit.Swapper].

// refuseUnsupported stops a run before its first write.
func refuseUnsupported(job *Job) error {
	d, swaps := job.Dialect.(emit.Swapper)
	for i := range job.Plan.Steps {
		if step := &job.Plan.Steps[i]; swaps && step.Increment != nil && !d.Builds(step.Strategy) {
			at := diag.Location{File: step.Increment.File}
			return diag.List{diag.New(diag.Unsupported, at, "%q has the %s strategy, which the adapter does not support", step.Query.Main.Model, step.Strategy)}
		}
	}
	return nil
}

// accumulateAside writes each batch at once if the table is the step's own. Otherwise it leaves all of them pending, as one write.
func (s *step) accumulateAside(ctx context.Context, windows []plan.Window, d emit.Swapper) error {
	inc := s.script.Increment
	s.litter = append(s.litter, d.Discard(inc.Staged, plan.Table))
	for n, window := range windows {
		if err := s.stage(ctx, window); err != nil {
			return err
		}
		_, batch, err := s.admit(ctx, window)
		if err != nil {
			return err
		}
		if inc.Deferred && len(windows) > 1 {
			var gather []string
			if gather, batch.Rows = inc.Gather(n, d); n == 0 {
				s.litter = append(s.litter, d.Discard(batch.Rows, plan.Table))
			}
			if batch.Windows, err = windows, execAll(ctx, s.session, gather); err != nil {
				return err
			}
		}
		if !inc.Deferred || n == len(windows)-1 {
			if err := s.prepare(ctx, inc.Publish(batch, d), d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *step) prepare(ctx context.Context, publication emit.Publication, d emit.Swapper) error {
	inc := s.script.Increment
	rows, err := count(ctx, s.session, publication.Count)
	s.Rows, s.litter = s.Rows+rows, slices.Concat(publication.Discard, s.litter)
	switch {
	case err != nil:
		return err
	case !inc.Deferred:
		return execAll(ctx, s.session, slices.Concat(publication.Write, publication.Discard, []string{d.Drop(inc.Staged, plan.Table)}))
	}
	if s.pending = publication.Write; publication.Preview == "" {
		return nil
	}
	return execAll(ctx, s.session, []string{publication.Preview})
}

// publish ends a step whose checks have passed. An interrupt must not part a write that cannot be undone from its records.
func (s *step) publish(ctx context.Context) error {
	if _, swaps := s.dialect.(emit.Swapper); swaps && ctx.Err() == nil {
		ctx, s.lasting = context.WithoutCancel(ctx), true
	}
	return execAll(ctx, s.session, slices.Concat(s.script.Announce, s.pending, s.script.After, s.mark))
}

// sweep removes what was put aside, and keeps a write that may have taken effect from being tried again.
func (s *step) sweep(ctx context.Context, failure error) {
	if _, swaps := s.dialect.(emit.Swapper); !swaps {
		return
	}
	if refused, ok := errors.AsType[*adapter.StatementError](failure); ok && s.lasting {
		refused.Transient = false
	}
	for n, statement := range s.litter {
		if slices.Index(s.litter, statement) == n {
			_, _ = s.session.Exec(context.WithoutCancel(ctx), statement) // a later run clears away what stays
		}
	}
}
