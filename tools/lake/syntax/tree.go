// Package syntax parses the part of PostgreSQL's SQL that DuckLake sends: scans of one table, plain DML and DDL.
// A query beyond that part is still accepted, as text. A write beyond it is refused.
package syntax

import (
	"rocky/tools/lake/cell"
	"rocky/tools/lake/table"
)

// A Statement is a pointer to one of the types below. A name's schema is empty unless it was written.
type Statement any

// Select is any query.
type Select struct {
	Text  string
	Plain bool // whether the fields below hold all of it

	Items         []Item
	From          *Source
	Where         *Expr
	Limit, Offset int64 // no limit is -1
}

// Item is an expression and its name, in a select list or after SET.
type Item struct {
	Name string
	Expr Expr
}

// Source is a table, a subquery or a list of rows.
type Source struct {
	Alias   string
	Table   table.Name
	Query   *Select
	Columns []string
	Rows    [][]Expr
}

// Insert is INSERT ... VALUES. Into holds the table, its columns if they were named, and the rows.
type Insert struct{ Into Source }

// Update is UPDATE, or DELETE if it sets nothing.
type Update struct {
	Target Source
	Set    []Item
	From   *Source
	Where  *Expr
}

// Copy is COPY ... TO STDOUT if it has a query, and else COPY ... FROM STDIN.
type Copy struct {
	Query  *Select
	Into   Source
	Binary bool
	Null   string
}

// CreateTable is CREATE TABLE.
type CreateTable struct {
	Name        table.Name
	IfNotExists bool
	Columns     []ColumnDef
	Key         []string
}

// ColumnDef is a column, with its default not yet evaluated.
type ColumnDef struct {
	table.Column
	DefaultExpr *Expr
}

// AlterTable does one thing to a table: it adds, drops or renames a column, or renames the table.
type AlterTable struct {
	Name           table.Name
	IfExists       bool
	Add            *ColumnDef
	Column, Rename string
	Lenient        bool // the column's IF [NOT] EXISTS
}

// DropTable is DROP TABLE.
type DropTable struct {
	Name     table.Name
	IfExists bool
}

// Schema is CREATE SCHEMA or DROP SCHEMA.
type Schema struct {
	Name                   string
	Drop, Cascade, Lenient bool
}

// Begin starts a transaction.
type Begin struct{ ReadOnly bool }

// Finish is COMMIT or ROLLBACK.
type Finish struct{ Commit bool }

// Show is SHOW.
type Show struct{ Name string }

// Ignored is a statement that changes nothing here, such as most of SET.
type Ignored struct{ Tag string }

// Op says what an expression is.
type Op uint8

// The operators. A column's qualifier is its one argument. Compare has its symbol as its text.
const (
	Null Op = iota
	Literal
	Numeral
	Boolean
	Star
	Column
	Call
	Cast
	Subquery
	Not
	And
	Or
	IsNull
	In
	Compare
)

// Expr is a node of an expression.
type Expr struct {
	Op    Op
	Text  string
	Args  []Expr
	Type  *cell.Type
	Query *Select
}
