package jinja

import (
	"cmp"
	"slices"
	"strings"
)

// The parser makes closures in place of a tree.
type (
	statement  func(*frame) flow
	expression func(*frame) any
	assignment func(*frame, any)
)

// flow says how a statement ended.
type flow uint8

const (
	onward flow = iota
	breaking
	continuing
)

type parser struct {
	lexer
	token
	file    string
	nesting int
	macros  []*Macro
	inMacro *Macro
}

func (p *parser) advance() token {
	taken := p.token
	p.token = p.next()
	return taken
}

func (p *parser) at(text string) bool {
	return p.text == text && (p.kind == nameToken || p.kind == symbolToken)
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expected(what string) {
	Fail("expected %s, not %s", what, cmp.Or(p.text, "the end of the template"))
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(text)
	}
}

func (p *parser) expectKind(kind tokenKind, what string) string {
	if p.kind != kind {
		p.expected(what)
	}
	return p.advance().text
}

func (p *parser) name() string { return p.expectKind(nameToken, "a name") }
func (p *parser) endTag()      { p.expectKind(closeTag, "the end of the tag") }

// peek returns the token after the current one.
func (p *parser) peek() token {
	ahead := p.lexer
	return ahead.next()
}

func (p *parser) nest() func() {
	if p.nesting++; p.nesting > MaxDepth {
		Fail("the template nests more than %d levels deep", MaxDepth)
	}
	return func() { p.nesting-- }
}

// statements parses up to a tag that starts with one of ends, and returns that word.
func (p *parser) statements(ends ...string) (body statement, end string) {
	defer p.nest()()
	var list []statement
	var places []place
	for p.kind != endOfFile && end == "" {
		at := place{p.file, p.line}
		if t := p.advance(); t.kind == openTag && slices.Contains(ends, p.text) {
			end = p.name()
		} else if t.kind != dataToken || t.text != "" {
			list, places = append(list, p.statement(t)), append(places, at)
		}
	}
	if end == "" && ends != nil {
		Fail("{%% %s %%} is missing", ends[len(ends)-1])
	}
	return func(f *frame) flow {
		f.run.spend(1 + len(list))
		for i, s := range list {
			f.run.at = places[i]
			if ended := s(f); ended != onward {
				return ended
			}
		}
		return onward
	}, end
}

// block parses from the end of the current tag to that of the closing one.
func (p *parser) block(end string) statement {
	p.accept(":")
	p.endTag()
	body, _ := p.statements(end)
	p.endTag()
	return body
}

func simple(do func(*frame)) statement {
	return func(f *frame) flow {
		do(f)
		return onward
	}
}

func (p *parser) statement(t token) statement {
	switch t.kind {
	case dataToken:
		var text any = t.text
		return simple(func(f *frame) { f.out.Write(text) })
	case commentToken:
		return simple(func(f *frame) {
			if f.out.annotate {
				f.out.Write(Track("", &Origin{Data: Comment(t.text)}))
			}
		})
	case openPrint:
		value := p.tuple(p.expression)
		p.endTag()
		return simple(func(f *frame) {
			if f.out.annotate {
				f.out.Write(Track(Concat(value(f)), &Origin{Data: Printed{}}))
			} else {
				f.out.Write(value(f))
			}
		})
	}
	switch word := p.name(); word {
	case "if":
		return p.conditional()
	case "for":
		return p.loop()
	case "set":
		return p.set()
	case "macro", "test":
		return p.macro(word)
	case "call":
		return p.callBlock()
	case "with":
		return p.with()
	case "do":
		value := p.tuple(p.expression)
		p.endTag()
		return simple(func(f *frame) { value(f) })
	case "filter":
		value := p.filteredBlock("endfilter", true)
		return simple(func(f *frame) { f.out.Write(value(f)) })
	case "break", "continue":
		p.endTag()
		ended := map[string]flow{"break": breaking, "continue": continuing}[word]
		return func(*frame) flow { return ended }
	default:
		if strings.HasPrefix(word, "end") || word == "else" || word == "elif" {
			Fail("{%% %s %%} closes nothing that is open", word)
		}
		Fail("the tag %q is not known", word)
		return nil
	}
}

func (p *parser) conditional() statement {
	var tests []expression
	var bodies []statement
	end := "elif"
	for end == "elif" {
		tests = append(tests, p.tuple(p.or))
		p.accept(":")
		p.endTag()
		var body statement
		body, end = p.statements("elif", "else", "endif")
		bodies = append(bodies, body)
	}
	otherwise := p.otherwise(end, "endif")
	return func(f *frame) flow {
		for i, test := range tests {
			if Truth(test(f)) {
				return bodies[i](f)
			}
		}
		return otherwise(f)
	}
}

func (p *parser) otherwise(found, end string) statement {
	if found == "else" {
		return p.block(end)
	}
	p.endTag()
	return func(*frame) flow { return onward }
}

// target := name | name "." name | "(" target ")" | target ("," target)+
func (p *parser) target() assignment {
	defer p.nest()()
	var parts []assignment
	for unpacks := false; ; unpacks = true {
		if parts = append(parts, p.oneTarget()); !p.accept(",") || p.at("in") || p.at(")") || p.at("=") {
			if !unpacks {
				return parts[0]
			}
			break
		}
	}
	return func(f *frame, v any) {
		items := Items(v)
		if len(items) != len(parts) {
			Fail("cannot unpack %d values into %d names", len(items), len(parts))
		}
		for i, part := range parts {
			part(f, items[i])
		}
	}
}

func (p *parser) oneTarget() assignment {
	if p.accept("(") {
		inner := p.target()
		p.expect(")")
		return inner
	}
	name := p.name()
	if !p.accept(".") {
		return func(f *frame, v any) { f.set(name, v) }
	}
	attribute := p.name()
	return func(f *frame, v any) {
		holder, ok := f.get(name).(namespace)
		if !ok {
			Fail("cannot set %s.%s, as %[1]s is no namespace", name, attribute)
		}
		holder.values.Set(attribute, v)
	}
}

func (p *parser) set() statement {
	assign := p.target()
	var value expression
	if p.accept("=") {
		value = p.tuple(p.expression)
		p.endTag()
	} else {
		value = p.filteredBlock("endset", false)
	}
	return simple(func(f *frame) { assign(f, value(f)) })
}

func (p *parser) filteredBlock(end string, startsWithFilter bool) expression {
	var body statement
	value := func(f *frame) any { return f.capture(body) }
	for more := startsWithFilter; more || p.accept("|"); more = false {
		value = p.filter(value)
	}
	body = p.block(end)
	return value
}

func (p *parser) with() statement {
	var targets []assignment
	var values []expression
	for p.kind != closeTag {
		targets = append(targets, p.target())
		p.expect("=")
		values = append(values, p.expression())
		p.accept(",")
	}
	body := p.block("endwith")
	return func(f *frame) flow {
		inner := f.child()
		for i, assign := range targets {
			assign(inner, values[i](f))
		}
		return body(inner)
	}
}
