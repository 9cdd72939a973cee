package jinja

import "slices"

// maxRange is the limit of Jinja2's sandbox, in which dbt runs templates.
const maxRange = 100_000

// global returns a function that every template has, or nil.
func global(name string) Fn {
	switch name {
	case "range":
		return numbers
	case "dict":
		return func(a Args) any { return new(Dict).update(a) }
	case "namespace":
		return func(a Args) any { return namespace{new(Dict).update(a)} }
	case "return":
		return func(a Args) any { panic(returned{a.Need(0, "data")}) }
	case "joiner":
		return func(a Args) any {
			var separator any = ""
			return Fn(func(Args) any {
				defer func() { separator = a.Get(0, "sep", ", ") }()
				return separator
			})
		}
	case "cycler":
		return cycler
	case "set", "set_strict", "zip", "zip_strict":
		return func(a Args) any { return collect(name, a) }
	}
	return nil
}

func numbers(a Args) any {
	start, end, step := 0, a.Int(0, "the end", 0), a.Int(2, "the step", 1)
	if len(a.Values) > 1 {
		start, end = end, a.Int(1, "the end", 0)
	}
	if step == 0 {
		Fail("the step of a range cannot be 0")
	}
	list := new(List)
	for n := start; step > 0 && n < end || step < 0 && n > end; n += step {
		if list.Items = append(list.Items, n); len(list.Items) > maxRange {
			Fail("a range cannot have more than %d items", maxRange)
		}
	}
	return list
}

type namespace struct{ values *Dict }

func (n namespace) Attr(name string) (any, bool) { return n.values.Lookup(name) }

func cycler(a Args) any {
	position := 0
	current := func() any { return a.Need(position%max(1, len(a.Values)), "item") }
	return Module{"cycler", func(name string) any {
		switch name {
		case "current":
			return current()
		case "reset":
			return action(func(Args) { position = 0 })
		case "next":
			return Fn(func(Args) any {
				defer func() { position++ }()
				return current()
			})
		}
		return nil
	}}
}

// collect is dbt's set and zip, which give a default for what is not iterable unless they are strict.
func collect(name string, a Args) any {
	sources := a.Values
	if name[0] == 's' {
		sources = []any{a.Need(0, "value")}
	}
	if len(name) == len("set") && slices.ContainsFunc(sources, func(v any) bool { _, ok := itemsOf(v); return !ok }) {
		return a.Get(len(sources), "default", nil)
	}
	if name[0] == 's' {
		return setOf(Items(sources[0]))
	}
	rows := new(List)
	for i := 0; len(sources) > 0 && !slices.ContainsFunc(sources, func(v any) bool { return length(v) <= i }); i++ {
		rows.Items = append(rows.Items, Tuple(mapped(sources, func(v any) any { return Items(v)[i] })))
	}
	return rows
}

// Set is Python's set. Its items come in the order in which they were added, where Python's have none.
type Set struct{ members Dict }

func setOf(items []any) *Set {
	s := new(Set)
	for _, item := range items {
		s.members.Set(item, nil)
	}
	return s
}

// Items implements [Sequence].
func (s *Set) Items() []any { return s.members.keys }

func (s *Set) filtered(other any, shared bool) *Set {
	theirs := setOf(Items(other))
	return setOf(kept(s.Items(), func(item any) bool { return theirs.members.Has(item) == shared }).Items)
}

// Operate implements [Operand].
func (s *Set) Operate(operator string, other any, swapped bool) (any, bool) {
	if _, isSet := other.(*Set); !isSet || operator != "-" || swapped {
		return nil, false
	}
	return s.filtered(other, false), true
}

// Attr implements [Object].
func (s *Set) Attr(name string) (any, bool) {
	method, found := map[string]func(other any) any{
		"add":          func(item any) any { s.members.Set(item, nil); return nil },
		"discard":      func(item any) any { s.members.Delete(item); return nil },
		"update":       func(other any) any { s.members.Merge(&setOf(Items(other)).members); return nil },
		"union":        func(other any) any { return setOf(slices.Concat(s.Items(), Items(other))) },
		"intersection": func(other any) any { return s.filtered(other, true) },
		"difference":   func(other any) any { return s.filtered(other, false) },
		"issubset":     func(other any) any { return !Truth(s.filtered(other, false)) },
		"issuperset":   func(other any) any { return !Truth(setOf(Items(other)).filtered(s, false)) },
		"isdisjoint":   func(other any) any { return !Truth(s.filtered(other, true)) },
	}[name]
	return Fn(func(a Args) any { return method(a.Need(0, "other")) }), found
}

// Itertools is the part of Python's module that templates use.
func Itertools() Module {
	return Module{"itertools", func(name string) any {
		switch name {
		case "chain":
			return Fn(func(a Args) any {
				all := new(List)
				for _, source := range a.Values {
					all.Items = append(all.Items, Items(source)...)
				}
				return all
			})
		case "product":
			return Fn(func(a Args) any {
				return arrangements(Items(repeat(Tuple(a.Values), a.Int(len(a.Values), "repeat", 1))), func([]int, int) bool { return true })
			})
		case "combinations", "permutations":
			return Fn(func(a Args) any {
				pool := a.Need(0, "iterable")
				return arrangements(Items(repeat(Tuple{pool}, a.Int(1, "r", length(pool)))), func(taken []int, next int) bool {
					return !slices.ContainsFunc(taken, func(i int) bool { return i == next || i > next && name == "combinations" })
				})
			})
		}
		return nil
	}}
}

// arrangements takes one item from each pool, in every way that is allowed.
func arrangements(pools []any, allowed func(taken []int, next int) bool) *List {
	ways, work := [][]int{nil}, 0
	for _, pool := range pools {
		var longer [][]int
		for _, taken := range ways {
			for next := range length(pool) {
				work += 1 + len(taken)
				if checkSize(work, MaxOutput); allowed(taken, next) {
					longer = append(longer, append(slices.Clip(taken), next))
				}
			}
		}
		ways = longer
	}
	all := new(List)
	for _, way := range ways {
		row := make(Tuple, len(way))
		for i, index := range way {
			row[i] = Items(pools[i])[index]
		}
		all.Items = append(all.Items, row)
	}
	return all
}
