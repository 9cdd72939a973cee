// Package postgres writes PostgreSQL's statements.
package postgres

import (
	_ "embed"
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

// Routines defines the temporary functions that a session needs to change a relation that exists.
//
//go:embed routines.sql
var Routines string

// Dialect implements [rocky/emit.Dialect] and [rocky/emit.Binder].
type Dialect struct{ standard.Statements[spelling] }

var syntax = dialect.Postgres

type spelling struct{}

func (spelling) Syntax() *dialect.Dialect { return syntax }

// CreateSchema implements [rocky/emit.Dialect].
func (Dialect) CreateSchema(schema ident.Table) string {
	return "CREATE SCHEMA IF NOT EXISTS " + syntax.Quote(schema.Schema)
}

// DropSchema implements [rocky/emit.Dialect].
func (Dialect) DropSchema(schema ident.Table) string {
	return "DROP SCHEMA " + syntax.Quote(schema.Schema) + " CASCADE"
}

// Replace implements [rocky/emit.Dialect], for a target that does not exist.
func (Dialect) Replace(target ident.Table, kind plan.Kind) string { return create(target, kind) }

func create(name ident.Table, kind plan.Kind) string {
	if kind == plan.View {
		return "CREATE VIEW " + syntax.QuoteTable(name) + " AS"
	}
	return "CREATE TABLE " + syntax.QuoteTable(name) + " AS"
}

// temporary leaves the model out of the name, which could then be too long. A session runs one step at a time.
func temporary(purpose string, kind plan.Kind) (prefix string, name ident.Table) {
	name = ident.Table{Schema: "pg_temp", Name: "__rocky_" + purpose}
	return create(name, kind), name
}

// Rebuild implements [rocky/emit.Binder].
func (Dialect) Rebuild(target ident.Table, kind plan.Kind) (prefix, publish string) {
	prefix, built := temporary("built", kind)
	return prefix, "SELECT pg_temp.rocky_publish(" + relation(built) + ", " + relation(target) + ")"
}

func relation(name ident.Table) string { return syntax.String(syntax.QuoteTable(name)) }

// Conform implements [rocky/emit.Binder].
func (d Dialect) Conform(staged ident.Table, column, typ string) string {
	return d.Statements.RetypeColumn(staged, column, typ)
}

// RetypeColumn implements [rocky/emit.Dialect]. Views that read the column must step aside for it.
func (d Dialect) RetypeColumn(table ident.Table, column, typ string) string {
	return fmt.Sprintf("SELECT pg_temp.rocky_reshape(%s, '{}', ARRAY[%s], ARRAY[%s])",
		relation(table), syntax.String(column), syntax.String(d.Statements.RetypeColumn(table, column, typ)))
}

// DropColumn implements [rocky/emit.Dialect].
func (d Dialect) DropColumn(table ident.Table, column string) string {
	return fmt.Sprintf("SELECT pg_temp.rocky_reshape(%s, ARRAY[%s], '{}', ARRAY[%s])",
		relation(table), syntax.String(column), syntax.String(d.Statements.DropColumn(table, column)))
}

// CreateLedger implements [rocky/emit.Dialect].
// CREATE SCHEMA IF NOT EXISTS needs a right on the database even where the schema exists.
func (d Dialect) CreateLedger(catalog string) []string {
	schema := standard.Ledger(catalog).Schema
	return []string{
		"DO $$ BEGIN IF to_regnamespace(" + syntax.String(schema) + ") IS NULL THEN CREATE SCHEMA " + syntax.Quote(schema) + "; END IF; END $$",
		d.CreateLedgerTable(catalog),
	}
}

// Stage implements [rocky/emit.Dialect].
func (Dialect) Stage(string) (string, ident.Table) { return temporary("checked", plan.View) }

// StageEmpty implements [rocky/emit.Dialect].
func (Dialect) StageEmpty(label string, columns []resolve.Column) (string, ident.Table) {
	prefix, name := temporary(label, plan.Table)
	return prefix + " " + emit.NoRows(columns, syntax), name
}

// StageBatch implements [rocky/emit.Dialect].
func (Dialect) StageBatch(string) (string, ident.Table) { return temporary("batch", plan.Table) }

// Matches implements [rocky/emit.Dialect].
func (Dialect) Matches(value, pattern string) string {
	return "(CAST(" + value + " AS text) ~ " + syntax.String(pattern) + ")"
}

// DaysAgo implements [rocky/emit.Dialect].
func (d Dialect) DaysAgo(days int) string { return d.Before("CURRENT_TIMESTAMP", days, "day") }

// Age implements [rocky/emit.Dialect].
func (Dialect) Age(time string) string {
	return "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) - EXTRACT(EPOCH FROM " + time + ") AS bigint)"
}

// Before implements [rocky/emit.Dialect].
func (Dialect) Before(time string, count int, unit string) string {
	return fmt.Sprintf("%s - INTERVAL '%d %s'", time, count, unit)
}

// Sample implements [rocky/emit.Dialect].
func (Dialect) Sample(query string, limit int) string {
	return "SELECT * FROM (\n" + query + "\n) AS sample LIMIT " + strconv.Itoa(limit)
}

// UseUTC implements [rocky/emit.Dialect].
func (Dialect) UseUTC() (set, reset string) { return "SET TIME ZONE 'UTC'", "RESET TIME ZONE" }

// Same implements [rocky/emit.Dialect]. A join on IS NOT DISTINCT FROM compares every pair of rows,
// while one on arrays, whose NULLs are equal, can hash. The last test tells a NULL array from an empty one.
func (Dialect) Same(a, b string) string {
	return fmt.Sprintf("(ARRAY[%[1]s] = ARRAY[%[2]s] AND (%[1]s IS NULL) = (%[2]s IS NULL))", a, b)
}

// Fingerprint implements [rocky/emit.Fingerprinter].
func (Dialect) Fingerprint(from string) string {
	return "SELECT COUNT(*), SUM(hashtextextended(CAST(__rocky_row AS text), 0)), current_setting('TimeZone') FROM " + from + " AS __rocky_row"
}

// Hash implements [rocky/emit.Fingerprinter].
func (Dialect) Hash(values []string) string {
	return "hashtextextended(CAST(ROW(" + strings.Join(values, ", ") + ") AS text), 0)"
}

// Unstable implements [rocky/emit.Fingerprinter]. A function of the user's own can be redefined.
func (Dialect) Unstable() string {
	return "SELECT DISTINCT proname FROM pg_proc WHERE provolatile = 'v' OR pronamespace <> 'pg_catalog'::regnamespace"
}
