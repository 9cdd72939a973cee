package jinja

import "sync"

// Shared is a large value that several runs read at once, and that none may change. What they derive from its
// lists is derived once, since every model of a project may search the same thousands of nodes.
type Shared struct {
	parts   sync.Map // its lists and dicts
	derived sync.Map
}

// Add takes in a value that holds no cycle.
func (s *Shared) Add(v any) {
	var inner []any
	switch v := v.(type) {
	case *List:
		inner = v.Items
	case *Dict:
		inner = v.values
	default:
		return
	}
	s.parts.Store(v, true)
	for _, part := range inner {
		s.Add(part)
	}
}

func (s *Shared) holds(v any) bool {
	switch v.(type) {
	case *List, *Dict:
		if s != nil {
			_, held := s.parts.Load(v)
			return held
		}
	}
	return false
}

// derive returns a list that depends only on a value and on the arguments of an operation.
func (s *Shared) derive(from any, operation string, arguments []any, compute func() *List) *List {
	if !s.holds(from) {
		return compute()
	}
	key := [2]any{from, operation + Repr(Tuple(arguments))}
	list, done := s.derived.Load(key)
	if !done {
		list, _ = s.derived.LoadOrStore(key, compute())
		s.parts.Store(list, true)
	}
	return list.(*List)
}

func (s *Shared) checkOwned(v any, method string) {
	switch method {
	case "append", "extend", "insert", "remove", "pop", "clear", "reverse", "sort", "update", "setdefault":
		if s.holds(v) {
			Fail("this %s is read-only; change a copy of it", TypeName(v))
		}
	}
}
