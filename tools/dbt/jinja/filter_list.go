package jinja

import (
	"slices"
	"strconv"
	"strings"
)

// path follows attributes and indexes that are joined by dots.
func (r *Run) path(v, path any) any {
	text, isText := Plain(path).(string)
	switch {
	case path == nil || isText && text == "":
		return v
	case !isText:
		return r.Item(v, path)
	}
	for part := range strings.SplitSeq(text, ".") {
		if index, err := strconv.Atoi(part); err == nil {
			v = r.Item(v, index)
		} else {
			v = r.Item(v, part)
		}
	}
	return v
}

// sortKey returns what items are compared by: their attributes, without case unless it is asked for.
func (r *Run) sortKey(attribute any, caseSensitive bool) func(any) any {
	if names, ok := attribute.(string); ok && strings.Contains(names, ",") {
		first, rest, _ := strings.Cut(names, ",")
		return func(v any) any { return Tuple{r.sortKey(first, caseSensitive)(v), r.sortKey(rest, caseSensitive)(v)} }
	}
	return func(v any) any {
		r.spend(1)
		if v = Plain(r.path(v, attribute)); isText(v) && !caseSensitive {
			return strings.ToLower(Str(v))
		}
		return v
	}
}

func mapped(items []any, change func(any) any) []any {
	changed := make([]any, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func kept(items []any, keep func(any) bool) *List {
	return &List{slices.DeleteFunc(slices.Clone(items), func(item any) bool { return !keep(item) })}
}

// orNone is the items of a value, of which a false one has none.
func orNone(v any) []any {
	if !Truth(v) {
		return nil
	}
	return Items(v)
}

func (r *Run) listFilter(name string, v any, a Args) (any, bool) {
	attributes := func(position int) []any {
		return mapped(Items(v), func(item any) any { return r.path(item, a.Get(position, "attribute", nil)) })
	}
	switch name {
	case "length", "count":
		return length(v), true
	case "list":
		return ListOf(slices.Clone(Items(v))...), true
	case "join":
		return join(attributes(1), a.Get(0, "d", "")), true
	case "first", "last", "min", "max":
		return r.pick(name, Items(v), a), true
	case "reverse":
		if isText(v) {
			return mirror(Str(v)), true
		}
		return reversed(Items(v)), true
	case "sum":
		total := a.Get(1, "start", 0)
		for _, item := range attributes(0) {
			total = r.made(Binary("+", total, item))
		}
		return total, true
	case "sort":
		return sorted(Items(v), r.sortKey(a.Get(2, "attribute", nil), a.Bool(1, "case_sensitive", false)), a.Bool(0, "reverse", false)), true
	case "items", "dictsort":
		dict, ok := v.(*Dict)
		if !ok && !isUndefined(v) {
			Fail("%s takes a dict, not %s", name, TypeName(v))
		}
		if name == "items" {
			return dict.pairs(), true
		}
		by := slices.Index([]string{"key", "value"}, Str(a.Get(1, "by", "key")))
		return sorted(dict.pairs().Items, r.sortKey(by, a.Bool(0, "case_sensitive", false)), a.Bool(2, "reverse", false)), true
	case "unique":
		key, seen := r.sortKey(a.Get(1, "attribute", nil), a.Bool(0, "case_sensitive", false)), new(Dict)
		return kept(Items(v), func(item any) bool {
			before := seen.Len()
			seen.Set(key(item), nil)
			return seen.Len() > before
		}), true
	case "map":
		return &List{mapped(orNone(v), func(item any) any {
			if len(a.Values) > 0 {
				return r.filter(a.Str(0, "filter"), item, a.From(1))
			}
			if item = r.path(item, a.Need(0, "attribute")); isUndefined(item) {
				return a.Get(0, "default", item)
			}
			return item
		})}, true
	case "select", "reject", "selectattr", "rejectattr":
		return r.Shared.derive(v, name, a.Values, func() *List { return r.selected(name, v, a) }), true
	case "groupby":
		return r.groups(Items(v), a), true
	case "batch":
		return batches(Items(v), a), true
	case "slice":
		return columns(Items(v), a), true
	}
	return nil, false
}

func (r *Run) pick(which string, items []any, a Args) any {
	switch {
	case len(items) == 0:
		return Undefined{Name: "the " + which + " of no items"}
	case which == "first":
		return items[0]
	case which == "last":
		return items[len(items)-1]
	}
	return sorted(items, r.sortKey(a.Get(1, "attribute", nil), a.Bool(0, "case_sensitive", false)), which == "max").Items[0]
}

// group is one item of groupby: a pair whose parts also have names.
type group [2]any

func (g group) Items() []any   { return g[:] }
func (g group) String() string { return Repr(Tuple(g[:])) }

func (g group) Attr(name string) (any, bool) {
	i := slices.Index([]string{"grouper", "list"}, name)
	return g[max(i, 0)], i >= 0
}

func (r *Run) groups(items []any, a Args) *List {
	attribute := a.Need(0, "attribute")
	key, all := r.sortKey(attribute, a.Bool(2, "case_sensitive", false)), new(List)
	var members *List
	for _, item := range sorted(items, key, false).Items {
		if members == nil || !Equal(key(members.Items[0]), key(item)) {
			members = new(List)
			all.Items = append(all.Items, group{r.path(item, attribute), members})
		}
		members.Items = append(members.Items, item)
	}
	return all
}

func batches(items []any, a Args) *List {
	size, fill, all := max(1, a.Int(0, "linecount", 1)), a.Get(1, "fill_with", nil), new(List)
	for batch := range slices.Chunk(items, size) {
		if batch = slices.Clone(batch); fill != nil {
			batch = append(batch, Items(repeat(Tuple{fill}, size-len(batch)))...)
		}
		all.Items = append(all.Items, &List{batch})
	}
	return all
}

func columns(items []any, a Args) *List {
	count, fill, all := max(1, a.Int(0, "slices", 1)), a.Get(1, "fill_with", nil), new(List)
	checkSize(count, MaxItems)
	size, longer := len(items)/count, len(items)%count
	for i := range count {
		column := slices.Clone(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)])
		if fill != nil && i >= longer {
			column = append(column, fill)
		}
		all.Items = append(all.Items, &List{column})
	}
	return all
}

// selected is select, reject, selectattr or rejectattr.
func (r *Run) selected(name string, v any, test Args) *List {
	items, chosen := orNone(v), new(List)
	tested := items
	if strings.HasSuffix(name, "attr") {
		attribute := test.Need(0, "attribute")
		test, tested = test.From(1), r.Shared.derive(v, "attribute", []any{attribute}, func() *List {
			return &List{mapped(items, func(item any) any { return r.path(item, attribute) })}
		}).Items
	}
	for i, value := range tested {
		if (len(test.Values) == 0 && Truth(value) || len(test.Values) > 0 && passes(test.Str(0, "test"), value, test.From(1))) == (name[0] == 's') {
			chosen.Items = append(chosen.Items, items[i])
		}
	}
	return chosen
}
