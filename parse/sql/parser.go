// Package sql parses one SQL query by recursive descent.
//
// Any text gives a tree. After a mistake the parser reports it, skips to the next list item or
// clause, and goes on, so that an editor has a tree for half-written SQL. It never backtracks:
// brackets are paired first, which settles what a parenthesis opens by looking past its end.
//
// The core grammar is DuckDB's, and is exact. For a [dialect.Open] dialect the parser is lenient: the functions
// named extended add to the core, and a query that still does not parse is a warning and an opaque node.
package sql

import (
	"fmt"
	"sync"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/dialect"
)

// MaxDepth bounds how deeply a query nests. DuckDB's own limits are lower.
const MaxDepth = 10_000

// Options says how to read a text.
type Options struct {
	Dialect *dialect.Dialect
	// Placeholders makes @start_date, @end_date and @incremental_filter values, not uses of the @ operator,
	// and allows [LaterRuns].
	Placeholders bool
}

// ParseQuery parses exactly one query, with or without a final semicolon.
func ParseQuery(src string, options Options) (*ast.Tree, []diag.Problem) {
	tree, problems := run(src, options, (*parser).statement)
	if options.Dialect.Has(dialect.ImplicitUnnest) {
		markElements(tree, options.Dialect.Case)
	}
	linkCTEs(tree, options.Dialect)
	return tree, problems
}

// ParseType parses a type's name, as a warehouse or a contract spells it.
func ParseType(src string, d *dialect.Dialect) (*ast.Tree, []diag.Problem) {
	return run(src, Options{Dialect: d}, func(p *parser) {
		p.typeName()
		if p.tok.Kind != EOF {
			p.expected("the end of the type")
		}
	})
}

type parser struct {
	src      string
	dialect  *dialect.Dialect
	features dialect.Feature
	tokens   []Token // without comments; the last is EOF
	pos      int
	tok      *Token // tokens[pos]
	nodes    ast.Builder
	brackets []int32
	depth    int
	problems []diag.Problem
	lost     bool // from a mistake up to the next token that fits, so that one mistake is one message
	gaveUp   bool

	incremental  bool         // the text may have a query for later runs
	lenient      bool         // the dialect is open
	opaque       bool         // the columns of the query being parsed cannot be known
	faulted      bool         // the text has an error that leniency does not excuse
	defining     []scannedCTE // the CTEs around the current token, for a scan to know their own names
	hierarchical bool         // the text has a CONNECT BY
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func run(src string, options Options, start func(*parser)) (*ast.Tree, []diag.Problem) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	*p = parser{src: src, dialect: options.Dialect, tokens: p.tokens[:0], nodes: p.nodes, brackets: p.brackets[:0]}
	p.features, p.lenient = p.dialect.Features(), p.dialect.Has(dialect.Open)
	p.incremental = options.Placeholders
	p.nodes.Reset()
	p.tokenize(NewLexer(src, options))
	start(p)
	return p.nodes.Finish(src), p.problems
}

// tokenize reads all tokens and pairs the brackets.
func (p *parser) tokenize(lexer Lexer) {
	for done := false; !done; {
		index := int32(len(p.tokens))
		p.tokens = append(p.tokens, Token{})
		t := &p.tokens[index]
		lexer.scan(t)
		switch t.Kind {
		case Comment:
			p.tokens = p.tokens[:index]
		case Symbol:
			p.pairBracket(t, index)
		case EOF:
			for _, open := range p.brackets {
				p.tokens[open].closer = index
			}
			done = true
		}
	}
	p.tok = &p.tokens[0]
}

func (p *parser) pairBracket(t *Token, index int32) {
	switch open := len(p.brackets) - 1; t.Word[0] {
	case '(', '[', '{':
		p.brackets = append(p.brackets, index)
	case ')', ']', '}':
		if open >= 0 {
			p.tokens[p.brackets[open]].closer = index
			p.brackets = p.brackets[:open]
		}
	}
}

func (p *parser) has(features dialect.Feature) bool { return p.features&features != 0 }

