// Package emit is the sixth stage. It turns a plan's steps into the statements of one dialect.
//
// It is no transpiler: a model keeps the text that its author wrote, and only the names of other
// models are replaced. Each statement carries a map back to that text.
package emit

import (
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Dialect writes the statements that differ between warehouses.
type Dialect interface {
	Syntax() *dialect.Dialect
	// CreateSchema must succeed if the schema exists. The table's Name is empty.
	CreateSchema(schema ident.Table) string
	// DropSchema takes all that is in it too.
	DropSchema(schema ident.Table) string
	// Replace returns what goes before a query to store it at the target, in place of one of the same kind.
	Replace(target ident.Table, kind plan.Kind) string
	Drop(target ident.Table, kind plan.Kind) string
	// Stage returns what goes before a query to give it a name for the session, and that name.
	Stage(model string) (prefix string, name ident.Table)
	// StageEmpty returns the statement that makes a table with no rows for the session, and its name.
	StageEmpty(label string, columns []resolve.Column) (create string, name ident.Table)
	// Matches returns the condition that a value, as text, holds a match of a regular expression.
	Matches(value, pattern string) string
	// DaysAgo returns the time so many days before now.
	DaysAgo(days int) string
	// Age returns the whole seconds from a time to now. One with no zone is in UTC.
	Age(time string) string
	// Sample returns a query for the first rows of another.
	Sample(query string, limit int) string
	Increments
	Ledger
}

// Binder is a [Dialect] whose warehouse binds views, grants and indexes to a relation and not to its name,
// so that a relation cannot be replaced by making another.
type Binder interface {
	// Rebuild returns what goes before a query to hold it aside, and the statement that then puts it in place of a target that exists.
	Rebuild(target ident.Table, kind plan.Kind) (prefix, publish string)
	// Conform gives a column of a staged batch the wider type of the stored one, so that [Increments.Same] can compare them.
	Conform(staged ident.Table, column, typ string) string
}

// Inputs holds everything that [Step] may read.
type Inputs struct {
	Work    *plan.Work
	Dialect Dialect
	// Body loads the text of one of the work's parts.
	Body func(*plan.Part) *parse.Body
}

// Hash implements [artifacts.Inputs].
func (in *Inputs) Hash(h *artifacts.Hasher) {
	h.String("dialect", in.Dialect.Syntax().Name)
	if swapper, swaps := in.Dialect.(Swapper); swaps {
		h.String("templates", swapper.Identity())
	}
	h.Value("work", in.Work)
}

// Script is the statements of one step. They take effect together or not at all, or else as a [Swapper] orders them.
type Script struct {
	Before []string
	// Build stores the model's rows. If the script has an Increment that is not fresh, it is the text of that one's Stage.
	Build Statement
	// Publish moves what Build made to the target, if it made it elsewhere.
	Publish   []string
	Increment *Increment
	// Finish holds the model's own statements, whose effects the checks see.
	Finish []string
	// Count gives the number of rows in a table, for a Build that the warehouse reports none for.
	Count string
	// Contract and Checks judge the rows that Build stored. The contract has no path if there is none.
	Contract Contract
	Checks   []Check
	// Announce tells the ledger of a change that cannot be undone, before it is made.
	Announce []string
	After    []string
	// Discard removes what the step has built aside, however it ends.
	Discard []string
}

// Statement is SQL that holds the text of models.
type Statement struct {
	SQL   string
	Parts []Placement // in the order of the text
}

// Placement says where in a statement one model's text stands.
type Placement struct {
	Model  string
	Span   diag.Span
	Origin diag.SourceMap // from the statement to the model's parse.Body
}

// Step writes the statements of one step.
func Step(in *Inputs) *Script {
	work, d := in.Work, in.Dialect
	if work.Drop {
		script := &Script{Build: Statement{SQL: d.Drop(work.Target, work.Existing)}}
		script.addLedger(work, d)
		return script
	}
	swapper, swaps := d.(Swapper)
	if swaps && work.Kind != plan.Nothing {
		return stepAside(in, swapper)
	}
	script, prefix, rows := &Script{}, d.Replace(work.Target, work.Kind), work.Target
	if work.Kind == plan.Nothing {
		prefix, rows = d.Stage(work.Query.Main.Model)
		if script.After = []string{d.Drop(rows, plan.View)}; swaps {
			script.After, script.Discard = nil, []string{swapper.Discard(rows, plan.View)}
		}
	}
	if work.Existing != plan.Nothing && (work.Increment == nil || work.Increment.Fresh) {
		if binder, binds := d.(Binder); binds {
			script.Publish = make([]string, 1)
			prefix, script.Publish[0] = binder.Rebuild(work.Target, work.Kind)
		} else if work.Existing != work.Kind {
			script.Before = []string{d.Drop(work.Target, work.Existing)}
		}
	}
	script.Before = append(fillThis(work.Hooks.Before, work.Target, d.Syntax()), script.Before...)
	script.Finish = fillThis(work.Hooks.After, work.Target, d.Syntax())
	if script.Build = buildStatement(prefix, in); work.Increment != nil {
		script.addIncrement(in)
	}
	script.addChecks(work, rows, d)
	for _, attached := range work.Reattach {
		script.After = append(script.After, Attach(work.Target, work.Kind, attached, d.Syntax()))
	}
	script.addLedger(work, d)
	return script
}

func buildStatement(prefix string, in *Inputs) Statement {
	if in.Work.Copy != (ident.Table{}) {
		return Statement{SQL: prefix + "\n" + AllOf(in.Work.Copy, in.Dialect.Syntax())}
	}
	return Query(prefix+"\n", &in.Work.Query, in.Dialect.Syntax(), in.Body)
}

func (s *Script) addChecks(work *plan.Work, rows ident.Table, d Dialect) {
	if work.Kind == plan.Table {
		s.Count = "SELECT COUNT(*) FROM " + d.Syntax().QuoteTable(rows)
	}
	if work.Contract.Path != "" {
		s.Contract = Contract{work.Contract, d.Syntax().QuoteTable(rows)}
	}
	for i := range work.Tests {
		s.Checks = append(s.Checks, testCheck(&work.Tests[i], rows, d))
	}
}

func (s *Script) addLedger(work *plan.Work, d Ledger) {
	s.After = slices.Concat(s.After, announce(work, d), record(work, d))
}

// Attach writes the statement that puts an index or a comment back on a relation.
func Attach(target ident.Table, kind plan.Kind, a plan.Attachment, syntax *dialect.Dialect) string {
	on := strings.ToUpper(kind.String()) + " " + syntax.QuoteTable(target)
	switch {
	case a.Index != "":
		return strings.Replace(a.Text, " INDEX ", " INDEX IF NOT EXISTS ", 1)
	case a.Column != "":
		on = "COLUMN " + syntax.QuoteTable(target) + "." + syntax.Quote(a.Column)
	}
	return "COMMENT ON " + on + " IS " + syntax.String(a.Text)
}

// Setup writes the statements that must run before any step.
func Setup(p *plan.Plan, d Dialect) (statements []string) {
	for _, schema := range p.Schemas {
		statements = append(statements, d.CreateSchema(schema))
	}
	ledgers, records := map[string]bool{}, map[string]bool{}
	for i := range p.Steps {
		step := &p.Steps[i]
		if step.Claim != nil && !step.Claimed && !ledgers[step.Target.Catalog] {
			ledgers[step.Target.Catalog] = true
			statements = append(statements, d.CreateLedger(step.Target.Catalog)...)
		}
		if (step.Forget || len(step.Records) > 0) && !records[step.Target.Catalog] {
			records[step.Target.Catalog] = true
			statements = append(statements, d.CreateRecords(step.Target.Catalog))
		}
	}
	return append(statements, p.Hooks.Before...)
}

// Trace returns the model that wrote the byte at an offset, and the span in its body.
func (s *Statement) Trace(offset int) (model string, span diag.Span, found bool) {
	at := diag.SpanOf(offset, offset+1)
	for _, part := range s.Parts {
		if part.Span.Contains(at) {
			return part.Model, part.Origin.Trace(at), true
		}
	}
	return "", diag.Span{}, false
}

// Code implements [artifacts.Value].
func (s *Script) Code(c *artifacts.Codec) {
	c.Strings(&s.Before)
	c.String(&s.Build.SQL)
	artifacts.Slice(c, &s.Build.Parts, func(p *Placement, c *artifacts.Codec) {
		c.String(&p.Model)
		p.Span.Code(c)
		p.Origin.Code(c)
	})
	c.Strings(&s.Publish)
	artifacts.Optional(c, &s.Increment, (*Increment).Code)
	c.Strings(&s.Finish)
	c.String(&s.Count)
	s.Contract.File.Code(c)
	c.String(&s.Contract.Relation)
	artifacts.Slice(c, &s.Checks, (*Check).Code)
	c.Strings(&s.Announce)
	c.Strings(&s.After)
	c.Strings(&s.Discard)
}
