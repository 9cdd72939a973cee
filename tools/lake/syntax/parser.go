package syntax

import (
	"strings"

	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/table"
)

const maxDepth = 500

type parser struct {
	lexer
	depth int
}

// Parse parses statements between semicolons. The trees share the text's memory.
func Parse(source string) (statements []Statement, err error) {
	defer catch(&err)
	p := parser{lexer: lexer{source: source}}
	for p.next(); p.Kind != End; {
		if !p.accept(";") {
			if statements = append(statements, p.statement()); p.Kind != End {
				p.expect(";")
			}
		}
	}
	return statements, nil
}

func (p *parser) is(text string) bool { return p.Text == text && (p.Kind == Word || p.Kind == Symbol) }

// accept skips the words or symbols if all of them come next.
func (p *parser) accept(texts ...string) bool {
	if !p.is(texts[0]) {
		return false
	}
	start := p.Token
	for _, text := range texts {
		if !p.is(text) {
			p.Token = start
			return false
		}
		p.next()
	}
	return true
}

func (p *parser) expect(texts ...string) {
	if !p.accept(texts...) {
		p.unexpected()
	}
}

// unexpected cannot tell a mistake from SQL that only PostgreSQL knows.
func (p *parser) unexpected() {
	if p.Kind == End {
		refuse(pgerr.SyntaxError, "syntax error at end of input")
	}
	refuse(pgerr.FeatureNotSupported, "syntax error or unsupported SQL at or near %.40q", p.source[p.Start:p.End])
}

func (p *parser) take(kind TokenKind) string {
	if p.Kind != kind {
		p.unexpected()
	}
	text := p.Text
	p.next()
	return text
}

// name returns a copy, since names outlive their statements.
func (p *parser) name() string {
	if p.Kind == QuotedName && p.Text != "" {
		return strings.Clone(p.take(QuotedName))
	}
	return strings.Clone(p.take(Word))
}

func (p *parser) tableName() table.Name {
	first := p.name()
	if p.accept(".") {
		return table.Name{Schema: first, Table: p.name()}
	}
	return table.Name{Table: first}
}

func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func bracketed[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	p.expect(")")
	return items
}

func (p *parser) optionalNames() []string {
	if !p.is("(") {
		return nil
	}
	return bracketed(p, p.name)
}

// attempt runs a production, and goes back if it fails.
func (p *parser) attempt(production func()) (err error) {
	start := *p
	defer func() {
		if err != nil {
			*p = start
		}
	}()
	defer catch(&err)
	production()
	return nil
}

// skip moves to the end of the statement or of the enclosing brackets, and returns the text that it passed.
func (p *parser) skip() string {
	start := p.Start
	for depth := 0; p.Kind != End && !p.is(";") && (depth > 0 || !p.is(")")); p.next() {
		if p.is("(") {
			depth++
		} else if p.is(")") {
			depth--
		}
	}
	return p.source[start:p.Start]
}

func (p *parser) statement() Statement {
	switch {
	case p.is("with"):
		var update *Update
		if p.attempt(func() { update = p.updateWith() }) == nil {
			return update
		}
		return p.query()
	case p.is("select") || p.is("values") || p.is("table") || p.is("("):
		return p.query()
	case p.accept("insert", "into"):
		return &Insert{Source{Table: p.tableName(), Columns: p.optionalNames(), Rows: p.values()}}
	case p.is("update"):
		return p.update()
	case p.accept("delete", "from"):
		return &Update{Target: *p.relation(), Where: p.where()}
	case p.accept("copy"):
		return p.copy()
	case p.accept("begin") || p.accept("start", "transaction"):
		return p.begin()
	case p.is("commit") || p.is("end") || p.is("rollback") || p.is("abort"):
		finish := &Finish{Commit: p.is("commit") || p.is("end")}
		p.next()
		_ = p.accept("transaction") || p.accept("work")
		return finish
	case p.accept("show"):
		return &Show{strings.ToLower(strings.TrimSpace(p.skip()))}
	case p.accept("set"):
		return p.set()
	case p.is("discard") || p.is("reset") || p.is("deallocate") || p.is("vacuum") || p.is("analyze"):
		tag := strings.ToUpper(p.Text)
		p.skip()
		return &Ignored{tag}
	}
	return p.definition()
}

// BEGIN [TRANSACTION] {ISOLATION LEVEL level | READ ONLY | READ WRITE}. Every level gets snapshot isolation.
func (p *parser) begin() *Begin {
	_ = p.accept("transaction") || p.accept("work")
	for begin := new(Begin); ; p.accept(",") {
		switch {
		case p.accept("read", "only"):
			begin.ReadOnly = true
		case p.accept("isolation", "level"):
			if !p.accept("repeatable", "read") && !p.accept("read", "committed") {
				p.expect("read", "uncommitted")
			}
		case !p.accept("read", "write"):
			return begin
		}
	}
}

// set refuses the settings that would change what later statements mean.
func (p *parser) set() Statement {
	_ = p.accept("session") || p.accept("local")
	name := p.name()
	_ = p.accept("to") || p.accept("=")
	only, matters := map[string]string{
		"search_path": "public", "standard_conforming_strings": "on", "client_encoding": "utf8",
		"schema": "public", "transaction": "", "characteristics": "", "default_transaction_read_only": "off",
	}[name]
	if value := strings.ToLower(strings.Trim(p.skip(), `'" `)); matters && strings.ReplaceAll(value, "-", "") != only {
		refuse(pgerr.FeatureNotSupported, "%s cannot be set to %s", name, value)
	}
	return &Ignored{"SET"}
}

// COPY {(query) | table [(columns)]} {TO STDOUT | FROM STDIN} [WITH] [BINARY | (FORMAT format, NULL 'text')]
func (p *parser) copy() *Copy {
	c := &Copy{Null: `\N`}
	if p.accept("(") {
		c.Query = p.query()
		p.expect(")", "to", "stdout")
	} else if c.Into = (Source{Table: p.tableName(), Columns: p.optionalNames()}); !p.accept("from", "stdin") {
		p.expect("to", "stdout")
		c.Query = &Select{Plain: true, From: &Source{Table: c.Into.Table}, Limit: -1, Items: []Item{{Expr: Expr{Op: Star}}}}
		for i, column := range c.Into.Columns {
			c.Query.Items = append(c.Query.Items[:i], Item{column, Expr{Op: Column, Text: column}})
		}
	}
	p.accept("with")
	if c.Binary = p.accept("binary"); p.is("(") {
		bracketed(p, func() any {
			if p.accept("null") {
				c.Null = p.take(String)
				return nil
			}
			if p.expect("format"); p.Text != "binary" && p.Text != "text" {
				p.unexpected()
			}
			c.Binary = p.Text == "binary"
			p.next()
			return nil
		})
	}
	return c
}
