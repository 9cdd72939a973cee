// Package footer describes Parquet files from their footers, in DuckLake's terms. It fetches a footer into an otherwise
// empty file and has DuckDB read that, so types and bounds come out as the client would see them.
package footer

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // the driver

	"rocky/tools/lake/store"
)

// A Footer describes a file.
type Footer struct {
	Rows, Size int64 // the size is the footer's own
	Fields     []*Field
	// A file of deletes names the data file that it applies to.
	DeletesFrom string
}

// A Field is a column, or a part of one.
type Field struct {
	Name, Type string
	ID         sql.NullInt64
	Children   []*Field

	// A leaf's statistics. Bounds are kept only for types whose order is beyond doubt.
	Bytes, Values, Nulls sql.NullInt64
	Min, Max             sql.NullString

	duckType string
}

// A Reader must be closed.
type Reader struct {
	files *store.Files
	db    *sql.DB
	dir   string
}

// NewReader starts DuckDB.
func NewReader(files *store.Files) (r *Reader, err error) {
	r = &Reader{files: files}
	if r.db, err = sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false&enable_external_file_cache=false"); err == nil {
		r.dir, err = os.MkdirTemp("", "rocklake")
	}
	return r, err
}

// Close removes the reader's temporary files.
func (r *Reader) Close() error { return errors.Join(r.db.Close(), os.RemoveAll(r.dir)) }

// Read may be called from several goroutines.
func (r *Reader) Read(ctx context.Context, path string, size int64) (*Footer, error) {
	const guess, trailer = 64 << 10, 8
	tail, err := r.files.Tail(ctx, path, max(0, size-guess))
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(string(tail), "PARE") {
		return nil, errors.New("it is encrypted, and only the catalog held its key")
	} else if len(tail) < 2*trailer || !strings.HasSuffix(string(tail), "PAR1") {
		return nil, errors.New("it does not end as a Parquet file does")
	}
	f := &Footer{Size: int64(binary.LittleEndian.Uint32(tail[len(tail)-trailer:]))}
	deletes, offset := strings.HasSuffix(path, "-delete.parquet"), max(0, size-f.Size-trailer)
	if deletes {
		offset = 0 // the path of its data file is among its rows
	}
	if size-offset > int64(len(tail)) {
		if tail, err = r.files.Tail(ctx, path, offset); err != nil {
			return nil, err
		}
	}
	standIn, err := os.CreateTemp(r.dir, "*.parquet")
	if err != nil {
		return nil, err
	}
	defer os.Remove(standIn.Name()) //nolint:errcheck // Close removes the folder
	_, err = standIn.WriteAt(tail, max(0, size-int64(len(tail))))
	if err := errors.Join(err, standIn.Close()); err != nil {
		return nil, err
	}
	local := filepath.ToSlash(standIn.Name())
	if err := r.describe(ctx, local, f); err != nil || !deletes || f.Rows == 0 {
		return f, err
	}
	return f, r.db.QueryRowContext(ctx, "SELECT file_path FROM read_parquet(?) LIMIT 1", local).Scan(&f.DeletesFrom)
}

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
