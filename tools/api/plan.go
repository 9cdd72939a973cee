package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rocky/artifacts/diag"
	"rocky/plan"
	"rocky/tools/driver"
)

// planKind is the only one that there is.
const planKind = "run"

// PlanResult is the document of `rocky plan`.
type PlanResult struct {
	Envelope
	PlanID      string `json:"plan_id"`
	PlanKind    string `json:"plan_kind"`
	Environment string `json:"env,omitempty"`
	Warehouse   string `json:"warehouse"`
	// Models and Steps are in the order in which they can be built.
	Models      []string           `json:"models"`
	Steps       []PlannedStep      `json:"steps"`
	Statements  []PlannedStatement `json:"statements"`
	Diagnostics []Diagnostic       `json:"diagnostics"`

	// Rocky's clients require it, and only replication fills it.
	Filter string `json:"filter"`
}

// PlannedStep says where a model will be built, and why.
type PlannedStep struct {
	Model    string `json:"model"`
	Target   string `json:"target"`
	Strategy string `json:"strategy"`
	Reason   string `json:"reason"`
}

// PlannedStatement is the one that holds a model's query.
type PlannedStatement struct {
	Purpose string `json:"purpose"`
	Target  string `json:"target"`
	SQL     string `json:"sql"`
}

// Plan decides what [Run] would do now, and stores that for [Apply]. It does not write to the warehouse.
func Plan(ctx context.Context, options Options, request RunRequest) (*PlanResult, error) {
	return withRunnable(ctx, options, request.Selection, func(build *driver.Build, selected plan.Selection) (*PlanResult, error) {
		found := relevant(build, selected)
		if found.HasErrors() {
			return nil, found
		}
		state, err := build.ReadState(ctx)
		if err != nil {
			return nil, err
		}
		request.Now = cmp.Or(request.Now, time.Now())
		emitted, err := build.Emit(ctx, selected, state, request.planOptions(build.Rules()))
		if err != nil {
			return nil, err
		}
		saved, err := build.Save(emitted, state)
		if err != nil {
			return nil, fmt.Errorf("cannot store the plan: %w", err)
		}
		return describePlan(saved, slices.Concat(found, emitted.Plan.Warnings)), nil
	})
}

func describePlan(saved *driver.SavedPlan, found diag.List) *PlanResult {
	result := &PlanResult{
		Envelope: envelope("plan"), PlanID: saved.ID(), PlanKind: planKind, Environment: saved.Environment, Warehouse: saved.Warehouse,
		Models: []string{}, Steps: []PlannedStep{}, Statements: []PlannedStatement{}, Diagnostics: diagnostics(found),
	}
	for _, step := range saved.Steps {
		name, target := step.Query.Main.Model, step.Target.String()
		result.Models = append(result.Models, name)
		result.Steps = append(result.Steps, PlannedStep{name, target, step.Strategy, step.Reason})
		result.Statements = append(result.Statements, PlannedStatement{step.Strategy, target, step.Script.Build.SQL})
		for _, publish := range step.Script.Publish {
			result.Statements = append(result.Statements, PlannedStatement{"publish", target, publish})
		}
	}
	return result
}

// Applied is the document of `rocky apply`.
type Applied struct {
	Envelope
	PlanID   string     `json:"plan_id"`
	PlanKind string     `json:"plan_kind"`
	Success  bool       `json:"success"`
	Result   *RunResult `json:"result"`
}

// Apply runs the SQL of a stored plan, whatever has become of the models. Of the request it takes only how to run.
func Apply(ctx context.Context, options Options, id string, request RunRequest) (*Applied, error) {
	started := time.Now()
	root, err := options.Root()
	if err != nil {
		return nil, err
	}
	saved, err := driver.ReadPlan(root, id)
	if err != nil {
		return nil, err
	}
	options.Pipeline = saved.Pipeline
	project, err := openFor(options, saved.Environment)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	build, err := project.Restore(saved)
	if err != nil {
		return nil, err
	}
	guard := func(_ context.Context, state *plan.State) (*driver.Emitted, error) { return build.Guard(saved, state) }
	r := &run{RunRequest: request, build: build, emit: guard, result: newRunResult(project, started)}
	result, err := r.perform(ctx, nil, started)
	if err != nil {
		return nil, err
	}
	return &Applied{envelope("apply"), saved.ID(), planKind, result.Status == Success, result}, nil
}

// openFor opens a project in the environment that a plan was made for.
func openFor(options Options, environment string) (*driver.Project, error) {
	if options.Environment != "" && options.Environment != environment {
		return nil, errors.New("the plan was made for " + cmp.Or(environment, "no environment") + ", and not for " + options.Environment)
	}
	options.Environment = environment
	return driver.Open(options)
}
