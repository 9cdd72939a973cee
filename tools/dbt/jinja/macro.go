package jinja

import "slices"

// Callable is a value that a template can call.
type Callable interface {
	Call(r *Run, a Args) any
}

// Func is a function that calls back into the run.
type Func func(r *Run, a Args) any

// Call implements [Callable].
func (f Func) Call(r *Run, a Args) any { return f(r, a) }

// Fn is a function of its arguments alone.
type Fn func(a Args) any

// Call implements [Callable].
func (f Fn) Call(r *Run, a Args) any { return r.made(f(a)) }

// Args are the arguments of a call.
type Args struct {
	Values []any
	Named  *Dict // may be nil
}

// With returns arguments by position.
func With(values ...any) Args { return Args{Values: values} }

// Get returns the argument at a position or of a name, which may be live.
func (a Args) Get(position int, name string, fallback any) any {
	if position < len(a.Values) {
		return a.Values[position]
	}
	if value, found := a.Named.Lookup(name); found {
		return value
	}
	return fallback
}

// Need is [Args.Get] for an argument that has no default.
func (a Args) Need(position int, name string) any {
	if position >= len(a.Values) && !a.Named.Has(name) {
		Fail("the argument %q is missing", name)
	}
	return a.Get(position, name, nil)
}

// Str returns a needed argument as text.
func (a Args) Str(position int, name string) string { return Str(a.Need(position, name)) }

// Int returns an argument that is a whole number, or the fallback for none.
func (a Args) Int(position int, name string, fallback int) int {
	v := Plain(a.Get(position, name, nil))
	if v == nil {
		return fallback
	}
	n, ok := asInt(v)
	if !ok {
		Fail("%s must be an integer, not %s", name, TypeName(v))
	}
	return n
}

// Bool returns the truth of an argument.
func (a Args) Bool(position int, name string, fallback bool) bool {
	return Truth(a.Get(position, name, fallback))
}

// From returns the arguments after the first n.
func (a Args) From(n int) Args { return Args{a.Values[min(n, len(a.Values)):], a.Named} }

// Call calls a value.
func (r *Run) Call(callee any, a Args) any {
	switch callee := Plain(callee).(type) {
	case Callable:
		r.spend(1)
		return callee.Call(r, a)
	case Undefined:
		return r.undefined(callee)
	default:
		Fail("%s cannot be called", TypeName(callee))
		return nil
	}
}

// undefined is the outcome of using a value that is not there.
func (r *Run) undefined(u Undefined) any {
	if !r.Lenient {
		u.fail()
	}
	return u
}

func (r *Run) enter() (leave func()) {
	if r.depth++; r.depth > MaxDepth {
		Fail("macros call each other more than %d levels deep", MaxDepth)
	}
	return func() { r.depth-- }
}

// Macro is a parsed definition.
type Macro struct {
	Name       string
	Parameters []string

	defaults []expression // nil for a parameter with none
	body     statement
	// A macro takes surplus arguments, or a caller, only if it names what holds them.
	varargs, kwargs, caller bool
	scope                   *frame
}

// Required is the number of parameters that have no default.
func (m *Macro) Required() int {
	return len(slices.DeleteFunc(slices.Clone(m.defaults), func(e expression) bool { return e != nil }))
}

// returned carries the value of dbt's return up to the macro that called it.
type returned struct{ value any }

// Call implements [Callable].
func (m *Macro) Call(r *Run, a Args) (result any) {
	leave, at := r.enter(), r.at
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case returned:
			if m.Name == "caller" { // it returns from the macro that holds the call block
				leave()
				panic(cause)
			}
			result = cause.value
		default:
			panic(cause)
		}
		leave()
		r.at = at
	}()
	f := &frame{run: r, out: new(Builder), parent: m.scope, names: make([]binding, 0, len(m.Parameters)+2)}
	m.bind(f, a)
	m.body(f)
	return r.made(f.out.Value())
}

func (m *Macro) bind(f *frame, a Args) {
	for i, name := range m.Parameters {
		f.set(name, a.Get(i, name, Undefined{Name: name}))
	}
	for i, name := range m.Parameters {
		if i >= len(a.Values) && m.defaults[i] != nil && !a.Named.Has(name) {
			f.set(name, m.defaults[i](f))
		}
	}
	surplus := new(Dict)
	for key, value := range a.Named.All() {
		switch i := slices.Index(m.Parameters, Str(key)); {
		case i >= len(a.Values):
		case key == "caller" && m.caller:
			f.set("caller", value)
		case m.kwargs:
			surplus.Set(key, value)
		default:
			Fail("the macro %s takes no keyword argument %s", m.Name, Repr(key))
		}
	}
	if m.kwargs && !slices.Contains(m.Parameters, "kwargs") {
		f.set("kwargs", surplus)
	}
	if m.varargs && !slices.Contains(m.Parameters, "varargs") {
		f.set("varargs", Tuple(a.From(len(m.Parameters)).Values))
	} else if len(a.Values) > len(m.Parameters) {
		Fail("the macro %s takes no more than %d arguments", m.Name, len(m.Parameters))
	}
}

// in returns the macro as one that sees the names of a scope.
func (m *Macro) in(f *frame) *Macro {
	closure := *m
	closure.scope = f
	return &closure
}

func (p *parser) signature(m *Macro) {
	if !p.accept("(") {
		return
	}
	p.commaList(")", func() {
		m.Parameters, m.defaults = append(m.Parameters, p.name()), append(m.defaults, nil)
		if p.accept("=") {
			m.defaults[len(m.defaults)-1] = p.expression()
		}
	})
}

func (p *parser) macroBody(m *Macro, end string) {
	outer := p.inMacro
	p.inMacro = m
	m.body = p.block(end)
	if p.inMacro = outer; outer != nil {
		outer.varargs, outer.kwargs, outer.caller = outer.varargs || m.varargs, outer.kwargs || m.kwargs, outer.caller || m.caller
	}
}

func (p *parser) macro(kind string) statement {
	m := &Macro{Name: p.name()}
	if p.inMacro == nil {
		p.macros = append(p.macros, m)
	}
	p.signature(m)
	p.macroBody(m, "end"+kind)
	return simple(func(f *frame) { f.set(m.Name, m.in(f)) })
}

// call [(parameters)] callee(arguments) ... endcall
func (p *parser) callBlock() statement {
	caller := &Macro{Name: "caller"}
	p.signature(caller)
	callee := p.primary()
	for !p.at("(") {
		callee = p.member(callee)
	}
	arguments := p.arguments()
	p.macroBody(caller, "endcall")
	return simple(func(f *frame) {
		a := arguments(f)
		if a.Named == nil {
			a.Named = new(Dict)
		}
		a.Named.Set("caller", caller.in(f))
		f.out.Write(f.run.Call(callee(f), a))
	})
}

// Default returns that of a parameter if it is a constant, and otherwise nil.
func (m *Macro) Default(parameter int) (value any) {
	if run := new(Run); m.defaults[parameter] != nil {
		_ = run.Try(func() { value = m.defaults[parameter](&frame{run: run}) }) // then it is no constant
	}
	return value
}
