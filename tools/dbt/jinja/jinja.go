// Package jinja evaluates Jinja templates as Python's Jinja2 does, with the do and loop-control extensions
// and dbt's return. A template reaches nothing but the globals that it is given, and its steps, depth and
// output are bounded.
//
// A value is nil (None), bool, int, float64, string, [*List], [Tuple], [*Dict], [Undefined], a [Callable],
// an [Object] or a [*Live]. Code that a template calls reports a mistake with [Fail]; the entry points
// turn that into an [*Error].
package jinja

import (
	"fmt"
	"strings"
)

// The limits of one [Run].
const (
	MaxSteps  = 20_000_000
	MaxDepth  = 200
	MaxOutput = 16 << 20 // bytes in any one text
	MaxItems  = 1 << 20  // in any one list
)

// Error is a mistake in a template, or one that it raised.
type Error struct {
	Message string
	File    string
	Line    int
	// Undefined is the name that had no value, if that was the cause.
	Undefined string
}

func (e *Error) Error() string {
	if e.File == "" {
		return e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Fail stops the template that is being evaluated.
func Fail(format string, args ...any) { panic(&Error{Message: fmt.Sprintf(format, args...)}) }

// Template is parsed text. It is immutable.
type Template struct {
	body   statement
	macros []*Macro
}

// Parse reads a template that starts on the given line of a file.
func Parse(file string, line int, source string) (t *Template, err error) {
	p := &parser{file: file, lexer: lexer{source: strings.TrimSuffix(source, "\n"), line: line}}
	defer func() {
		if cause := recover(); cause != nil {
			mistake, ok := cause.(*Error)
			if !ok {
				panic(cause)
			}
			mistake.File, mistake.Line, t, err = file, p.line, nil, mistake
		}
	}()
	p.advance()
	body, _ := p.statements()
	return &Template{body, p.macros}, nil
}

// IsTemplate reports whether text holds any Jinja.
func IsTemplate(text string) bool { return nextTag(text) >= 0 }

// Macro returns the first macro that the template defines, or nil.
func (t *Template) Macro() *Macro {
	if len(t.macros) == 0 {
		return nil
	}
	return t.macros[0]
}

// Run is one evaluation, for one goroutine.
type Run struct {
	// Globals gives the value of a name that no template has set.
	Globals func(name string) (any, bool)
	// Lenient lets an undefined value be called and indexed, as dbt does while it only gathers configs.
	Lenient bool
	// Annotate has [Run.Render] mark each [Printed] value and [Comment] of the template itself.
	Annotate bool
	Shared   *Shared

	native       bool
	steps, depth int
	at           place
}

type place struct {
	file string
	line int
}

// Printed is the [Origin.Data] of what one {{ }} wrote.
type Printed struct{}

// Comment is the [Origin.Data] of the place where a {# #} stood.
type Comment string

// Try returns the mistake, if any, that stops work.
func (r *Run) Try(work func()) (err error) {
	depth := r.depth
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			if err, r.depth = cause, depth; cause.File == "" {
				cause.File, cause.Line = r.at.file, r.at.line
			}
		case returned:
			err, r.depth = &Error{Message: "return is called outside a macro", File: r.at.file, Line: r.at.line}, depth
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// Render evaluates a template to text.
func (r *Run) Render(t *Template) (text Text, err error) {
	out := &Builder{annotate: r.Annotate}
	err = r.Try(func() { t.body(&frame{run: r, out: out}) })
	return out.Text(), err
}

// Value evaluates a template for a setting: one that is a single {{ }} keeps that value's type.
func (r *Run) Value(t *Template) (value any, err error) {
	defer func(native bool) { r.native = native }(r.native)
	r.native = true
	out := new(Builder)
	if err = r.Try(func() { t.body(&frame{run: r, out: out}) }); out.writes == 1 {
		if _, undefined := out.last.(Undefined); !undefined {
			return out.last, err
		}
	}
	return out.Value(), err
}

// Depth is the number of macro calls under way.
func (r *Run) Depth() int { return r.depth }

// Line is that of the statement under way.
func (r *Run) Line() int { return r.at.line }

func (r *Run) spend(steps int) {
	if r.steps += steps; r.steps > MaxSteps {
		Fail("the template takes more than %d steps", MaxSteps)
	}
}

// made charges for a new value by its size, so that few steps cannot fill the memory.
func (r *Run) made(v any) any {
	switch v := v.(type) {
	case string:
		checkSize(len(v), MaxOutput)
		r.spend(len(v) / 32)
	case *Live:
		r.made(v.value)
	case *List:
		checkSize(len(v.Items), MaxItems)
		r.spend(len(v.Items))
	case Tuple:
		checkSize(len(v), MaxItems)
		r.spend(len(v))
	}
	return v
}

func checkSize(size, limit int) {
	if size > limit || size < 0 {
		Fail("the template makes a text of more than %d MiB or a list of more than %d items", MaxOutput>>20, MaxItems)
	}
}

// frame is a scope.
type frame struct {
	run    *Run
	out    *Builder
	parent *frame
	names  []binding
}

type binding struct {
	name  string
	value any
}

func (f *frame) child() *frame { return &frame{run: f.run, out: f.out, parent: f} }

func (f *frame) set(name string, value any) {
	for i := range f.names {
		if f.names[i].name == name {
			f.names[i].value = value
			return
		}
	}
	f.names = append(f.names, binding{name, value})
}

func (f *frame) get(name string) any {
	for scope := f; scope != nil; scope = scope.parent {
		for i := range scope.names {
			if scope.names[i].name == name {
				return scope.names[i].value
			}
		}
	}
	if f.run.Globals != nil {
		if value, found := f.run.Globals(name); found {
			return value
		}
	}
	if function := global(name); function != nil {
		return function
	}
	return Undefined{Name: name}
}

// capture returns what body writes.
func (f *frame) capture(body statement) any {
	inner := f.child()
	inner.out = new(Builder)
	body(inner)
	return f.run.made(inner.out.Value())
}
