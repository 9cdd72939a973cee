package parse

import (
	"slices"
	"sort"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/macro"
	"rocky/parse/sql"
)

// Body is a model's query. It stores text, not the tree: parsing again is faster than decoding one.
type Body struct {
	File diag.File
	// SQL is the query in the warehouse's dialect: front matter cut, the DSL lowered, variables filled in, macros inlined.
	SQL string
	// Origins lead from SQL back to File, the last first.
	Origins      []diag.SourceMap
	Inlined      []macro.Inlined // in SQL, in order
	Placeholders bool
	// Broken is set if SQL did not parse whole. Its errors are in the [Model].
	Broken bool

	Outline
	// Later is the query of every run after the first build. Its span is empty if that is the same query.
	Later    Outline
	Mentions []Mention // in the order of the text

	tree *ast.Tree
}

// Outline is where a query stands in SQL, and how it starts.
type Outline struct {
	Query diag.Span // without comments and semicolons around it
	Lead  uint32    // where the comments just before the query start
	With  WithClause
}

// HasLater reports whether later runs have a query of their own.
func (b *Body) HasLater() bool { return b.Later.Query.End > 0 }

// WithClause says where another CTE can go in front of a query's own.
type WithClause uint8

// How a query starts.
const (
	NoWith      WithClause = iota
	PlainWith              // with the keyword WITH
	GuardedWith            // with WITH RECURSIVE, or anything else that a CTE cannot simply precede
)

// Mention is one place where the query names a model or a source.
type Mention struct {
	Read int32 // an index into [Interface.Reads]
	Span diag.Span
	Use  MentionUse
	Name string // the last part, as the warehouse stores it
}

// MentionUse says what must happen at a [Mention] if the relation gets another name.
type MentionUse uint8

// The ways to mention a relation.
const (
	Aliased   MentionUse = iota // the query knows it by an alias, or by no name at all
	Unaliased                   // the query knows it by its last name, which must stay
	Qualifier                   // the "schema." of schema.table.column, which must go
	Argument                    // a function takes its name, as text
)

// Tree returns the syntax of SQL.
func (b *Body) Tree(d *dialect.Dialect) *ast.Tree {
	if b.tree != nil {
		return b.tree
	}
	tree, _ := sql.ParseQuery(b.SQL, sql.Options{Dialect: d, Placeholders: b.Placeholders})
	return tree
}

// ReleaseTree frees the tree of the first parse, once no stage is left to read it.
func (b *Body) ReleaseTree() { b.tree = nil }

// Locate finds a span of SQL in the file that the user wrote.
func (b *Body) Locate(span diag.Span) diag.Location {
	for _, origin := range slices.Backward(b.Origins) {
		span = origin.Trace(span)
	}
	return b.File.Locate(span)
}

// Report turns problems in SQL into diagnostics.
func (b *Body) Report(problems []diag.Problem) (found diag.List) {
	for _, problem := range problems {
		found = append(found, b.Place(problem))
	}
	return found
}

// Place turns a problem in SQL into a diagnostic. One in a macro's text points at the call, and names the macro.
func (b *Body) Place(problem diag.Problem) diag.Diagnostic {
	span := problem.Span
	i := sort.Search(len(b.Inlined), func(i int) bool { return b.Inlined[i].Span.End > span.Start })
	if i < len(b.Inlined) && b.Inlined[i].Span.Start < span.End {
		// An expression of the model that holds a whole call is the model's own.
		at, call := b.Locate(span), b.Locate(diag.Span{Start: b.Inlined[i].Span.Start, End: b.Inlined[i].Span.Start + 1})
		if call.Span.Contains(at.Span) {
			problem.Help = strings.TrimPrefix(problem.Help+"; "+macro.Note(b.Inlined[i].Label), "; ")
			return problem.At(call)
		}
	}
	return problem.At(b.Locate(problem.Span))
}

// ReadAt returns the index of the read whose name starts at an offset of SQL.
func (b *Body) ReadAt(offset uint32) (int32, bool) {
	i, found := slices.BinarySearchFunc(b.Mentions, offset, func(m Mention, offset uint32) int { return int(m.Span.Start) - int(offset) })
	if !found {
		return 0, false
	}
	return b.Mentions[i].Read, true
}

// PlaceAtRead places a problem at the first mention of a read.
func (b *Body) PlaceAtRead(problem diag.Problem, read int32) diag.Diagnostic {
	for _, m := range b.Mentions {
		if m.Read == read && m.Use != Qualifier {
			problem.Span = m.Span
			return b.Place(problem)
		}
	}
	return problem.At(diag.Location{File: b.File.Path})
}

// rewrite replaces SQL with a text made from it.
func (b *Body) rewrite(text string, origin diag.SourceMap) {
	b.SQL, b.Origins = text, append(b.Origins, origin)
}

func (b *Body) outline(query ast.Node, options sql.Options) Outline {
	o := Outline{Query: query.Span(), Lead: query.Span().Start, With: withClause(query)}
	lexer := sql.NewLexer(b.SQL[:o.Query.Start], options)
	for token := lexer.Next(); token.Kind != sql.EOF; token = lexer.Next() {
		if o.Lead = min(o.Lead, token.Span.Start); token.Kind != sql.Comment {
			o.Lead = o.Query.Start
		}
	}
	return o
}

func withClause(query ast.Node) WithClause {
	switch with := query.First(); {
	case with.Kind() == ast.Select && ident.EqualFold(with.Text()[:min(len(with.Text()), 4)], "with"): // CTEs that did not parse
	case with.Kind() == ast.Select, with.Kind() == ast.SetOp:
		return NoWith
	case with.Kind() == ast.With && !with.Has(ast.Recursive):
		return PlainWith
	}
	return GuardedWith
}

// Code implements [artifacts.Value].
func (b *Body) Code(c *artifacts.Codec) {
	b.File.Code(c)
	asWritten := !c.Decoding() && len(b.Origins) == 0
	if c.Bool(&asWritten); !asWritten {
		c.String(&b.SQL)
	} else if c.Decoding() {
		b.SQL = b.File.Text
	}
	artifacts.Slice(c, &b.Origins, (*diag.SourceMap).Code)
	artifacts.Slice(c, &b.Inlined, (*macro.Inlined).Code)
	c.Bool(&b.Placeholders)
	c.Bool(&b.Broken)
	for _, o := range [...]*Outline{&b.Outline, &b.Later} {
		o.Query.Code(c)
		artifacts.Int(c, &o.Lead)
		artifacts.Int(c, &o.With)
	}
	artifacts.Slice(c, &b.Mentions, func(m *Mention, c *artifacts.Codec) {
		artifacts.Int(c, &m.Read)
		m.Span.Code(c)
		artifacts.Int(c, &m.Use)
		c.String(&m.Name)
	})
}
