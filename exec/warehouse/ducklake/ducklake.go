// Package ducklake is the adapter for a DuckLake: the embedded DuckDB, with a lake attached as its catalog.
package ducklake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/exec/warehouse/generic"
	"rocky/parse/dialect"
)

// DefaultCatalog is the name that SQL knows the lake by.
const DefaultCatalog = "lake"

// Warehouse implements [adapter.Warehouse].
type Warehouse struct {
	*duckdb.Warehouse
	catalog  string
	settings adapter.Config
	// leased keeps other runs out. A lake takes two writers at once, and both would add the same new rows.
	leased *generic.Warehouse

	mu     sync.Mutex
	closed bool
	last   *int64
}

// noLakeYet is in DuckLake's refusal to create a lake for a reader. Such a catalog reads as empty.
const noLakeYet = "creating a new DuckLake is explicitly disabled"

// Open attaches the lake. The settings name a catalog file by "path", or a catalog server by "host". Options.Path is not used.
func Open(ctx context.Context, settings adapter.Config, options duckdb.Options, exclusive bool) (w *Warehouse, err error) {
	w = &Warehouse{catalog: options.Catalog, settings: settings}
	if options.Attach, err = attach(settings, options); err != nil {
		return nil, err
	}
	if w.Warehouse, err = duckdb.Open(ctx, options); err != nil && options.ReadOnly && strings.Contains(err.Error(), noLakeYet) {
		options.Attach = ""
		w.Warehouse, err = duckdb.Open(ctx, options)
	}
	if err != nil || !exclusive {
		return w, settings.Redact(err)
	}
	driver := adapter.Driver{
		Manifest: adapter.Manifest{Dialect: "duckdb", Capabilities: adapter.Capabilities{CreateSchema: true}},
		Open:     func(context.Context, adapter.Config) (adapter.Client, error) { return client{w.Warehouse}, nil },
	}
	d, err := driver.Manifest.NewDialect(w.catalog, "")
	if err == nil {
		w.leased, err = generic.Open(ctx, generic.Options{Driver: driver, Settings: settings, Dialect: d, Writes: true, Exclusive: true, Patience: options.Patience})
	}
	if err != nil {
		return nil, errors.Join(err, w.Warehouse.Close())
	}
	return w, nil
}

type client struct{ *duckdb.Warehouse }

func (c client) Connect(ctx context.Context) (adapter.Conn, error) { return c.Session(ctx) }
func (client) Close() error                                        { return nil }

// attach returns "" for a catalog file that is not there and is only to be read, which then reads as empty.
func attach(settings adapter.Config, options duckdb.Options) (string, error) {
	syntax, catalog, extensions := dialect.DuckDB, settings.Text("path"), []string{"ducklake"}
	if (catalog == "") == (settings.Text("host") == "") {
		return "", errors.New(`the adapter needs either "path", for a catalog file, or "host", for a catalog server`)
	}
	if _, err := os.Stat(catalog); catalog == "" {
		catalog, extensions = "postgres:", append(extensions, "postgres_scanner")
		for _, key := range [][2]string{{"host", "host"}, {"port", "port"}, {"database", "dbname"}, {"username", "user"}, {"sslmode", "sslmode"}} {
			if value := settings.Text(key[0]); value != "" {
				catalog += key[1] + "='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "' "
			}
		}
	} else if err != nil && options.ReadOnly {
		return "", nil
	}
	var script strings.Builder
	for _, name := range extensions {
		if folder := settings.Text("extensions"); folder != "" {
			name = filepath.Join(folder, name+".duckdb_extension")
		}
		fmt.Fprintf(&script, "LOAD %s; ", syntax.String(name))
	}
	if password := settings.Text("password"); password != "" { // DuckDB's errors quote all that stands in ATTACH
		fmt.Fprintf(&script, "CREATE TEMPORARY SECRET (TYPE postgres, PASSWORD %s); ", syntax.String(password))
	}
	fmt.Fprintf(&script, "ATTACH %s AS %s (READ_ONLY %t", syntax.String("ducklake:"+catalog), syntax.Quote(options.Catalog), options.ReadOnly)
	if data := settings.Text("data_path"); data != "" {
		if !strings.Contains(data, "://") && !filepath.IsAbs(data) {
			data = filepath.Join(options.Root, data)
		}
		script.WriteString(", DATA_PATH " + syntax.String(data))
	}
	return script.String() + ")", nil
}

// Snapshot returns the lake's latest, or the one that it had as the warehouse was closed. It is nil if that is not known.
func (w *Warehouse) Snapshot() *int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || w.leased == nil {
		return w.last
	}
	for row, err := range w.Stream(context.Background(), "SELECT CAST(max(snapshot_id) AS VARCHAR) FROM "+dialect.DuckDB.Quote(w.catalog)+".snapshots()", 1) {
		if err == nil {
			id, _ := strconv.ParseInt(*cmp.Or(row[0], new("0")), 10, 64) // it is a BIGINT
			w.last = &id
		}
	}
	return w.last
}

// Close implements [adapter.Warehouse].
func (w *Warehouse) Close() (err error) {
	w.Snapshot()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed = true; w.leased != nil {
		err = w.leased.Close()
	}
	return w.settings.Redact(errors.Join(err, w.Warehouse.Close()))
}
