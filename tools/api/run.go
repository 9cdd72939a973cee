package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/exec/hooks"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// RunRequest says what to build, and how.
type RunRequest struct {
	Selection
	// Parallel is the most models to build at once. At 0 the pipeline decides.
	Parallel         int
	Adopt, SkipTests bool
	// FullRefresh discards the rows that incremental models have gathered, and builds them again.
	FullRefresh bool
	Partitions  plan.Partitions
	// Now is the time that snapshots and partitions go by. [Run] reads the clock if it is zero.
	Now time.Time
	// Started is called once the plan is accepted, before the first write.
	Started func(result *RunResult, models int)
	// Done is called for each model that was built or failed, as it ends.
	Done func(ModelOutcome)
}

// ModelOutcome is how one model's step ended. One of the two is set.
type ModelOutcome struct {
	Built  *Materialization
	Failed *TableError
}

const defaultParallel = 4

// Run compiles the project and builds the selected models. If any of them has an error, it writes nothing.
func Run(ctx context.Context, options Options, request RunRequest) (*RunResult, error) {
	started := time.Now()
	return withRunnable(ctx, options, request.Selection, func(build *driver.Build, selected plan.Selection) (*RunResult, error) {
		planned := func(ctx context.Context, before *plan.State) (*driver.Emitted, error) {
			// The warehouse is ours by now, so no run before this one has a later time.
			request.Now = cmp.Or(request.Now, time.Now())
			return build.Emit(ctx, selected, before, request.planOptions(build.Rules()))
		}
		r := &run{RunRequest: request, build: build, emit: planned, result: newRunResult(build.Project, started)}
		return r.perform(ctx, relevant(build, selected), started)
	})
}

// withRunnable compiles a project that can be built, and lends the build and the selection to use.
func withRunnable[T any](ctx context.Context, options Options, selection Selection, use func(*driver.Build, plan.Selection) (*T, error)) (*T, error) {
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if err := checkRunnable(project); err != nil {
		return nil, err
	}
	return withProject(ctx, project, driver.Request{Through: driver.Lint, Refresh: true}, func(build *driver.Build) (*T, error) {
		selected, err := selection.apply(build)
		if err != nil {
			return nil, err
		}
		return use(build, selected)
	})
}

func (r *RunRequest) planOptions(rules plan.Rules) plan.Options {
	return plan.Options{Rules: rules, Adopt: r.Adopt, SkipTests: r.SkipTests, FullRefresh: r.FullRefresh, Partitions: r.Partitions, Now: r.Now}
}

func checkRunnable(project *driver.Project) error {
	if !project.HasConfig {
		return workspace.ErrNoProject
	}
	options := project.Options
	for _, name := range project.Config.PipelineNames() {
		asked := name == options.Pipeline || options.Pipeline == "" && options.Models == ""
		if kind := project.Config.Pipelines[name].Type; asked && kind != config.Transformation {
			refusal := diag.New(diag.Unsupported, project.Config.Locate("pipeline", name), "running a %s pipeline is not supported yet", kind)
			return diag.List{refusal.WithHelp("choose a transformation pipeline with --pipeline, or a folder with --models")}
		}
	}
	_, err := project.Dialect()
	return err
}

type run struct {
	RunRequest
	build  *driver.Build
	emit   func(ctx context.Context, before *plan.State) (*driver.Emitted, error)
	hooks  *announcer
	result *RunResult
	record *state.Run // set once the first write may have happened
}

// perform does the run, unless the compile has found an error.
func (r *run) perform(ctx context.Context, found diag.List, started time.Time) (_ *RunResult, err error) {
	r.hooks = newAnnouncer(r.build.Project, r.result.RunID)
	compiled := hooks.Event{Name: "compile_complete", Metadata: map[string]any{"model_count": len(r.build.Models)}}
	if r.hooks.fire(ctx, hooks.Event{Name: "pipeline_start"}) && !found.HasErrors() && r.hooks.fire(ctx, compiled) {
		err = r.execute(ctx)
	}
	if refusals, refused := errors.AsType[diag.List](err); refused {
		found = append(slices.Clip(found), refusals...)
	} else if err != nil {
		_ = r.hooks.end(ctx, r.result, err, time.Since(started)) // the error counts for more than a hook's
		return nil, err
	}
	r.result.refuse(found)
	r.result.Interrupted = ctx.Err() != nil && r.result.Skipped > 0
	r.result.addHookFailures(r.hooks.end(ctx, r.result, nil, time.Since(started)))
	r.finish(started)
	return r.result, nil
}

