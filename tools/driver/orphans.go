package driver

import (
	"context"
	"slices"

	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/workspace"
)

// Orphans lists what runs in this environment built and the project no longer writes, with the plan that would drop it.
// The build must hold every pipeline that shares the warehouse.
func (b *Build) Orphans(ctx context.Context, warehouse adapter.Warehouse) ([]plan.Orphan, *Emitted, error) {
	d, err := b.Dialect()
	if err != nil {
		return nil, nil, err
	}
	before, err := warehouse.State(ctx)
	if err != nil {
		return nil, nil, err
	}
	catalog, err := warehouse.Catalog(ctx)
	if err != nil {
		return nil, nil, err
	}
	branches, err := b.State().Branches()
	if err != nil {
		return nil, nil, err
	}
	orphans := plan.Orphans(b.planInputs(nil, before, plan.Options{Rules: b.Rules()}), func(relation plan.Existing) bool {
		return b.isLoaded(relation) || slices.ContainsFunc(branches, func(branch state.Branch) bool { return b.storedName(branch.Schema) == relation.Name.Schema })
	})
	emitted := &Emitted{Before: before, Job: exec.Job{Plan: plan.Drop(orphans, catalog, d.Syntax().Case), Dialect: d}}
	for i := range emitted.Plan.Steps {
		emitted.Scripts = append(emitted.Scripts, emit.Step(&emit.Inputs{Work: &emitted.Plan.Steps[i].Work, Dialect: d}))
	}
	return orphans, emitted, nil
}

// isLoaded reports whether a table's rows came from files that the project still loads.
func (b *Build) isLoaded(relation plan.Existing) bool {
	switch {
	case relation.Records == nil:
		return false
	case relation.Records[0].Strategy == plan.SourceStrategy:
		return slices.ContainsFunc(b.fileSources(), func(s seedFile) bool { return s.target == relation.Name })
	case relation.Records[0].Strategy == seedStrategy:
		return b.Stamp(relation.Claim.Model) != workspace.Stamp{}
	}
	for _, p := range b.Config.Pipelines {
		if p.Type == config.Load && relation.Records[0].Strategy == config.Load && b.storedName(p.Target.Schema) == relation.Name.Schema {
			return true
		}
	}
	return false
}
