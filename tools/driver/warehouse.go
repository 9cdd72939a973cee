package driver

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"time"

	"rocky/artifacts/diag"
	"rocky/emit"
	duckdbsql "rocky/emit/duckdb"
	postgressql "rocky/emit/postgres"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/exec/warehouse/ducklake"
	"rocky/exec/warehouse/postgres"
	"rocky/parse/dialect"
)

// lockPatience is how long a run waits for another process to release the warehouse.
const lockPatience = 5 * time.Second

func (p *Project) isDuckDB() bool { return p.Adapter.Type == "duckdb" }

// databaseFile returns the path of a DuckDB file, or "" for any other warehouse.
func (p *Project) databaseFile() string {
	if !p.isDuckDB() || p.Adapter.Path == "" || p.Adapter.Path == ":memory:" {
		return ""
	}
	return p.Abs(p.Adapter.Path)
}

func (p *Project) defaultCatalog() string {
	if p.isDuckDB() {
		return duckdb.CatalogName(p.databaseFile())
	}
	if p.isLake() {
		return ducklake.DefaultCatalog
	}
	return cmp.Or(p.Adapter.Database, p.Adapter.ProjectID)
}

// Dialect returns what writes the warehouse's statements.
func (p *Project) Dialect() (emit.Dialect, error) {
	var d emit.Dialect
	var product string
	switch {
	case p.isDuckDB() || p.isLake():
		d, product = duckdbsql.Dialect{}, "DuckDB"
	case p.isPostgres():
		d, product = postgressql.Dialect{}, "PostgreSQL"
	case p.noDriver != nil:
		return nil, p.noDriver
	case p.isGeneric():
		d, product = p.templated, p.Adapter.Type
	default:
		return p.thawedDialect()
	}
	if d.Syntax() != p.Settings.Dialect {
		return nil, fmt.Errorf("models in the %s dialect cannot be built on %s", p.Settings.Dialect.Name, product)
	}
	return d, nil
}

// Access is what a connection is for.
type Access uint8

const (
	// Write creates the database if it does not exist.
	Write Access = iota
	// Read never creates it: one that does not exist reads as empty.
	Read
	// Scratch is an empty database in memory, under the warehouse's name.
	Scratch
	// Beside is for writes to schemas that no run knows of.
	Beside
)

// Connect opens the warehouse.
func (p *Project) Connect(ctx context.Context, access Access) (adapter.Warehouse, error) {
	if held := p.held; held != nil {
		p.held = nil
		return held, nil
	}
	return p.connect(ctx, access, lockPatience)
}

func (p *Project) connect(ctx context.Context, access Access, patience time.Duration) (adapter.Warehouse, error) {
	if _, err := p.Dialect(); err != nil && access != Scratch {
		return nil, err
	}
	if ungoverned := p.Ungoverned(); ungoverned != nil && access == Write {
		return nil, ungoverned
	}
	if p.isLake() && access != Scratch {
		return p.openLake(ctx, access, patience)
	}
	if p.isGeneric() && access != Scratch {
		return p.openGeneric(ctx, access, patience)
	}
	if p.isPostgres() && access != Scratch {
		return p.openPostgres(ctx, access, patience)
	}
	options := duckdb.Options{Path: p.databaseFile(), Catalog: p.Settings.Catalog, ReadOnly: access == Read, Root: p.Root, Patience: patience}
	if access == Scratch || access == Read && !p.databaseExists() {
		options.Path = ""
	}
	warehouse, err := duckdb.Open(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", p.Destination(), err)
	}
	return warehouse, nil
}

func (p *Project) databaseExists() bool {
	return p.databaseFile() != "" && p.Stamp(p.databaseFile()).Size > 0
}

func (p *Project) openPostgres(ctx context.Context, access Access, patience time.Duration) (adapter.Warehouse, error) {
	if !p.hasServer() {
		problem := diag.New(diag.BadConfig, p.Config.Locate("adapter", p.Adapter.Name(), "type"), "the adapter %q needs a host and a database", p.Adapter.Name())
		return nil, diag.List{problem.WithHelp("set them in rocky.toml, or export PGHOST and PGDATABASE")}
	}
	settings := p.Config.Adapters[p.Adapter.Name()]
	login, unset := p.Config.Login(settings, p.Options.Env)
	if unset != nil {
		return nil, unset
	}
	warehouse, err := postgres.Open(ctx, postgres.Options{
		Host: p.Adapter.Host, Port: fmt.Sprint(p.Adapter.Port), Database: p.Adapter.Database, Login: login,
		Timeout: time.Duration(settings.TimeoutSeconds) * time.Second, ReadOnly: access == Read, Beside: access == Beside, Patience: patience,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", p.Destination(), err)
	}
	return warehouse, nil
}

func (p *Project) isLake() bool { return p.Adapter.Type == "ducklake" }

func (p *Project) openLake(ctx context.Context, access Access, patience time.Duration) (adapter.Warehouse, error) {
	settings, err := p.secrets(p.Adapter.Name())
	if err != nil {
		return nil, err
	}
	lake, err := ducklake.Open(ctx, settings, duckdb.Options{Catalog: p.Settings.Catalog, ReadOnly: access == Read, Root: p.Root, Patience: patience}, access == Write)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", p.Destination(), err)
	}
	if access == Write {
		p.lake = lake
	}
	return lake, nil
}

func (p *Project) isPostgres() bool { return p.Adapter.Type == "postgres" }

// hasServer reports whether the project names a server that can tell of its sources.
func (p *Project) hasServer() bool {
	if p.isGeneric() { // the programs on PATH say for themselves where they connect
		return p.noDriver == nil && p.Settings.Dialect == p.templated.Syntax() && (p.Adapter.Host+p.Adapter.Account != "" || dialect.Named(p.Adapter.Type) == nil)
	}
	return p.isLake() && p.Settings.Dialect == dialect.DuckDB || p.isPostgres() && p.Adapter.Host != "" && p.Adapter.Database != "" && p.Settings.Dialect == dialect.Postgres
}

// serverAddress tells apart hosts, ports and databases. It is empty for a warehouse of another kind.
func (p *Project) serverAddress() string {
	if p.isGeneric() || p.isLake() {
		return p.genericAddress()
	}
	if !p.isPostgres() {
		return ""
	}
	return net.JoinHostPort(p.Adapter.Host, fmt.Sprint(p.Adapter.Port)) + "/" + p.Adapter.Database
}

// catalogSubject is the name under which the warehouse's catalog is remembered.
func (p *Project) catalogSubject() string { return cmp.Or(p.serverAddress(), p.Adapter.Path) }