func (r *run) execute(ctx context.Context) (err error) {
	warehouse, err := r.build.Connect(ctx, driver.Write)
	if err != nil {
		return err
	}
	defer func() {
		r.build.Progress("saving the database", 0, 0)
		err = errors.Join(err, warehouse.Close())
	}()
	if r.build.Options.WithSeed {
		if err := r.build.LoadSeed(ctx, warehouse); err != nil {
			return err
		}
	}
	before, err := warehouse.State(ctx)
	if err != nil {
		return err
	}
	emitted, err := r.emit(ctx, before)
	if err != nil {
		return err
	}
	r.configure(emitted)
	r.hooks.watch(ctx, &emitted.Job)
	stored := r.locate(emitted.Plan)
	if r.Started != nil {
		r.Started(r.result, stored)
	}
	outcomes, err := r.build.Exec(ctx, warehouse, &emitted.Job)
	if outcomes == nil {
		return err
	}
	r.report(emitted, outcomes)
	if r.result.found = append(r.result.found, r.build.StaleSeeds(before)...); err != nil {
		r.result.addHookFailures(diag.List{diag.New(diag.BuildFailed, diag.Location{}, "%v", err)})
	}
	return nil
}

func (r *run) configure(emitted *driver.Emitted) {
	job := &emitted.Job
	job.Parallel = r.Parallel
	for _, pipeline := range r.build.Pipelines {
		if limit, set := pipeline.Execution.Concurrency.(int64); set && r.Parallel == 0 {
			job.Parallel = min(cmp.Or(job.Parallel, int(limit)), int(limit))
		}
		job.FailFast = job.FailFast || pipeline.Execution.FailFast
	}
	job.Parallel = cmp.Or(job.Parallel, defaultParallel)
	r.result.Execution.Concurrency = job.Parallel
	done := 0
	job.Done = func(step int, outcome *exec.Outcome) {
		done++
		if ended := r.describe(emitted, step, outcome); r.Done != nil && ended != (ModelOutcome{}) {
			r.Done(ended)
		}
		r.build.Progress("building", done, len(job.Scripts))
	}
}

// locate records the schemas that the plan writes, and returns how many models it stores there.
func (r *run) locate(p *plan.Plan) (stored int) {
	schemas := &r.result.Destination.Schemas
	for i := range p.Steps {
		if step := &p.Steps[i]; step.Kind != plan.Nothing {
			*schemas, stored = append(*schemas, step.Target.Catalog+"."+step.Target.Schema), stored+1
		}
	}
	slices.Sort(*schemas)
	*schemas = slices.Compact(*schemas)
	return stored
}

// stepFindings returns what a step's checks found, or else the warehouse's refusal of it.
func stepFindings(build *driver.Build, emitted *driver.Emitted, i int, outcome *exec.Outcome) diag.List {
	found := slices.Clone(outcome.Findings)
	if outcome.Status == exec.Failed && !found.HasErrors() {
		found = append(found, build.Blame(&emitted.Scripts[i].Build, 0, outcome.Err))
	}
	for n := range found {
		found[n].Model = emitted.Plan.Steps[i].Query.Main.Model
	}
	return found
}

