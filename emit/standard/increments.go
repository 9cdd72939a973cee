package standard

import (
	"fmt"
	"strings"

	"rocky/parse/ident"
	"rocky/plan"
)

// Records returns the table that says how the rows of a catalog's incremental models were built.
func Records(catalog string) ident.Table { return own(catalog, "increments_v1") }

// AddColumn implements [rocky/emit.Dialect].
func (s Statements[S]) AddColumn(table ident.Table, column, typ string) string {
	return "ALTER TABLE " + s.Syntax().QuoteTable(table) + " ADD COLUMN " + s.Syntax().Quote(column) + " " + typ
}

// RetypeColumn implements [rocky/emit.Dialect].
func (s Statements[S]) RetypeColumn(table ident.Table, column, typ string) string {
	return "ALTER TABLE " + s.Syntax().QuoteTable(table) + " ALTER COLUMN " + s.Syntax().Quote(column) + " TYPE " + typ
}

// DropColumn implements [rocky/emit.Dialect].
func (s Statements[S]) DropColumn(table ident.Table, column string) string {
	return "ALTER TABLE " + s.Syntax().QuoteTable(table) + " DROP COLUMN " + s.Syntax().Quote(column)
}

// CreateRecords implements [rocky/emit.Ledger].
func (s Statements[S]) CreateRecords(catalog string) string {
	return s.define(Records(catalog), "schema_name VARCHAR, table_name VARCHAR, strategy VARCHAR, logic VARCHAR, partition_key VARCHAR, finished BOOLEAN")
}

// Record implements [rocky/emit.Ledger].
func (s Statements[S]) Record(target ident.Table, records []plan.Record) []string {
	keys, rows := make([]string, len(records)), make([]string, len(records))
	for i, r := range records {
		keys[i] = s.Syntax().String(r.Partition)
		rows[i] = fmt.Sprintf("(%s, %s, %s, %s, %t)", s.recordKey(target), s.Syntax().String(r.Strategy), s.Syntax().String(r.Logic), keys[i], r.Finished)
	}
	return []string{
		s.Forget(target) + " AND partition_key IN (" + strings.Join(keys, ", ") + ")",
		"INSERT INTO " + s.name(Records(target.Catalog)) + " VALUES " + strings.Join(rows, ", "),
	}
}

// Forget implements [rocky/emit.Ledger].
func (s Statements[S]) Forget(target ident.Table) string {
	return s.remove(Records(target.Catalog), target)
}
