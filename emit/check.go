package emit

import (
	"fmt"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/plan"
	"rocky/resolve"
	"rocky/typecheck"
)

// Check is a query that gives no row if a promise holds, and otherwise one value that says how it is broken.
type Check struct {
	SQL string
	// Finding is what to report. The value ends its message.
	Finding diag.Diagnostic
	// Measured is set if the query always gives a row: a value, what it is held against, and 1 if the promise holds.
	Measured bool
	// Listed is set if the query gives several rows, all of which end the message.
	Listed bool
	// Rows is a query for the rows that break the promise, where rows can.
	Rows string
	// Test is set for a check of a pipeline.
	Test *plan.Test
}

// Code implements [artifacts.Value].
func (k *Check) Code(c *artifacts.Codec) {
	c.String(&k.SQL)
	k.Finding.Fields(c)
	c.Bool(&k.Measured)
	c.Bool(&k.Listed)
	c.String(&k.Rows)
	artifacts.Optional(c, &k.Test, (*plan.Test).Code)
}

// Contract is a contract whose checks are still to be written, as they follow from the columns that were built.
type Contract struct {
	File     diag.File
	Relation string // as SQL
}

// Probe returns a query that has the built columns and no rows.
func (k *Contract) Probe() string { return probe(k.Relation) }

func probe(relation string) string { return "SELECT * FROM " + relation + " WHERE 1 = 0" }

// Fill takes the columns of [Contract.Probe]. It returns the promises that they break, and checks for those about rows.
func (k *Contract) Fill(columns []resolve.Column, d Dialect) (broken diag.List, checks []Check) {
	broken, promises := typecheck.CheckBuilt(k.File, columns, d.Syntax())
	for _, promise := range promises {
		rows := k.Relation + " WHERE " + d.Syntax().Quote(promise.Column) + " IS NULL"
		checks = append(checks, Check{
			SQL: countOf(rows), Rows: "SELECT * FROM " + rows,
			Finding: diag.New(diag.ContractNullability, promise.Locate(), "the contract allows no NULL in %q; rows that have one: ", promise.Column),
		})
	}
	return broken, checks
}

// countOf returns a query for the number of rows, unless there are none.
func countOf(rows string) string {
	return fmt.Sprintf("SELECT COUNT(*) FROM %s HAVING COUNT(*) > 0", rows)
}
