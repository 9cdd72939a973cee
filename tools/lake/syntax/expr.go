package syntax

import (
	"slices"

	"rocky/tools/lake/cell"
)

func (p *parser) expr() Expr {
	defer p.nest()()
	return p.chain(Or, "or", func() Expr { return p.chain(And, "and", p.negation) })
}

func (p *parser) chain(op Op, word string, operand func() Expr) Expr {
	first := operand()
	if !p.is(word) {
		return first
	}
	operands := []Expr{first}
	for p.accept(word) {
		operands = append(operands, operand())
	}
	return Expr{Op: op, Args: operands}
}

func negated(e Expr, not bool) Expr {
	if not {
		return Expr{Op: Not, Args: []Expr{e}}
	}
	return e
}

// negation = [NOT] comparison [IS [NOT] NULL]
func (p *parser) negation() Expr {
	not, e := p.accept("not"), p.comparison()
	if p.accept("is") {
		e = negated(Expr{Op: IsNull, Args: []Expr{e}}, p.accept("not"))
		p.expect("null")
	}
	return negated(e, not)
}

var comparisons = []string{"=", "<>", "!=", "<", "<=", ">", ">="}

// comparison = operand [symbol operand | [NOT] IN (exprs) | [NOT] BETWEEN operand AND operand]
func (p *parser) comparison() Expr {
	left := p.operand()
	if p.is(",") {
		return left
	}
	compare := func(symbol string) Expr { return Expr{Op: Compare, Text: symbol, Args: []Expr{left, p.operand()}} }
	if p.Kind == Symbol && slices.Contains(comparisons, p.Text) {
		return compare(p.take(Symbol))
	}
	switch not := p.accept("not"); {
	case p.accept("in"):
		return negated(Expr{Op: In, Args: append([]Expr{left}, bracketed(p, p.expr)...)}, not)
	case p.accept("between"):
		low := compare(">=")
		p.expect("and")
		return negated(Expr{Op: And, Args: []Expr{low, compare("<=")}}, not)
	case not:
		p.unexpected()
	}
	return left
}

// operand = primary [:: type] [COLLATE "C"]. Text always compares by its bytes.
func (p *parser) operand() Expr {
	e := p.primary()
	if p.accept("::") {
		e = Expr{Op: Cast, Args: []Expr{e}, Type: new(p.typeName())}
	}
	if p.accept("collate") && p.name() != "C" {
		p.unexpected()
	}
	return e
}

func (p *parser) primary() (e Expr) {
	switch {
	case p.Kind == String:
		return Expr{Op: Literal, Text: p.take(String)}
	case p.Kind == Number:
		return Expr{Op: Numeral, Text: p.take(Number)}
	case p.accept("-"):
		return Expr{Op: Numeral, Text: "-" + p.take(Number)}
	case p.accept("null"):
		return Expr{Op: Null}
	case p.is("true") || p.is("false"):
		return Expr{Op: Boolean, Text: p.take(Word)}
	case p.accept("cast", "("):
		e = Expr{Op: Cast, Args: []Expr{p.expr()}}
		p.expect("as")
		e.Type = new(p.typeName())
	case p.accept("("):
		if p.is("select") {
			e = Expr{Op: Subquery, Query: p.plainSelect()}
		} else {
			e = p.expr()
		}
	case p.Kind == Word && reserved[p.Text]:
		p.unexpected()
	default:
		if e = (Expr{Op: Column, Text: p.name()}); p.accept(".") {
			return Expr{Op: Column, Text: p.name(), Args: []Expr{e}}
		}
		if !p.accept("(") {
			return e
		}
		if e.Op = Call; !p.is(")") {
			e.Args = list(p, p.expr)
		}
	}
	p.expect(")")
	return e
}

// typeName = name [(numbers)] [WITH[OUT] TIME ZONE]
func (p *parser) typeName() cell.Type {
	name := p.name()
	if p.is("precision") || p.is("varying") {
		name += " " + p.take(Word)
	}
	var modifiers []int
	if p.is("(") {
		modifiers = bracketed(p, func() int { return int(p.count()) })
	}
	if word := p.Text; p.accept("with", "time", "zone") || p.accept("without", "time", "zone") {
		name += " " + word + " time zone"
	}
	t, err := cell.Named(name, modifiers...)
	if err != nil {
		panic(refusal{err})
	}
	return t
}