func (p *parser) seek(pos int) {
	p.pos = min(pos, len(p.tokens)-1)
	p.tok = &p.tokens[p.pos]
}

// next takes the current token as one that fits.
func (p *parser) next() {
	p.lost = false
	p.seek(p.pos + 1)
}

func (p *parser) tokenAt(pos int) *Token { return &p.tokens[min(pos, len(p.tokens)-1)] }

func (p *parser) peek(ahead int) *Token { return p.tokenAt(p.pos + ahead) }

func (p *parser) at(word string) bool { return p.tok.Word == word }

func (p *parser) atPair(first, second string) bool { return p.at(first) && p.peek(1).Word == second }

func (p *parser) accept(word string) bool {
	if p.tok.Word != word {
		return false
	}
	p.next()
	return true
}

func (p *parser) acceptPair(first, second string) bool {
	return p.atPair(first, second) && p.accept(first) && p.accept(second)
}

// acceptAny returns the word that it took, or "".
func (p *parser) acceptAny(words ...string) string {
	for _, word := range words {
		if p.accept(word) {
			return word
		}
	}
	return ""
}

// flag takes an optional word and returns the flag that stands for it.
func (p *parser) flag(word string, flag ast.Flags) ast.Flags {
	if p.accept(word) {
		return flag
	}
	return 0
}

// expect takes one of the words, or reports the mistake and returns "".
func (p *parser) expect(words ...string) string {
	word := p.acceptAny(words...)
	if word == "" {
		p.expectedWord(words)
	}
	return word
}

// mark is where a node begins.
type mark struct {
	depth int
	start uint32
}

func (p *parser) mark() mark { return mark{p.nodes.Depth(), p.tok.Span.Start} }

// finish makes a node of everything parsed since m. The mark stays valid, to wrap that node in turn.
func (p *parser) finish(m mark, kind ast.Kind) { p.finishAs(m, kind, "", 0) }

func (p *parser) finishAs(m mark, kind ast.Kind, word string, flags ast.Flags) {
	end := p.tokens[max(p.pos-1, 0)].Span.End
	if p.pos == 0 {
		end = m.start
	}
	p.nodes.Add(m.depth, kind, flags, word, diag.Span{Start: min(m.start, end), End: end})
}

// leaf makes a node of the current token.
func (p *parser) leaf(kind ast.Kind, word string, flags ast.Flags) {
	p.nodes.Add(p.nodes.Depth(), kind, flags, word, p.tok.Span)
	p.next()
}

// descend counts one level of nesting. Past the limit it ends the parse. The caller restores p.depth.
func (p *parser) descend() {
	if p.depth++; p.depth > MaxDepth && !p.gaveUp {
		p.problems = append(p.problems, diag.Problem{
			Code: diag.OverLimit, Span: p.tok.Span,
			Message: fmt.Sprintf("the query nests more than %d levels deep", MaxDepth),
			Help:    "move a part of it into a CTE or another model",
		})
		p.giveUp()
	}
}

// list parses item ("," item)*.
func (p *parser) list(item func(*parser)) {
	for item(p); p.nextItem(); {
		item(p)
	}
}

// looseList parses item ("," item)* [","].
func (p *parser) looseList(item func(*parser)) {
	for item(p); p.nextItem() && !p.atListEnd(); {
		item(p)
	}
}

func (p *parser) nextItem() bool {
	if p.lost {
		p.skipToBoundary(true)
	}
	return p.accept(",")
}

// open takes an opening bracket and returns the position to give to close.
func (p *parser) open(bracket string) int {
	opener := p.pos
	if p.expect(bracket) == "" {
		return -1
	}
	return opener
}

// parenthesized parses "(" inner ")".
func (p *parser) parenthesized(inner func(*parser)) {
	if opener := p.open("("); opener >= 0 {
		inner(p)
		p.close(opener)
	}
}

// clause parses a keyword and what follows it into a node, if the keyword is there.
func (p *parser) clause(keyword string, kind ast.Kind, body func(*parser)) {
	if m := p.mark(); p.accept(keyword) {
		body(p)
		p.finish(m, kind)
	}
}
