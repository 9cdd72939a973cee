package engine

import (
	"cmp"
	"context"
	"errors"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

func (s *Session) query(ctx context.Context, query *syntax.Select) (*Rows, error) {
	if err := s.snapshot(ctx); err != nil {
		return nil, err
	}
	if query.Plain {
		// DuckDB may know more functions, casts and tables, and otherwise has the better message.
		if rows, err := s.plain(query); err == nil || query.Text == "" || isFinal(err, query) {
			return rows, err
		}
	}
	if rows := s.discover(query.Text); rows != nil {
		return rows, nil
	}
	return s.scratchQuery(ctx, query.Text)
}

// isFinal reports whether a plain query failed in a way that it would in DuckDB too.
func isFinal(err error, query *syntax.Select) bool {
	code := pgerr.CodeOf(err)
	return code == pgerr.CardinalityViolation || code == pgerr.UndefinedTable && !mentionsCatalog(query.Text)
}

// A source fills its frame with each row in turn, and calls visit.
type source func(visit func() error) error

// open adds a frame for a source, which may be missing. The function that it returns narrows the source to a condition.
func (s *scope) open(from *syntax.Source) (narrow func(where *syntax.Expr) source) {
	var rows *Rows
	var err error
	switch {
	case from == nil:
		return func(*syntax.Expr) source { return func(visit func() error) error { return visit() } }
	case from.Query != nil:
		rows, err = s.plain(from.Query)
	case from.Rows != nil:
		rows, err = s.listed(from)
	default:
		var t *table.Table
		if t, err = s.lookup(from.Table); err == nil {
			return s.openTable(t, from.Alias)
		}
	}
	if s.check(err); err != nil {
		return s.open(nil)
	}
	f := newFrame(from.Alias, rows.Columns)
	s.frames = append(s.frames, f)
	return func(*syntax.Expr) source {
		return func(visit func() error) error {
			return rows.Each(func(values []cell.Value) error {
				f.values = values
				return visit()
			})
		}
	}
}

func (s *scope) openTable(t *table.Table, alias string) func(where *syntax.Expr) source {
	f := newFrame(alias, t.Columns)
	f.isTable, s.frames = true, append(s.frames, f)
	return func(where *syntax.Expr) source {
		find := s.access(t, f, where)
		return func(visit func() error) error {
			for id, row := range find() {
				f.load(id, row)
				if err := visit(); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// listed evaluates VALUES. A column takes the type of its rows if they agree, and is otherwise read where it is used.
func (s *Session) listed(list *syntax.Source) (*Rows, error) {
	constants := scope{Session: s}
	columns, rows := make([]table.Column, len(list.Columns)), make([][]cell.Value, len(list.Rows))
	for i, row := range list.Rows {
		if rows[i] = make([]cell.Value, len(columns)); len(row) != len(columns) {
			return nil, pgerr.New(pgerr.SyntaxError, "VALUES lists must all have %d values", len(columns))
		}
	}
	bound := make([]expr, len(rows))
	for c, name := range list.Columns {
		var common cell.Type
		for i, row := range list.Rows {
			if bound[i] = constants.bind(&row[c]); bound[i].value().Valid && common != bound[i].typ {
				if common.Known() {
					common = cell.Unknown
				} else {
					common = bound[i].typ
				}
			}
		}
		columns[c] = table.Column{Name: name, Type: cmp.Or(common, cell.Unknown)}
		for i := range rows {
			rows[i][c] = constants.convert(bound[i].value(), bound[i].typ, columns[c].Type)
		}
	}
	return Fixed(columns, rows), constants.err
}

// Fixed makes a result of rows that are already there.
func Fixed(columns []table.Column, rows [][]cell.Value) *Rows {
	return &Rows{columns, func(emit func([]cell.Value) error) error {
		for _, row := range rows {
			if err := emit(row); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (s *Session) plain(query *syntax.Select) (*Rows, error) {
	if rows := s.maximum(query); rows != nil {
		return rows, nil
	}
	sc := &scope{Session: s}
	narrow := sc.open(query.From)
	columns, items := make([]table.Column, 0, len(query.Items)), make([]expr, 0, len(query.Items))
	add := func(name string, e expr) {
		if e.typ == cell.Unknown {
			e = sc.cast(e, cell.Text)
		}
		columns, items = append(columns, table.Column{Name: name, Type: e.typ}), append(items, e)
	}
	for i, item := range query.Items {
		if item.Expr.Op != syntax.Star {
			add(item.Name, sc.bind(&query.Items[i].Expr))
		} else if sc.frames == nil {
			sc.fail(pgerr.SyntaxError, "SELECT * needs a table")
		} else {
			for c, column := range sc.frames[0].columns {
				add(column.Name, sc.frames[0].read(c))
			}
		}
	}
	where, each := sc.condition(query.Where), narrow(query.Where)
	if sc.err != nil {
		return nil, sc.err
	}
	return &Rows{columns, func(emit func([]cell.Value) error) error {
		row, n := make([]cell.Value, len(items)), -query.Offset
		enough := errors.New("enough rows") // its own, so that no subquery takes it for theirs
		err := each(func() error {
			if n == query.Limit && n >= 0 {
				return enough
			} else if !where.value().True() {
				return sc.err
			} else if n++; n <= 0 {
				return nil
			}
			for i := range items {
				if item := &items[i]; item.frame != nil { // value is too large to be inlined
					row[i] = item.frame.values[item.column]
				} else {
					row[i] = item.value()
				}
			}
			if sc.err != nil {
				return sc.err
			}
			return emit(row)
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	}}, nil
}

// maximum answers SELECT max(column) FROM table, by which every transaction finds the latest snapshot.
func (s *Session) maximum(query *syntax.Select) *Rows {
	call := query.Items[0].Expr
	if len(query.Items) > 1 || call.Op != syntax.Call || call.Text != "max" || len(call.Args) != 1 ||
		call.Args[0].Op != syntax.Column || query.From == nil || query.Where != nil || query.Limit == 0 || query.Offset > 0 {
		return nil
	}
	t, err := s.lookup(query.From.Table)
	if err != nil {
		return nil
	}
	column := t.Column(call.Args[0].Text)
	if column < 0 || !t.Columns[column].Type.IsInteger() {
		return nil
	}
	return Fixed([]table.Column{{Name: query.Items[0].Name, Type: t.Columns[column].Type}}, [][]cell.Value{{t.Max(column)}})
}
