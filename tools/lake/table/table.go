// Package table is a row store in memory, with snapshot isolation. It knows neither SQL nor storage.
//
// A [State] never changes, so readers take no lock. A [Tx] writes to its own copy, which shares whatever it leaves
// alone. To commit, [Tx.Changes] checks it against the latest state and gives a [Changes], which [State.Apply] turns
// into the next state: on the writer, on a replica, and at every recovery.
package table

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
)

// Name is a table's schema and its own name.
type Name struct{ Schema, Table string }

func (n Name) String() string { return n.Schema + "." + n.Table }

// Column describes a column.
type Column struct {
	Name    string
	Type    cell.Type
	NotNull bool
	Default cell.Value
}

// Def describes a table. It never changes: altering a table replaces the table.
type Def struct {
	Name
	Columns []Column
	Key     []int // the primary key's columns
}

// Column returns a column's position, or -1.
func (d *Def) Column(name string) int {
	return slices.IndexFunc(d.Columns, func(c Column) bool { return c.Name == name })
}

// A Table holds rows under ids that rise and are never reused.
type Table struct {
	*Def
	rows    *btree.Map[int64, cell.Row]
	indexes []index
	nextID  int64
}

// An index orders rows by up to two columns. It holds hashes of all but integers, so it can give too many rows.
type index struct {
	columns []int
	entries *btree.BTreeG[entry]
}

type entry struct {
	key [2]int64
	Put // the row is here too, which spares a scan a search for each
}

func compareEntries(a, b entry) int {
	switch {
	case a.key[0] != b.key[0]:
		return cmp.Compare(a.key[0], b.key[0])
	case a.key[1] != b.key[1]:
		return cmp.Compare(a.key[1], b.key[1])
	}
	return cmp.Compare(a.ID, b.ID)
}

// Small nodes keep a commit's copies small.
const degree = 16

// newTable indexes the primary key, and the columns by which DuckLake looks rows up.
func newTable(def *Def) *Table {
	t := &Table{Def: def, rows: btree.NewMap[int64, cell.Row](degree), nextID: 1}
	lookup := []int{def.Column("table_id")}
	if def.Column("data_file_id") >= 0 && def.Column("column_id") >= 0 {
		lookup = append(lookup, def.Column("column_id"))
	}
	for _, columns := range [][]int{def.Key[:min(2, len(def.Key))], lookup} {
		if len(columns) > 0 && columns[0] >= 0 {
			less := func(a, b entry) bool { return compareEntries(a, b) < 0 }
			t.indexes = append(t.indexes, index{columns, btree.NewBTreeGOptions(less, btree.Options{Degree: degree, NoLocks: true})})
		}
	}
	return t
}

// clone copies each tree's head first, because Copy writes to its receiver, which other threads are reading.
func (t *Table) clone() *Table {
	c := &Table{t.Def, new(*t.rows).Copy(), slices.Clone(t.indexes), t.nextID}
	for i, ix := range c.indexes {
		c.indexes[i].entries = new(*ix.entries).Copy()
	}
	return c
}

var seed = maphash.MakeSeed()

func (t *Table) keyPart(column int, v cell.Value) int64 {
	if t.Columns[column].Type.IsInteger() {
		return v.Int()
	}
	return int64(maphash.String(seed, v.Data))
}

func (t *Table) entry(ix index, id int64, row cell.Row) entry {
	e := entry{Put: Put{id, row}}
	for i, column := range ix.columns {
		e.key[i] = t.keyPart(column, row.At(column))
	}
	return e
}

// put inserts, replaces or, given an empty row, deletes.
func (t *Table) put(id int64, row cell.Row) {
	var old cell.Row
	if row == "" {
		old, _ = t.rows.Delete(id)
	} else {
		old, _ = t.rows.Load(id, row)
	}
	t.nextID = max(t.nextID, id+1)
	for _, ix := range t.indexes {
		if row != "" {
			if _, sameKey := ix.entries.Set(t.entry(ix, id, row)); sameKey {
				continue
			}
		}
		if old != "" {
			ix.entries.Delete(t.entry(ix, id, old))
		}
	}
}

