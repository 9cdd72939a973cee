package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/hooks"
	"rocky/exec/state"
	"rocky/plan"
	"rocky/tools/driver"
)

// planner gives a run its work, once the run holds the warehouse.
type planner func(ctx context.Context, warehouse adapter.Warehouse) (*driver.Emitted, error)

// run carries out one plan, whichever command made it.
type run struct {
	Execution
	build  *driver.Build
	plan   planner
	hooks  *announcer
	result *RunResult
	around driver.Around
	// admitted is nil where there is no policy or freeze.
	admitted *admitted

	emitted *driver.Emitted
	// kept says, by step, which earlier run has done its work.
	kept    []string
	record  *state.Run
	journal *state.Journal // set once the first write may have happened
}

func newRun(build *driver.Build, execution Execution, result *RunResult, plan planner) *run {
	result.cover(build)
	return &run{Execution: execution, build: build, plan: plan, result: result, hooks: newAnnouncer(build, result.RunID)}
}

// perform does the run, unless the compile has found an error.
func (r *run) perform(ctx context.Context, found diag.List, started time.Time) (_ *RunResult, err error) {
	r.record = &state.Run{
		ID: r.result.RunID, Trigger: r.Trigger, Started: started.UTC(),
		Pipeline: r.build.Options.Pipeline, Environment: r.build.Options.Environment, Warehouse: r.build.Destination(),
	}
	if r.hooks.begin(ctx, found.HasErrors()) {
		err = r.execute(ctx)
	}
	if refusals, refused := errors.AsType[diag.List](err); refused {
		found, err = append(slices.Clip(found), refusals...), nil
	}
	r.hooks.stale(ctx, r.result.Freshness)
	r.result.refuse(found)
	r.result.Interrupted = ctx.Err() != nil && r.result.stopped > 0
	for _, failure := range r.hooks.end(ctx, r.result, err, time.Since(started)) {
		r.result.fail(failure, "unknown")
	}
	r.finish(started, err)
	if err != nil {
		return nil, err
	}
	return r.result, nil
}

func (r *run) execute(ctx context.Context) error {
	return r.build.WithWarehouse(ctx, driver.Write, func(warehouse adapter.Warehouse) (err error) {
		defer r.build.Progress("saving the database", 0, 0)
		if r.build.Options.WithSeed {
			if err := r.build.LoadSeed(ctx, warehouse); err != nil {
				return err
			}
		}
		loaded, err := r.build.LoadSources(ctx, warehouse, r.around.Sources)
		if r.result.addLoaded(loaded, plan.SourceStrategy, r.Done); err != nil || len(r.result.Errors) > 0 {
			return err
		}
		if r.emitted, err = r.plan(ctx, warehouse); err != nil {
			return err
		}
		if err := r.recall(ctx, warehouse); err != nil || r.result.Status == SkippedIdempotent {
			return err
		}
		r.start(ctx)
		outcomes, err := r.build.Exec(ctx, warehouse, &r.emitted.Job)
		if outcomes == nil {
			return err
		}
		if r.report(ctx, outcomes); err != nil {
			r.result.fail(diag.New(diag.BuildFailed, diag.Location{}, "%v", err), "query-rejected")
		}
		return errors.Join(r.verifyAfter(outcomes), r.checkAges(ctx, warehouse))
	})
}

func (r *run) checkAges(ctx context.Context, warehouse adapter.Warehouse) (err error) {
	if ctx.Err() != nil {
		return nil
	}
	var found diag.List
	r.result.Freshness, found, err = measureAges(ctx, r.build.Project, warehouse, r.around.Perishables)
	for _, finding := range found {
		r.result.fail(finding, "unknown")
	}
	return err
}

// start makes the job ready, and tells the history and the caller of it.
func (r *run) start(ctx context.Context) {
	job := &r.emitted.Job
	r.configure(job)
	r.record.Plan = r.emitted.Key.String()
	stored := 0
	for i := range job.Plan.Steps {
		r.record.Models = append(r.record.Models, r.entry(i, &exec.Outcome{}))
		if step := &job.Plan.Steps[i]; step.Kind != plan.Nothing || step.Drop {
			r.result.Destination.Schemas = append(r.result.Destination.Schemas, strings.TrimPrefix(step.Target.Catalog+"."+step.Target.Schema, "."))
			if r.kept[i] == "" {
				stored++
			}
		}
	}
	slices.Sort(r.result.Destination.Schemas)
	r.result.Destination.Schemas = slices.Compact(r.result.Destination.Schemas)
	r.journal = r.build.State().Begin(r.record)

	job.Kept = func(step int) bool { return r.kept[step] != "" }
	job.Admit = func(step int) bool { return r.hooks.admit(ctx, &job.Plan.Steps[step]) }
	job.Ended = func(step int, outcome *exec.Outcome) {
		r.journal.Set(step, r.entry(step, outcome))
		r.hooks.ended(ctx, &job.Plan.Steps[step], outcome)
	}
	done := 0
	job.Done = func(step int, outcome *exec.Outcome) {
		done++
		if outcome.Status == exec.Kept {
			r.journal.Set(step, r.entry(step, outcome))
		}
		if r.Done != nil {
			if ended := r.describe(step, outcome); ended != (ModelOutcome{}) {
				r.Done(ended)
			}
		}
		r.build.Progress("building", done, len(job.Scripts))
	}
	if r.Started != nil {
		r.Started(r.result, stored)
	}
}

// configure applies the strictest settings of the pipelines that run.
func (r *run) configure(job *exec.Job) {
	job.Parallel, job.Resilience = r.Parallel, r.build.Config.Resilience
	job.FailFast = !job.Resilience.ContainFailures
	for _, pipeline := range r.build.Running() {
		settings := &pipeline.Execution
		if limit, set := settings.Concurrency.(int64); set && r.Parallel == 0 {
			job.Parallel = min(cmp.Or(job.Parallel, int(limit)), int(limit))
		}
		if settings.TableRetries != nil {
			job.Resilience.Retries = *settings.TableRetries
		}
		job.FailFast, job.AbortPercent = job.FailFast || settings.FailFast, cmp.Or(job.AbortPercent, settings.AbortPercent)
	}
	job.Parallel = cmp.Or(job.Parallel, driver.DefaultParallel)
	r.result.Execution.Concurrency = job.Parallel
}

func (r *run) finish(started time.Time, failure error) {
	result := r.result
	result.Stages = stages(r.build, driver.Exec)
	if result.conclude(started); r.journal == nil {
		return
	}
	if r.record.Status, r.record.Interrupted, r.record.Finished = result.Status, result.Interrupted, time.Now().UTC(); failure != nil {
		r.record.Status = Failed
	}
	if err := r.journal.End(); errors.Is(err, state.ErrUnsent) { // on_upload_failure is "fail"
		result.fail(diag.New(diag.BuildFailed, diag.Location{}, "%v", err), "unknown")
		result.conclude(started)
	} else if err != nil {
		result.found = append(result.found, diag.New(diag.NotRecorded, diag.Location{}, "the run is not in the history: %v", err))
		result.Diagnostics = diagnostics(result.found)
	}
}

// fire announces an event that cannot hold anything back any more.
func (r *run) fire(ctx context.Context, name string, step *plan.Step, metadata map[string]any) {
	r.hooks.fire(ctx, hooks.Event{Name: name, Model: step.Query.Main.Model, Table: step.Target.String(), Metadata: metadata})
}
