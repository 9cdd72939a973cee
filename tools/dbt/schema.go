package dbt

import (
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/dbt/project"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// parseQuery parses SQL in which tables have the names that dbt gives them.
func (im *importer) parseQuery(query string) (*parse.Model, *parse.Body) {
	model, body, _ := parse.Parse(&parse.Inputs{
		Source:   diag.File{Path: "query.sql", Text: "\n" + strings.NewReplacer("@start_date", "null", "@end_date", "null").Replace(query)},
		Folder:   new(config.Folder),
		Settings: &parse.Settings{Dialect: im.syntax},
	})
	return model, body
}

// tableAt completes a name as the target would.
func (im *importer) tableAt(name ident.Path) Table {
	parts := []string{im.Target.Database(), im.Target.Fields.Str("schema")}[:max(0, 3-len(name))]
	for _, part := range name {
		parts = append(parts, part.Text)
	}
	return Table{parts[0], parts[1], parts[2]}
}

// unitAt returns the unit that a name in dbt's SQL stands for, or nil.
func (im *importer) unitAt(name ident.Path) *unit {
	if own, inlined := strings.CutPrefix(name[0].Text, ephemeralPrefix); inlined && len(name) == 1 {
		for _, u := range im.units {
			if u.name == own && u.isEphemeral() {
				return u
			}
		}
		return nil
	}
	return im.byTable[im.key(im.tableAt(name))]
}

// check type-checks a query of a unit. Only with mayConnect is a server asked for its tables.
func (im *importer) check(query string, of *unit, mayConnect bool) (*typecheck.Schema, diag.List) {
	model, body := im.parseQuery(query)
	in := &typecheck.Inputs{Dialect: im.syntax, Body: body}
	for _, name := range model.Reads {
		schema := &typecheck.Schema{Open: true}
		if u := im.unitAt(name); u != nil && u.level < of.level {
			schema = u.schema()
		} else if described := im.described[im.key(im.tableAt(name))]; u == nil && described != nil {
			schema, of.readsWarehouse = im.schemaFrom(described.Columns), true
		} else if u == nil && (mayConnect || im.Target.Type == "duckdb") {
			if found, _ := im.findTable(im.tableAt(name)); found != nil {
				schema, of.readsWarehouse = im.schemaFrom(found.Columns), true
			}
		}
		in.Reads = append(in.Reads, typecheck.Read{Schema: schema})
	}
	checked := typecheck.Check(in)
	return &checked.Schema, append(model.Diagnostics, checked.Diagnostics...).Errors()
}

func (im *importer) schemaFrom(columns []resolve.Column) *typecheck.Schema {
	return typecheck.SourceSchema(&resolve.Source{Found: true, Relation: resolve.Relation{Columns: columns}}, im.syntax)
}

// ColumnsOf spells a schema's columns. A type that is not known is empty.
func ColumnsOf(schema *typecheck.Schema, syntax *dialect.Dialect) []resolve.Column {
	columns := make([]resolve.Column, len(schema.Columns))
	for i, c := range schema.Columns {
		columns[i].Name = c.Name
		columns[i].Type, _ = typecheck.Spell(c.Type, syntax)
	}
	return columns
}

// schemaOf checks a unit that has been evaluated. One with an error is rejected, as it would stop every run.
func (im *importer) schemaOf(u *unit) *typecheck.Schema {
	switch {
	case u.err != nil:
		return &typecheck.Schema{Open: true}
	case u.Kind == project.Seed:
		return im.schemaFrom(u.seed.columns)
	}
	schema, problems := im.check(u.first.String, u, false)
	if len(problems) == 0 && u.later != nil {
		_, problems = im.check(u.later.String, u, false)
	}
	if len(problems) > 0 {
		u.err, u.rejected = &sqlError{problems[0]}, true
		return &typecheck.Schema{Open: true}
	}
	if u.Kind == project.Snapshot {
		when := types.Of(types.Timestamp)
		if i := slices.IndexFunc(schema.Columns, func(c typecheck.Column) bool { return ident.EqualFold(c.Name, u.config.Str("updated_at")) }); i >= 0 {
			when = schema.Columns[i].Type
		}
		for i, name := range snapshotColumns() {
			schema.Columns = append(schema.Columns, typecheck.Column{Name: im.syntax.Case.Stored(ident.Of(name)), Type: []*types.Type{types.Of(types.Varchar), when}[min(i, 1)]})
		}
	}
	return schema
}

func snapshotColumns() []string {
	return []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}
}

// sqlError is a mistake in the SQL that a template made.
type sqlError struct{ diag.Diagnostic }

func (e *sqlError) Error() string {
	return "its SQL does not compile: " + e.Message + " (" + string(e.Code) + ")"
}
