package jinja

import "slices"

// member parses one .name, [index] or (arguments) after a value.
func (p *parser) member(of expression) expression {
	switch {
	case p.at("("):
		arguments := p.arguments()
		return func(f *frame) any { return f.run.Call(of(f), arguments(f)) }
	case p.accept("["):
		return p.subscript(of)
	}
	if p.expect("."); p.kind == literalToken {
		index := p.advance().value
		return func(f *frame) any { return f.run.Item(of(f), index) }
	}
	name := p.name()
	return func(f *frame) any { return f.run.Attr(of(f), name) }
}

func (p *parser) subscript(of expression) expression {
	var parts []expression
	for more := true; more; more = len(parts) < 3 && p.accept(":") {
		if p.at(":") || p.at("]") {
			parts = append(parts, constant(nil))
		} else {
			parts = append(parts, p.tuple(p.expression))
		}
	}
	if p.expect("]"); len(parts) == 1 {
		return func(f *frame) any { return f.run.Item(of(f), parts[0](f)) }
	}
	return func(f *frame) any { return f.run.made(f.run.slice(of(f), With(evaluate(f, parts)...))) }
}

func (p *parser) arguments() func(*frame) Args {
	var kinds []string // a name, a spread sign, or nothing
	var values []expression
	p.expect("(")
	p.commaList(")", func() {
		kind := ""
		if p.at("*") || p.at("**") {
			kind = p.advance().text
		} else if p.kind == nameToken && p.peek().text == "=" {
			kind = p.name()
			p.advance()
		}
		kinds, values = append(kinds, kind), append(values, p.expression())
	})
	return func(f *frame) Args {
		a := Args{Values: make([]any, 0, len(values))}
		for i, kind := range kinds {
			if a.Named == nil && kind != "" {
				a.Named = new(Dict)
			}
			switch value := values[i](f); kind {
			case "":
				a.Values = append(a.Values, value)
			case "*":
				a.Values = append(a.Values, Items(value)...)
			case "**":
				a.Named.update(With(value))
			default:
				a.Named.Set(kind, value)
			}
		}
		return a
	}
}

func noArguments(*frame) Args { return Args{} }

// filtered := value ("|" filter | "is" test | "(" arguments ")")*
func (p *parser) filtered(value expression) expression {
	for links := 0; ; links++ {
		switch p.checkChain(links); {
		case p.accept("|"):
			value = p.filter(value)
		case p.accept("is"):
			value = p.test(value)
		case p.at("("):
			value = p.member(value)
		default:
			return value
		}
	}
}

func (p *parser) filter(of expression) expression {
	name, arguments := p.name(), noArguments
	if p.at("(") {
		arguments = p.arguments()
	}
	return func(f *frame) any { return f.run.filter(name, of(f), arguments(f)) }
}

func (p *parser) test(of expression) expression {
	negated, name, arguments := p.accept("not"), p.name(), noArguments
	startsValue := p.kind == literalToken || p.at("[") || p.at("{") || p.kind == nameToken && !slices.ContainsFunc([]string{"else", "or", "and", "if"}, p.at)
	if p.at("(") {
		arguments = p.arguments()
	} else if startsValue {
		operand := p.unary()
		arguments = func(f *frame) Args { return With(operand(f)) }
	}
	return func(f *frame) any { return passes(name, of(f), arguments(f)) != negated }
}
