package ducklake

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

// An export has a line {"table": ..., "data": {...}} for each row. Three more kinds of line hold its format, each
// table's definition and, last, the number of rows, without which it counts as cut short.
const (
	exportFormat = 1
	headerLine   = "rocklake.export"
	tableLine    = "rocklake.table"
	endLine      = "rocklake.end"
)

type line[T any] struct {
	Table string `json:"table"`
	Data  T      `json:"data"`
}

type exportHeader struct {
	Format   int    `json:"format"`
	Schema   string `json:"schema"`
	Snapshot int64  `json:"snapshot_id"`
}

type exportedTable struct {
	Name    string           `json:"name"`
	Columns []exportedColumn `json:"columns"`
	Key     []int            `json:"primary_key,omitempty"`
}

type exportedColumn struct {
	Name      string  `json:"name"`
	Type      string  `json:"type"`
	Modifiers []int   `json:"modifiers,omitempty"`
	NotNull   bool    `json:"not_null,omitempty"`
	Default   *string `json:"default,omitempty"`
}

// Totals counts what was exported or imported.
type Totals struct {
	Rows     int64 `json:"rows"`
	Tables   int   `json:"tables"`
	Snapshot int64 `json:"-"`
}

// tables lists every table of the schema, parents first.
func (l *Lake) tables() []*table.Table {
	return slices.SortedStableFunc(l.seen.Tables(l.Schema), func(a, b *table.Table) int { return cmp.Compare(uint(rank(a.Table)), uint(rank(b.Table))) })
}

func (l *Lake) totals() Totals {
	totals := Totals{Snapshot: l.latest().int("snapshot_id")}
	for _, t := range l.tables() {
		totals.Tables, totals.Rows = totals.Tables+1, totals.Rows+int64(t.Len())
	}
	return totals
}

// Export writes the lake with its history up to a snapshot. It writes to the transaction, which must not be committed.
func (l *Lake) Export(w io.Writer, snapshot int64) (Totals, error) {
	if err := l.rewind(snapshot); err != nil {
		return Totals{}, err
	}
	out, totals := bufio.NewWriter(w), l.totals() // out keeps any error for Flush
	lines := json.NewEncoder(out)
	_ = lines.Encode(line[exportHeader]{headerLine, exportHeader{exportFormat, l.Schema, totals.Snapshot}})
	for _, t := range l.tables() {
		described := exportedTable{Name: t.Table, Key: t.Key}
		for _, c := range t.Columns {
			column := exportedColumn{Name: c.Name, Type: c.Type.Name(), NotNull: c.NotNull}
			if c.Type.Precision > 0 {
				column.Modifiers = []int{c.Type.Precision, c.Type.Scale}
			}
			if c.Default.Valid {
				column.Default = new(c.Type.Format(c.Default))
			}
			described.Columns = append(described.Columns, column)
		}
		_ = lines.Encode(line[exportedTable]{tableLine, described})
		opening, object := `{"table":`+string(quoteJSON(t.Table))+`,"data":`, objectWriter(t.Def)
		for _, data := range t.All() {
			_, _ = out.Write(append(object(append(out.AvailableBuffer(), opening...), data), "}\n"...))
		}
	}
	_ = lines.Encode(line[Totals]{endLine, totals})
	return totals, out.Flush()
}

