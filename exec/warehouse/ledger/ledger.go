// Package ledger reads what runs have recorded in a warehouse: which targets they own, and how their rows were built.
package ledger

import (
	"context"

	"rocky/emit/standard"
	"rocky/exec/adapter"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Read completes a state that lists the relations of a catalog.
// columns is a query for the schema, table, name and type of their columns, each table's in order.
func Read(ctx context.Context, session adapter.Session, syntax *dialect.Dialect, catalog, columns string, state *plan.State) error {
	return ReadAt(ctx, session, syntax, standard.Ledger(catalog), standard.Records(catalog), columns, state)
}

// ReadAt is [Read] for tables of claims and of records that may stand elsewhere. It reads no columns if it has no query for them.
func ReadAt(ctx context.Context, session adapter.Conn, syntax *dialect.Dialect, targets, records ident.Table, columns string, state *plan.State) error {
	r := reader{session, syntax.Case, targets.Catalog, state, make(map[ident.Table]int, len(state.Relations))}
	for i, relation := range state.Relations {
		r.index[r.fold.TableKey(relation.Name)] = i
	}
	if r.find(targets) == nil {
		return nil
	}
	err := r.each(ctx, "SELECT schema_name, table_name, model, environment, inputs, version FROM "+syntax.QuoteTable(targets)+" ORDER BY 1, 2", func(name ident.Table, row []*string) {
		relation := r.findOrAdd(name)
		relation.Owned, relation.Claim = true, plan.Claim{Model: text(row[0]), Environment: text(row[1]), Inputs: text(row[2]), Version: text(row[3])}
	})
	if err != nil || r.find(records) == nil {
		return err
	}
	err = r.each(ctx, "SELECT schema_name, table_name, strategy, logic, partition_key, finished FROM "+syntax.QuoteTable(records)+" ORDER BY 1, 2, 3, 4, 5, 6", r.addRecord)
	if err != nil || columns == "" {
		return err
	}
	return r.each(ctx, columns, func(name ident.Table, row []*string) {
		if relation := r.find(name); relation != nil && relation.Records != nil {
			relation.Columns = append(relation.Columns, resolve.Column{Name: text(row[0]), Type: text(row[1])})
		}
	})
}

type reader struct {
	session adapter.Conn
	fold    ident.Case
	catalog string
	state   *plan.State
	index   map[ident.Table]int
}

func (r *reader) find(name ident.Table) *plan.Existing {
	if i, exists := r.index[r.fold.TableKey(name)]; exists {
		return &r.state.Relations[i]
	}
	return nil
}

// each runs a query whose rows start with a schema and a table, and passes on that name with the rest of each row.
func (r *reader) each(ctx context.Context, query string, use func(ident.Table, []*string)) error {
	rows, err := r.session.Query(ctx, query)
	if err != nil {
		return err
	}
	for _, row := range rows.Values {
		use(ident.Table{Catalog: r.catalog, Schema: text(row[0]), Name: text(row[1])}, row[2:])
	}
	return nil
}

// findOrAdd is for a name in the ledger, whose table may have been dropped.
func (r *reader) findOrAdd(name ident.Table) *plan.Existing {
	if r.find(name) == nil {
		r.index[r.fold.TableKey(name)], r.state.Relations = len(r.state.Relations), append(r.state.Relations, plan.Existing{Name: name})
	}
	return r.find(name)
}

func (r *reader) addRecord(name ident.Table, row []*string) {
	relation := r.findOrAdd(name)
	relation.Records = append(relation.Records, plan.Record{Strategy: text(row[0]), Logic: text(row[1]), Partition: text(row[2]), Finished: text(row[3]) == "true" || text(row[3]) == "1"})
}

func text(value *string) string {
	if value == nil {
		return ""
	}
	return *value
}
