package driver

import (
	"context"
	"math/big"
	"math/bits"
	"slices"

	"rocky/exec/adapter"
	"rocky/exec/policy"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Ledger returns the project's. No flag moves it, since that would lift a freeze.
func (p *Project) Ledger() policy.Ledger { return policy.Ledger(p.Store("state", "policy")) }

// HideStore keeps .rocky out of git, for a command that writes there without compiling.
func (p *Project) HideStore() { p.hideFromGit() }

// Downstream returns, for each model, a bit for every model that reads it at any distance.
func (b *Build) Downstream() []big.Int {
	reach := make([]big.Int, len(b.Models))
	for _, layer := range slices.Backward(b.Graph.Layers) {
		for _, model := range layer {
			for _, child := range b.Graph.Children(model) {
				reach[model].SetBit(reach[model].Or(&reach[model], &reach[child]), int(child), 1)
			}
		}
	}
	return reach
}

// Attributes returns a function that gives what a policy can ask about a model.
func (b *Build) Attributes() func(model int32) policy.Attributes {
	reach := b.Downstream()
	return func(model int32) policy.Attributes {
		a := policy.Attributes{Tags: map[string]string{}, Classifications: []string{}, Contracted: b.Contract(model) != nil, Downstreams: len(b.Graph.Children(model)), Reachable: new(0)}
		for _, word := range reach[model].Bits() {
			*a.Reachable += bits.OnesCount(uint(word))
		}
		for _, tag := range b.Models[model].Tags {
			a.Tags[tag.Key] = tag.Value
		}
		for _, column := range b.Notes(model).Columns {
			if column.Classification != "" {
				a.Classifications = append(a.Classifications, column.Classification)
			}
		}
		slices.Sort(a.Classifications)
		a.Layer, a.Classifications = a.Tags["layer"], slices.Compact(a.Classifications)
		return a
	}
}

// Building returns steps that say only which models are to be built, for [Build.Subjects].
func (b *Build) Building(selected plan.Selection) (steps []plan.Step) {
	for model := range selected.All() {
		if m := b.Models[model]; !m.IsEphemeral() {
			step := plan.Step{Work: plan.Work{Target: m.Target, Kind: plan.Table}}
			step.Query.Main.Model = m.Name
			steps = append(steps, step)
		}
	}
	return steps
}

// Subjects describes the steps that write. A change is breaking unless it is known not to be.
// It goes by a model's own table, wherever the step writes.
func (b *Build) Subjects(ctx context.Context, warehouse adapter.Warehouse, steps []plan.Step) (subjects []policy.Subject, err error) {
	catalog, err := warehouse.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	fold, stored, state := b.Project.Settings.Dialect.Case, map[ident.Table][]resolve.Column{}, &plan.State{}
	for _, relation := range catalog.Relations {
		stored[fold.TableKey(relation.Name)] = relation.Columns
		state.Relations = append(state.Relations, plan.Existing{Name: relation.Name, Kind: plan.Table, Columns: relation.Columns})
	}
	attributes, reshapes := b.Attributes(), plan.Reshapes(b.planInputs(nil, state, plan.Options{}))
	for i := range steps {
		step := &steps[i]
		model, isModel := b.byName()[step.Query.Main.Model]
		if step.Drop || !isModel {
			subjects = append(subjects, policy.Subject{Model: step.Query.Main.Model, Change: config.BreakingChange})
			continue
		} else if step.Kind == plan.Nothing {
			continue
		}
		m := b.Models[model]
		before, exists := stored[fold.TableKey(m.Target)]
		changes, unknown := reshapes(model, m.Target), b.Checked(model).Schema.Open
		if step.Copy != (ident.Table{}) {
			changes, unknown = plan.CompareColumns(before, stored[fold.TableKey(step.Copy)], fold), false
		}
		subject := policy.Subject{Model: m.Name, Change: config.ValueChange, Attributes: attributes(model)}
		if exists && (unknown || slices.ContainsFunc(changes, b.breaks)) {
			subject.Change = config.BreakingChange
		} else if !exists || changes != nil {
			subject.Change = config.AdditiveChange
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

// Breaks reports whether a change to a column could break what reads it.
func (p *Project) Breaks(c plan.ColumnChange) bool { return (&Build{Project: p}).breaks(c) }

// SeedNames returns those of the seeds that a request loads.
func (b *Build) SeedNames(request SeedRequest) (names []string) {
	for i := range b.seeds {
		if s := &b.seeds[i]; s.strategy == seedStrategy && (request.Name == "" || request.Name == s.name()) {
			names = append(names, s.name())
		}
	}
	return names
}