// fill is put for many rows, in the order of their ids, into an empty table. It returns work that can run in parallel.
func (t *Table) fill(puts []Put) []func() {
	work := []func(){func() {
		for _, p := range puts {
			t.rows.Load(p.ID, p.Row)
		}
	}}
	for _, ix := range t.indexes {
		work = append(work, func() {
			// Grouping by key leaves only the keys to sort, and the large tables have few.
			groups, keys := map[[2]int64][]int32{}, []entry{}
			for i, p := range puts {
				key := t.entry(ix, p.ID, p.Row).key
				if groups[key] = append(groups[key], int32(i)); len(groups) > len(keys) {
					keys = append(keys, entry{key: key})
				}
			}
			slices.SortFunc(keys, compareEntries)
			for _, e := range keys {
				for _, i := range groups[e.key] {
					ix.entries.Load(entry{e.key, puts[i]})
				}
			}
		})
	}
	return work
}

// Len counts the rows.
func (t *Table) Len() int { return t.rows.Len() }

// Row returns the row under an id, or an empty one.
func (t *Table) Row(id int64) cell.Row {
	row, _ := t.rows.Get(id)
	return row
}

// All yields the rows in the order of their insertion.
func (t *Table) All() iter.Seq2[int64, cell.Row] { return t.rows.Scan }

// Indexed returns the leading columns of the index that is best for a search by the given columns.
func (t *Table) Indexed(given func(column int) bool) (columns []int) {
	for _, ix := range t.indexes {
		for n := range ix.columns {
			if !given(ix.columns[n]) {
				break
			}
			if n >= len(columns) {
				columns = ix.columns[:n+1]
			}
		}
	}
	return columns
}

// Find yields at least the rows that hold the values in the columns, which [Table.Indexed] chose.
func (t *Table) Find(columns []int, values []cell.Value) iter.Seq2[int64, cell.Row] {
	ix := t.indexes[slices.IndexFunc(t.indexes, func(ix index) bool {
		return len(ix.columns) >= len(columns) && slices.Equal(ix.columns[:len(columns)], columns)
	})]
	var first entry
	if len(columns) < len(ix.columns) {
		first.key[1] = -1 << 63
	}
	for i, column := range columns {
		first.key[i] = t.keyPart(column, values[i])
	}
	return func(yield func(int64, cell.Row) bool) {
		ix.entries.Ascend(first, func(e entry) bool {
			return e.key[0] == first.key[0] && (len(columns) == 1 || e.key == first.key) && yield(e.ID, e.Row)
		})
	}
}

// Max returns the highest value of an integer column.
func (t *Table) Max(column int) (highest cell.Value) {
	if len(t.Key) > 0 && t.Key[0] == column {
		if last, ok := t.indexes[0].entries.Max(); ok {
			return last.Row.At(column)
		}
	}
	for _, row := range t.All() {
		if v := row.At(column); v.Valid && (!highest.Valid || v.Int() > highest.Int()) {
			highest = v
		}
	}
	return highest
}

// checkKey fails if a row has the same primary key as the given one, and counts.
func (t *Table) checkKey(row cell.Row, counts func(id int64) bool) error {
	if len(t.Key) == 0 || row == "" {
		return nil
	}
	key := make([]cell.Value, len(t.Key))
	for i, column := range t.Key {
		key[i] = row.At(column)
	}
	for id, other := range t.Find(t.indexes[0].columns, key) {
		if counts(id) && !slices.ContainsFunc(t.Key, func(c int) bool { return other.At(c) != row.At(c) }) {
			shown := make([]string, len(key))
			for i, column := range t.Key {
				shown[i] = t.Columns[column].Name + "=" + t.Columns[column].Type.Format(key[i])
			}
			return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s_pkey": %s`, t.Table, strings.Join(shown, ", "))
		}
	}
	return nil
}
