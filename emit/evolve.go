package emit

import (
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
	"rocky/typecheck/change"
)

// Holds reports whether one of a warehouse's types has every value of another.
func Holds(wide, narrow string, syntax *dialect.Dialect) bool {
	if syntax != dialect.ClickHouse {
		return change.Holds(wide, narrow, syntax)
	}
	to, takesNull := dialect.FromClickHouse(wide)
	from, hasNull := dialect.FromClickHouse(narrow)
	return wide == narrow || wide == "Nullable("+narrow+")" || (takesNull || !hasNull) && to != "" && from != "" && change.Holds(to, from, dialect.DuckDB)
}

// Evolve takes the columns of [Increment.Probes], and returns the statements that make the table fit the batch.
// It also returns the columns to store. A change that on_schema_change does not allow is an error, as is a type that loses values.
func (inc *Increment) Evolve(stored, staged []resolve.Column, d Dialect) (statements []string, columns []resolve.Column, found diag.List) {
	columns = slices.Clone(staged)
	refresh := "pass --full-refresh to build the table again"
	if inc.Type == config.Snapshot {
		refresh = "drop the table to start its history again"
	}
	at := diag.Location{File: inc.File}
	for _, c := range plan.CompareColumns(stored, staged, d.Syntax().Case) {
		refuse := func(help string) {
			found = append(found, diag.New(diag.WouldLoseRows, at, "the new rows do not fit %s: %s", inc.Target, c).WithHelp(help))
		}
		switch {
		case c.Kind == plan.Retyped && Holds(c.From, c.To, d.Syntax()):
			if binder, binds := d.(Binder); binds {
				statements = append(statements, binder.Conform(inc.Staged, c.Name, c.From))
			}
		case c.Kind == plan.Retyped && !Holds(c.To, c.From, d.Syntax()):
			refuse("cast it to " + c.From + " in the query, or " + refresh)
		case inc.Type == config.Snapshot && slices.Contains(inc.VersionColumns().Names(), ident.Lower(c.Name)):
			refuse("the table is no snapshot; " + refresh)
		case inc.OnSchemaChange == "" || inc.OnSchemaChange == "fail":
			refuse(`set on_schema_change = "` + config.AppendNewColumns + `", or ` + refresh)
		case c.Kind == plan.Added && inc.OnSchemaChange == config.IgnoreNewColumns:
			columns = slices.DeleteFunc(columns, func(column resolve.Column) bool { return column.Name == c.Name })
		case c.Kind == plan.Removed && inc.OnSchemaChange == config.SyncAllColumns:
			statements = append(statements, d.DropColumn(inc.Target, c.Name))
		case c.Kind == plan.Added:
			statements = append(statements, d.AddColumn(inc.Target, c.Name, c.To))
		case c.Kind == plan.Retyped:
			statements = append(statements, d.RetypeColumn(inc.Target, c.Name, c.To))
		default:
			found = append(found, diag.New(diag.ColumnKept, at, "%s from the query; %s keeps it, with NULL in new rows", c, inc.Target).WithHelp("to be rid of it, "+refresh))
		}
	}
	return statements, columns, found
}
