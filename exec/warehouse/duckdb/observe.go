package duckdb

import (
	"context"
	"errors"

	"rocky/exec/warehouse/ledger"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Catalog implements [rocky/exec/adapter.Warehouse].
func (w *Warehouse) Catalog(ctx context.Context) (*resolve.Catalog, error) {
	catalog := &resolve.Catalog{Fallbacks: []ident.Table{{Catalog: "system", Schema: "main"}, {Catalog: "system", Schema: "pg_catalog"}}}
	var name ident.Table
	var column resolve.Column
	err := w.each(ctx, `
		SELECT database_name, schema_name, table_name, coalesce(column_name, ''), coalesce(data_type, ''), is_nullable IS FALSE
		FROM duckdb_columns() WHERE database_name <> 'temp' ORDER BY 1, 2, 3, column_index`, func() {
		relation := catalog.Extend(name)
		relation.Columns = append(relation.Columns, column)
	}, &name.Catalog, &name.Schema, &name.Name, &column.Name, &column.Type, &column.NotNull)
	return catalog, err
}

// State implements [rocky/exec/adapter.Warehouse].
func (w *Warehouse) State(ctx context.Context) (*plan.State, error) {
	state := &plan.State{}
	var name ident.Table
	var kind plan.Kind
	err := w.each(ctx, `
		SELECT database_name, schema_name, '', 0 FROM duckdb_schemas() WHERE database_name NOT IN ('system', 'temp')
		UNION ALL SELECT database_name, schema_name, table_name, 1 FROM duckdb_tables() WHERE NOT internal
		UNION ALL SELECT database_name, schema_name, view_name, 2 FROM duckdb_views() WHERE NOT internal
		ORDER BY ALL`, func() {
		if kind == plan.Nothing {
			state.Schemas = append(state.Schemas, name)
		} else {
			state.Relations = append(state.Relations, plan.Existing{Name: name, Kind: kind})
		}
	}, &name.Catalog, &name.Schema, &name.Name, &kind)
	if err == nil {
		err = w.addAttachments(ctx, state)
	}
	if err != nil {
		return nil, err
	}
	s, err := w.connect(ctx)
	if err != nil {
		return nil, err
	}
	columns := "SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns() WHERE database_name = " + syntax.String(w.catalog) + " AND NOT internal ORDER BY column_index"
	return state, errors.Join(ledger.Read(ctx, s, syntax, w.catalog, columns, state), s.Close())
}

func (w *Warehouse) addAttachments(ctx context.Context, state *plan.State) error {
	attached := map[ident.Table][]plan.Attachment{}
	var name ident.Table
	var a plan.Attachment
	err := w.each(ctx, `
		WITH noted AS MATERIALIZED (FROM duckdb_columns() WHERE comment IS NOT NULL OR column_default IS NOT NULL)
		SELECT database_name, schema_name, table_name, index_name, '', sql, false FROM duckdb_indexes() WHERE sql IS NOT NULL
		UNION ALL SELECT database_name, schema_name, table_name, '', '', comment, false FROM duckdb_tables() WHERE comment IS NOT NULL
		UNION ALL SELECT database_name, schema_name, view_name, '', '', comment, false FROM duckdb_views() WHERE comment IS NOT NULL
		UNION ALL SELECT database_name, schema_name, table_name, '', column_name, comment, false FROM noted WHERE comment IS NOT NULL
		UNION ALL SELECT database_name, schema_name, table_name, '', '', 'the default of ' || column_name, true FROM noted WHERE column_default IS NOT NULL
		UNION ALL SELECT database_name, schema_name, table_name, '', '', 'the constraint ' || constraint_text || ' on ' || array_to_string(constraint_column_names, ', '), true FROM duckdb_constraints()
		ORDER BY ALL`, func() { attached[name] = append(attached[name], a) }, &name.Catalog, &name.Schema, &name.Name, &a.Index, &a.Column, &a.Text, &a.Lost)
	for i := range state.Relations {
		state.Relations[i].Attached = attached[state.Relations[i].Name]
	}
	return err
}
