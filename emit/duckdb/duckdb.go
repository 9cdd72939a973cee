// Package duckdb writes DuckDB's statements.
package duckdb

import (
	"fmt"
	"strconv"
	"strings"

	"rocky/emit"
	"rocky/emit/standard"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Dialect implements [rocky/emit.Dialect].
type Dialect struct{ standard.Statements[spelling] }

type spelling struct{}

func (spelling) Syntax() *dialect.Dialect { return syntax }

var syntax = dialect.DuckDB

// CreateSchema implements [rocky/emit.Dialect].
func (Dialect) CreateSchema(schema ident.Table) string {
	return "CREATE SCHEMA IF NOT EXISTS " + syntax.Quote(schema.Catalog) + "." + syntax.Quote(schema.Schema)
}

// DropSchema implements [rocky/emit.Dialect].
func (Dialect) DropSchema(schema ident.Table) string {
	return "DROP SCHEMA " + syntax.Quote(schema.Catalog) + "." + syntax.Quote(schema.Schema) + " CASCADE"
}

// Replace implements [rocky/emit.Dialect].
func (Dialect) Replace(target ident.Table, kind plan.Kind) string {
	return "CREATE OR REPLACE " + strings.ToUpper(kind.String()) + " " + syntax.QuoteTable(target) + " AS"
}

// Stage implements [rocky/emit.Dialect].
func (Dialect) Stage(model string) (string, ident.Table) {
	name := temporary("__rocky_checked_" + model)
	return "CREATE TEMPORARY VIEW " + syntax.Quote(name.Name) + " AS", name
}

// StageEmpty implements [rocky/emit.Dialect].
func (d Dialect) StageEmpty(label string, columns []resolve.Column) (string, ident.Table) {
	prefix, name := d.StageBatch("of_" + label)
	return prefix + " " + emit.NoRows(columns, syntax), name
}

func temporary(name string) ident.Table {
	return ident.Table{Catalog: "temp", Schema: "main", Name: name}
}

// Matches implements [rocky/emit.Dialect].
func (Dialect) Matches(value, pattern string) string {
	return "regexp_matches(CAST(" + value + " AS VARCHAR), " + syntax.String(pattern) + ")"
}

// DaysAgo implements [rocky/emit.Dialect].
func (Dialect) DaysAgo(days int) string {
	return "CURRENT_TIMESTAMP - INTERVAL " + strconv.Itoa(days) + " DAY"
}

// Age implements [rocky/emit.Dialect].
func (Dialect) Age(time string) string {
	return "CAST(epoch(CURRENT_TIMESTAMP) - epoch(" + time + ") AS BIGINT)"
}

// Sample implements [rocky/emit.Dialect].
func (Dialect) Sample(query string, limit int) string {
	return "SELECT * FROM (\n" + query + "\n) LIMIT " + strconv.Itoa(limit)
}

// StageBatch implements [rocky/emit.Dialect].
func (Dialect) StageBatch(model string) (string, ident.Table) {
	name := temporary("__rocky_batch_" + model)
	return "CREATE TEMPORARY TABLE " + syntax.Quote(name.Name) + " AS", name
}

// UseUTC implements [rocky/emit.Dialect].
func (Dialect) UseUTC() (set, reset string) {
	return "SET SESSION TimeZone = 'UTC'", "RESET SESSION TimeZone"
}

// Same implements [rocky/emit.Dialect].
func (Dialect) Same(a, b string) string { return "(" + a + " IS NOT DISTINCT FROM " + b + ")" }

// Before implements [rocky/emit.Dialect].
func (Dialect) Before(time string, count int, unit string) string {
	return fmt.Sprintf("%s - INTERVAL %d %s", time, count, strings.ToUpper(unit))
}

// CreateLedger implements [rocky/emit.Dialect].
func (d Dialect) CreateLedger(catalog string) []string {
	return []string{d.CreateSchema(standard.Ledger(catalog)), d.CreateLedgerTable(catalog)}
}

// Fingerprint implements [rocky/emit.Fingerprinter]. A sum, unlike an XOR, changes when a row is repeated.
func (Dialect) Fingerprint(from string) string {
	return "SELECT COUNT(*), SUM(hash(__rocky_row)), current_setting('TimeZone') FROM " + from + " AS __rocky_row"
}

// Hash implements [rocky/emit.Fingerprinter].
func (Dialect) Hash(values []string) string { return "hash(" + strings.Join(values, ", ") + ")" }

// Unstable implements [rocky/emit.Fingerprinter]. A macro of the user's own can be redefined.
func (Dialect) Unstable() string {
	return "SELECT DISTINCT function_name FROM duckdb_functions() WHERE NOT internal OR stability <> 'CONSISTENT'"
}
