package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/exec/policy"
	"rocky/plan"
	"rocky/tools/driver"
)

// PlanResult is the document of `rocky plan`.
type PlanResult struct {
	Envelope
	PlanID      string          `json:"plan_id"`
	PlanKind    driver.PlanKind `json:"plan_kind"`
	Environment string          `json:"env,omitempty"`
	Warehouse   string          `json:"warehouse"`
	// Models and Steps are in the order in which they can be built.
	Models      []string           `json:"models"`
	Steps       []PlannedStep      `json:"steps"`
	Statements  []PlannedStatement `json:"statements"`
	Diagnostics []Diagnostic       `json:"diagnostics"`
	Unchanged   []string           `json:"unchanged,omitempty"`
	Filter      string             `json:"filter"`
	// Policy is what awaits the plan at apply. It is set only for a plan that was just made under a policy or a freeze.
	Policy *policy.Verdict `json:"policy,omitempty"`
}

// PlannedStep says where a model will be built, and why.
type PlannedStep struct {
	Model    string `json:"model"`
	Target   string `json:"target"`
	Strategy string `json:"strategy"`
	Reason   string `json:"reason"`
	// Creates is set if nothing stands at the target. Changes is how the columns of a table there will change.
	Creates bool           `json:"creates,omitempty"`
	Changes []SchemaChange `json:"schema_changes,omitempty"`
}

