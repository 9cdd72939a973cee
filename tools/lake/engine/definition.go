package engine

import (
	"cmp"
	"slices"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

func unless(lenient bool, err error) error {
	if lenient {
		return nil
	}
	return err
}

func (s *Session) createSchema(c *syntax.Schema) error {
	return unless(c.Lenient, s.tx.CreateSchema(c.Name))
}

func (s *Session) dropSchema(d *syntax.Schema) error {
	if !slices.Contains(s.tx.Schemas(), d.Name) {
		return unless(d.Lenient, pgerr.New(pgerr.InvalidSchemaName, "schema %q does not exist", d.Name))
	}
	if !d.Cascade && slices.Collect(s.tx.Tables(d.Name)) != nil {
		return pgerr.New(pgerr.DependentObjects, "cannot drop schema %s because other objects depend on it", d.Name)
	}
	s.tx.DropSchema(d.Name)
	return nil
}

func (s *Session) column(def syntax.ColumnDef) (table.Column, error) {
	constants := scope{Session: s}
	if def.DefaultExpr != nil {
		def.Default = new(constants.cast(constants.bind(def.DefaultExpr), def.Type)).value()
	}
	return def.Column, constants.err
}

func (s *Session) createTable(c *syntax.CreateTable) (err error) {
	def := &table.Def{Name: c.Name, Columns: make([]table.Column, len(c.Columns))}
	if def.Schema = cmp.Or(def.Schema, "public"); c.IfNotExists && s.tx.Lookup(def.Name) != nil {
		return nil
	}
	for i, column := range c.Columns {
		if def.Columns[i], err = s.column(column); err != nil {
			return err
		}
	}
	if c.Key != nil {
		if def.Key, err = positions(def, c.Key); err != nil {
			return err
		}
	}
	return s.tx.Create(def)
}

func (s *Session) dropTable(d *syntax.DropTable) error {
	t, err := s.lookup(d.Name)
	if err == nil {
		s.tx.Drop(t.Name)
	}
	return unless(d.IfExists, err)
}

// alterTable copies the rows into a new table.
func (s *Session) alterTable(a *syntax.AlterTable) error {
	old, err := s.lookup(a.Name)
	if err != nil {
		return unless(a.IfExists, err)
	}
	def := &table.Def{Name: old.Name, Columns: slices.Clone(old.Columns), Key: slices.Clone(old.Key)}
	reshape := func(row []cell.Value) []cell.Value { return row }
	switch at := old.Column(a.Column); {
	case a.Add != nil:
		added, err := s.column(*a.Add)
		if err != nil || a.Lenient && old.Column(added.Name) >= 0 {
			return err
		}
		def.Columns = append(def.Columns, added)
		reshape = func(row []cell.Value) []cell.Value { return append(row, added.Default) }
	case a.Column == "":
		def.Table = a.Rename
	case at < 0:
		_, err := positions(def, []string{a.Column})
		return unless(a.Lenient, err)
	case a.Rename != "":
		def.Columns[at].Name = a.Rename
	default:
		if def.Columns = slices.Delete(def.Columns, at, at+1); slices.Contains(def.Key, at) {
			def.Key = nil
		}
		for i, column := range def.Key {
			def.Key[i] = def.Column(old.Columns[column].Name)
		}
		reshape = func(row []cell.Value) []cell.Value { return slices.Delete(row, at, at+1) }
	}
	s.tx.Drop(old.Name)
	if err := s.tx.Create(def); err != nil {
		return err
	}
	values := make([]cell.Value, len(old.Columns))
	for _, row := range old.All() {
		row.Split(values)
		if err := s.tx.Insert(def.Name, reshape(values)); err != nil {
			return err
		}
	}
	return nil
}
