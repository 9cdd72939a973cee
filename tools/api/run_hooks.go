package api

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec"
	"rocky/exec/hooks"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// announcer fires the events of one run.
type announcer struct {
	runner          *hooks.Runner
	build           *driver.Build
	runID, pipeline string

	mu      sync.Mutex
	aborted diag.List
}

func newAnnouncer(build *driver.Build, runID string) *announcer {
	return &announcer{runner: hookRunner(build.Project), build: build, runID: runID, pipeline: pipelineNames(build.Project)}
}

// fire reports whether the run may go on.
func (a *announcer) fire(ctx context.Context, event hooks.Event) bool {
	event.RunID, event.Pipeline = a.runID, a.pipeline
	abort := a.runner.Fire(ctx, event.Stamped())
	a.mu.Lock()
	defer a.mu.Unlock()
	a.aborted = append(a.aborted, abort...)
	return a.aborted == nil
}

// begin announces the run and its compile, and reports whether to go on.
func (a *announcer) begin(ctx context.Context, failed bool) bool {
	if !a.fire(ctx, hooks.Event{Name: "pipeline_start"}) {
		return false
	}
	if slices.ContainsFunc(a.build.Running(), func(p *config.Pipeline) bool { return p.Type == config.Replication }) {
		a.fire(ctx, hooks.Event{Name: "discover_complete", Metadata: map[string]any{"connector_count": a.build.Expanded().Sources}})
	}
	return !failed && a.fire(ctx, hooks.Event{Name: "compile_complete", Metadata: map[string]any{"model_count": len(a.build.Models)}})
}

// about names an event by whether the step is a model's, or copies a table for a pipeline.
func (a *announcer) about(step *plan.Step, ofModel, ofTable string) hooks.Event {
	event := hooks.Event{Name: ofModel, Model: step.Query.Main.Model, Table: step.Target.String(), Metadata: map[string]any{"strategy": step.Strategy}}
	if _, generated := a.build.Expanded().Origins[event.Model]; generated && step.Kind != plan.Nothing {
		event.Name = ofTable
	}
	return event
}

// admit announces a step. Once a hook has aborted, none starts.
func (a *announcer) admit(ctx context.Context, step *plan.Step) bool {
	a.mu.Lock()
	aborted := a.aborted != nil
	a.mu.Unlock()
	checked := slices.ContainsFunc(step.Tests, func(test plan.Test) bool { return test.Name != "" })
	return !aborted && a.fire(ctx, a.about(step, "before_model_run", "before_materialize")) && (!checked || a.fire(ctx, a.about(step, "before_checks", "before_checks")))
}

func (a *announcer) ended(ctx context.Context, step *plan.Step, outcome *exec.Outcome) {
	event := a.about(step, "after_model_run", "after_materialize")
	if event.Metadata["row_count"] = outcome.Rows; outcome.Status == exec.Failed {
		event = a.about(step, "model_error", "materialize_error")
		event.Error = outcome.Err.Error()
	}
	event.DurationMS = new(outcome.Duration.Milliseconds())
	a.fire(ctx, event)
}

// end announces how the run ended, even after an interrupt, and returns every hook's failure.
func (a *announcer) end(ctx context.Context, result *RunResult, err error, took time.Duration) diag.List {
	event := hooks.Event{Name: "pipeline_complete", DurationMS: new(took.Milliseconds()), Metadata: map[string]any{"table_count": len(result.Materializations)}}
	if err = cmp.Or(err, result.failure()); err == nil && a.aborted != nil {
		err = a.aborted
	}
	if err != nil {
		event.Name, event.Error = "pipeline_error", err.Error()
	}
	a.fire(context.WithoutCancel(ctx), event)
	return a.failures()
}

// failures lets the webhooks that are under way end first.
func (a *announcer) failures() diag.List { return append(a.runner.Wait(), a.aborted...) }
