// Package ducklake holds all that rocklake knows of what DuckLake's tables mean: retention, excision, checkpoints,
// export and import, rebuilding and checking. Each operation works in one transaction, so a plan is the same work
// without the commit. Rocklake's own bookkeeping is in tables named rocklake_*, beside DuckLake's.
package ducklake

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

// A Lake is the tables of one schema. Reads see them as they were at the last [Lake.settle], and so can be mixed with
// writes. The first write that fails is kept for [Lake.Err].
type Lake struct {
	Schema string
	tx     *table.Tx
	seen   *table.State
	now    time.Time
	err    error
}

// Open finds the lake in a schema or, if none is named, the only one.
func Open(tx *table.Tx, schema string) (*Lake, error) {
	found := slices.DeleteFunc(slices.Clone(tx.Schemas()), func(s string) bool {
		return schema != "" && s != schema || tx.Table(table.Name{Schema: s, Table: "ducklake_snapshot"}) == nil
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: no DuckLake has been attached in %s yet", store.ErrMissing, cmp.Or(schema, "it"))
	} else if len(found) > 1 {
		return nil, fmt.Errorf("the catalog holds lakes in the schemas %s; choose one with --metadata-schema", strings.Join(found, ", "))
	}
	l := at(tx, found[0])
	return l, l.checkShape()
}

func at(tx *table.Tx, schema string) *Lake {
	return &Lake{Schema: schema, tx: tx, seen: tx.Freeze(), now: time.Now()}
}

// Err returns the first failure of a write.
func (l *Lake) Err() error { return l.err }

func (l *Lake) check(err error) { l.err = cmp.Or(l.err, err) }

// settle lets reads see the writes so far.
func (l *Lake) settle() { l.seen = l.tx.Freeze() }

func (l *Lake) name(t string) table.Name { return table.Name{Schema: l.Schema, Table: t} }

// A row's missing columns read as NULL.
type row struct {
	*table.Def
	id   int64
	data cell.Row
}

// fields are new values by column: an int64, string, bool, time.Time, cell.Value or nil.
type fields map[string]any

func (r row) get(column string) cell.Value {
	if r.Def == nil || r.Column(column) < 0 {
		return cell.Value{}
	}
	return r.data.At(r.Column(column))
}

func (r row) int(column string) int64   { return r.get(column).Int() }
func (r row) text(column string) string { return r.get(column).Data }

func (r row) visibleAt(snapshot int64) bool {
	end := r.get("end_snapshot")
	return r.int("begin_snapshot") <= snapshot && (!end.Valid || snapshot < end.Int())
}

// rows yields nothing for a table that does not exist.
func (l *Lake) rows(name string) iter.Seq[row] { return rowsOf(l.seen.Table(l.name(name))) }

func rowsOf(t *table.Table) iter.Seq[row] {
	return func(yield func(row) bool) {
		if t != nil {
			t.All()(func(id int64, data cell.Row) bool { return yield(row{t.Def, id, data}) })
		}
	}
}

func (l *Lake) visible(name string, snapshot int64) []row {
	return l.where(name, func(r row) bool { return r.visibleAt(snapshot) })
}

func (l *Lake) where(name string, holds func(row) bool) (rows []row) {
	for r := range l.rows(name) {
		if holds(r) {
			rows = append(rows, r)
		}
	}
	return rows
}

type ids map[int64]bool

func (l *Lake) ids(name, column string) ids {
	found := ids{}
	for r := range l.rows(name) {
		found[r.int(column)] = true
	}
	return found
}

// by indexes rows by a column. The last of several wins.
func by(rows iter.Seq[row], column string) map[int64]row {
	index := map[int64]row{}
	for r := range rows {
		index[r.int(column)] = r
	}
	return index
}

func (l *Lake) values(r row, changes fields) []cell.Value {
	values := make([]cell.Value, len(r.Columns))
	if r.data != "" {
		r.data.Split(values)
	}
	for name, change := range changes {
		var err error
		switch column := r.Column(name); change := change.(type) {
		case nil:
			values[column] = cell.Value{}
		case cell.Value:
			values[column] = change
		case time.Time:
			values[column] = cell.Instant(change)
		default:
			values[column], err = r.Columns[column].Type.Parse(fmt.Sprint(change))
		}
		l.check(err)
	}
	return values
}

// insert first makes one of rocklake's own tables, if need be.
func (l *Lake) insert(name string, values fields) {
	if l.tx.Table(l.name(name)) == nil {
		l.check(l.tx.Create(definition(l.name(name))))
	}
	if l.err == nil {
		l.copy(row{Def: l.tx.Table(l.name(name)).Def}, values)
	}
}

func (l *Lake) copy(r row, changes fields) { l.check(l.tx.Insert(r.Name, l.values(r, changes))) }

func (l *Lake) update(r row, changes fields) {
	r.data = l.tx.Table(r.Name).Row(r.id)
	l.check(l.tx.Update(r.Name, r.id, l.values(r, changes)))
}

func (l *Lake) delete(r row) { l.tx.Delete(r.Name, r.id) }

// snapshots lists those that can be queried, oldest first.
func (l *Lake) snapshots() []row {
	return slices.SortedFunc(l.rows("ducklake_snapshot"), func(a, b row) int { return cmp.Compare(a.int("snapshot_id"), b.int("snapshot_id")) })
}

// Latest stands for the newest snapshot.
const Latest = -1

func (l *Lake) snapshot(id int64) (row, error) {
	if t := l.seen.Table(l.name("ducklake_snapshot")); id == Latest {
		id = t.Max(t.Column("snapshot_id")).Int()
	}
	found := l.where("ducklake_snapshot", func(r row) bool { return r.int("snapshot_id") == id })
	if found == nil {
		return row{}, fmt.Errorf("snapshot %d does not exist, or is no longer retained", id)
	}
	return found[0], nil
}

// latest cannot fail, since Open has found a snapshot.
func (l *Lake) latest() row {
	latest, _ := l.snapshot(Latest)
	return latest
}

func (l *Lake) option(key string) string {
	for _, r := range l.where("ducklake_metadata", func(r row) bool { return r.text("key") == key && !r.get("scope").Valid }) {
		return r.text("value")
	}
	return ""
}

// checkShape makes sure of the tables, columns and types that the rest of this package counts on.
func (l *Lake) checkShape() error {
	if version := l.option("version"); version != specVersion {
		return fmt.Errorf("%w: the lake follows version %q of DuckLake, and rocklake maintains %s", store.ErrFormat, version, specVersion)
	}
	for _, name := range ducklakeTables() {
		t := l.seen.Table(l.name(name))
		for _, want := range definition(l.name(name)).Columns {
			if t == nil || t.Column(want.Name) < 0 || t.Columns[t.Column(want.Name)].Type != want.Type {
				return fmt.Errorf("the lake lacks the column %s.%s, of type %s", name, want.Name, want.Type)
			}
		}
	}
	if l.seen.Table(l.name("ducklake_snapshot")).Len() == 0 {
		return errors.New("the lake has no snapshot")
	}
	return nil
}
