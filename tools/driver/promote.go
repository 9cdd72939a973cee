package driver

import (
	"context"
	"errors"
	"slices"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
	"rocky/typecheck/change"
)

// EmitPromotion plans for those of the selected models that have been built where the options' route leads.
// It goes by the columns that the tables have, and not by what their models would give now.
func (b *Build) EmitPromotion(ctx context.Context, warehouse adapter.Warehouse, selected plan.Selection, options plan.Options, allowBreaking bool) (*Emitted, error) {
	state, err := warehouse.State(ctx)
	if err != nil {
		return nil, err
	}
	catalog, err := warehouse.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	fold, existing, columns := b.Project.Settings.Dialect.Case, b.ExistingAt(state), map[ident.Table][]resolve.Column{}
	for _, relation := range catalog.Relations {
		columns[fold.TableKey(relation.Name)] = relation.Columns
	}
	selected = slices.Clone(selected)
	var breaking diag.List
	for model := range selected.All() {
		m := b.Models[model]
		aside := existing(options.Route.Aside(m.Target, fold))
		if selected[model] = aside.Kind != plan.Nothing && aside.Claim.Model == m.Name; !selected[model] {
			continue
		}
		for _, c := range plan.CompareColumns(columns[fold.TableKey(m.Target)], columns[fold.TableKey(aside.Name)], fold) {
			if !allowBreaking && b.breaks(c) {
				problem := diag.New(diag.WouldLoseRows, diag.Location{File: m.Path}, "promoting %s could break the readers of %s: %s", aside.Name, m.Target, c)
				breaking = append(breaking, problem.WithHelp("pass --allow-breaking to promote it all the same"))
			}
		}
	}
	if breaking != nil {
		return nil, breaking
	}
	if !slices.Contains(selected, true) {
		return nil, errors.New("no model has been built on the branch; run `rocky run --branch` first")
	}
	options.Route.Promote, options.SkipUnchanged = true, false
	return b.Emit(ctx, selected, state, options)
}

func (b *Build) breaks(c plan.ColumnChange) bool {
	return c.Kind == plan.Removed || c.Kind == plan.Retyped && !change.Holds(c.To, c.From, b.Project.Settings.Dialect)
}
