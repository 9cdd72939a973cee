package duckdb

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/typecheck/types"
)

// Intake is rows from outside the warehouse, on their way to typed columns.
type Intake struct {
	Columns []resolve.Column
	// Guessed is set if nobody declared the types. Zeros before a number, as in a code, then count as part of it.
	Guessed bool
	from    string
	// place numbers a row for a message, and values holds an expression for each column.
	place  string
	values []string
	nested map[string]bool
}

// IsParquet reports whether [ReadFile] takes a file for Parquet.
func IsParquet(file string) bool { return ident.EqualFold(path.Ext(file), ".parquet") }

// ReadFile returns what reads a Parquet or JSON Lines file after FROM. Every row counts towards a column's type.
func ReadFile(file string) string {
	if IsParquet(file) {
		return "read_parquet(" + syntax.String(file) + ", hive_partitioning = false)"
	}
	return "read_json(" + syntax.String(file) + ", format = 'newline_delimited', sample_size = -1, dateformat = 'iso', timestampformat = 'iso', hive_partitioning = false)"
}

// AreTimes returns a query for whether each of some columns of text has times, and nothing that a TIMESTAMP would change.
// DuckDB's own guess drops offsets, and gives up where only some values have a fraction.
func AreTimes(file string, columns []string) string {
	const form = `\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,6}0*)?Z?)?`
	items := make([]string, len(columns))
	for i, column := range columns {
		items[i] = fmt.Sprintf("bool_and(regexp_full_match(%s, '%s') AND TRY_CAST(%[1]s AS TIMESTAMP) IS NOT NULL) FILTER (%[1]s IS NOT NULL) AS c%[3]d", syntax.Quote(column), form, i)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + ReadFile(file)
}

// Rounded returns a query for a whole number that a DOUBLE would change, in one column of a JSON Lines file.
func Rounded(file, column string) string {
	return fmt.Sprintf("SELECT given FROM read_json(%s, format = 'newline_delimited', columns = {%s: 'VARCHAR'}, hive_partitioning = false) AS t(given) "+
		"WHERE regexp_full_match(given, '-?[0-9]{16,}') AND format('{:.0f}', TRY_CAST(given AS DOUBLE)) <> given LIMIT 1", syntax.String(file), syntax.String(column))
}

// FromFile takes in a file of [ReadFile]. held is the columns that the file has, in the order of those wanted.
func FromFile(file string, held, wanted []resolve.Column) *Intake {
	in := &Intake{Columns: wanted, from: ReadFile(file), place: "row_number() OVER ()", nested: map[string]bool{}}
	for _, column := range held {
		value := syntax.Quote(column.Name)
		if column.Type == "JSON" && !strings.HasPrefix(ident.Lower(wanted[len(in.values)].Type), "json") { // values of mixed kinds
			value = "(" + value + " ->> '$')"
		}
		in.nested[wanted[len(in.values)].Name] = types.KindOf(types.Parse(column.Type, syntax)).IsNested()
		in.values = append(in.values, value)
	}
	return in
}

// FromCells takes in a file with a JSON array on each line: a row's place, and then its values as text.
func FromCells(file string, columns []resolve.Column) *Intake {
	return cells("read_json("+syntax.String(file)+", format = 'newline_delimited', records = false, columns = {cells: 'VARCHAR[]'})", columns)
}

// FromValues takes in rows of text, in which nil is NULL.
func FromValues(rows [][]*string, columns []resolve.Column) *Intake {
	lists := make([]string, len(rows))
	for i, row := range rows {
		items := []string{fmt.Sprintf("'%d'", i+1)}
		for _, value := range row {
			if items = append(items, "NULL"); value != nil {
				items[len(items)-1] = syntax.String(*value)
			}
		}
		lists[i] = "[" + strings.Join(items, ", ") + "]"
	}
	return cells("(SELECT unnest(CAST(["+strings.Join(lists, ", ")+"] AS VARCHAR[][])) AS cells)", columns)
}

func cells(from string, columns []resolve.Column) *Intake {
	in := &Intake{Columns: columns, from: from, place: "CAST(cells[1] AS BIGINT)"}
	for i := range columns {
		in.values = append(in.values, fmt.Sprintf("cells[%d]", i+2))
	}
	return in
}

// Select returns a query for the rows with some typed columns. One that the intake lacks is NULL.
func (in *Intake) Select(columns []resolve.Column) string {
	return in.project(columns, func(value string, column resolve.Column) string { return "CAST(" + value + " AS " + column.Type + ")" })
}

// Texts is [Intake.Select] for another warehouse to cast.
func (in *Intake) Texts(columns []resolve.Column) string {
	return in.project(columns, func(value string, column resolve.Column) string {
		if in.nested[column.Name] {
			value = "to_json(" + value + ")"
		}
		return syntax.Text(value)
	})
}

func (in *Intake) project(columns []resolve.Column, cast func(value string, column resolve.Column) string) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		value := "NULL"
		if n := slices.IndexFunc(in.Columns, func(own resolve.Column) bool { return own.Name == column.Name }); n >= 0 {
			value = in.values[n]
		}
		items[i] = cast(value, column) + " AS " + syntax.Quote(column.Name)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + in.from
}

// Count returns a query for the number of rows.
func (in *Intake) Count() string { return "SELECT COUNT(*) FROM " + in.from }

// Misfit returns a query for the first value of a column that a type of DuckDB's would refuse or round: its place, and its text.
func (in *Intake) Misfit(column int, name string) string {
	lost := "typed IS NULL"
	switch kind := types.KindOf(types.Parse(name, syntax)); {
	case kind.IsNumeric():
		lost += " OR typeof(typed) <> 'FLOAT' AND TRY_CAST(CAST(typed AS VARCHAR) AS DOUBLE) <> TRY_CAST(given AS DOUBLE)"
		if kind == types.Double { // the comparison above is blind to what a double rounds away
			lost += " OR regexp_matches(given, '^-?[0-9]+$') AND TRY_CAST(typed AS HUGEINT) <> TRY_CAST(given AS HUGEINT)"
		}
		if in.Guessed {
			lost += " OR regexp_matches(given, '^0[0-9]')"
		}
	case kind == types.Date:
		lost += " OR TRY_CAST(typed AS TIMESTAMP) <> TRY_CAST(given AS TIMESTAMP)"
	case kind == types.Timestamp || kind == types.TimestampS || kind == types.TimestampMS || kind == types.TimestampNS: // a cast drops an offset
		if lost += ` OR regexp_matches(given, ':[0-9.]+ *[+-][0:]*[1-9]')`; in.Guessed && kind == types.Timestamp {
			lost += ` OR regexp_matches(given, '\.[0-9]{6}0*[1-9]')`
		}
	}
	return fmt.Sprintf("SELECT place, given FROM (SELECT %s AS place, CAST(%s AS VARCHAR) AS given, TRY_CAST(%[2]s AS %s) AS typed FROM %s) WHERE given IS NOT NULL AND (%s) ORDER BY place LIMIT 1",
		in.place, in.values[column], name, in.from, lost)
}
