package duckdb

import (
	"rocky/emit"
	"rocky/parse/ident"
)

// Borrowed is the name under which a database in memory reads the project's own.
const Borrowed = "_rocky_borrowed"

// Borrow attaches a database file as [Borrowed], so that nothing can write to it.
func Borrow(file string) string {
	return "ATTACH " + syntax.String(file) + " AS " + Borrowed + " (READ_ONLY)"
}

// Mirror makes a view of the relation that [Borrowed] has under the same schema and name.
func Mirror(view ident.Table) string {
	return Dialect{}.CreateSchema(view) + "; CREATE VIEW " + syntax.QuoteTable(view) + " AS " +
		emit.AllOf(ident.Table{Catalog: Borrowed, Schema: view.Schema, Name: view.Name}, syntax)
}

// AddCatalog makes an empty catalog in memory, unless one has the name.
func AddCatalog(name string) string {
	return "ATTACH IF NOT EXISTS ':memory:' AS " + syntax.Quote(name)
}
