package ducklake

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

const maxLine = 1 << 30

type importer struct {
	*Lake
	header *exportHeader
	end    *Totals
	late   []line[json.RawMessage] // inlined rows, in a file without definitions
}

// Import reads an export into a lake in memory, in the named schema or else the export's own.
// A file of nothing but rows, as a query in PostgreSQL can make, gets DuckLake's usual tables.
func Import(schema string, r io.Reader) (*Lake, Totals, error) {
	in := importer{Lake: at(table.Begin(table.Empty), schema)}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	for number, begun := 1, false; lines.Scan(); number++ {
		if text := bytes.TrimSpace(lines.Bytes()); len(text) > 0 {
			if err := in.read(text, !begun); err != nil {
				return nil, Totals{}, fmt.Errorf("line %d: %w", number, err)
			}
			begun = true
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, Totals{}, fmt.Errorf("a line is longer than %d MiB", maxLine>>20)
	}
	if err := cmp.Or(lines.Err(), in.finish()); err != nil {
		return nil, Totals{}, err
	}
	return in.Lake, in.totals(), nil
}

func (in *importer) read(text []byte, first bool) error {
	var l line[json.RawMessage]
	if !utf8.Valid(text) {
		return errors.New("it is not UTF-8 text")
	} else if err := json.Unmarshal(text, &l); err != nil {
		return err
	} else if l.Table == "" || !bytes.HasPrefix(l.Data, []byte("{")) {
		return errors.New(`it is not of the form {"table": "...", "data": {...}}`)
	}
	switch {
	case in.end != nil:
		return errors.New("it comes after the export's last line")
	case first && l.Table == headerLine:
		if err := json.Unmarshal(l.Data, &in.header); err != nil {
			return err
		} else if in.header.Format != exportFormat {
			return fmt.Errorf("%w: the export has format %d, and this rocklake reads %d", store.ErrFormat, in.header.Format, exportFormat)
		}
		in.Schema = cmp.Or(in.Schema, in.header.Schema)
		return in.claim(nil)
	case first:
		if err := in.claim(ducklakeTables()); err != nil {
			return err
		}
	case l.Table == tableLine:
		return in.define(l.Data)
	case l.Table == endLine:
		return json.Unmarshal(l.Data, &in.end)
	}
	if in.header == nil && in.tx.Table(in.name(l.Table)) == nil {
		in.late = append(in.late, l)
		return nil
	}
	return in.add(l)
}

// claim makes the schema and some of DuckLake's tables, unless there is a lake already.
func (l *Lake) claim(tables []string) error {
	l.Schema = cmp.Or(l.Schema, "public")
	if l.tx.Table(l.name("ducklake_snapshot")) != nil {
		return fmt.Errorf("the catalog already holds a lake in the schema %s; give a new --catalog", l.Schema)
	}
	for _, schema := range []string{"public", l.Schema} {
		if !slices.Contains(l.tx.Schemas(), schema) {
			l.check(l.tx.CreateSchema(schema))
		}
	}
	for _, name := range tables {
		l.check(l.tx.Create(definition(l.name(name))))
	}
	return l.err
}

// CopyTo adds the lake to a catalog that has none in its schema.
func (l *Lake) CopyTo(tx *table.Tx) error {
	target := at(tx, l.Schema)
	target.check(target.claim(nil))
	for _, t := range l.tables() {
		target.check(tx.Adopt(t))
	}
	return target.err
}

func (in *importer) define(data []byte) error {
	var t exportedTable
	if err := json.Unmarshal(data, &t); err != nil {
		return err
	}
	def := &table.Def{Name: in.name(t.Name), Key: t.Key}
	if slices.ContainsFunc(t.Key, func(column int) bool { return column < 0 || column >= len(t.Columns) }) {
		return fmt.Errorf("the primary key of %s names no column", t.Name)
	}
	for _, c := range t.Columns {
		typ, err := cell.Named(c.Type, c.Modifiers...)
		column := table.Column{Name: c.Name, Type: typ, NotNull: c.NotNull}
		if err == nil && c.Default != nil {
			column.Default, err = typ.Parse(*c.Default)
		}
		if err != nil {
			return err
		}
		def.Columns = append(def.Columns, column)
	}
	return in.tx.Create(def)
}

func (in *importer) add(l line[json.RawMessage]) error {
	t := in.tx.Table(in.name(l.Table))
	if t == nil {
		return fmt.Errorf("the table %q is not defined", l.Table)
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(l.Data, &object); err != nil {
		return err
	}
	values := make([]cell.Value, len(t.Columns))
	for name, raw := range object {
		column, text := t.Column(name), string(raw)
		if column < 0 {
			return fmt.Errorf("%s has no column %q", l.Table, name)
		} else if text == "null" {
			continue
		} else if raw[0] == '"' {
			_ = json.Unmarshal(raw, &text) // it has been checked
		}
		var err error
		if values[column], err = t.Columns[column].Type.Parse(text); err != nil {
			return fmt.Errorf("%s.%s: %w", l.Table, name, err)
		}
	}
	return in.tx.Insert(t.Name, values)
}

func (in *importer) finish() error {
	if in.settle(); !in.tx.Wrote() {
		return errors.New("the file is empty")
	} else if in.header != nil && in.end == nil {
		return errors.New("the export is cut short: its last line is missing")
	} else if err := in.checkShape(); err != nil {
		return err
	}
	if in.header == nil {
		return in.addInlined()
	}
	if found := in.totals(); found.Rows != in.end.Rows || found.Tables != in.end.Tables {
		return fmt.Errorf("the export holds %d rows in %d tables, and its last line says %d in %d", found.Rows, found.Tables, in.end.Rows, in.end.Tables)
	}
	return nil
}

// addInlined works out the tables of inlined rows from the columns that their tables had at the time.
func (in *importer) addInlined() error {
	began, created := by(in.rows("ducklake_schema_versions"), "schema_version"), map[int64]int64{}
	for _, t := range slices.Backward(slices.Collect(in.rows("ducklake_table"))) {
		created[t.int("table_id")] = t.int("begin_snapshot")
	}
	for listed := range in.rows("ducklake_inlined_data_tables") {
		id := listed.int("table_id")
		in.check(in.tx.Create(in.inlinedDefinition(listed.text("table_name"), id, max(created[id], began[listed.int("schema_version")].int("begin_snapshot")))))
	}
	for _, l := range in.late {
		if def := definition(in.name(l.Table)); def != nil && in.tx.Table(def.Name) == nil {
			in.check(in.tx.Create(def))
		}
		in.check(in.add(l))
	}
	in.settle()
	return in.err
}
