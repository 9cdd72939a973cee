// Package duckdb is the adapter for the embedded DuckDB.
package duckdb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	duckdb "github.com/duckdb/duckdb-go/v2"

	"rocky/exec/adapter"
	"rocky/parse/dialect"
)

// Options says which database to open, and how.
type Options struct {
	// Path is the database's file, or empty for a database in memory.
	Path string
	// Attach, if set, is the statements that attach the catalog, in place of a file.
	Attach string
	// Catalog is the name that SQL knows the database by.
	Catalog  string
	ReadOnly bool
	// Root is the folder in which SQL's relative file names are looked for.
	Root string
	// Isolated is for a database in memory whose SQL nobody asked to run.
	Isolated bool
	// Patience is how long to wait for another process to release the file.
	Patience time.Duration
}

// Warehouse implements [adapter.Warehouse].
type Warehouse struct {
	db      *sql.DB
	catalog string
	// prologue starts each connection.
	prologue string
}

// ErrLocked reports a file that another process holds.
var ErrLocked = errors.New("another program has it open; close that program, or wait for its run to end")

// CatalogName returns the name that DuckDB gives to the database at path.
func CatalogName(path string) string {
	if path == "" {
		return "memory"
	}
	name, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "."), ".")
	if slices.Contains([]string{"main", "temp", "system"}, strings.ToLower(name)) {
		return name + "_db"
	}
	return name
}

// Open opens the database, and creates it unless it is to be read only.
//
// It attaches the file to a database in memory, because the driver reads a path as a URL
// and would take a folder named "100%" or "c#" for something else.
func Open(ctx context.Context, options Options) (*Warehouse, error) {
	if options.Path != "" && !options.ReadOnly {
		if strings.Contains(options.Path, "?") { // it would put its log before the sign, as in a URL
			return nil, errors.New("DuckDB cannot write to a path with ? in it; rename the folder or the file")
		}
		if err := os.MkdirAll(filepath.Dir(options.Path), 0o777); err != nil {
			return nil, err
		}
	}
	// Nothing is downloaded unasked. An extension that the user has installed still loads by itself.
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&errors_as_json=true", nil)
	if err != nil {
		return nil, err
	}
	w := &Warehouse{db: sql.OpenDB(connector), catalog: options.Catalog}
	w.prologue = "USE " + syntax.Quote(w.catalog) + "; SET file_search_path = " + syntax.String(options.Root)
	if err := w.attach(ctx, options); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Warehouse) attach(ctx context.Context, options Options) error {
	attach := "ATTACH ':memory:' AS " + syntax.Quote(w.catalog)
	if options.Isolated {
		attach = isolation + "; " + attach
	}
	if options.Path != "" {
		attach = fmt.Sprintf("SET temp_directory = %s; ATTACH %s AS %s (READ_ONLY %t)",
			syntax.String(options.Path+".tmp"), syntax.String(options.Path), syntax.Quote(w.catalog), options.ReadOnly)
	}
	attach = cmp.Or(options.Attach, attach)
	// The first database goes, so that no model can be built in it and lost.
	const stepAside = "ATTACH ':memory:' AS " + spare + "; USE " + spare + "; DETACH memory"
	_, err := w.db.ExecContext(ctx, stepAside)
	for deadline := time.Now().Add(options.Patience); err == nil; time.Sleep(50 * time.Millisecond) {
		_, err = w.db.ExecContext(ctx, attach+"; "+w.prologue+"; DETACH "+spare)
		if err == nil || !strings.Contains(err.Error(), "Could not set lock") {
			break
		}
		if err = nil; time.Now().After(deadline) {
			return ErrLocked
		}
	}
	return statementError(err, 0)
}

const spare = "_rocky_spare"

var syntax = dialect.DuckDB

func (w *Warehouse) connect(ctx context.Context) (*session, error) {
	conn, err := w.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{conn}
	if _, err := s.Exec(ctx, w.prologue); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Session implements [adapter.Warehouse].
func (w *Warehouse) Session(ctx context.Context) (adapter.Session, error) { return w.connect(ctx) }

// RunScript runs any number of statements, such as a seed file.
func (w *Warehouse) RunScript(ctx context.Context, script string) error {
	s, err := w.connect(ctx)
	if err != nil {
		return err
	}
	_, err = s.Exec(ctx, script)
	return errors.Join(err, s.Close())
}

// Stream yields the rows of a query whose columns are all text.
func (w *Warehouse) Stream(ctx context.Context, query string, columns int) adapter.RowStream {
	return func(yield func([]*string, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		row, targets, wanted := make([]*string, columns), make([]any, columns), true
		for i := range row {
			targets[i] = &row[i]
		}
		err := w.each(ctx, query, func() {
			if wanted = wanted && yield(row, nil); !wanted {
				stop()
			}
		}, targets...)
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}

// IsEmbedded reports whether a session is one of this package's, which can read this machine's files.
func IsEmbedded(s adapter.Session) bool {
	_, embedded := s.(*session)
	return embedded
}

// each is [session.each] on a session of its own.
func (w *Warehouse) each(ctx context.Context, query string, use func(), targets ...any) error {
	s, err := w.connect(ctx)
	if err != nil {
		return err
	}
	return errors.Join(statementError(s.each(ctx, query, use, targets...), 0), s.Close())
}

// Close implements [adapter.Warehouse].
func (w *Warehouse) Close() error { return w.db.Close() }