// SchemaChange is a column that is added, removed or retyped.
type SchemaChange struct {
	Kind   string `json:"kind"`
	Column string `json:"column"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
}

func schemaChange(c plan.ColumnChange) SchemaChange {
	return SchemaChange{[...]string{plan.Added: "added", plan.Removed: "removed", plan.Retyped: "retyped"}[c.Kind], c.Name, c.From, c.To}
}

// PlannedStatement is the one that holds a model's query.
type PlannedStatement struct {
	Purpose string `json:"purpose"`
	Target  string `json:"target"`
	SQL     string `json:"sql"`
}

// Plan decides what [Run] would do now, and stores that for [Apply]. It does not write to the warehouse.
func Plan(ctx context.Context, options Options, request RunRequest) (*PlanResult, error) {
	return storePlan(ctx, options, &request, driver.RunPlan, func(p *planning, warehouse adapter.Warehouse) (*driver.Emitted, error) { return p.emit(ctx, warehouse) })
}

// planning is a compiled project, and what is asked of it.
type planning struct {
	build    *driver.Build
	selected plan.Selection
	options  plan.Options
}

func (p *planning) emit(ctx context.Context, warehouse adapter.Warehouse) (*driver.Emitted, error) {
	before, err := p.build.ObserveFor(ctx, warehouse, p.selected, p.options)
	if err != nil {
		return nil, err
	}
	return p.build.Emit(ctx, p.selected, before, p.options)
}

// withPlanning compiles what a request covers, and lends it to use with a warehouse that cannot be written.
func withPlanning[T any](ctx context.Context, options Options, request *RunRequest, use func(*planning, adapter.Warehouse) (*T, error)) (result *T, err error) {
	project, scope, err := request.open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if !scope.Models && scope.Others == nil {
		return nil, errors.New("a load pipeline has no plan, as its files decide its work; use `rocky load`")
	}
	request.Now = cmp.Or(request.Now, time.Now())
	return withScope(ctx, project, scope, request, func(build *driver.Build, selected plan.Selection, options plan.Options) (*T, error) {
		if found := relevant(build, selected); found.HasErrors() {
			return nil, found
		}
		err = build.WithWarehouse(ctx, driver.Read, func(warehouse adapter.Warehouse) error {
			result, err = use(&planning{build, selected, options}, warehouse)
			return err
		})
		return result, err
	})
}

func storePlan(ctx context.Context, options Options, request *RunRequest, kind driver.PlanKind, decide func(*planning, adapter.Warehouse) (*driver.Emitted, error)) (*PlanResult, error) {
	return withPlanning(ctx, options, request, func(p *planning, warehouse adapter.Warehouse) (*PlanResult, error) {
		emitted, err := decide(p, warehouse)
		if err != nil {
			return nil, err
		}
		return p.store(ctx, warehouse, emitted, request, kind)
	})
}

func (p *planning) store(ctx context.Context, warehouse adapter.Warehouse, emitted *driver.Emitted, request *RunRequest, kind driver.PlanKind) (*PlanResult, error) {
	if err := driver.AddColumns(ctx, warehouse, emitted.Before); err != nil {
		return nil, err
	}
	saved := &driver.SavedPlan{Kind: kind, Aside: kind != driver.PromotePlan && p.options.Route.WritesAside(), Again: request.Again}
	if kind == driver.RunPlan || kind == driver.BackfillPlan {
		saved.Around = p.build.Around(p.selected, p.options)
	}
	g, err := newGate(p.build.Project)
	if err == nil {
		err = g.proposePlan(ctx, p.build, warehouse, emitted.Plan.Steps, saved)
	}
	if err != nil {
		return nil, err
	}
	if saved, err = p.build.Save(emitted, saved); err != nil {
		return nil, fmt.Errorf("cannot store the plan: %w", err)
	}
	result := describePlan(saved, slices.Concat(relevant(p.build, p.selected), emitted.Plan.Warnings))
	result.Filter = request.Filter
	result.Policy, err = g.foresee(saved)
	return result, err
}

func describePlan(saved *driver.SavedPlan, found diag.List) *PlanResult {
	result := &PlanResult{
		Envelope: envelope("plan"), PlanID: saved.ID(), PlanKind: saved.Kind, Environment: saved.Environment, Warehouse: saved.Warehouse,
		Models: []string{}, Steps: []PlannedStep{}, Statements: []PlannedStatement{}, Diagnostics: diagnostics(found),
	}
	for _, unchanged := range saved.Unchanged {
		result.Unchanged = append(result.Unchanged, unchanged.Model)
	}
	for _, step := range saved.Steps {
		name, target := step.Query.Main.Model, step.Target.String()
		result.Models = append(result.Models, name)
		result.Steps = append(result.Steps, PlannedStep{name, target, step.Strategy, step.Reason, step.Existing == plan.Nothing && step.Kind != plan.Nothing, mapAll(step.Reshapes, schemaChange)})
		result.Statements = append(result.Statements, PlannedStatement{step.Strategy, target, step.Script.Build.SQL})
		for _, publish := range step.Script.Publish {
			result.Statements = append(result.Statements, PlannedStatement{"publish", target, publish})
		}
	}
	return result
}

// ShowPlan returns a stored plan as [Plan] did, without its warnings.
func ShowPlan(options Options, id string) (*PlanResult, error) {
	root, err := options.Root()
	if err != nil {
		return nil, err
	}
	saved, err := driver.ReadPlan(root, id)
	if err != nil {
		return nil, NotFound{"plan", err}
	}
	return describePlan(saved, nil), nil
}

// PlanList holds the stored plans, the newest first.
type PlanList struct {
	Plans []PlanEntry `json:"plans"`
}

// PlanEntry is one of them.
type PlanEntry struct {
	ID   string    `json:"plan_id"`
	Made time.Time `json:"made_at"`
}

// ListPlans lists them.
func ListPlans(options Options) (*PlanList, error) {
	root, err := options.Root()
	if err != nil {
		return nil, err
	}
	return &PlanList{mapAll(driver.ListPlans(root), func(file driver.PlanFile) PlanEntry { return PlanEntry(file) })}, nil
}

// Applied is the document of `rocky apply`.
type Applied struct {
	Envelope
	PlanID   string          `json:"plan_id"`
	PlanKind driver.PlanKind `json:"plan_kind"`
	Success  bool            `json:"success"`
	Result   *RunResult      `json:"result"`
}

// Apply runs the SQL of a stored plan, whatever has become of the models.
func Apply(ctx context.Context, options Options, id string, execution Execution) (*Applied, error) {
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
	guard := func(ctx context.Context, warehouse adapter.Warehouse) (*driver.Emitted, error) {
		state, err := warehouse.State(ctx)
		if err == nil {
			err = driver.AddColumns(ctx, warehouse, state)
		}
		if err != nil {
			return nil, err
		}
		return build.Guard(saved, state)
	}
	execution.Again = cmp.Or(execution.Again, saved.Again)
	result := newRunResult(project, &RunRequest{Aside: Aside{Shadow: saved.Aside}}, started)
	r := newRun(build, execution, result, guard)
	r.around = saved.Around
	if err := r.admitPlan(saved); err != nil {
		return nil, err
	}
	result, err = r.perform(ctx, nil, started)
	if err != nil {
		return nil, err
	}
	return &Applied{envelope("apply"), saved.ID(), saved.Kind, result.failure() == nil, result}, nil
}

// openFor opens a project in the environment that a plan was made for.
func openFor(options Options, environment string) (*driver.Project, error) {
	if options.Environment != "" && options.Environment != environment {
		return nil, errors.New("the plan was made for " + cmp.Or(environment, "no environment") + ", and not for " + options.Environment)
	}
	options.Environment = environment
	return driver.Open(options)
}
