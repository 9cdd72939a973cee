package jinja

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// List is Python's list.
type List struct{ Items []any }

// ListOf returns a list that owns the items.
func ListOf(items ...any) *List { return &List{items} }

// Strings returns a list of texts.
func Strings(texts []string) *List {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return &List{items}
}

// Tuple is Python's tuple.
type Tuple []any

// Undefined is the value of a name that has none. It prints as nothing, is false and has no items.
type Undefined struct {
	Name string
	// Of is the type of the value that lacks the name, if it is an attribute.
	Of string
}

func (u Undefined) fail() {
	if u.Of != "" {
		panic(&Error{Message: fmt.Sprintf("%s has no attribute %q", u.Of, u.Name), Undefined: u.Name})
	}
	panic(&Error{Message: fmt.Sprintf("%q is undefined", u.Name), Undefined: u.Name})
}

// Object is a value with attributes. It may also be a [Sequence], an [Operand], a [Callable] or a [fmt.Stringer].
type Object interface {
	Attr(name string) (any, bool)
}

// Sequence is an object that has items.
type Sequence interface{ Items() []any }

// Mapping is an object that passes the test of that name.
type Mapping interface{ IsMapping() }

// Operand is an object with operators of its own.
type Operand interface {
	// Operate applies an arithmetic operator, or for "<=>" compares and gives -1, 0 or 1.
	// With swapped, the object stands on the right.
	Operate(operator string, other any, swapped bool) (result any, ok bool)
}

// Module is an object whose attributes a function gives. It returns nil for a name that it lacks.
type Module struct {
	Name string
	Get  func(name string) any
}

// Attr implements [Object].
func (m Module) Attr(name string) (any, bool) {
	v := m.Get(name)
	return v, v != nil
}

// TypeName returns the name of a value's type, for a message.
func TypeName(v any) string {
	switch v := Peek(v).(type) {
	case nil:
		return "None"
	case string:
		return "str"
	case float64:
		return "float"
	case Module:
		return v.Name
	case Fn, Func:
		return "function"
	default:
		name := fmt.Sprintf("%T", v)
		return strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	}
}

// Truth is Python's bool(v).
func Truth(v any) bool {
	switch v := Plain(v).(type) {
	case nil, Undefined:
		return false
	case bool:
		return v
	case string:
		return v != ""
	case *List, Tuple, *Dict, Sequence:
		return length(v) > 0
	case Duration:
		return v != 0
	default:
		n, isNumber := asFloat(v)
		return !isNumber || n != 0
	}
}

// Items returns what a loop over the value gives. The caller must not change it.
func Items(v any) []any {
	items, ok := itemsOf(v)
	if !ok {
		Fail("%s is not iterable", TypeName(v))
	}
	return items
}

func itemsOf(v any) ([]any, bool) {
	switch v := Plain(v).(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	case *Dict:
		return v.keys, true
	case Sequence:
		return v.Items(), true
	case string:
		checkSize(len(v), MaxItems)
		return Strings(strings.Split(v, "")).Items, true
	case Undefined:
		return nil, true
	}
	return nil, false
}

func length(v any) int {
	if text, ok := Plain(v).(string); ok {
		return utf8.RuneCountInString(text)
	}
	items, ok := itemsOf(v)
	if !ok {
		Fail("%s has no length", TypeName(v))
	}
	return len(items)
}

// weight is the steps that it takes to look through a value once.
func weight(v any) int {
	switch v := Peek(v).(type) {
	case string:
		return len(v) / 64
	case *List:
		return len(v.Items) / 4
	}
	return 0
}

func asInt(v any) (int, bool) {
	if truth, ok := v.(bool); ok && truth {
		return 1, true
	} else if ok {
		return 0, true
	}
	n, ok := v.(int)
	return n, ok
}

func asFloat(v any) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case Decimal:
		return toFloat(string(v))
	}
	n, ok := asInt(v)
	return float64(n), ok
}

// Decimal is an exact number from a query. It prints as it is written, and computes as a float.
type Decimal string

// Clone copies the lists and dicts of a value that holds no cycle, so that a template can change them.
// The copy is plain throughout.
func Clone(v any) any {
	v = Plain(v)
	switch v := v.(type) {
	case *List:
		items := slices.Clone(v.Items)
		for i := range items {
			items[i] = Clone(items[i])
		}
		return &List{items}
	case *Dict:
		dict := new(Dict)
		for key, value := range v.All() {
			dict.Set(key, Clone(value))
		}
		return dict
	}
	return v
}
