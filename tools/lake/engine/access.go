package engine

import (
	"iter"
	"slices"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

type candidates = iter.Seq2[int64, cell.Row]

// access chooses how to find the rows of a table that may meet a condition: by id, by an index, through a hash table
// if it is the inner side of a join, or by reading them all. The result is called for each row of the outer side.
func (s *scope) access(t *table.Table, f *frame, where *syntax.Expr) func() candidates {
	equal, lists := map[int]expr{}, map[int][]syntax.Expr{}
	s.pins(f, where, equal, lists)
	id := len(t.Columns)

	if e, ok := equal[id]; ok {
		return func() candidates { return byID(t, []string{e.value().Data}) }
	}
	if list := lists[id]; list != nil {
		members, _ := s.members(list, cell.TID)
		return func() candidates { return byID(t, members) }
	}
	for column, list := range lists {
		if slices.Equal(t.Key, []int{column}) && t.Columns[column].Type.IsInteger() {
			members, _ := s.members(list, t.Columns[column].Type)
			return func() candidates { return byKeys(t, members) }
		}
	}
	if columns := t.Indexed(func(column int) bool { return equal[column].typ.Known() }); columns != nil {
		return func() candidates {
			var key [2]cell.Value
			for i, column := range columns {
				key[i] = new(equal[column]).value()
			}
			return t.Find(columns, key[:])
		}
	}
	for column, e := range equal {
		if !e.isConstant() && e.typ.IsInteger() {
			return hashed(t, column, e)
		}
	}
	return t.All
}

// pins collects what a condition's conjuncts require each of a frame's columns to equal, or to be among.
// It keeps to the types whose equal values have equal keys in an index.
func (s *scope) pins(f *frame, e *syntax.Expr, equal map[int]expr, lists map[int][]syntax.Expr) {
	ours := func(e *syntax.Expr) (expr, bool) {
		if e.Op != syntax.Column {
			return expr{}, false
		}
		c := s.column(e)
		return c, c.frame == f && (c.typ.IsInteger() || c.typ.IsText() || c.typ == cell.TID)
	}
	switch {
	case e == nil:
	case e.Op == syntax.And:
		for i := range e.Args {
			s.pins(f, &e.Args[i], equal, lists)
		}
	case e.Op == syntax.In:
		if c, ok := ours(&e.Args[0]); ok {
			lists[c.column] = e.Args[1:]
		}
	case e.Op == syntax.Compare && e.Text == "=":
		for side := range 2 {
			c, ok := ours(&e.Args[side])
			if other := &e.Args[1-side]; ok && !s.reads(other, f) {
				if value := s.bind(other); value.typ.IsInteger() == c.typ.IsInteger() || value.typ == cell.Unknown {
					equal[c.column] = s.alike(value, c.typ)
				}
			}
		}
	}
}

func (s *scope) reads(e *syntax.Expr, f *frame) bool {
	if e.Op == syntax.Column {
		return s.column(e).frame == f
	}
	return slices.ContainsFunc(e.Args, func(arg syntax.Expr) bool { return s.reads(&arg, f) })
}

func byID(t *table.Table, tids []string) candidates {
	return func(yield func(int64, cell.Row) bool) {
		for _, tid := range tids {
			id := cell.String(tid).RowID()
			if row := t.Row(id); row != "" && !yield(id, row) {
				return
			}
		}
	}
}

func byKeys(t *table.Table, keys []string) candidates {
	return func(yield func(int64, cell.Row) bool) {
		for _, key := range keys {
			for id, row := range t.Find(t.Key, []cell.Value{cell.String(key)}) {
				if !yield(id, row) {
					return
				}
			}
		}
	}
}

// hashed reads the table for the first probe, since there is often no second.
func hashed(t *table.Table, column int, probe expr) func() candidates {
	var ids map[int64][]int64
	probes := 0
	return func() candidates {
		if probes++; probes == 1 {
			return t.All()
		} else if ids == nil {
			ids = map[int64][]int64{}
			for id, row := range t.All() {
				key := row.At(column).Int()
				ids[key] = append(ids[key], id)
			}
		}
		return func(yield func(int64, cell.Row) bool) {
			for _, id := range ids[probe.value().Int()] {
				if !yield(id, t.Row(id)) {
					return
				}
			}
		}
	}
}
