package table

import (
	"cmp"
	"slices"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
)

// TempSchema holds tables that end with their transaction.
const TempSchema = "pg_temp"

// PostgreSQL's own limit.
const maxColumns = 1600

// A Tx reads one snapshot, with its own writes on top. A write that fails leaves it unfit to commit.
type Tx struct {
	*State
	base    *State
	latest  func() *State
	touched map[Name]*draft
	newer   map[Name]*Table // stand-ins for tables that were made after the snapshot
}

// A draft is a table that a transaction has made its own.
type draft struct {
	before, after *Table  // nil where there is no such table
	rewritten     []int64 // the ids of before's rows that were updated or deleted
}

// Begin starts a transaction on the latest state.
func Begin(latest func() *State) *Tx {
	base := latest()
	return &Tx{State: base, base: base, latest: latest}
}

// Wrote reports whether there is anything to commit.
func (tx *Tx) Wrote() bool { return tx.touched != nil }

func (tx *Tx) own() {
	if tx.touched == nil {
		tx.State, tx.touched = tx.clone(), map[Name]*draft{}
	}
}

// Lookup returns a table, or nil. As in PostgreSQL, a table that is newer than the snapshot exists and is empty.
func (tx *Tx) Lookup(name Name) *Table {
	if t := tx.Table(name); t != nil || tx.touched[name] != nil {
		return t
	}
	if now := tx.latest().Table(name); now != nil && tx.newer[name] == nil {
		if tx.newer == nil {
			tx.newer = map[Name]*Table{}
		}
		tx.newer[name] = newTable(now.Def)
		tx.newer[name].nextID = now.nextID
	}
	return tx.newer[name]
}

// replace puts a table, or nil, under a name.
func (tx *Tx) replace(name Name, t *Table) *draft {
	tx.own()
	d := tx.touched[name]
	if d == nil {
		d = &draft{before: cmp.Or(tx.Table(name), tx.newer[name])}
		tx.touched[name] = d
	}
	if d.after = t; t == nil {
		tx.tables.Delete(name.key())
	} else {
		tx.tables.Set(name.key(), t)
	}
	return d
}

// CreateSchema adds a schema.
func (tx *Tx) CreateSchema(name string) error {
	if slices.Contains(tx.schemas, name) || name == TempSchema {
		return pgerr.New(pgerr.DuplicateSchema, "schema %q already exists", name)
	}
	tx.own()
	tx.schemas = append(slices.Clip(tx.schemas), name)
	return nil
}

// DropSchema removes a schema and its tables.
func (tx *Tx) DropSchema(name string) {
	tx.own()
	for _, t := range slices.Collect(tx.Tables(name)) {
		tx.Drop(t.Name)
	}
	tx.schemas = slices.DeleteFunc(slices.Clone(tx.schemas), func(s string) bool { return s == name })
}

// Create adds a table, and keeps def.
func (tx *Tx) Create(def *Def) error {
	switch {
	case !slices.Contains(tx.schemas, def.Schema) && def.Schema != TempSchema:
		return pgerr.New(pgerr.InvalidSchemaName, "schema %q does not exist", def.Schema)
	case tx.Lookup(def.Name) != nil:
		return pgerr.New(pgerr.DuplicateTable, "relation %q already exists", def.Table)
	case len(def.Columns) == 0 || len(def.Columns) > maxColumns:
		return pgerr.New(pgerr.ProgramLimitExceeded, "a table must have from 1 to %d columns", maxColumns)
	}
	for i, column := range def.Columns {
		if def.Column(column.Name) != i {
			return pgerr.New(pgerr.DuplicateColumn, "column %q specified more than once", column.Name)
		}
		def.Columns[i].NotNull = column.NotNull || slices.Contains(def.Key, i)
	}
	tx.replace(def.Name, newTable(def))
	return nil
}

// Adopt adds a table of another state, with its rows.
func (tx *Tx) Adopt(t *Table) error {
	err := tx.Create(t.Def)
	if err == nil {
		tx.replace(t.Name, t.clone())
	}
	return err
}

// Drop removes a table.
func (tx *Tx) Drop(name Name) { tx.replace(name, nil) }

func (tx *Tx) draft(name Name) *draft {
	if d := tx.touched[name]; d != nil {
		return d
	}
	return tx.replace(name, tx.Lookup(name).clone())
}

// Insert adds a row to a table that exists.
func (tx *Tx) Insert(name Name, values []cell.Value) error {
	return tx.Update(name, tx.draft(name).after.nextID, values)
}

// Update replaces a row, which keeps its id. It must not be called during a scan of the table, nor must [Tx.Delete].
func (tx *Tx) Update(name Name, id int64, values []cell.Value) error {
	d := tx.draft(name)
	for i, column := range d.after.Columns {
		if column.NotNull && !values[i].Valid {
			return pgerr.New(pgerr.NotNullViolation, "null value in column %q of relation %q violates not-null constraint", column.Name, name.Table)
		}
	}
	row := cell.NewRow(values)
	if err := d.after.checkKey(row, func(other int64) bool { return other != id }); err != nil {
		return err
	}
	// The commit checks this again. Checking now spares a loser the rest of its work.
	if now := tx.latest().Table(name); now != nil && now != d.before && now.Def == d.after.Def {
		if err := now.checkKey(row, func(other int64) bool { return d.before.Row(other) == "" }); err != nil {
			return err
		}
	}
	d.put(id, row)
	return nil
}

// Delete removes a row.
func (tx *Tx) Delete(name Name, id int64) { tx.draft(name).put(id, "") }

func (d *draft) put(id int64, row cell.Row) {
	if d.before != nil && id < d.before.nextID {
		d.rewritten = append(d.rewritten, id)
	}
	d.after.put(id, row)
}

// Freeze returns what the transaction sees now, as a state that its later writes leave alone.
func (tx *Tx) Freeze() *State {
	frozen := tx.State
	if tx.Wrote() {
		tx.State = frozen.clone()
	}
	for name, d := range tx.touched {
		if d.after != nil {
			tx.replace(name, d.after.clone())
		}
	}
	return frozen
}
