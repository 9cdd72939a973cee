package jinja

import "slices"

func constant(v any) expression { return func(*frame) any { return v } }

func evaluate(f *frame, list []expression) []any {
	values := make([]any, len(list))
	for i, e := range list {
		values[i] = e(f)
	}
	return values
}

// commaList parses items up to and with the closer. The last may have a comma.
func (p *parser) commaList(closer string, item func()) {
	for !p.accept(closer) {
		if item(); !p.at(closer) {
			p.expect(",")
		}
	}
}

// tuple := item ("," item)* [","]
func (p *parser) tuple(item func() expression) expression {
	items := []expression{item()}
	if !p.at(",") {
		return items[0]
	}
	for p.accept(",") && p.kind != closeTag && !p.at(")") {
		items = append(items, item())
	}
	return func(f *frame) any { return Tuple(evaluate(f, items)) }
}

// expression := or ("if" or ["else" expression])*
func (p *parser) expression() expression {
	defer p.nest()()
	value := p.or()
	for p.accept("if") {
		then, test, otherwise := value, p.or(), constant(Undefined{Name: "the if with no else"})
		if p.accept("else") {
			otherwise = p.expression()
		}
		value = func(f *frame) any {
			if Truth(test(f)) {
				return then(f)
			}
			return otherwise(f)
		}
	}
	return value
}

func (p *parser) or() expression  { return p.logical("or", true, p.and) }
func (p *parser) and() expression { return p.logical("and", false, p.not) }

func (p *parser) logical(word string, decides bool, operand func() expression) expression {
	operands := []expression{operand()}
	for p.accept(word) {
		operands = append(operands, operand())
	}
	last := len(operands) - 1
	if last == 0 {
		return operands[0]
	}
	return func(f *frame) any {
		for _, e := range operands[:last] {
			if v := e(f); Truth(v) == decides {
				return v
			}
		}
		return operands[last](f)
	}
}

func (p *parser) not() expression {
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.nest()()
	operand := p.not()
	return func(f *frame) any { return !Truth(operand(f)) }
}

func (p *parser) comparison() expression {
	operands, operators := []expression{p.arithmetic(0)}, []string(nil)
	for {
		if slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, p.at) {
			operators = append(operators, p.advance().text)
		} else if p.at("not") && p.peek().text == "in" {
			operators = append(operators, p.advance().text+" "+p.advance().text)
		} else {
			break
		}
		operands = append(operands, p.arithmetic(0))
	}
	if operators == nil {
		return operands[0]
	}
	return func(f *frame) any {
		left := operands[0](f)
		for i, operator := range operators {
			right := operands[i+1](f)
			if f.run.spend(weight(right)); !holds(operator, left, right) {
				return false
			}
			left = right
		}
		return true
	}
}

// arithmetic parses the operators from a level of precedence on. All bind to the left, ** too.
func (p *parser) arithmetic(level int) expression {
	levels := [...][]string{{"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}}
	if level == len(levels) {
		return p.filtered(p.unary())
	}
	operands, operators := []expression{p.arithmetic(level + 1)}, []string(nil)
	for slices.ContainsFunc(levels[level], p.at) {
		operators = append(operators, p.advance().text)
		operands = append(operands, p.arithmetic(level+1))
	}
	switch {
	case operators == nil:
		return operands[0]
	case operators[0] == "~":
		return func(f *frame) any { return f.run.made(Concat(evaluate(f, operands)...)) }
	}
	return func(f *frame) any {
		value := operands[0](f)
		for i, operator := range operators {
			value = f.run.made(Binary(operator, value, operands[i+1](f)))
		}
		return value
	}
}

func (p *parser) unary() expression {
	if !p.at("-") && !p.at("+") {
		value := p.primary()
		for links := 0; p.at(".") || p.at("[") || p.at("("); links++ {
			p.checkChain(links)
			value = p.member(value)
		}
		return value
	}
	defer p.nest()()
	sign, operand := p.advance().text, p.unary()
	return func(f *frame) any { return signed(sign, operand(f)) }
}

func (p *parser) checkChain(links int) {
	if links > MaxDepth {
		Fail("the expression has more than %d steps", MaxDepth)
	}
}

func (p *parser) primary() expression {
	switch t := p.token; {
	case t.kind == nameToken:
		return p.variable(p.name())
	case t.kind == literalToken:
		p.advance()
		for text, isText := t.value.(string); isText && p.kind == literalToken && TypeName(p.value) == "str"; t.value = text {
			text += Str(p.advance().value)
		}
		return constant(t.value)
	case p.accept("("):
		if p.accept(")") {
			return constant(Tuple{})
		}
		inner := p.tuple(p.expression)
		p.expect(")")
		return inner
	case p.accept("["):
		var items []expression
		p.commaList("]", func() { items = append(items, p.expression()) })
		return func(f *frame) any { return f.run.made(ListOf(evaluate(f, items)...)) }
	case p.accept("{"):
		var pairs []expression
		p.commaList("}", func() {
			key := p.expression()
			p.expect(":")
			pairs = append(pairs, key, p.expression())
		})
		return func(f *frame) any { return DictOf(evaluate(f, pairs)...) }
	}
	p.expected("a value")
	return nil
}

func (p *parser) variable(name string) expression {
	switch name {
	case "true", "True", "false", "False":
		return constant(len(name) == len("true"))
	case "none", "None":
		return constant(nil)
	}
	if m := p.inMacro; m != nil {
		m.varargs, m.kwargs, m.caller = m.varargs || name == "varargs", m.kwargs || name == "kwargs", m.caller || name == "caller"
	}
	return func(f *frame) any { return f.get(name) }
}
