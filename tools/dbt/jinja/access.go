package jinja

import (
	"slices"
)

// Attr is v.name: an attribute, or else an item.
func (r *Run) Attr(v any, name string) any {
	if method := r.liveMethod(v, name); method != nil {
		return method
	}
	v = Plain(v)
	if found, ok := r.attribute(v, name); ok {
		return found
	}
	if found, ok := item(v, name); ok {
		return found
	}
	return Undefined{name, TypeName(v)}
}

// Item is v[key]: an item, or else an attribute.
func (r *Run) Item(v, key any) any {
	v, key = Plain(v), Plain(key)
	if found, ok := item(v, key); ok {
		return found
	}
	if name, isName := key.(string); isName || isUndefined(v) {
		if found, ok := r.attribute(v, name); ok {
			return found
		}
	}
	return Undefined{Str(key), TypeName(v)}
}

func isUndefined(v any) bool {
	_, undefined := v.(Undefined)
	return undefined
}

func (r *Run) attribute(v any, name string) (any, bool) {
	var method Fn
	switch v := v.(type) {
	case Undefined:
		return r.undefined(v), true
	case Object:
		return v.Attr(name)
	case string:
		r.spend(weight(v))
		method = stringMethod(v, name)
	case *List:
		r.Shared.checkOwned(v, name)
		method = r.listMethod(v, name)
	case Tuple:
		method = sequenceMethod(v, name)
	case *Dict:
		r.Shared.checkOwned(v, name)
		if method = v.method(name); name == "values" {
			method = func(Args) any {
				return r.Shared.derive(v, name, nil, func() *List { return ListOf(slices.Clone(v.values)...) })
			}
		}
	}
	return method, method != nil
}

func item(v, key any) (any, bool) {
	if dict, ok := v.(*Dict); ok {
		return dict.Lookup(key)
	}
	index, isIndex := asInt(key)
	if keyed, ok := v.(interface{ Item(string) (any, bool) }); ok && !isIndex {
		return keyed.Item(Str(key))
	}
	if !isIndex {
		return nil, false
	}
	items, _ := itemsOf(v)
	if index < 0 {
		index += len(items)
	}
	if index < 0 || index >= len(items) {
		return nil, false
	}
	return items[index], true
}

func (r *Run) slice(v any, bounds Args) any {
	step := bounds.Int(2, "the step", 1)
	if l, live := v.(*Live); live && l.Origin() != nil && l.Origin().Prefix != nil && step == 1 {
		if end := bounds.Int(1, "the end", 0); end > 0 && bounds.Int(0, "the start", 0) == 0 {
			return l.Origin().Prefix(end)
		}
	}
	if u, undefined := v.(Undefined); undefined {
		return r.undefined(u)
	}
	items, ok := itemsOf(v)
	if !ok || step == 0 {
		return Undefined{"a slice", TypeName(v)}
	}
	low, high := 0, len(items)
	if step < 0 {
		low, high = -1, len(items)-1
	}
	bound := func(position, fallback int) int {
		if Plain(bounds.Values[position]) == nil {
			return fallback
		}
		n := bounds.Int(position, "a slice's bound", 0)
		if n < 0 {
			n += len(items)
		}
		return max(low, min(high, n))
	}
	var taken []any
	if step = max(-MaxItems, min(step, MaxItems)); step > 0 {
		for i, end := bound(0, low), bound(1, high); i < end; i += step {
			taken = append(taken, items[i])
		}
	} else {
		for i, end := bound(0, high), bound(1, low); i > end; i += step {
			taken = append(taken, items[i])
		}
	}
	return like(v, taken)
}

// like returns items as a sequence of the same type as v.
func like(v any, items []any) any {
	switch Plain(v).(type) {
	case string:
		return join(items, "")
	case *List:
		return &List{items}
	}
	return Tuple(items)
}
