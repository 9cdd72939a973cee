package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse"
	"rocky/plan"
	"rocky/resolve"
	"rocky/typecheck"
)

// DefaultParallel is how many models are built at once where nothing says otherwise.
const DefaultParallel = 4

// Emitted is a plan with its SQL.
type Emitted struct {
	Key artifacts.Key // of the plan
	exec.Job
	// Before is the state that it is to run in.
	Before *plan.State
	// IsStored is set for a plan that was made earlier. changed then says, by step, what no longer holds.
	IsStored bool
	changed  map[int]string
}

// Outdated refuses a plan if the target of a step that is to run has changed since the plan was made.
func (e *Emitted) Outdated(runs func(step int) bool) error {
	var stale []string
	for i, step := range e.Plan.Steps {
		if change := e.changed[i]; change != "" && runs(i) {
			stale = append(stale, step.Target.String()+" "+change)
		}
	}
	if shown := 5; len(stale) > shown {
		stale = append(stale[:shown], fmt.Sprintf("and %d more have changed", len(stale)-shown))
	}
	if stale != nil {
		return fmt.Errorf("since the plan was made, %s; make it again", strings.Join(stale, ", "))
	}
	return nil
}

// Blockers returns the errors that stand in the way of building a selection: those of the selected
// models, of the models inlined in them, and of the project as a whole.
func (b *Build) Blockers(selected plan.Selection) (errs diag.List) {
	if !b.Diagnostics.HasErrors() {
		return nil
	}
	needed := map[string]bool{"": true}
	var need func(model int32)
	need = func(model int32) {
		needed[b.Models[model].Name] = true
		for _, link := range b.Graph.Nodes[model].Links {
			// A parent whose config has a mistake may not be where it is thought to be.
			if link.Kind == resolve.ToModel && !needed[b.Models[link.Index].Name] && (b.Models[link.Index].IsEphemeral() || b.Models[link.Index].Misconfigured) {
				need(link.Index)
			}
		}
	}
	for model := range selected.All() {
		need(model)
	}
	for _, d := range b.Diagnostics {
		if d.Severity == diag.Error && (needed[d.Model] || d.Code == diag.Cycle || d.Code == diag.DuplicateName) {
			errs = append(errs, d)
		}
	}
	return errs
}

// Emit plans a selection against the state of a warehouse, and writes its SQL.
// With no state the plan is for an empty warehouse. A plan that is refused is an error.
func (b *Build) Emit(ctx context.Context, selected plan.Selection, state *plan.State, options plan.Options) (*Emitted, error) {
	emitted, err := b.Plan(selected, state, options)
	if err != nil {
		return nil, err
	}
	return emitted, b.writeSQL(ctx, emitted)
}

// Plan is [Build.Emit] without the SQL.
func (b *Build) Plan(selected plan.Selection, state *plan.State, options plan.Options) (*Emitted, error) {
	d, err := b.Dialect()
	if err != nil {
		return nil, err
	}
	emitted := &Emitted{Job: exec.Job{Dialect: d}, Before: state}
	return emitted, b.timed(Plan, func() error {
		in := b.planInputs(selected, state, options)
		var unmet diag.List
		if state != nil {
			in.Contracts = b.readContracts()
			if in.Added, unmet = b.pipelineChecks(); unmet.HasErrors() {
				return unmet
			}
		}
		emitted.Key, emitted.Plan = b.key(Plan, in), new(plan.Plan)
		if !b.store.Get(emitted.Key, emitted.Plan) {
			if emitted.Plan = plan.Build(in); b.Err() == nil {
				b.put(Plan, len(emitted.Plan.Steps), emitted.Key, emitted.Plan)
			}
		}
		if emitted.Plan.Warnings = append(emitted.Plan.Warnings, unmet...); emitted.Plan.Refusals != nil {
			return emitted.Plan.Refusals
		}
		return nil
	})
}

func (b *Build) planInputs(selected plan.Selection, state *plan.State, options plan.Options) *plan.Inputs {
	schema := func(model int32) *typecheck.Schema { return &b.Checked(model).Schema }
	return &plan.Inputs{Compiled: b.Compiled, Selected: selected, State: state, Notes: b.Notes, Body: b.Body, Schema: schema, Options: options}
}

