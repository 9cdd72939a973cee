package syntax

import (
	"cmp"
	"strconv"

	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/table"
)

// query parses a plain SELECT, or keeps any other as text.
func (p *parser) query() (s *Select) {
	if p.attempt(func() { s = p.plainSelect() }) != nil {
		return &Select{Text: p.skip()}
	}
	return s
}

// SELECT items [FROM relation] [WHERE expr] [LIMIT n] [OFFSET n]
func (p *parser) plainSelect() *Select {
	defer p.nest()()
	start := p.Start
	p.expect("select")
	s := &Select{Plain: true, Items: list(p, p.item), Limit: -1}
	if p.accept("from") {
		s.From = p.relation()
	}
	if s.Where = p.where(); p.accept("limit") {
		s.Limit = p.count()
	}
	if p.accept("offset") {
		s.Offset = p.count()
	}
	if p.Kind != End && !p.is(";") && !p.is(")") {
		p.unexpected()
	}
	s.Text = p.source[start:p.Start]
	return s
}

func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > maxDepth {
		refuse(pgerr.ProgramLimitExceeded, "the statement is nested more than %d deep", maxDepth)
	}
	return func() { p.depth-- }
}

func (p *parser) count() int64 {
	n, err := strconv.ParseInt(p.Text, 10, 64)
	if err != nil {
		p.unexpected()
	}
	p.take(Number)
	return n
}

func (p *parser) item() Item {
	if p.accept("*") {
		return Item{Expr: Expr{Op: Star}}
	}
	item := Item{Expr: p.expr(), Name: p.alias()}
	named := item.Expr
	for named.Op == Cast {
		named = named.Args[0]
	}
	if named.Op == Column || named.Op == Call {
		item.Name = cmp.Or(item.Name, named.Text)
	}
	item.Name = cmp.Or(item.Name, "?column?")
	return item
}

// Reserved words are no names. Others that could follow a name lead to a failure at the next word.
var reserved = map[string]bool{
	"from": true, "where": true, "limit": true, "offset": true, "set": true, "select": true, "distinct": true,
	"all": true, "case": true, "isnull": true, "notnull": true, "default": true,
}

func (p *parser) alias() string {
	if p.accept("as") || p.Kind == QuotedName || p.Kind == Word && !reserved[p.Text] {
		return p.name()
	}
	return ""
}

// relation = (table | "(" select ")") [alias]
func (p *parser) relation() *Source {
	s := new(Source)
	if p.accept("(") {
		s.Query = p.plainSelect()
		p.expect(")")
	} else {
		s.Table = p.tableName()
	}
	s.Alias = cmp.Or(p.alias(), s.Table.Table)
	return s
}

func (p *parser) where() *Expr {
	if !p.accept("where") {
		return nil
	}
	return new(p.expr())
}

// VALUES (exprs), ...
func (p *parser) values() [][]Expr {
	p.expect("values")
	width := 16
	return list(p, func() []Expr {
		p.expect("(")
		row := append(make([]Expr, 0, width), p.expr())
		for p.accept(",") {
			row = append(row, p.expr())
		}
		p.expect(")")
		width = len(row)
		return row
	})
}

// UPDATE table SET column = expr, ... [FROM relation] [WHERE expr]
func (p *parser) update() *Update {
	p.expect("update")
	u := &Update{Target: *p.relation()}
	p.expect("set")
	u.Set = list(p, func() Item {
		name := p.name()
		p.expect("=")
		return Item{name, p.expr()}
	})
	if p.accept("from") {
		u.From = p.relation()
	}
	u.Where = p.where()
	return u
}

// WITH name(columns) AS (values) UPDATE ... FROM name ...
func (p *parser) updateWith() *Update {
	p.expect("with")
	name, columns := p.name(), bracketed(p, p.name)
	p.expect("as", "(")
	rows := p.values()
	p.expect(")")
	u := p.update()
	if u.From == nil || u.From.Table != (table.Name{Table: name}) {
		p.unexpected()
	}
	u.From.Columns, u.From.Rows = columns, rows
	return u
}
