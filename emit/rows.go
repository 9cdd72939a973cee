package emit

import (
	"strings"

	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/resolve"
)

// NoRows returns a query with some columns and no rows. A column with no type has that of NULL.
func NoRows(columns []resolve.Column, syntax *dialect.Dialect) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		value := "NULL"
		if column.Type != "" {
			value = "CAST(NULL AS " + column.Type + ")"
		}
		items[i] = value + " AS " + syntax.Quote(column.Name)
	}
	return "SELECT " + strings.Join(items, ", ") + " WHERE 1 = 0"
}

// Row writes values that are given as text, with nil for NULL, for [Insert].
func Row(values []*string, columns []resolve.Column, d Dialect) string {
	items := make([]string, len(values))
	for i, value := range values {
		text := "NULL"
		if value != nil {
			text = d.Syntax().String(*value)
		}
		items[i] = cast(text, columns[i].Type, d)
	}
	return "(" + strings.Join(items, ", ") + ")"
}

// Insert adds rows that have all of a table's columns, in their order.
func Insert(table ident.Table, rows []string, d Dialect) string {
	return "INSERT INTO " + d.Syntax().QuoteTable(table) + " VALUES " + strings.Join(rows, ", ")
}

// AllOf returns a query for a relation's rows.
func AllOf(relation ident.Table, syntax *dialect.Dialect) string {
	return "SELECT * FROM " + syntax.QuoteTable(relation)
}

// CountOf returns a query for the number of another's rows.
func CountOf(query string) string { return "SELECT COUNT(*) FROM (\n" + query + "\n) AS counted" }
