package sql

import (
	"cmp"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
)

const (
	oneQueryHelp    = "a model is exactly one query; rocky writes the statements that store its rows"
	secondStatement = "a second statement starts here"
)

// LaterRuns stands between the query of a model's first build and that of its later runs.
const LaterRuns = "@later_runs"

// statement = query ";"* ["@later_runs" query ";"*]
func (p *parser) statement() {
	p.semicolons()
	m := p.mark()
	ended := p.oneQuery()
	if p.atLaterRuns() {
		if !p.incremental {
			p.report(diag.NotOneQuery, p.tok.Span, "choose a strategy that keeps its rows, such as append or merge", "%s has no meaning for a model that is rebuilt on each run", LaterRuns)
		}
		p.next()
		p.opaque = false
		ended = p.oneQuery()
		p.finish(m, ast.Runs)
	}
	switch {
	case p.tok.Kind == EOF:
	case ended && p.tok.Kind != Unclosed, p.atLaterRuns():
		p.report(diag.NotOneQuery, p.tok.Span, oneQueryHelp, secondStatement)
	case p.lenient:
		p.fault(diag.Syntax, firstByte(p.tok.Span), "", "this "+unclosedNoun(p.tok.Span.In(p.src))+" is never closed")
	case p.at(")"):
		p.report(diag.Syntax, p.tok.Span, "", `this ")" closes nothing`)
	default:
		p.expected("the end of the query")
	}
}

// oneQuery reports whether a semicolon ended the query.
func (p *parser) oneQuery() bool {
	switch {
	case p.tok.Kind == EOF && p.pos > 0 && p.tokens[p.pos-1].Span.In(p.src) == LaterRuns:
		p.report(diag.NotOneQuery, p.tokens[p.pos-1].Span, oneQueryHelp, "no query follows %s", LaterRuns)
	case p.tok.Kind == EOF:
		p.report(diag.NotOneQuery, diag.Span{}, oneQueryHelp, "the file holds no query")
	case p.atOtherStatement():
		p.report(diag.NotOneQuery, p.tok.Span, oneQueryHelp, "%s is not a query", strings.ToUpper(p.tok.Span.In(p.src)))
		p.giveUp()
	}
	if p.lenient {
		p.extendedStatement()
	} else {
		p.query()
	}
	return p.semicolons()
}

func (p *parser) semicolons() (some bool) {
	for ; p.at(";") && !p.atLaterRuns(); some = true {
		p.next()
	}
	return some
}

func (p *parser) atLaterRuns() bool { return p.tok.Span.In(p.src) == LaterRuns }

func (p *parser) extendedStatement() {
	if !p.at("(") && !p.startsQuery(p.pos) && !p.gaveUp {
		p.fault(diag.NotOneQuery, p.tok.Span, cmp.Or(p.hint(), oneQueryHelp), "no query starts with "+clip(p.tok.Span.In(p.src)))
	}
	p.queryUpTo(p.survey())
}

func (p *parser) atOtherStatement() bool {
	switch p.tok.Word {
	case "CREATE", "INSERT", "UPDATE", "DELETE", "MERGE", "DROP", "ALTER", "TRUNCATE", "COPY", "CALL", "SET", "USE",
		"PRAGMA", "ATTACH", "DETACH", "INSTALL", "LOAD", "EXPORT", "IMPORT", "EXPLAIN", "BEGIN", "COMMIT", "GRANT":
		return true
	}
	return false
}
