package footer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// An element is a row of parquet_schema, which lists the tree in preorder.
type element struct {
	Field
	children        int
	logical, repeat string
}

func (r *Reader) describe(ctx context.Context, local string, f *Footer) error {
	rows, err := r.db.QueryContext(ctx, `SELECT name, field_id, coalesce(duckdb_type, ''), coalesce(num_children, 0),
		coalesce(converted_type, logical_type, ''), coalesce(repetition_type, ''), num_rows FROM parquet_schema($1), parquet_file_metadata($1) ORDER BY column_id`, local)
	if err != nil {
		return err
	}
	var elements []*element
	for err == nil && rows.Next() {
		e := new(element)
		err, elements = rows.Scan(&e.Name, &e.ID, &e.duckType, &e.children, &e.logical, &e.repeat, &f.Rows), append(elements, e)
	}
	if err := errors.Join(err, rows.Err(), rows.Close()); err != nil {
		return err
	}
	var leaves []*Field
	for _, e := range elements[1:] {
		if e.children == 0 {
			leaves = append(leaves, &e.Field)
		}
	}
	root, _, err := assemble(elements)
	if err != nil {
		return err
	}
	f.Fields = root.Children
	return r.summarise(ctx, local, leaves)
}

var lakeTypes = map[string]string{
	"TINYINT": "int8", "SMALLINT": "int16", "INTEGER": "int32", "BIGINT": "int64", "UTINYINT": "uint8", "USMALLINT": "uint16",
	"UINTEGER": "uint32", "UBIGINT": "uint64", "FLOAT": "float32", "DOUBLE": "float64", `"NULL"`: "int32",
	"TIMESTAMP WITH TIME ZONE": "timestamptz", "TIME WITH TIME ZONE": "timetz",
}

// assemble builds the first element's tree, without the repeated group inside each list and map.
func assemble(elements []*element) (field *Field, rest []*element, err error) {
	e := elements[0]
	field, rest = &e.Field, elements[1:]
	collection := e.logical == "LIST" || e.logical == "MAP"
	for range e.children {
		if len(rest) == 0 || (rest[0].repeat == "REPEATED") != collection || collection && rest[0].children == 0 {
			return nil, nil, fmt.Errorf("the column %s is a list in a legacy layout", e.Name)
		}
		var child *Field
		if child, rest, err = assemble(rest); err != nil {
			return nil, nil, err
		}
		field.Children = append(field.Children, child)
	}
	switch {
	case collection && e.children == 1:
		field.Type, field.Children = strings.ToLower(e.logical), field.Children[0].Children
	case strings.HasPrefix(e.logical, "Variant"):
		field.Type, field.Children = "variant", nil
	case e.children > 0:
		field.Type = "struct"
	default:
		base, _, _ := strings.Cut(e.duckType, "('") // a geometry may name its reference system
		field.Type = cmp.Or(lakeTypes[base], strings.ToLower(base))
	}
	return field, rest, nil
}

var ordered = regexp.MustCompile(`^(U?(TINY|SMALL|BIG)INT|U?INTEGER|DECIMAL\(\d+,\d+\)|DATE|TIMESTAMP|VARCHAR)$`)

// summarise merges the row groups' statistics. A figure that any group lacks is left out.
func (r *Reader) summarise(ctx context.Context, local string, leaves []*Field) error {
	var figures []string
	var targets []any
	add := func(column int, aggregate, value, typ string, target any) {
		figures = append(figures, fmt.Sprintf("if(bool_and(%[1]s IS NOT NULL) FILTER (column_id = %[2]d), (%[3]s(%[1]s) FILTER (column_id = %[2]d))::%[4]s, NULL)", value, column, aggregate, typ))
		targets = append(targets, target)
	}
	for i, leaf := range leaves {
		add(i, "sum", "total_compressed_size", "BIGINT", &leaf.Bytes)
		add(i, "sum", "num_values - stats_null_count", "BIGINT", &leaf.Values)
		add(i, "sum", "stats_null_count", "BIGINT", &leaf.Nulls)
		if ordered.MatchString(leaf.duckType) {
			// DuckDB shows an unreadable string with escapes, which is no bound, and a catalog cannot hold a NUL.
			bound := `if(%[1]s_is_exact IS NOT false AND NOT regexp_matches(stats_%[1]s_value, '[\\\x00]'), TRY_CAST(stats_%[1]s_value AS %[2]s), NULL)`
			add(i, "min", "("+fmt.Sprintf(bound, "min", leaf.duckType)+")", "VARCHAR", &leaf.Min)
			add(i, "max", "("+fmt.Sprintf(bound, "max", leaf.duckType)+")", "VARCHAR", &leaf.Max)
		}
	}
	return r.db.QueryRowContext(ctx, "SELECT "+strings.Join(figures, ", ")+" FROM parquet_metadata(?)", local).Scan(targets...)
}
