// Package plan is the fifth stage. From the graph, a selection and what the warehouse holds, it
// decides what to build, where, in which order and why. It writes no SQL and knows no dialect.
//
// Targets are fixed here, once. Whatever would lose data is refused here, before any write.
package plan

import (
	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
)

// Plan is the work of one run.
type Plan struct {
	// Schemas must exist before any step starts. Their Name is empty.
	Schemas []ident.Table
	// Hooks run before the first step and after the last.
	Hooks config.Statements
	// Steps come after those that they wait for.
	Steps     []Step
	Unchanged []Unchanged
	// Refusals says why the plan must not run.
	Refusals diag.List
	// Warnings says what in the warehouse may make it give other rows than were meant.
	Warnings diag.List
}

// Step builds one model.
type Step struct {
	Work
	Strategy string
	Reason   string
	After    []int32 // the steps that must have succeeded
	// Changes is how the query is known to differ from a table that keeps its rows.
	Changes []ColumnChange
}

// Work is the part of a step that decides its SQL.
type Work struct {
	Query  Query
	Target ident.Table
	// Kind is [Nothing] for an ephemeral model, whose step only checks its rows.
	Kind Kind
	// Existing is what stands at the target now.
	Existing Kind
	// Copy, if set, is the table whose rows stand in for the query's.
	Copy ident.Table
	// Drop is set if the step only removes what stands at the target.
	Drop bool
	// Claim is nil if the warehouse has the right one. Claimed is set if it has any.
	Claim   *Claim
	Claimed bool
	// Increment is nil for a model that is rebuilt from nothing on each run.
	Increment *Increment
	// Forget clears the target's records, and Records are then stored.
	Forget  bool
	Records []Record
	Hooks   config.Statements
	// Reattach is what to put back on a target that is replaced.
	Reattach []Attachment
	// Contract and Tests must hold before the step commits. The contract has no path if there is none.
	Contract diag.File
	Tests    []Test
}

// Kind is what stands, or will stand, at a target.
type Kind uint8

// The kinds of relation.
const (
	Nothing Kind = iota
	Table
	View
)

func (k Kind) String() string { return [...]string{"nothing", "table", "view"}[k] }

// Query is a model's SQL with every model that it names pinned to a table or to an inlined part.
type Query struct {
	// Inlined holds the models that become CTEs, each after those that it reads.
	Inlined []Part
	Main    Part
}

// Part is one model's text.
type Part struct {
	Model string
	Body  artifacts.Digest // of its parse.Body
	Reads []Read           // one for each of the model's reads
	// Window and Columns are for the first build of an incremental model.
	// They fill its placeholders, and describe its own table if it reads that.
	Window  Window
	Columns []resolve.Column
}

// Read says what to write in place of a name. The zero value leaves a source's name as it is.
type Read struct {
	Table   ident.Table
	Inlined string // the Model of one of the query's inlined parts
	Own     bool   // the table is the model's own target
}

// Code implements [artifacts.Value].
func (p *Plan) Code(c *artifacts.Codec) {
	artifacts.Slice(c, &p.Schemas, (*ident.Table).Code)
	artifacts.Slice(c, &p.Steps, func(s *Step, c *artifacts.Codec) {
		(*Work).Code(&s.Work, c)
		c.String(&s.Strategy)
		c.String(&s.Reason)
		artifacts.Ints(c, &s.After)
		artifacts.Slice(c, &s.Changes, (*ColumnChange).Code)
	})
	artifacts.Slice(c, &p.Unchanged, func(u *Unchanged, c *artifacts.Codec) {
		c.String(&u.Model)
		u.Target.Code(c)
	})
	p.Hooks.Code(c)
	p.Refusals.Code(c)
	p.Warnings.Code(c)
}

// Code implements [artifacts.Value].
func (w *Work) Code(c *artifacts.Codec) {
	artifacts.Slice(c, &w.Query.Inlined, (*Part).Code)
	w.Query.Main.Code(c)
	w.Target.Code(c)
	artifacts.Int(c, &w.Kind)
	artifacts.Int(c, &w.Existing)
	w.Copy.Code(c)
	c.Bool(&w.Drop)
	artifacts.Optional(c, &w.Claim, (*Claim).Code)
	c.Bool(&w.Claimed)
	artifacts.Optional(c, &w.Increment, (*Increment).Code)
	c.Bool(&w.Forget)
	artifacts.Slice(c, &w.Records, (*Record).Code)
	artifacts.Slice(c, &w.Reattach, (*Attachment).Code)
	w.Hooks.Code(c)
	w.Contract.Code(c)
	artifacts.Slice(c, &w.Tests, (*Test).Code)
}

// Code implements [artifacts.Value].
func (p *Part) Code(c *artifacts.Codec) {
	c.String(&p.Model)
	artifacts.Hash(c, &p.Body)
	artifacts.Slice(c, &p.Reads, func(r *Read, c *artifacts.Codec) {
		r.Table.Code(c)
		c.String(&r.Inlined)
		c.Bool(&r.Own)
	})
	p.Window.Code(c)
	artifacts.Slice(c, &p.Columns, codeColumn)
}
