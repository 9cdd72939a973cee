package api

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/plan"
)

func (r *run) assetKey(step *plan.Step) []string {
	if origin, generated := r.build.Expanded().Origins[step.Query.Main.Model]; generated {
		return origin.AssetKey
	}
	return []string{step.Target.Catalog, step.Target.Schema, step.Target.Name}
}

// describe gives the zero value for a step that did not run, or that passed its checks and stores nothing.
func (r *run) describe(i int, outcome *exec.Outcome) ModelOutcome {
	step := &r.emitted.Plan.Steps[i]
	name := step.Query.Main.Model
	if outcome.Status == exec.Failed {
		errs := r.build.StepFindings(r.emitted, i, outcome).Errors()
		failed := &TableError{Model: name, AssetKey: r.assetKey(step), Error: errs.Error(), Kind: "query-rejected", Source: errs[0], Target: step.Target.String()}
		if refused, ok := errors.AsType[*adapter.StatementError](outcome.Err); ok && refused.Transient {
			failed.Kind = "transient"
		} else if errs[0].Code != diag.BuildFailed {
			failed.Kind = "unknown" // Rocky's clients have no name for a failed check
		}
		return ModelOutcome{Failed: failed}
	}
	if outcome.Status != exec.Built || step.Kind == plan.Nothing && !step.Drop {
		return ModelOutcome{}
	}
	built := &Materialization{Model: name, AssetKey: r.assetKey(step), StartedAt: outcome.Started.UTC(), DurationMS: outcome.Duration.Milliseconds()}
	built.Metadata, built.Partition = MaterializationMetadata{step.Strategy, step.Target.String(), sqlHash(&r.emitted.Scripts[i].Build)}, partitionOf(step)
	if step.Kind == plan.Table {
		built.Rows = &outcome.Rows
	}
	for n, attempt := range outcome.Attempts {
		built.Attempts = append(built.Attempts, Attempt{n + 1, "failed", attempt.Err.Error(), attempt.Duration.Milliseconds(), attempt.Backoff.Milliseconds()})
	}
	return ModelOutcome{Built: built}
}

func sqlHash(statement *emit.Statement) string {
	return artifacts.Sum([]byte(statement.SQL)).String()[:16]
}

// entry is a step as the history keeps it.
func (r *run) entry(i int, outcome *exec.Outcome) state.Model {
	step := &r.emitted.Plan.Steps[i]
	entry := state.Model{
		Name: step.Query.Main.Model, Target: step.Target.String(), Status: outcome.Status.String(), Rows: outcome.Rows,
		DurationMS: outcome.Duration.Milliseconds(), SQLHash: sqlHash(&r.emitted.Scripts[i].Build), Text: textHash(&step.Query),
	}
	if !outcome.Started.IsZero() {
		entry.OffsetMS = outcome.Started.Sub(r.record.Started).Milliseconds()
	}
	if outcome.Status == exec.Failed {
		entry.Error = r.build.StepFindings(r.emitted, i, outcome).Errors().Error()
	}
	for _, verdict := range outcome.Verdicts {
		if verdict.Test != nil && verdict.Test.Type == config.RowCountCheck && outcome.Status == exec.Built {
			entry.Total = new(wholeNumber(verdict.Value))
		}
	}
	return entry
}

func textHash(query *plan.Query) string {
	text := query.Main.Body[:]
	for i := range query.Inlined {
		text = slices.Concat(text, query.Inlined[i].Body[:])
	}
	return artifacts.Sum(text).String()[:16]
}

// report lists the outcomes in the plan's order, so that timing never shows.
func (r *run) report(ctx context.Context, outcomes []exec.Outcome) {
	result, planned := r.result, r.emitted.Plan
	result.Permissions.SchemasCreated, result.found = len(planned.Schemas), slices.Concat(result.found, planned.Warnings, r.build.StaleSeeds(r.emitted.Before))
	for _, unchanged := range planned.Unchanged {
		result.pass(unchanged.Model, "skip", "its logic and all that it reads are unchanged")
	}
	blockedBy, checks := make([][]string, len(outcomes)), checkReporter{run: r}
	for i := range outcomes {
		step, outcome := &planned.Steps[i], &outcomes[i]
		name := step.Query.Main.Model
		result.found = append(result.found, r.build.StepFindings(r.emitted, i, outcome)...)
		result.summarisePartitions(step, outcome.Status)
		checks.report(ctx, i, outcome)
		switch ended := r.describe(i, outcome); {
		case ended.Built != nil:
			result.Materializations = append(result.Materializations, *ended.Built)
			result.Decisions = append(result.Decisions, Decision{Model: name, Decision: "build", Reason: step.Reason})
		case ended.Failed != nil:
			result.Errors, blockedBy[i] = append(result.Errors, *ended.Failed), []string{name}
		case outcome.Status == exec.Kept:
			result.pass(name, "reused", cmp.Or(r.kept[i], "an earlier run")+" has built it")
		case outcome.Status == exec.Skipped:
			for _, before := range step.After {
				blockedBy[i] = append(blockedBy[i], blockedBy[before]...)
			}
			slices.Sort(blockedBy[i])
			blockedBy[i] = slices.Compact(blockedBy[i])
			result.skip(name, blockedBy[i])
		}
	}
}
