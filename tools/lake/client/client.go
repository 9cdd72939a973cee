// Package client opens the stock DuckDB client of a lake, for tests and benchmarks. It never installs an extension:
// it loads them from the folder that $DUCKDB_EXTENSIONS names, and checks their signatures.
package client

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // the driver
)

// ErrNoExtension says that an extension's file is not in $DUCKDB_EXTENSIONS.
var ErrNoExtension = errors.New("$DUCKDB_EXTENSIONS does not hold the extension")

// Open starts an in-memory DuckDB with the ducklake and postgres_scanner extensions.
func Open() (*sql.DB, error) {
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(Load(db, "ducklake"), Load(db, "postgres_scanner")); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Load loads one more extension.
func Load(db *sql.DB, extension string) error {
	file := filepath.Join(os.Getenv("DUCKDB_EXTENSIONS"), extension+".duckdb_extension")
	if _, err := os.Stat(file); err != nil {
		return fmt.Errorf("%w %s", ErrNoExtension, extension)
	}
	_, err := db.Exec("LOAD " + quote(file))
	return err
}

// Attach is the statement that attaches the lake behind a libpq connection string. Options follow DATA_PATH.
func Attach(name, dsn, dataPath string, options ...string) string {
	options = append([]string{"DATA_PATH " + quote(dataPath)}, options...)
	return fmt.Sprintf("ATTACH %s AS %s (%s)", quote("ducklake:postgres:"+dsn), name, strings.Join(options, ", "))
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
