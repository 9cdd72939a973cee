package jinja

import "strings"

// Origin is where a value came from that the caller would rather not fix in the output, such as a variable.
type Origin struct {
	Data any
	// Pinned is set once a template has done more with the value than pass it on and print it.
	Pinned bool
	// IsText is set if the value is a string whatever it is, so that a test of its type pins nothing.
	IsText bool
	// Prefix, if set, gives the value of text[:n] in place of pinning it.
	Prefix func(n int) any
}

// Mark is the part of a text that an origin's value was printed as. Marks nest, and never overlap otherwise.
type Mark struct {
	Start, End int
	Origin     *Origin
}

// Text is output with its marks.
type Text struct {
	String string
	Marks  []Mark
}

// Live is a value that remembers its origins. Printing and joining keep them. Any other use pins them and
// works on the plain value, so the text is the same as if there were no marks.
type Live struct {
	value any
	marks []Mark // in Str(value)
}

// Track gives a value an origin.
func Track(value any, origin *Origin) *Live {
	text := TextOf(value)
	return &Live{Peek(value), append([]Mark{{0, len(text.String), origin}}, text.Marks...)}
}

// Origin returns the one that stands for the whole value, or nil.
func (l *Live) Origin() *Origin {
	if first := l.marks[0]; first.Start == 0 && first.End == len(Str(l.value)) {
		return first.Origin
	}
	return nil
}

// Plain returns a value without its origins, and pins them.
func Plain(v any) any {
	l, live := v.(*Live)
	if !live {
		return v
	}
	for _, mark := range l.marks {
		mark.Origin.Pinned = true
	}
	return l.value
}

// Peek is [Plain] without the pinning.
func Peek(v any) any {
	if l, live := v.(*Live); live {
		return l.value
	}
	return v
}

// Printer is an object whose text holds live values.
type Printer interface{ Print(*Builder) }

// Builder joins values as text, and keeps their marks.
type Builder struct {
	text     strings.Builder
	marks    []Mark
	annotate bool
	writes   int
	last     any
}

// Write adds values as {{ }} would.
func (b *Builder) Write(values ...any) {
	for _, v := range values {
		writes := b.writes // a printer makes several
		switch v := v.(type) {
		case string:
			b.text.WriteString(v)
		case *Live:
			for _, mark := range v.marks {
				b.marks = append(b.marks, Mark{mark.Start + b.text.Len(), mark.End + b.text.Len(), mark.Origin})
			}
			b.text.WriteString(Str(v.value))
		case Printer:
			v.Print(b)
		default:
			b.text.WriteString(Str(v))
		}
		checkSize(b.text.Len(), MaxOutput)
		checkSize(len(b.marks), MaxItems)
		b.writes, b.last = writes+1, v
	}
}

// Text returns what was written.
func (b *Builder) Text() Text { return Text{b.text.String(), b.marks} }

// Value returns what was written as a string, which is live if any part of it is.
func (b *Builder) Value() any { return b.Text().Value() }

// Value returns the text as a string, which is live if it has marks.
func (t Text) Value() any {
	if len(t.Marks) == 0 {
		return t.String
	}
	return &Live{t.String, t.Marks}
}

// Concat joins values as ~ does.
func Concat(values ...any) any { return TextOf(values...).Value() }

// TextOf prints values.
func TextOf(values ...any) Text {
	var b Builder
	b.Write(values...)
	return b.Text()
}

// Slice returns a part of the text. It pins the origins that it cuts through.
func (t Text) Slice(start, end int) Text {
	part := Text{String: t.String[start:end]}
	for _, m := range t.Marks {
		if m.Start >= start && m.End <= end {
			part.Marks = append(part.Marks, Mark{m.Start - start, m.End - start, m.Origin})
		} else {
			m.Origin.Pinned = true
		}
	}
	return part
}

// Trim drops the white space around the text.
func (t Text) Trim() Text {
	rest := strings.TrimLeft(t.String, spaces)
	start := len(t.String) - len(rest)
	return t.Slice(start, start+len(strings.TrimRight(rest, spaces)))
}

const spaces = " \t\n\r\v\f\u00a0"

func join(items []any, separator any) any {
	var b Builder
	for i, item := range items {
		if i > 0 {
			b.Write(separator)
		}
		b.Write(item)
	}
	return b.Value()
}
