package emit

import (
	"strings"

	"rocky/resolve"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// Profiler writes the queries that describe a relation's values.
type Profiler struct {
	// Rows is a table's name, or a query in parentheses.
	Rows    string
	Dialect Dialect
}

// ProfiledAtOnce keeps [Profiler.Counts] within the width that warehouses allow a query.
const ProfiledAtOnce = 200

func (p Profiler) from() string { return p.Rows + " AS profiled" }

// Probe returns a query that has the relation's columns and no rows.
func (p Profiler) Probe() string { return probe(p.from()) }

// Counts returns a query for the number of rows, then for each column its values, distinct values, least and greatest.
func (p Profiler) Counts(columns []resolve.Column) string {
	items := []string{"COUNT(*)"}
	for _, column := range columns {
		value := p.ordered(column)
		items = append(items, "COUNT("+value+")", "COUNT(DISTINCT "+value+")", "MIN("+value+")", "MAX("+value+")")
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + p.from()
}

// Values returns a query for a column's distinct values, in order.
func (p Profiler) Values(column resolve.Column) string {
	value := p.ordered(column)
	return "SELECT DISTINCT " + value + " FROM " + p.from() + " WHERE " + value + " IS NOT NULL ORDER BY 1"
}

// ordered reads as text what some warehouse could not compare.
func (p Profiler) ordered(column resolve.Column) string {
	syntax := p.Dialect.Syntax()
	if kind := types.KindOf(typecheck.ParseType(column.Type, syntax)); kind.IsNumeric() || kind.IsTimestamp() || kind == types.Date {
		return syntax.Quote(column.Name)
	}
	return syntax.Text(syntax.Quote(column.Name))
}
