package driver

import (
	"context"

	"rocky/exec/adapter"
	"rocky/plan"
)

// CompareColumns returns a step for each selected model whose table exists, with only its target and how its columns would change.
func (b *Build) CompareColumns(ctx context.Context, warehouse adapter.Warehouse, selected plan.Selection) ([]plan.Step, error) {
	state, err := warehouse.State(ctx)
	if err == nil {
		err = AddColumns(ctx, warehouse, state)
	}
	if err != nil {
		return nil, err
	}
	return plan.Drift(b.planInputs(selected, state, plan.Options{})), nil
}
