package engine

import (
	"slices"
	"strconv"
	"strings"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

// A frame is the row that one source of a statement is at. A table's has the row's id after its columns.
type frame struct {
	alias   string
	columns []table.Column
	values  []cell.Value
	width   int  // how many of the columns anything reads
	isTable bool // so that it has a ctid
	readsID bool
}

func newFrame(alias string, columns []table.Column) *frame {
	return &frame{alias: alias, columns: columns, values: make([]cell.Value, len(columns)+1)}
}

func (f *frame) load(id int64, row cell.Row) {
	if row.Split(f.values[:f.width]); f.readsID {
		f.values[len(f.columns)] = cell.RowID(id)
	}
}

// A scope turns expressions into functions of its frames. Both steps keep the first error here and go on, so that
// neither needs a check at each node.
type scope struct {
	*Session
	frames []*frame
	err    error
}

// An expr is bound to frames. Without eval it is a constant.
type expr struct {
	typ      cell.Type
	eval     func() cell.Value
	constant cell.Value
	frame    *frame // if it is nothing but a column
	column   int
}

func (e *expr) value() cell.Value {
	if e.frame != nil {
		return e.frame.values[e.column]
	} else if e.eval != nil {
		return e.eval()
	}
	return e.constant
}

func (e *expr) isConstant() bool { return e.frame == nil && e.eval == nil }

func (s *scope) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scope) fail(code pgerr.Code, format string, args ...any) expr {
	s.check(pgerr.New(code, format, args...))
	return expr{typ: cell.Unknown}
}

func (s *scope) bind(e *syntax.Expr) expr {
	switch e.Op {
	case syntax.Null:
		return expr{typ: cell.Unknown}
	case syntax.Numeral:
		if n, err := strconv.ParseInt(e.Text, 10, 64); err == nil {
			return expr{typ: cell.Int8, constant: cell.Int(n)}
		}
		fallthrough // its digits are read as the type that it meets
	case syntax.Literal:
		return expr{typ: cell.Unknown, constant: cell.String(e.Text)}
	case syntax.Boolean:
		return expr{typ: cell.Bool, constant: cell.Flag(e.Text == "true")}
	case syntax.Column:
		return s.column(e)
	case syntax.Cast:
		return s.cast(s.bind(&e.Args[0]), *e.Type)
	case syntax.Subquery:
		return s.subquery(e.Query)
	case syntax.Call:
		return s.call(e)
	}
	return expr{typ: cell.Bool, eval: s.predicate(e)}
}

func (s *scope) column(e *syntax.Expr) (found expr) {
	for _, f := range s.frames {
		if e.Args != nil && e.Args[0].Text != f.alias {
			continue
		}
		match := expr{cell.TID, nil, cell.Value{}, f, len(f.columns)}
		if i := slices.IndexFunc(f.columns, func(c table.Column) bool { return c.Name == e.Text }); i >= 0 {
			match = f.read(i)
		} else if e.Text == "ctid" && f.isTable {
			f.readsID = true
		} else {
			continue
		}
		if found.frame != nil {
			return s.fail(pgerr.AmbiguousColumn, "column reference %q is ambiguous", e.Text)
		}
		found = match
	}
	if found.frame == nil {
		return s.fail(pgerr.UndefinedColumn, "column %q does not exist", e.Text)
	}
	return found
}

func (f *frame) read(column int) expr {
	f.width = max(f.width, column+1)
	return expr{typ: f.columns[column].Type, frame: f, column: column}
}

func (s *scope) convert(v cell.Value, from, to cell.Type) cell.Value {
	v, err := from.Cast(v, to)
	s.check(err)
	return v
}

func (s *scope) cast(e expr, to cell.Type) expr {
	if e.typ == to {
		return e
	} else if e.isConstant() {
		return expr{typ: to, constant: s.convert(e.constant, e.typ, to)}
	}
	operand := e // only this path allocates
	return expr{typ: to, eval: func() cell.Value { return s.convert(operand.value(), operand.typ, to) }}
}

func (s *scope) call(e *syntax.Expr) expr {
	switch {
	case e.Text == "now" && e.Args == nil:
		return expr{typ: cell.Timestamptz, constant: cell.Instant(s.began)}
	case e.Text == "version" && e.Args == nil:
		return expr{typ: cell.Text, constant: cell.String(version)}
	case e.Text == "to_regclass" && len(e.Args) == 1 && e.Args[0].Op == syntax.Literal:
		name := table.Name{Table: e.Args[0].Text}
		if schema, rest, qualified := strings.Cut(name.Table, "."); qualified {
			name = table.Name{Schema: schema, Table: rest}
		}
		if _, missing := s.lookup(name); missing != nil {
			return expr{typ: cell.Text}
		}
		return expr{typ: cell.Text, constant: cell.String(e.Args[0].Text)}
	}
	return s.fail(pgerr.FeatureNotSupported, "the function %s is not supported here", e.Text)
}

// subquery evaluates one that does not refer to the statement around it.
func (s *scope) subquery(query *syntax.Select) expr {
	rows, err := s.plain(query)
	if err != nil || len(rows.Columns) != 1 {
		s.check(err)
		return s.fail(pgerr.SyntaxError, "subquery must return only one column")
	}
	result, seen := expr{typ: rows.Columns[0].Type}, false
	s.check(rows.Each(func(row []cell.Value) error {
		if seen {
			return pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		result.constant, seen = row[0], true
		return nil
	}))
	return result
}
