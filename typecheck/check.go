// Package typecheck is the third stage. From one model's query and the schemas of what it reads, it
// finds which column each name is, the model's own schema, its column lineage and its contract's verdict.
//
// An error needs proof: where a schema is open or a type is unknown, nothing is reported.
// It reads its parents' schemas and not their SQL, so a change travels only as far as schemas change.
package typecheck

import (
	"fmt"
	"slices"
	"sync"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/ast"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/typecheck/functions"
)

// Inputs holds everything that [Check] may read. The key needs only the digests, so a caller
// can leave the body and the schemas out until it knows that the stage must run.
type Inputs struct {
	Dialect    *dialect.Dialect
	Body       *parse.Body
	BodyDigest artifacts.Digest
	Reads      []Read    // one for each of the model's reads
	Contract   diag.File // with no path if there is none
	// Unreadable says why the contract's file has no text.
	Unreadable diag.List
	// Info, if set, is filled in. A query that did not parse whole is then checked as far as it goes.
	Info *Info
}

// Read is a relation that the model reads.
type Read struct {
	Schema       *Schema
	SchemaDigest artifacts.Digest
}

// Hash implements [artifacts.Inputs].
func (in *Inputs) Hash(h *artifacts.Hasher) {
	h.String("dialect", in.Dialect.Name)
	h.Digest("body", in.BodyDigest)
	h.Value("contract", &in.Contract)
	h.Value("unreadable", &in.Unreadable)
	for i := range in.Reads {
		h.Digest("read", in.Reads[i].SchemaDigest)
	}
}

type checker struct {
	*Inputs
	tree     *ast.Tree
	fold     ident.Case
	rules    functions.Rules
	naming   *naming
	exact    bool // see [functions.Rules.Exact]
	problems []diag.Problem
	// muted counts the enclosing attempts whose problems will be found again, or mean nothing.
	muted int
	// rejections counts the errors, muted or not.
	rejections int

	inputs  []*relation // by read, once the query has named it
	uses    []Use
	assumed map[assumption]origin
	ctes    map[ast.Node]*cte
	// recursion is the CTE being checked, and the operand of its UNION that may read it.
	recursion struct{ cte, term ast.Node }
	// hasColumns spares the search for COLUMNS(...) in the many queries that have none.
	inDSL      bool
	hasColumns bool

	windows  map[ast.Node]origin // the WINDOW definitions that are checked
	unnested unnested

	// For GROUP BY.
	lastID   columnID
	mentions []mention
	sameAs   map[columnID]columnID
	// fieldSuffixes holds the ".a.b" of each name that reaches into a column.
	fieldSuffixes map[ast.Node]string

	// The arguments of the calls being checked, as a stack, and the call being typed.
	args         []functions.Value
	argNodes     []ast.Node
	unpacked     map[int]string
	request      functions.Call
	requestStart int

	flow  flow
	arena []column
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

// Check never fails. A model that did not parse gets an open schema, which raises nothing in its readers.
func Check(in *Inputs) *Model {
	m := &Model{Schema: Schema{Open: true}, Uses: make([]Use, len(in.Reads))}
	if !in.Body.Broken || in.Info != nil {
		c := checkers.Get().(*checker)
		*c = checker{
			Inputs: in, tree: in.Body.Tree(in.Dialect), fold: in.Dialect.Case,
			inputs: make([]*relation, len(in.Reads)), uses: m.Uses, flow: c.flow, arena: c.arena[:0],
			rules: rulesFor(in.Dialect), naming: namingOf(in.Dialect), mentions: c.mentions[:0], args: c.args[:0], argNodes: c.argNodes[:0],
		}
		c.exact, c.request.Name = c.rules.Exact(), c.argumentName
		if in.Info != nil {
			c.describeInto(m) // the scopes that it keeps point into the arena, so the checker is not used again
		} else {
			c.check(m)
			checkers.Put(c)
		}
	}
	m.Diagnostics = append(m.Diagnostics, checkContract(in, &m.Schema)...)
	m.SchemaDigest = artifacts.DigestOf(&m.Schema)
	m.UsesDigest = artifacts.DigestOf(artifacts.CodeFunc(m.codeUses))
	return m
}

func (c *checker) check(m *Model) {
	c.flow.reset()
	c.inDSL = parse.IsDSL(c.Body.File.Path)
	for range c.tree.All(ast.Columns) {
		c.hasColumns = true
	}
	first, later := c.tree.Queries()
	result := c.query(first, nil)
	c.nameAnonymous(result)
	if c.noteOutputs(result); later.Exists() {
		c.addLaterRows(result, c.query(later, nil))
	}
	c.rename(result, func(i int, taken string) {
		outcome := "the warehouse cannot store both"
		if c.exact {
			outcome = fmt.Sprintf("this one is stored as %q", result.columns[i].name)
		}
		c.report(diag.DuplicateColumn, result.columns[i].at, "give one of them another name with AS", "the model has two columns named %q; %s", taken, outcome)
	})
	m.Schema = Schema{Open: result.open || result.unnamed, Columns: make([]Column, len(result.columns))}
	for i := range result.columns {
		column := &result.columns[i]
		m.Schema.Columns[i] = Column{column.name, c.rules.Stored(column.Type), column.NotNull}
	}
	m.Lineage = c.flow.edges(result.columns)
	c.flow.named(m.Uses)
	m.Star, m.HasStar = result.star, result.star != diag.Span{}
	for _, found := range c.Body.Report(c.problems) {
		if !slices.Contains(m.Diagnostics, found) { // the DSL and macros may copy one expression to several places
			m.Diagnostics = append(m.Diagnostics, found)
		}
	}
}

// addLaterRows makes the columns of a first build hold for the rows that later runs add to them by name.
func (c *checker) addLaterRows(first, later *relation) {
	c.nameAnonymous(later)
	c.noteOutputs(later)
	first.columns = slices.Clone(first.columns) // they may be those of a read
	for i := range first.columns {
		stored := &first.columns[i]
		same := slices.IndexFunc(later.columns, func(added column) bool { return c.fold.Equal(added.name, stored.name) })
		if stored.NotNull = stored.NotNull && same >= 0 && later.columns[same].NotNull; same >= 0 {
			stored.from = c.flow.join(Direct, stored.from, later.columns[same].from)
		}
	}
}

func (c *checker) report(code diag.Code, at diag.Span, help, format string, args ...any) {
	if c.reports() && !slices.ContainsFunc(c.problems, func(p diag.Problem) bool { return p.Span == at && p.Code == code }) {
		c.problems = append(c.problems, diag.Problem{Code: code, Span: at, Message: fmt.Sprintf(format, args...), Help: help})
	}
}

// reports says whether a problem would be kept, for callers whose help takes work to find.
func (c *checker) reports() bool { return c.muted == 0 && len(c.problems) < diag.MaxPerFile }

// reject reports what the warehouse would refuse. The value that it returns raises nothing more.
func (c *checker) reject(at ast.Node, help, format string, args ...any) value {
	c.rejections++
	c.report(diag.TypeError, at.Span(), help, format, args...)
	return value{}
}

// name returns an [ast.Name] as the warehouse stores it.
func (c *checker) name(n ast.Node) string { return c.fold.Stored(n.Ident()) }

// newColumns returns an empty list with room for n, which lives until the checker's next model.
func (c *checker) newColumns(n int) []column {
	if cap(c.arena)-len(c.arena) < n {
		c.arena = make([]column, 0, max(n, min(2*cap(c.arena), 1<<14), 256))
	}
	start := len(c.arena)
	c.arena = c.arena[:start+n]
	return c.arena[start : start : start+n]
}
