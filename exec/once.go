package exec

import (
	"context"
	"slices"
	"time"

	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
)

// Once keeps a write from happening twice. A step commits the key with its rows, so whoever
// comes after a crash or a lost connection can tell whether those rows were stored.
type Once struct {
	// Key is shared by a run and those that resume or repeat it. With none, nothing is marked.
	Key, RunID string
	// Every marks all steps. Otherwise only those are marked that could do something else the second time.
	Every bool
	// Expired is the time before which marks are cleared away.
	Expired time.Time
}

func (o *Once) marks(step *plan.Step) bool {
	return o.Key != "" && step.Kind != plan.Nothing && (o.Every || step.Increment != nil || step.Hooks.Before != nil || step.Hooks.After != nil)
}

// setup makes the table of marks in each catalog that gets one.
func (o *Once) setup(p *plan.Plan, d emit.Dialect) (statements []string) {
	var catalogs []string
	for i := range p.Steps {
		if catalog := p.Steps[i].Target.Catalog; o.marks(&p.Steps[i]) && !slices.Contains(catalogs, catalog) {
			catalogs, statements = append(catalogs, catalog), append(statements, d.CreateCommits(catalog, o.Expired)...)
		}
	}
	return statements
}

// Committed returns the run that wrote each of a catalog's targets under a key. The names are folded.
func Committed(ctx context.Context, session adapter.Session, d emit.Dialect, catalog, key string) (map[ident.Table]string, error) {
	rows, err := session.Query(ctx, d.Committed(catalog, key))
	if err != nil {
		return nil, err
	}
	runs := map[ident.Table]string{}
	for _, row := range rows.Values {
		runs[d.Syntax().Case.TableKey(ident.Table{Catalog: catalog, Schema: *row[0], Name: *row[1]})] = *row[2]
	}
	return runs, nil
}
