package driver

import (
	"context"
	"errors"
	"slices"

	"rocky/artifacts/diag"
	duckdbsql "rocky/emit/duckdb"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Workshop is a warehouse in which models can be built to be looked at, and leave nothing behind.
// A DuckDB file is open only for reading, and the tables are in memory. Elsewhere they are in scratch schemas.
type Workshop struct {
	adapter.Warehouse
	// Afresh names the file sources that each build reads from their files, and not from their tables.
	Afresh          []string
	catalog, prefix string
}

// WithWorkshop lends one to use.
func (p *Project) WithWorkshop(ctx context.Context, use func(*Workshop) error) error {
	if !p.isDuckDB() {
		return p.WithWarehouse(ctx, Beside, func(warehouse adapter.Warehouse) error {
			w := &Workshop{Warehouse: warehouse, prefix: newScratchPrefix()}
			return errors.Join(use(w), p.dropScratch(context.WithoutCancel(ctx), warehouse, w.prefix))
		})
	}
	return p.WithWarehouse(ctx, Read, func(warehouse adapter.Warehouse) error {
		w := &Workshop{Warehouse: warehouse, catalog: "_rocky_workshop"}
		if err := p.runScript(ctx, warehouse, duckdbsql.AddCatalog(w.catalog)); err != nil {
			return err
		}
		return use(w)
	})
}

// Build builds some of a build's models from nothing, with the ancestors that have no table, and returns where each one is.
// side keeps them apart from those of another call. A data file is read afresh if its table is missing or out of date.
func (w *Workshop) Build(ctx context.Context, b *Build, side string, selected plan.Selection, options plan.Options) (map[string]ident.Table, error) {
	state, err := w.State(ctx)
	if err != nil {
		return nil, err
	}
	existing, selected := b.ExistingAt(state), slices.Clone(selected)
	for _, layer := range slices.Backward(b.Graph.Layers) {
		for _, model := range layer {
			for _, parent := range b.Graph.Parents(model) {
				selected[parent] = selected[parent] || selected[model] && (b.Models[parent].IsEphemeral() || existing(b.Models[parent].Target).Kind == plan.Nothing)
			}
		}
	}
	if errs := b.Blockers(selected); errs != nil {
		return nil, errs
	}
	options.Rules, options.SkipTests, options.Scratch = plan.Rules{CreateSchemas: true}, true, true
	options.Route = plan.Route{Catalog: w.catalog, Schema: w.prefix + side + "_{schema}"}
	if options.Route.Moved, err = w.loadFiles(ctx, b, selected, &options.Route); err != nil {
		return nil, err
	}
	emitted, err := b.Emit(ctx, selected, state, options)
	if err != nil {
		return nil, err
	}
	for _, script := range emitted.Scripts {
		script.Contract.File = diag.File{} // rows that break it are worth seeing too
	}
	emitted.Parallel = DefaultParallel
	outcomes, err := b.Exec(ctx, w, &emitted.Job)
	tables := map[string]ident.Table{}
	for i, outcome := range outcomes {
		if outcome.Status == exec.Failed {
			return nil, b.StepFindings(emitted, i, &outcome).Errors()
		}
		tables[emitted.Plan.Steps[i].Query.Main.Model] = emitted.Plan.Steps[i].Target
	}
	return tables, errors.Join(err, ctx.Err())
}

func (w *Workshop) loadFiles(ctx context.Context, b *Build, selected plan.Selection, route *plan.Route) (moved []plan.Move, err error) {
	if b.seeds == nil {
		return nil, nil
	}
	err = b.withLoader(ctx, w, func(l *loader) error {
		l.scratch = true
		for _, s := range b.seeds {
			files, held := b.filesOf(&s), b.ExistingAt(l.state)(s.target)
			current := len(held.Records) == len(files) && !slices.ContainsFunc(files, func(file LoadedFile) bool {
				return !slices.Contains(held.Records, plan.Record{Strategy: s.strategy, Logic: b.digest(&s, file.Path, true), Partition: file.Path})
			})
			isRead := slices.ContainsFunc(b.Graph.Sources, func(source resolve.Source) bool { return source.Relation.Name == s.target }) && b.readBy(selected)(s.target)
			if files == nil || !isRead || held.Kind != plan.Nothing && (current || s.strategy != seedStrategy && !slices.Contains(w.Afresh, s.Name)) {
				continue
			}
			move := plan.Move{From: s.target, To: route.Aside(s.target, l.dialect.Syntax().Case)}
			s.target, moved = move.To, append(moved, move)
			if problems := l.load(ctx, &s, replacing, files).Problems; problems != nil {
				return problems
			}
		}
		return nil
	})
	return moved, err
}
