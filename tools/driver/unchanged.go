package driver

import (
	"context"
	"fmt"
	"slices"

	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
)

// ObserveFor reads all of a warehouse's state that a plan with some options needs.
func (b *Build) ObserveFor(ctx context.Context, warehouse adapter.Warehouse, selected plan.Selection, options plan.Options) (state *plan.State, err error) {
	if state, err = warehouse.State(ctx); err != nil || !options.SkipUnchanged {
		return state, err
	}
	d, _ := b.Dialect() // the warehouse is open
	fingerprinter, able := d.(emit.Fingerprinter)
	if !able {
		return nil, fmt.Errorf("a %s warehouse cannot show that a table is unchanged, so no model can be skipped", b.Adapter.Type)
	}
	return state, WithSession(ctx, warehouse, func(session adapter.Session) error {
		functions, err := session.Query(ctx, fingerprinter.Unstable())
		if err != nil {
			return err
		}
		for _, row := range functions.Values {
			state.Unstable = append(state.Unstable, ident.Lower(*row[0]))
		}
		slices.Sort(state.Unstable)
		state.Contents = plan.Unversioned(b.planInputs(selected, state, options))
		for i := range state.Contents {
			b.Progress("looking for changes", i, len(state.Contents))
			state.Contents[i].Digest = fingerprint(ctx, session, d, fingerprinter, state.Contents[i])
		}
		return ctx.Err()
	})
}

// fingerprint returns "" for a relation that cannot be read. The models that read it will say why.
func fingerprint(ctx context.Context, session adapter.Session, d emit.Dialect, f emit.Fingerprinter, content plan.Content) string {
	from := content.Scan
	if from == "" {
		from = d.Syntax().QuoteTable(content.Table)
	}
	shape, err := session.Query(ctx, d.Sample("SELECT * FROM "+from, 0))
	if err != nil {
		return ""
	}
	sums, err := session.Query(ctx, f.Fingerprint(from))
	if err != nil {
		return ""
	}
	var parts []string
	for _, column := range shape.Columns {
		parts = append(parts, column.Name, column.Type)
	}
	for _, value := range sums.Values[0] {
		parts = append(parts, adapter.Text(value))
	}
	return digestOfAll(parts...).String()
}