// describe gives the zero value for a step that was skipped, or that passed its checks and stores nothing.
func (r *run) describe(emitted *driver.Emitted, i int, outcome *exec.Outcome) ModelOutcome {
	step, statement := &emitted.Plan.Steps[i], &emitted.Scripts[i].Build
	name, key := step.Query.Main.Model, []string{step.Target.Catalog, step.Target.Schema, step.Target.Name}
	if outcome.Status == exec.Failed {
		errs := stepFindings(r.build, emitted, i, outcome).Errors()
		failed := &TableError{Model: name, AssetKey: key, Error: errs.Error(), Kind: "query-rejected", Source: errs[0]}
		if errs[0].Code != diag.BuildFailed {
			failed.Kind = "unknown" // Rocky's clients have no name for a failed check
		}
		return ModelOutcome{Failed: failed}
	}
	if outcome.Status == exec.Skipped || step.Kind == plan.Nothing {
		return ModelOutcome{}
	}
	built := &Materialization{Model: name, AssetKey: key, StartedAt: outcome.Started.UTC(), DurationMS: outcome.Duration.Milliseconds()}
	built.Metadata = MaterializationMetadata{step.Strategy, step.Target.String(), sqlHash(statement)}
	if step.Kind == plan.Table {
		built.Rows = &outcome.Rows
	}
	built.Partition = partitionOf(step)
	return ModelOutcome{Built: built}
}

func sqlHash(statement *emit.Statement) string {
	return artifacts.Sum([]byte(statement.SQL)).String()[:16]
}

// report lists the outcomes in the plan's order, so that timing never shows.
func (r *run) report(emitted *driver.Emitted, outcomes []exec.Outcome) {
	result, steps := r.result, emitted.Plan.Steps
	result.Permissions.SchemasCreated, result.found = len(emitted.Plan.Schemas), slices.Clone(emitted.Plan.Warnings)
	r.record = &state.Run{Plan: emitted.Key.String()}
	blockedBy := make([][]string, len(steps))
	for i := range outcomes {
		step, outcome := &steps[i], &outcomes[i]
		name := step.Query.Main.Model
		entry := state.Model{Name: name, Target: step.Target.String(), Status: outcome.Status.String(), Rows: outcome.Rows, DurationMS: outcome.Duration.Milliseconds()}
		entry.SQLHash = sqlHash(&emitted.Scripts[i].Build)
		result.found = append(result.found, stepFindings(r.build, emitted, i, outcome)...)
		result.summarisePartitions(step, outcome.Status)
		switch ended := r.describe(emitted, i, outcome); {
		case ended.Built != nil:
			result.Materializations = append(result.Materializations, *ended.Built)
			result.Decisions = append(result.Decisions, Decision{name, "build", step.Reason})
		case ended.Failed != nil:
			result.Errors, blockedBy[i], entry.Error = append(result.Errors, *ended.Failed), []string{name}, ended.Failed.Error
		case outcome.Status == exec.Skipped:
			for _, before := range step.After {
				blockedBy[i] = append(blockedBy[i], blockedBy[before]...)
			}
			slices.Sort(blockedBy[i])
			blockedBy[i] = slices.Compact(blockedBy[i])
			result.skip(name, blockedBy[i])
		}
		r.record.Models = append(r.record.Models, entry)
	}
}

func (r *run) finish(started time.Time) {
	result := r.result
	result.Built, result.Failed = len(result.Materializations), len(r.failedModels())
	result.Execution.Processed, result.Execution.Failed = result.Built, result.Failed
	switch troubled := len(result.Errors) > 0 || result.Interrupted; {
	case troubled && result.Built > 0:
		result.Status = PartialFailure
	case troubled:
		result.Status = Failed
	}
	result.Stages, result.DurationMS = stages(r.build, driver.Exec), time.Since(started).Milliseconds()
	if record := r.record; record != nil {
		record.ID, record.Environment, record.Warehouse = result.RunID, r.build.Options.Environment, r.build.Destination()
		record.Status, record.Interrupted, record.Started, record.Finished = result.Status, result.Interrupted, started.UTC(), time.Now().UTC()
		if err := state.Record(r.build.Store("state"), record); err != nil {
			result.found = append(result.found, diag.New(diag.NotRecorded, diag.Location{}, "the run is not in the history: %v", err))
		}
	}
	result.Diagnostics = diagnostics(result.found)
}

func (r *run) failedModels() map[string]bool {
	failed := map[string]bool{}
	for _, e := range r.result.Errors {
		if e.Model != "" {
			failed[e.Model] = true
		}
	}
	return failed
}

func newRunID(started time.Time) string {
	return fmt.Sprintf("run-%s-%s", strings.Replace(started.UTC().Format("20060102-150405.000"), ".", "-", 1), strings.ToLower(rand.Text()[:4]))
}