func quoteJSON(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

// objectWriter spells rows as JSON objects. Whatever is no integer or boolean is a string, in PostgreSQL's text form.
func objectWriter(def *table.Def) func(buf []byte, data cell.Row) []byte {
	keys, values := make([][]byte, len(def.Columns)), make([]cell.Value, len(def.Columns))
	for i, c := range def.Columns {
		keys[i] = append(append([]byte{"{,"[min(i, 1)]}, quoteJSON(c.Name)...), ':')
	}
	return func(buf []byte, data cell.Row) []byte {
		data.Split(values)
		for i, v := range values {
			switch t := def.Columns[i].Type; {
			case !v.Valid:
				buf = append(append(buf, keys[i]...), "null"...)
			case t == cell.Bool:
				buf = fmt.Append(append(buf, keys[i]...), v.True())
			case t.IsInteger():
				buf = append(append(buf, keys[i]...), t.Format(v)...)
			default:
				buf = append(append(buf, keys[i]...), quoteJSON(t.Format(v))...)
			}
		}
		return append(buf, '}')
	}
}

// rewind undoes all that came after a snapshot.
func (l *Lake) rewind(snapshot int64) error {
	target, err := l.snapshot(snapshot)
	if snapshot = target.int("snapshot_id"); err != nil || snapshot == l.latest().int("snapshot_id") {
		return err
	}
	if err := l.checkSeparable(snapshot); err != nil {
		return err
	}
	changed, owners := ids{}, map[string]int64{}
	for listed := range l.rows("ducklake_inlined_data_tables") {
		owners[listed.text("table_name")] = listed.int("table_id")
	}
	for _, t := range l.tables() {
		owner, inlined := owners[t.Table]
		if !inlined && definition(t.Name) == nil {
			continue
		}
		for r := range rowsOf(t) {
			if r.int("begin_snapshot") > snapshot || !inlined && r.int("snapshot_id") > snapshot {
				l.delete(r)
			} else if r.int("end_snapshot") > snapshot {
				l.update(r, fields{"end_snapshot": nil})
			} else {
				continue
			}
			if inlined {
				changed[owner] = true
			} else if r.get("table_id").Valid {
				changed[r.int("table_id")] = true
			}
		}
	}
	for _, listed := range l.where("ducklake_inlined_data_tables", func(r row) bool { return r.int("schema_version") > target.int("schema_version") }) {
		l.delete(listed)
		l.tx.Drop(l.name(listed.text("table_name")))
	}
	if r := l.retention(); r.int("retain_from") > snapshot {
		l.update(r, fields{"retain_from": snapshot})
	}
	l.recount(changed, snapshot)
	l.Repair() // for what belonged to the deleted rows, and for files that were written later but dated back
	return l.err
}

// WriteSQL writes a script that makes the lake in PostgreSQL, in one transaction.
func (l *Lake) WriteSQL(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "SET client_encoding = 'UTF8';\nSET standard_conforming_strings = on;\nBEGIN;\n")
	if l.Schema != "public" {
		fmt.Fprintf(out, "CREATE SCHEMA IF NOT EXISTS %s;\n", syntax.QuoteName(l.Schema))
	}
	for _, t := range l.tables() {
		name, spelled := syntax.QuoteName(l.Schema)+"."+syntax.QuoteName(t.Table), make([]string, len(t.Columns))
		fmt.Fprintf(out, "CREATE TABLE %s (%s);\n", name, columnsSQL(t.Def))
		values := make([]cell.Value, len(t.Columns))
		for batch := range slices.Chunk(slices.Collect(rowsOf(t)), 1000) {
			for i, r := range batch {
				r.data.Split(values)
				for c, v := range values {
					spelled[c] = literal(t.Columns[c].Type, v)
				}
				if i == 0 {
					fmt.Fprintf(out, "INSERT INTO %s VALUES\n(%s)", name, strings.Join(spelled, ", "))
				} else {
					fmt.Fprintf(out, ",\n(%s)", strings.Join(spelled, ", "))
				}
			}
			fmt.Fprintln(out, ";")
		}
	}
	fmt.Fprintln(out, "COMMIT;")
	return out.Flush()
}

func literal(t cell.Type, v cell.Value) string {
	if !v.Valid {
		return "NULL"
	}
	return syntax.QuoteString(t.Format(v))
}

func columnsSQL(def *table.Def) string {
	var parts, key []string
	for _, c := range def.Columns {
		part := syntax.QuoteName(c.Name) + " " + c.Type.String()
		if c.NotNull {
			part += " NOT NULL"
		}
		if c.Default.Valid {
			part += " DEFAULT " + literal(c.Type, c.Default)
		}
		parts = append(parts, part)
	}
	for _, column := range def.Key {
		key = append(key, syntax.QuoteName(def.Columns[column].Name))
	}
	if key != nil {
		parts = append(parts, "PRIMARY KEY ("+strings.Join(key, ", ")+")")
	}
	return strings.Join(parts, ", ")
}
