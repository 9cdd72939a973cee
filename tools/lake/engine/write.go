package engine

import (
	"slices"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

// positions finds named columns. No names stand for all.
func positions(def *table.Def, names []string) (columns []int, err error) {
	for _, name := range names {
		column := def.Column(name)
		if column < 0 {
			return nil, pgerr.New(pgerr.UndefinedColumn, "column %q of relation %q does not exist", name, def.Table)
		} else if slices.Contains(columns, column) {
			return nil, pgerr.New(pgerr.DuplicateColumn, "column %q specified more than once", name)
		}
		columns = append(columns, column)
	}
	for column := 0; names == nil && column < len(def.Columns); column++ {
		columns = append(columns, column)
	}
	return columns, nil
}

// An inserter adds rows of which only some columns are given.
type inserter struct {
	*table.Def
	given []int
	row   []cell.Value // the others hold their defaults
}

func (s *Session) inserter(into *syntax.Source) (*inserter, error) {
	t, err := s.lookup(into.Table)
	if err != nil {
		return nil, err
	}
	in := &inserter{Def: t.Def, row: make([]cell.Value, len(t.Columns))}
	for i, column := range t.Columns {
		in.row[i] = column.Default
	}
	in.given, err = positions(t.Def, into.Columns)
	return in, err
}

func (s *Session) inserted(name table.Name) {
	if s.Inserted != nil {
		s.Inserted(s.tx, name)
	}
}

func (s *Session) insert(into *syntax.Source) (int64, error) {
	in, err := s.inserter(into)
	if err != nil {
		return 0, err
	}
	constants := scope{Session: s}
	for _, exprs := range into.Rows {
		if len(exprs) > len(in.given) || len(exprs) != len(into.Rows[0]) || len(exprs) < len(into.Columns) {
			return 0, pgerr.New(pgerr.SyntaxError, "INSERT has %d values for %d columns", len(exprs), len(in.given))
		}
		for i, column := range in.given[:len(exprs)] {
			e := constants.bind(&exprs[i])
			in.row[column] = constants.convert(e.value(), e.typ, in.Columns[column].Type)
		}
		if constants.err != nil {
			return 0, constants.err
		}
		if err := s.tx.Insert(in.Name, in.row); err != nil {
			return 0, err
		}
	}
	s.inserted(in.Name)
	return int64(len(into.Rows)), nil
}

// update finds all its rows before it changes one. A row that several rows of FROM match takes the first.
func (s *Session) update(u *syntax.Update) (int64, error) {
	t, err := s.lookup(u.Target.Table)
	if err != nil {
		return 0, err
	}
	sc := &scope{Session: s}
	narrowOuter, narrowTarget := sc.open(u.From), sc.openTable(t, u.Target.Alias)
	target := sc.frames[len(sc.frames)-1]
	target.readsID = true
	names, assigned := make([]string, len(u.Set)), make([]expr, len(u.Set))
	for i, item := range u.Set {
		names[i], assigned[i], target.width = item.Name, sc.bind(&u.Set[i].Expr), len(t.Columns)
	}
	columns, err := positions(t.Def, names)
	where, outer, inner := sc.condition(u.Where), narrowOuter(nil), narrowTarget(u.Where)
	if sc.check(err); sc.err != nil {
		return 0, sc.err
	}

	changed := map[int64][]cell.Value{}
	match := func() error {
		id := target.values[len(t.Columns)].RowID()
		if _, again := changed[id]; again || !where.value().True() {
			return sc.err
		}
		row := slices.Clone(target.values[:target.width])
		for i, column := range columns {
			row[column] = sc.convert(assigned[i].value(), assigned[i].typ, t.Columns[column].Type)
		}
		changed[id] = row
		return sc.err
	}
	if err := outer(func() error { return inner(match) }); err != nil {
		return 0, err
	}
	for id, row := range changed {
		if u.Set == nil {
			s.tx.Delete(t.Name, id)
		} else if err := s.tx.Update(t.Name, id, row); err != nil {
			return 0, err
		}
	}
	return int64(len(changed)), sc.err
}
