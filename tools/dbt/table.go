package dbt

import (
	"slices"
	"strconv"

	"rocky/exec/adapter"
	"rocky/tools/dbt/jinja"
	"rocky/typecheck/types"
)

// table is a query's result, as dbt's agate gives it.
type table struct {
	names []string
	rows  [][]any
	// guessed is pinned by a use of the names of a deferred query's columns that only running it can settle.
	guessed *jinja.Origin
}

func (e *evaluation) tableOf(rows *adapter.Rows) table {
	var t table
	kinds := make([]types.Kind, len(rows.Columns))
	for i, c := range rows.Columns {
		t.names, kinds[i] = append(t.names, c.Name), types.KindOf(types.Parse(c.Type, e.im.syntax))
	}
	for _, values := range rows.Values {
		row := make([]any, len(values))
		for i, value := range values {
			if value != nil {
				row[i] = cellOf(*value, kinds[i])
			}
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func cellOf(text string, kind types.Kind) any {
	if n, err := strconv.Atoi(text); err == nil && kind.IsInteger() {
		return n
	}
	if t, ok := jinja.ParseTime(text); ok && (kind == types.Date || kind.IsTimestamp()) {
		return t
	}
	if x, err := strconv.ParseFloat(text, 32); err == nil && kind == types.Float { // Python widens it
		return jinja.Decimal(jinja.Str(x))
	}
	if kind.IsNumeric() {
		return jinja.Decimal(text)
	} else if kind == types.Boolean {
		return text[0] == 't'
	}
	return text
}

func (t table) Items() []any {
	rows := make([]any, len(t.rows))
	for i, row := range t.rows {
		rows[i] = record{t, "", row}
	}
	return rows
}

func (t table) keys() jinja.Tuple {
	if t.guessed != nil && slices.Contains(t.names, "") {
		t.guessed.Pinned = true
	}
	return jinja.Strings(t.names).Items
}

func (t table) Attr(name string) (any, bool) {
	switch name {
	case "rows":
		return record{values: t.Items()}, true
	case "column_names":
		return t.keys(), true
	case "columns":
		columns := make([]any, len(t.names))
		for i, name := range t.names {
			values := make([]any, len(t.rows))
			for j, row := range t.rows {
				values[j] = row[i]
			}
			columns[i] = record{name: name, values: values}
		}
		return record{t, "", columns}, true
	case "print_table":
		return jinja.Fn(func(jinja.Args) any { return nil }), true
	}
	return nil, false
}

// record is a row, a column or the list of either: items that may also have the table's names.
type record struct {
	of     table
	name   string
	values []any
}

func (r record) Items() []any   { return r.values }
func (r record) String() string { return jinja.Repr(jinja.Tuple(r.values)) }

func (r record) Item(name string) (any, bool) {
	if i := slices.Index(r.of.keys(), any(name)); i >= 0 {
		return r.values[i], true
	}
	return nil, false
}

func (r record) Attr(name string) (any, bool) {
	pairs := func() *jinja.Dict {
		dict := new(jinja.Dict)
		for i, key := range r.of.keys() {
			dict.Set(key, r.values[i])
		}
		return dict
	}
	switch name {
	case "name":
		return r.name, r.name != ""
	case "values":
		return jinja.Fn(func(jinja.Args) any { return jinja.Tuple(r.values) }), true
	case "dict":
		return jinja.Fn(func(jinja.Args) any { return pairs() }), true
	case "keys", "items", "get":
		return new(jinja.Run).Attr(pairs(), name), true
	}
	return nil, false
}
