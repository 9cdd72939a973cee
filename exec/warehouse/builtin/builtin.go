// Package builtin lists the adapters that come with rocky, and finds those that do not.
package builtin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/exec/adapter/process"
	"rocky/exec/discovery"
	"rocky/exec/warehouse/clickhouse"
	"rocky/exec/warehouse/databricks"
	"rocky/exec/warehouse/trino"
)

// Manifests is by type.
func Manifests() map[string]adapter.Manifest {
	warehouse := adapter.Capabilities{Warehouse: true, Discovery: true, BatchChecks: true, CreateSchema: true, Merge: true, Sessions: true, ConcurrentCalls: true, Cancel: true}
	transactional, source := warehouse, adapter.Capabilities{Discovery: true}
	transactional.Transactions, transactional.FileLoad = true, true
	postgres := transactional
	postgres.Governance = true
	all := map[string]adapter.Manifest{
		"duckdb":     {Dialect: "duckdb", Capabilities: transactional},
		"ducklake":   {Dialect: "duckdb", Capabilities: transactional, AuthMethods: []string{"password"}},
		"postgres":   {Dialect: "postgres", Capabilities: postgres, AuthMethods: []string{"password", "env"}},
		"trino":      {Dialect: "trino", Capabilities: warehouse, AuthMethods: []string{"token", "oauth_client", "password"}},
		"clickhouse": {Dialect: "clickhouse", Capabilities: warehouse, AuthMethods: []string{"token", "password"}},
		"spark":      {Dialect: "spark", Capabilities: warehouse, AuthMethods: []string{"token"}},
		"databricks": {Dialect: "databricks", Capabilities: warehouse, AuthMethods: []string{"token", "oauth_client"}},
		"snowflake":  {Dialect: "snowflake", Capabilities: warehouse, AuthMethods: []string{"token", "oauth_token", "key_pair", "password"}},
		"fivetran":   {Capabilities: source, AuthMethods: []string{"token"}},
		"manual":     {Capabilities: source},
	}
	for name, m := range all {
		m.Name, m.Version, m.SDKVersion = name, adapter.SDKVersion, adapter.SDKVersion
		all[name] = m
	}
	return all
}

// Driver returns a type of adapter: one of rocky's, or else the program rocky-NAME.
// DuckDB's, DuckLake's and PostgreSQL's have no Open, as they are warehouses by themselves.
func Driver(ctx context.Context, name string) (adapter.Driver, error) {
	manifest, known := Manifests()[name]
	driver := adapter.Driver{Manifest: manifest}
	switch name {
	case "trino":
		driver.Open = trino.Open
	case "clickhouse":
		driver.Open = clickhouse.Open
	case "databricks":
		driver.Open = databricks.Open
	case "fivetran":
		driver.Open = discovery.Fivetran
	case "manual":
		driver.Open = discovery.Manual
	case "spark", "snowflake":
		driver.Open = func(ctx context.Context, settings adapter.Config) (adapter.Client, error) {
			path, err := process.Find(name)
			if err != nil {
				return nil, fmt.Errorf("%w; `make build` puts it beside rocky", err)
			}
			return process.Open(ctx, path, settings)
		}
	}
	if known {
		return driver, nil
	}
	path, err := process.Find(name)
	if err != nil {
		return driver, &UnknownError{name, err}
	}
	return process.Driver(ctx, path)
}

// UnknownError is a name that no adapter has.
type UnknownError struct {
	Name  string
	Cause error
}

func (e *UnknownError) Error() string {
	return fmt.Sprintf("unknown adapter type %q: %v; %s", e.Name, e.Cause, e.Help())
}

// Help names the adapters that there are.
func (e *UnknownError) Help() string {
	return diag.Choices(e.Name, slices.Values(append(slices.Sorted(maps.Keys(Manifests())), process.Installed()...)))
}
