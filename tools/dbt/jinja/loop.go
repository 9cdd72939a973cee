package jinja

// for target in items [if test] [recursive] ... [else ...] endfor
func (p *parser) loop() statement {
	assign := p.target()
	p.expect("in")
	source := p.tuple(p.or)
	var test expression
	if p.accept("if") {
		test = p.expression()
	}
	recursive := p.accept("recursive")
	p.accept(":")
	p.endTag()
	body, end := p.statements("else", "endfor")
	otherwise := p.otherwise(end, "endfor")

	var run func(f *frame, over any, depth int) flow
	run = func(f *frame, over any, depth int) flow {
		l := &loop{items: Items(over), depth: depth}
		if test != nil {
			all, inner := l.items, f.child()
			l.items = nil
			f.run.spend(len(all))
			for _, item := range all {
				if assign(inner, item); Truth(test(inner)) {
					l.items = append(l.items, item)
				}
			}
		}
		if len(l.items) == 0 {
			return otherwise(f.child())
		}
		if recursive {
			l.again = func(over any) any {
				defer f.run.enter()()
				return f.capture(func(inner *frame) flow { return run(inner, over, depth+1) })
			}
		}
		for ; l.index < len(l.items); l.index++ {
			inner := f.child()
			inner.names = append(make([]binding, 0, 3), binding{"loop", l})
			if assign(inner, l.items[l.index]); body(inner) == breaking {
				break
			}
		}
		return onward
	}
	return func(f *frame) flow { return run(f, source(f), 0) }
}

// loop is the variable of that name.
type loop struct {
	items        []any
	index, depth int
	again        func(over any) any
	seen         any
}

func (l *loop) Call(_ *Run, a Args) any {
	if l.again == nil {
		Fail("the loop is not recursive")
	}
	return l.again(a.Need(0, "iterable"))
}

func (l *loop) Attr(name string) (any, bool) {
	switch left := len(l.items) - l.index; name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return left, true
	case "revindex0":
		return left - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return left == 1, true
	case "length":
		return len(l.items), true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		return l.items[max(0, l.index-1)], l.index > 0
	case "nextitem":
		return l.items[min(len(l.items)-1, l.index+1)], left > 1
	case "cycle":
		return Fn(func(a Args) any { return a.Need(l.index%max(1, len(a.Values)), "item") }), true
	case "changed":
		return Fn(func(a Args) any {
			changed := !Equal(l.seen, Tuple(a.Values))
			l.seen = Tuple(a.Values)
			return changed
		}), true
	}
	return nil, false
}
