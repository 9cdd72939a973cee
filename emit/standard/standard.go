// Package standard writes the statements that warehouses spell alike, those of the ledger among them.
package standard

import (
	"strings"

	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Statements is the part of a [rocky/emit.Dialect] that a dialect embeds.
// Its source is a type parameter, so that the dialect's zero value can be ready to use.
type Statements[S interface{ Syntax() *dialect.Dialect }] struct{ Source S }

// Keeper is a source whose warehouse keeps rocky's own tables in its own way.
type Keeper interface {
	// Place returns where one of them stands.
	Place(own ident.Table) ident.Table
	// Define makes one unless it exists. The columns' types are VARCHAR and BOOLEAN.
	Define(table ident.Table, columns []resolve.Column) string
}

// name writes one of our own tables as SQL.
func (s Statements[S]) name(own ident.Table) string {
	if keeper, keeps := any(s.Source).(Keeper); keeps {
		own = keeper.Place(own)
	}
	return s.Syntax().QuoteTable(own)
}

func (s Statements[S]) define(own ident.Table, definitions string) string {
	keeper, keeps := any(s.Source).(Keeper)
	if !keeps {
		return "CREATE TABLE IF NOT EXISTS " + s.name(own) + " (" + definitions + ")"
	}
	var columns []resolve.Column
	for definition := range strings.SplitSeq(definitions, ", ") {
		name, typ, _ := strings.Cut(definition, " ")
		columns = append(columns, resolve.Column{Name: s.Syntax().Case.Stored(ident.Of(name)), Type: typ})
	}
	return keeper.Define(keeper.Place(own), columns)
}

// Ledger returns the table that records which of a catalog's relations were built by a run.
func Ledger(catalog string) ident.Table { return own(catalog, "targets_v1") }

func own(catalog, name string) ident.Table {
	return ident.Table{Catalog: catalog, Schema: "_rocky", Name: name}
}

// Syntax implements [rocky/emit.Dialect].
func (s Statements[S]) Syntax() *dialect.Dialect { return s.Source.Syntax() }

// Drop implements [rocky/emit.Dialect].
func (s Statements[S]) Drop(target ident.Table, kind plan.Kind) string {
	return "DROP " + strings.ToUpper(kind.String()) + " " + s.Syntax().QuoteTable(target)
}

// Claim implements [rocky/emit.Ledger].
func (s Statements[S]) Claim(target ident.Table, claim plan.Claim) string {
	return "INSERT INTO " + s.name(Ledger(target.Catalog)) +
		" VALUES (" + s.recordKey(target) + ", " + s.strings(claim.Model, claim.Environment, claim.Inputs, claim.Version) + ")"
}

// Release implements [rocky/emit.Ledger].
func (s Statements[S]) Release(target ident.Table) string {
	return s.remove(Ledger(target.Catalog), target)
}

// CreateLedgerTable makes the [Ledger], unless it exists. Its schema does.
func (s Statements[S]) CreateLedgerTable(catalog string) string {
	return s.define(Ledger(catalog), "schema_name VARCHAR, table_name VARCHAR, model VARCHAR, environment VARCHAR, inputs VARCHAR, version VARCHAR")
}

// remove deletes what one of our own tables says of a target.
func (s Statements[S]) remove(own, target ident.Table) string {
	key := s.Syntax().Case.TableKey(target)
	return "DELETE FROM " + s.name(own) + " WHERE schema_name = " + s.strings(key.Schema) + " AND table_name = " + s.strings(key.Name)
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
