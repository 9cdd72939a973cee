// Package standard writes the statements that warehouses spell alike, those of the ledger among them.
package standard

import (
	"strings"

	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
)

// Statements is the part of a [rocky/emit.Dialect] that a dialect embeds.
// Its syntax is a type parameter, so that the dialect's zero value is ready to use.
type Statements[S interface{ Syntax() *dialect.Dialect }] struct{}

// Ledger returns the table that records which of a catalog's relations were built by a run.
func Ledger(catalog string) ident.Table { return own(catalog, "targets_v1") }

func own(catalog, name string) ident.Table {
	return ident.Table{Catalog: catalog, Schema: "_rocky", Name: name}
}

// Syntax implements [rocky/emit.Dialect].
func (Statements[S]) Syntax() *dialect.Dialect {
	var source S
	return source.Syntax()
}

// Drop implements [rocky/emit.Dialect].
func (s Statements[S]) Drop(target ident.Table, kind plan.Kind) string {
	return "DROP " + strings.ToUpper(kind.String()) + " " + s.Syntax().QuoteTable(target)
}

// Claim implements [rocky/emit.Ledger].
func (s Statements[S]) Claim(target ident.Table, claim plan.Claim) string {
	return "INSERT INTO " + s.Syntax().QuoteTable(Ledger(target.Catalog)) +
		" VALUES (" + s.recordKey(target) + ", " + s.strings(claim.Model, claim.Environment, claim.Inputs, claim.Version) + ")"
}

// Release implements [rocky/emit.Ledger].
func (s Statements[S]) Release(target ident.Table) string {
	return s.remove(Ledger(target.Catalog), target)
}

// CreateLedgerTable makes the [Ledger], unless it exists. Its schema does.
func (s Statements[S]) CreateLedgerTable(catalog string) string {
	return "CREATE TABLE IF NOT EXISTS " + s.Syntax().QuoteTable(Ledger(catalog)) +
		" (schema_name VARCHAR, table_name VARCHAR, model VARCHAR, environment VARCHAR, inputs VARCHAR, version VARCHAR)"
}

// remove deletes what one of our own tables says of a target.
func (s Statements[S]) remove(own, target ident.Table) string {
	key := s.Syntax().Case.TableKey(target)
	return "DELETE FROM " + s.Syntax().QuoteTable(own) + " WHERE schema_name = " + s.strings(key.Schema) + " AND table_name = " + s.strings(key.Name)
}

// recordKey folds the name, so that a target keeps its records when only its case changes.
func (s Statements[S]) recordKey(target ident.Table) string {
	key := s.Syntax().Case.TableKey(target)
	return s.strings(key.Schema, key.Name)
}

func (s Statements[S]) strings(values ...string) string {
	for i, value := range values {
		values[i] = s.Syntax().String(value)
	}
	return strings.Join(values, ", ")
}
