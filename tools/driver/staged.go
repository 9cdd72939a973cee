package driver

import (
	"context"
	"errors"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/plan"
	"rocky/resolve"
)

// This file runs one stage on a build that was made from a bundle, and leaves the result in that bundle.

// Observe reads the warehouse's catalog and state.
func (p *Project) Observe(ctx context.Context) (observed *Observed, err error) {
	observed = &Observed{Destination: p.Destination()}
	if p.databaseExists() || p.hasServer() {
		known, err := p.observeDatabase(ctx, true)
		if err != nil {
			return nil, err
		} else if known.caveats != nil {
			return nil, errors.New(known.caveats[0].Message)
		}
		observed.Catalog = known.load()
	}
	observed.State, err = p.ReadState(ctx)
	return observed, err
}

// ReadState looks at what the warehouse holds, without writing to it.
func (p *Project) ReadState(ctx context.Context) (state *plan.State, err error) {
	err = p.WithWarehouse(ctx, Read, func(warehouse adapter.Warehouse) error {
		state, err = warehouse.State(ctx)
		return err
	})
	return state, err
}

// LastCatalog returns the source schemas that an earlier command stored under a project's root, or nil.
func (bundle *Bundle) LastCatalog(root string) *resolve.Catalog {
	p := bundle.Project.project()
	p.Root = root
	if stored := p.recall(bundle.Project.Database); stored != nil {
		return stored.sources().load()
	}
	return nil
}

// StageResolve links the models to each other, and to the sources of a catalog, which may be nil.
func (b *Build) StageResolve(ctx context.Context, catalog *resolve.Catalog) error {
	if catalog != nil {
		b.sources = sources{digest: artifacts.DigestOf(catalog), load: func() *resolve.Catalog { return catalog }}
	}
	b.resolve(ctx)
	b.thawed.Graph, b.thawed.GraphKey = b.Graph, b.GraphKey
	return b.reach(ctx, Resolve)
}

// StageTypecheck checks every model.
func (b *Build) StageTypecheck(ctx context.Context) error {
	b.checkLayers(ctx)
	for i := range b.units {
		b.thawed.Models[i].CheckKey, b.thawed.Models[i].Checked = b.units[i].checkKey, b.units[i].result
	}
	return b.reach(ctx, Typecheck)
}

// StageLint lints every model.
func (b *Build) StageLint(ctx context.Context) error {
	b.lintAll(ctx)
	return b.reach(ctx, Lint)
}

// StagePlan plans a selection, for an empty warehouse if state is nil.
func (b *Build) StagePlan(ctx context.Context, selected plan.Selection, state *plan.State, options plan.Options) error {
	emitted, err := b.Plan(selected, state, options)
	if err != nil {
		return err
	}
	b.thawed.Planned = &Planned{Selected: selected, Options: options, Observed: state != nil, Plan: emitted.Plan}
	b.Diagnostics = emitted.Plan.Warnings
	return b.reach(ctx, Plan)
}

// StageEmit writes the plan's SQL.
func (b *Build) StageEmit(ctx context.Context) error {
	d, err := b.Dialect()
	if err != nil {
		return err
	}
	emitted := &Emitted{Job: exec.Job{Plan: b.thawed.Planned.Plan, Dialect: d}}
	if err := b.writeSQL(ctx, emitted); err != nil {
		return err
	}
	b.thawed.Scripts = emitted.Scripts
	return b.reach(ctx, Emit)
}

func (b *Build) reach(ctx context.Context, stage Stage) error {
	if err := b.err(ctx); err != nil {
		return err
	}
	b.collect()
	b.thawed.Stage, b.thawed.Diagnostics = stage, merge(b.thawed.Diagnostics, b.Diagnostics)
	return b.Err()
}

// Confirm returns the bundle's work, as it is to be done in a warehouse that is now in a given state.
// A plan for an empty warehouse is completed. One for an observed state must still be the right one.
func (b *Build) Confirm(ctx context.Context, state *plan.State) (*Emitted, error) {
	planned := b.thawed.Planned
	if !planned.Observed {
		return b.Emit(ctx, planned.Selected, state, planned.Options)
	}
	emitted, err := b.Plan(planned.Selected, state, planned.Options)
	if err != nil {
		return nil, err
	}
	then, now := planned.Plan.Steps, emitted.Plan.Steps
	if len(then) != len(now) {
		return nil, errors.New("the work to do has changed since the warehouse was observed; observe it, and plan again")
	}
	emitted.IsStored, emitted.changed = true, map[int]string{}
	for i := range now {
		if artifacts.DigestOf(&then[i].Work) != artifacts.DigestOf(&now[i].Work) {
			emitted.changed[i] = "has changed"
		}
	}
	emitted.Setup, emitted.Scripts = emit.Setup(emitted.Plan, emitted.Dialect), b.thawed.Scripts
	return emitted, nil
}

// Fresh returns the findings that a list of earlier ones does not have.
func (bundle *Bundle) Fresh(earlier diag.List) (fresh diag.List) {
	seen := make(map[diag.Diagnostic]bool, len(earlier))
	for _, d := range earlier {
		seen[d] = true
	}
	for _, d := range bundle.Diagnostics {
		if !seen[d] {
			fresh = append(fresh, d)
		}
	}
	return fresh
}
