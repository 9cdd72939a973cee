package ducklake

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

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
