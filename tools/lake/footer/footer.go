// Package footer describes Parquet files from their footers, in DuckLake's terms. It fetches a footer into an otherwise
// empty file and has DuckDB read that, so types and bounds come out as the client would see them.
package footer

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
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
	if err := checkEnd(tail); err != nil {
		return nil, err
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
	return f, r.withCopy(tail, size, func(local string) error {
		if err := r.describe(ctx, local, f); err != nil || !deletes || f.Rows == 0 {
			return err
		}
		return r.db.QueryRowContext(ctx, "SELECT file_path FROM read_parquet(?) LIMIT 1", local).Scan(&f.DeletesFrom)
	})
}

func checkEnd(tail []byte) error {
	if bytes.HasSuffix(tail, []byte("PARE")) {
		return errors.New("it is encrypted")
	} else if len(tail) < 12 || !bytes.HasSuffix(tail, []byte("PAR1")) {
		return errors.New("it does not end as a Parquet file does")
	}
	return nil
}

// withCopy makes a local file of the size that ends in the tail.
func (r *Reader) withCopy(tail []byte, size int64, use func(local string) error) error {
	standIn, err := os.CreateTemp(r.dir, "*.parquet")
	if err != nil {
		return err
	}
	defer os.Remove(standIn.Name()) //nolint:errcheck // Close removes the folder
	_, err = standIn.WriteAt(tail, max(0, size-int64(len(tail))))
	if err := errors.Join(err, standIn.Close()); err != nil {
		return err
	}
	return use(filepath.ToSlash(standIn.Name()))
}
