package jinja

import (
	"slices"
)

func sequenceMethod(items []any, name string) Fn {
	switch name {
	case "index":
		return func(a Args) any { return indexOf(items, a.Need(0, "value")) }
	case "count":
		return func(a Args) any {
			return len(slices.DeleteFunc(slices.Clone(items), func(item any) bool { return !Equal(item, a.Need(0, "value")) }))
		}
	}
	return nil
}

func indexOf(items []any, wanted any) int {
	i := slices.IndexFunc(items, func(item any) bool { return Equal(item, wanted) })
	if i < 0 {
		Fail("%s is not in the list", Repr(wanted))
	}
	return i
}

func (r *Run) listMethod(l *List, name string) Fn {
	position := func(a Args) int {
		i := a.Int(0, "index", -1)
		if i < 0 {
			i += len(l.Items)
		}
		return i
	}
	splice := func(start, end int, added ...any) {
		l.Items = slices.Concat(l.Items[:start], added, l.Items[end:]) // a loop may be reading the old items
		r.made(l)
	}
	switch name {
	case "append":
		return action(func(a Args) {
			checkSize(len(l.Items), MaxItems)
			l.Items = append(l.Items, a.Need(0, "item"))
		})
	case "extend":
		return action(func(a Args) { splice(len(l.Items), len(l.Items), Items(a.Need(0, "items"))...) })
	case "insert":
		return action(func(a Args) {
			i := max(0, min(position(a), len(l.Items)))
			splice(i, i, a.Need(1, "item"))
		})
	case "remove":
		return action(func(a Args) {
			i := indexOf(l.Items, a.Need(0, "value"))
			splice(i, i+1)
		})
	case "pop":
		return func(a Args) any {
			i := position(a)
			if i < 0 || i >= len(l.Items) {
				Fail("the list has no item to pop there")
			}
			defer splice(i, i+1)
			return l.Items[i]
		}
	case "clear":
		return action(func(Args) { l.Items = nil })
	case "copy":
		return func(Args) any { return ListOf(slices.Clone(l.Items)...) }
	case "reverse":
		return action(func(Args) { l.Items = r.made(reversed(l.Items)).(*List).Items })
	case "sort":
		return action(func(a Args) { l.Items = r.made(sorted(l.Items, Plain, a.Bool(1, "reverse", false))).(*List).Items })
	}
	return sequenceMethod(l.Items, name)
}

func reversed(items []any) *List {
	items = slices.Clone(items)
	slices.Reverse(items)
	return &List{items}
}

func sorted(items []any, key func(any) any, descending bool) *List {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b any) int {
		if descending {
			a, b = b, a
		}
		return Compare(key(a), key(b))
	})
	return &List{items}
}
