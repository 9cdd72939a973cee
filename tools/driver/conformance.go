package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	duckdbsql "rocky/emit/duckdb"
	postgressql "rocky/emit/postgres"
	"rocky/exec/adapter"
	"rocky/exec/conformance"
	"rocky/exec/warehouse/duckdb"
	"rocky/exec/warehouse/ducklake"
	"rocky/exec/warehouse/generic"
	"rocky/exec/warehouse/postgres"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// WithSubject lends an adapter to the conformance suite, opened as it would be for work beside any run.
func WithSubject(ctx context.Context, d adapter.Driver, settings adapter.Config, use func(conformance.Subject) error) error {
	subject := conformance.Subject{Manifest: d.Manifest, Principal: cmp.Or(settings.Text("principal"), "public")}
	if err := openSubject(ctx, &subject, d, settings); err != nil {
		return fmt.Errorf("cannot open the %s adapter with the settings of --adapter-config: %w", d.Manifest.Name, settings.Redact(err))
	}
	if subject.Warehouse == nil {
		return errors.Join(use(subject), subject.Client.Close())
	}
	return errors.Join(use(subject), subject.Warehouse.Close())
}

func openSubject(ctx context.Context, s *conformance.Subject, d adapter.Driver, settings adapter.Config) (err error) {
	switch {
	case !d.Manifest.Capabilities.Warehouse:
		s.Client, err = d.Open(ctx, settings)
	case d.Open != nil:
		dialect, err := d.Manifest.NewDialect(settings.Text("database"), settings.Text("schema"))
		if err != nil {
			return err
		}
		warehouse, err := generic.Open(ctx, generic.Options{Driver: d, Settings: settings, Dialect: dialect, Writes: true})
		if err != nil {
			return err
		}
		s.Warehouse, s.Client, s.Dialect, s.Home = warehouse, warehouse.Client, dialect, dialect.Home()
	case d.Manifest.Name == "ducklake":
		s.Dialect, s.Home = duckdbsql.Dialect{}, ident.Table{Catalog: ducklake.DefaultCatalog, Schema: "main"}
		s.Warehouse, err = ducklake.Open(ctx, settings, duckdb.Options{Catalog: s.Home.Catalog}, false)
	case d.Manifest.Dialect == "duckdb":
		s.Dialect, s.Home = duckdbsql.Dialect{}, ident.Table{Catalog: duckdb.CatalogName(settings.Text("path")), Schema: "main"}
		s.Warehouse, err = duckdb.Open(ctx, duckdb.Options{Path: settings.Text("path"), Catalog: s.Home.Catalog})
	default:
		if err := settings.Need("host", "database"); err != nil {
			return err
		}
		s.Dialect, s.Home = postgressql.Dialect{}, ident.Table{Catalog: settings.Text("database"), Schema: "public"}
		s.Warehouse, err = postgres.Open(ctx, postgres.Options{
			Host: settings.Text("host"), Port: settings.Text("port"), Database: s.Home.Catalog, Beside: true,
			Login: config.Login{Username: settings.Text("username"), Password: settings.Text("password"), SSLMode: settings.Text("sslmode")},
		})
	}
	return err
}
