package jinja

import (
	"iter"
	"math"
	"slices"
)

// Dict is Python's dict: it keeps the order of its keys. A nil one can be read, and is empty.
type Dict struct {
	keys, values []any
	index        map[any]int // once it is too long to search
}

// DictOf takes keys and values in turn.
func DictOf(pairs ...any) *Dict {
	d := &Dict{keys: make([]any, 0, len(pairs)/2), values: make([]any, 0, len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
}

// hashKey returns a comparable value that is the same for keys that are equal.
func hashKey(key any) any {
	type composite string
	switch v := key.(type) {
	case nil, string, int, Undefined:
		return key
	case *List, *Dict:
		Fail("a %s cannot be a key", TypeName(key))
	case bool, float64, Decimal:
		n, _ := asFloat(v)
		if n == math.Trunc(n) && math.Abs(n) < 1<<62 {
			return int(n)
		}
		return n
	}
	return composite(Repr(key))
}

func (d *Dict) find(key any) int {
	if d == nil {
		return -1
	}
	hashed := hashKey(Plain(key))
	if d.index == nil {
		return slices.IndexFunc(d.keys, func(other any) bool { return hashKey(other) == hashed })
	}
	if i, found := d.index[hashed]; found {
		return i
	}
	return -1
}

// Lookup returns the value of a key.
func (d *Dict) Lookup(key any) (any, bool) {
	if i := d.find(key); i >= 0 {
		return d.values[i], true
	}
	return nil, false
}

// Has reports whether the key is there.
func (d *Dict) Has(key any) bool { return d.find(key) >= 0 }

// Get returns the value of a key, or nil.
func (d *Dict) Get(key string) any {
	v, _ := d.Lookup(key)
	return v
}

// Str returns the value of a key as text, or "" for None or none.
func (d *Dict) Str(key string) string {
	if v := Peek(d.Get(key)); v != nil {
		return Str(v)
	}
	return ""
}

// Dict returns the value of a key if that is a dict, or else nil.
func (d *Dict) Dict(key string) *Dict {
	inner, _ := d.Get(key).(*Dict)
	return inner
}

// List returns the items of a key's value. None has no items, and any other value is its own one item.
func (d *Dict) List(key string) []any {
	switch v := d.Get(key).(type) {
	case nil, Undefined:
		return nil
	case *List, Tuple:
		return Items(v)
	default:
		return []any{v}
	}
}

// Dicts returns those of the key's items that are dicts.
func (d *Dict) Dicts(key string) (dicts []*Dict) {
	for _, item := range d.List(key) {
		if dict, ok := item.(*Dict); ok {
			dicts = append(dicts, dict)
		}
	}
	return dicts
}

// Strings returns the key's items as text.
func (d *Dict) Strings(key string) (texts []string) {
	for _, item := range d.List(key) {
		texts = append(texts, Str(Peek(item)))
	}
	return texts
}

// Len is the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.keys)
}

// All gives the keys and values in order.
func (d *Dict) All() iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		for i := range d.Len() {
			if !yield(d.keys[i], d.values[i]) {
				return
			}
		}
	}
}

// Set adds a key, or replaces its value.
func (d *Dict) Set(key, value any) {
	if i := d.find(key); i >= 0 {
		d.values[i] = value
		return
	}
	checkSize(len(d.keys), MaxItems)
	key = Plain(key)
	d.keys, d.values = append(d.keys, key), append(d.values, value)
	if d.index != nil {
		d.index[hashKey(key)] = len(d.keys) - 1
	} else if len(d.keys) > 12 {
		d.index = make(map[any]int, 2*len(d.keys))
		for i, key := range d.keys {
			d.index[hashKey(key)] = i
		}
	}
}

// Delete removes a key, if it is there.
func (d *Dict) Delete(key any) {
	if i := d.find(key); i >= 0 {
		d.keys, d.values, d.index = slices.Concat(d.keys[:i], d.keys[i+1:]), slices.Delete(d.values, i, i+1), nil
	}
}

// Copy returns a dict with the same values.
func (d *Dict) Copy() *Dict { return new(Dict).Merge(d) }

// Merge sets every key of another dict, and returns d.
func (d *Dict) Merge(other *Dict) *Dict {
	for key, value := range other.All() {
		d.Set(key, value)
	}
	return d
}

func (d *Dict) pairs() *List {
	pairs := new(List)
	for key, value := range d.All() {
		pairs.Items = append(pairs.Items, Tuple{key, value})
	}
	return pairs
}

func (d *Dict) update(a Args) *Dict {
	for _, source := range a.Values {
		if other, ok := Plain(source).(*Dict); ok {
			d.Merge(other)
			continue
		}
		for _, pair := range Items(source) {
			if length(pair) != 2 {
				Fail("a dict is made of pairs, not of %s", Repr(pair))
			}
			d.Set(Items(pair)[0], Items(pair)[1])
		}
	}
	return d.Merge(a.Named)
}

// action is a method that returns None.
func action(do func(a Args)) Fn {
	return func(a Args) any {
		do(a)
		return nil
	}
}

func (d *Dict) method(name string) Fn {
	switch name {
	case "keys":
		return func(Args) any { return ListOf(slices.Clone(d.keys)...) }
	case "items":
		return func(Args) any { return d.pairs() }
	case "copy":
		return func(Args) any { return d.Copy() }
	case "clear":
		return action(func(Args) { *d = Dict{} })
	case "update":
		return action(func(a Args) { d.update(a) })
	case "get", "setdefault", "pop":
		return func(a Args) any {
			key := a.Need(0, "key")
			value, found := d.Lookup(key)
			if !found && name == "pop" && len(a.Values) < 2 {
				Fail("the dict has no key %s", Repr(key))
			} else if !found {
				value = a.Get(1, "default", nil)
			}
			switch name {
			case "pop":
				d.Delete(key)
			case "setdefault":
				d.Set(key, value)
			}
			return value
		}
	}
	return nil
}
