package generic

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rocky/emit"
	"rocky/emit/standard"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/ledger"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// catalogs returns the default one, and those that the settings list beside it.
func (w *Warehouse) catalogs() []string {
	names := []string{w.Dialect.Home().Catalog}
	more, _ := w.Settings["catalogs"].([]any)
	for _, name := range more {
		if text, isText := name.(string); isText {
			names = append(names, w.Dialect.Syntax().Case.Stored(ident.Of(text)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// list runs a listing once for a catalog, or for each schema if its template names one. Each row has at least so many values.
func (s *session) list(ctx context.Context, template, catalog string, schemas []ident.Table, width int) (rows [][]string, err error) {
	var queries []string
	for _, schema := range schemas {
		schema.Catalog = catalog
		queries = append(queries, s.w.Dialect.One(template, s.w.Dialect.Holes(schema)...))
	}
	for _, query := range slices.Compact(queries) {
		found, err := s.Query(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, values := range found.Values {
			row := make([]string, max(width, len(values)))
			for i, value := range values {
				row[i] = adapter.Text(value)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (s *session) schemas(ctx context.Context, catalog string) (schemas []ident.Table, err error) {
	rows, err := s.list(ctx, "list_schemas", catalog, make([]ident.Table, 1), 1)
	for _, row := range rows {
		schemas = append(schemas, ident.Table{Catalog: catalog, Schema: row[0]})
	}
	slices.SortFunc(schemas, byName)
	return schemas, err
}

func byName(a, b ident.Table) int {
	return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
}

func (s *session) relations(ctx context.Context, catalog string, schemas []ident.Table) (relations []plan.Existing, err error) {
	kinds := map[ident.Table]plan.Kind{}
	for _, kind := range []plan.Kind{plan.Table, plan.View} {
		rows, err := s.list(ctx, "list_"+kind.String()+"s", catalog, schemas, 2)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			kinds[ident.Table{Catalog: catalog, Schema: row[0], Name: row[1]}] = kind
		}
	}
	for name, kind := range kinds {
		relations = append(relations, plan.Existing{Name: name, Kind: kind})
	}
	slices.SortFunc(relations, func(a, b plan.Existing) int { return byName(a.Name, b.Name) })
	return relations, nil
}

// survey returns a catalog's schemas and relations, but for those that come and go with a run.
func (s *session) survey(ctx context.Context, catalog string) (state plan.State, err error) {
	if state.Schemas, err = s.schemas(ctx, catalog); err == nil {
		state.Relations, err = s.relations(ctx, catalog, state.Schemas)
	}
	state.Relations = slices.DeleteFunc(state.Relations, func(r plan.Existing) bool {
		_, isStaged := stagedAt(r.Name.Name)
		return isStaged || r.Name == s.w.Dialect.Own("lease_v1")
	})
	return state, err
}

// describe fills in the columns of the relations that are wanted: at once where the warehouse lists them, and else one by one.
// Those of a relation that cannot be read stay unknown.
func (s *session) describe(ctx context.Context, catalog string, state *plan.State, wanted func(*plan.Existing) bool) error {
	byName := map[ident.Table]*plan.Existing{}
	for i := range state.Relations {
		if relation := &state.Relations[i]; relation.Kind != plan.Nothing && wanted(relation) {
			byName[relation.Name] = relation
		}
	}
	if !s.w.Dialect.Has("list_columns") || len(byName) == 0 {
		for name, relation := range byName {
			if rows, err := s.Query(ctx, s.w.Dialect.Sample(emit.AllOf(name, s.w.Dialect.Syntax()), 0)); err == nil {
				relation.Columns = rows.Columns
			}
		}
		return ctx.Err()
	}
	rows, err := s.list(ctx, "list_columns", catalog, state.Schemas, 5)
	for _, row := range rows {
		if relation := byName[ident.Table{Catalog: catalog, Schema: row[0], Name: row[1]}]; relation != nil {
			relation.Columns = append(relation.Columns, resolve.Column{Name: row[2], Type: s.w.mapType(row[3]), NotNull: strings.EqualFold(row[4], "NO")})
		}
	}
	return err
}

// each passes on the survey of each catalog.
func (w *Warehouse) each(ctx context.Context, use func(s *session, catalog string, state *plan.State) error) error {
	return w.with(ctx, func(s *session) error {
		for _, catalog := range w.catalogs() {
			state, err := s.survey(ctx, catalog)
			if err == nil {
				err = use(s, catalog, &state)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Catalog implements [adapter.Warehouse].
func (w *Warehouse) Catalog(ctx context.Context) (*resolve.Catalog, error) {
	whole := &resolve.Catalog{}
	return whole, w.each(ctx, func(s *session, catalog string, state *plan.State) error {
		err := s.describe(ctx, catalog, state, func(r *plan.Existing) bool { return r.Name.Schema != standard.Ledger("").Schema })
		for _, relation := range state.Relations {
			whole.Extend(relation.Name).Columns = relation.Columns
		}
		return err
	})
}

// State implements [adapter.Warehouse].
func (w *Warehouse) State(ctx context.Context) (*plan.State, error) {
	whole, d := &plan.State{}, w.Dialect
	return whole, w.each(ctx, func(s *session, catalog string, state *plan.State) error {
		err := ledger.ReadAt(ctx, s, d.Syntax(), d.Place(standard.Ledger(catalog)), d.Place(standard.Records(catalog)), "", state)
		if err == nil {
			err = s.describe(ctx, catalog, state, func(r *plan.Existing) bool { return r.Records != nil })
		}
		whole.Schemas, whole.Relations = append(whole.Schemas, state.Schemas...), append(whole.Relations, state.Relations...)
		return err
	})
}