func (b *Build) writeSQL(ctx context.Context, emitted *Emitted) error {
	steps, d := emitted.Plan.Steps, emitted.Dialect
	b.tallies[Plan].needed.Add(int64(len(steps)))
	b.tallies[Emit].needed.Add(int64(len(steps)))
	emitted.Setup, emitted.Scripts = emit.Setup(emitted.Plan, d), make([]*emit.Script, len(steps))
	return b.timed(Emit, func() error {
		load, stepOf := b.partLoader(), make([]int, len(b.Models))
		models := make([]int32, len(steps))
		for i := range steps {
			models[i] = b.byName()[steps[i].Query.Main.Model]
			stepOf[models[i]] = i
		}
		b.each(ctx, models, func(model int32) {
			in := &emit.Inputs{Work: &steps[stepOf[model]].Work, Dialect: d, Body: load}
			key, script := b.key(Emit, in), new(emit.Script)
			if !b.store.Get(key, script) {
				if script = emit.Step(in); b.Err() == nil {
					b.put(Emit, 1, key, script)
				}
			}
			emitted.Scripts[stepOf[model]] = script
		})
		return b.err(ctx)
	})
}

// readContracts fails the build if a file that the compile could read has become unreadable.
func (b *Build) readContracts() map[int32]diag.File {
	files := map[int32]diag.File{}
	for i := range b.units {
		if u := &b.units[i]; u.contract != nil {
			file, unreadable := b.Read(u.contract.Path)
			if files[int32(i)] = file; unreadable != nil && !u.checked.Diagnostics.HasErrors() {
				b.fail(unreadable)
			}
		}
	}
	return files
}

func (b *Build) partLoader() func(*plan.Part) *parse.Body {
	return func(part *plan.Part) *parse.Body { return b.Body(b.byName()[part.Model]) }
}

// Query writes the SQL that gives a model's rows from what a warehouse holds now, without writing to it.
func (b *Build) Query(model int32, state *plan.State, options plan.Options) (emit.Statement, error) {
	query, unloaded := plan.Preview(b.planInputs(nil, state, options), model)
	involved := make(plan.Selection, len(b.Models))
	for _, part := range append(query.Inlined, query.Main) {
		involved[b.byName()[part.Model]] = true
	}
	if errs := b.Blockers(involved); errs != nil {
		return emit.Statement{}, errs
	}
	if unloaded != nil {
		return emit.Statement{}, unloaded
	}
	return emit.Query("", &query, b.Project.Settings.Dialect, b.partLoader()), b.Err()
}

// FillPlaceholders makes a piece of a model's SQL stand alone, with the values of the model's first build.
func (b *Build) FillPlaceholders(model int32, text string, options plan.Options) (string, error) {
	if !b.Body(model).Placeholders {
		return text, nil
	}
	window, refusals := plan.FirstWindow(b.planInputs(nil, nil, options), model)
	if refusals != nil {
		return "", refusals
	}
	return emit.FillText(text, window, b.Project.Settings.Dialect), nil
}

// Exec runs an emitted plan.
func (b *Build) Exec(ctx context.Context, warehouse adapter.Warehouse, job *exec.Job) (outcomes []exec.Outcome, err error) {
	if b.Adapter != nil && b.isLake() { // DuckLake 1.5.5 can garble a table's name if another session changes the catalog before it commits
		job.Parallel = 1
	}
	err = b.timed(Exec, func() error {
		outcomes, err = exec.Run(ctx, warehouse, job)
		return err
	})
	for _, outcome := range outcomes {
		if outcome.Status != exec.Skipped && outcome.Status != exec.Kept {
			b.tallies[Exec].ran.Add(1)
			b.tallies[Exec].needed.Add(1)
		}
	}
	return outcomes, err
}

// StepFindings returns what a step's checks found, or else the warehouse's refusal of it.
func (b *Build) StepFindings(emitted *Emitted, i int, outcome *exec.Outcome) diag.List {
	found := slices.Clone(outcome.Findings)
	if outcome.Status == exec.Failed && !found.HasErrors() {
		found = append(found, b.Blame(&emitted.Scripts[i].Build, 0, outcome.Err))
	}
	for n := range found {
		found[n].Model = emitted.Plan.Steps[i].Query.Main.Model
	}
	return found
}

// Blame turns a warehouse's refusal of a statement into a diagnostic in the file that it comes from.
// shift is how many bytes were put before the statement.
func (b *Build) Blame(statement *emit.Statement, shift int, err error) diag.Diagnostic {
	if len(statement.Parts) == 0 { // it only copies or drops a table
		return diag.New(diag.BuildFailed, diag.Location{}, "%v", err)
	}
	name := statement.Parts[len(statement.Parts)-1].Model
	problem := diag.New(diag.BuildFailed, diag.Location{File: b.Models[b.byName()[name]].Path}, "%v", err)
	if refused, ok := errors.AsType[*adapter.StatementError](err); ok && refused.Offset >= shift {
		if author, span, found := statement.Trace(refused.Offset - shift); found {
			problem = b.Body(b.byName()[author]).Place(diag.Problem{Code: problem.Code, Span: span, Message: problem.Message})
		}
	}
	problem.Model, problem.Help = name, b.macros.Place(problem.Help)
	return problem
}
