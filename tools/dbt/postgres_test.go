//go:build unix

package dbt_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"rocky/tools/api"
	"rocky/tools/pgtest"
)

const projectOnPostgres = `
-- dbt_project.yml --
name: shop
profile: shop
-- profiles.yml --
shop:
  target: dev
  outputs:
    dev: &dev {type: postgres, host: 127.0.0.1, port: "{{ env_var('PORT') | as_number }}", user: rocky, password: "{{ env_var('DB_PASSWORD') }}", dbname: postgres, schema: dev}
    next: {<<: *dev, schema: next}
-- models/sources.yml --
sources: [{name: raw, tables: [{name: orders}]}]
-- models/kinds.sql --
{{ config(materialized='table') }}
{% set orders = source('raw', 'orders') %}
select '{{ adapter.get_columns_in_relation(orders) | map(attribute="data_type") | join("; ") }}' as types, 0.1::float8 as share,
  '{{ run_query("select distinct kind from " ~ orders ~ " order by 1").columns[0].values() | join if execute }}' as kinds
-- models/writes.sql --
select {{ run_query("select nextval('raw.counter') from " ~ source('raw', 'orders')) | length }} as n
`

func TestPostgresAnswersWithoutBeingWritten(t *testing.T) {
	t.Parallel()
	server, ctx, dir, out := pgtest.Start(t), t.Context(), t.TempDir(), t.TempDir()
	conn := server.Connect(t)
	must(conn.Exec(ctx, "create schema raw; create sequence raw.counter; create table raw.orders (kind varchar(9), total numeric(9, 2)); insert into raw.orders values ('b'), ('a')"))
	if err := txtar.Write(txtar.Parse([]byte(projectOnPostgres)), dir); err != nil {
		t.Fatal(err)
	}
	options, request := at(out), api.ImportRequest{Overwrite: true}
	options.Env = func(name string) (string, bool) {
		value, set := map[string]string{"PORT": server.Port, "DB_PASSWORD": pgtest.Password}[name]
		return value, set
	}
	request.Dir, request.OutputDir = dir, out
	importKinds := func(want string, evaluated int) {
		t.Helper()
		result := must(api.ImportDbt(ctx, options, request))
		got := string(must(os.ReadFile(filepath.Join(out, "models/kinds.sql"))))
		if !strings.Contains(got, "'character varying(9); numeric(9,2)'") || !strings.Contains(got, want) || result.Evaluated != evaluated {
			t.Errorf("evaluated %d nodes to %s", result.Evaluated, got)
		}
		if result.Failed != 1 || !strings.Contains(result.Failures[0].Reason, "read-only") {
			t.Errorf("%+v", result.Failures)
		}
	}
	importKinds("'ab'", 2)
	importKinds("'ab'", 0)
	must(conn.Exec(ctx, "insert into raw.orders values ('c')"))
	importKinds("'abc'", 2)

	must(api.Run(ctx, options, api.RunRequest{}))
	options.Environment = "next"
	must(api.Run(ctx, options, api.RunRequest{}))
	for _, equal := range []bool{true, false} {
		v := must(api.ValidateMigration(ctx, options, api.MigrationRequest{Options: request.Options, RockyProject: out})).Validations[0]
		if v.Rows == nil || v.Rows.Equal != equal {
			t.Errorf("%+v, %+v", v, v.Rows)
		}
		must(conn.Exec(ctx, "update next.kinds set share = 0.2"))
	}
}
