package ducklake

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/store"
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
func (l *Lake) Export(ctx context.Context, files *store.Files, w io.Writer, snapshot int64) (Totals, error) {
	if err := l.rewind(ctx, files, snapshot); err != nil {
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
