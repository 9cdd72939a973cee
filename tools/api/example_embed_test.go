package api_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	_ "github.com/duckdb/duckdb-go/v2"

	"rocky/exec/adapter"
	"rocky/tools/api"
)

// lent keeps rocky from closing a client that is the program's own.
type lent struct{ *adapter.Database }

func (lent) Close() error { return nil }

// A program builds a project through a warehouse client that it already has.
func Example_ownClient() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	project, err := os.MkdirTemp("", "project")
	check(err)
	defer os.RemoveAll(project) //nolint:errcheck // it is temporary
	check(os.CopyFS(project, fstest.MapFS{
		"rocky.toml":        {Data: []byte("[adapter]\ntype = \"ours\"\ndatabase = \"memory\"")},
		"models/answer.sql": {Data: []byte("SELECT 42 AS n")},
	}))
	db, err := sql.Open("duckdb", "")
	check(err)

	options := api.Options{Drivers: map[string]adapter.Driver{"ours": {
		Manifest: adapter.Manifest{Name: "ours", Dialect: "duckdb", Capabilities: adapter.Capabilities{Warehouse: true, CreateSchema: true, Merge: true}},
		Open: func(context.Context, adapter.Config) (adapter.Client, error) {
			return lent{&adapter.Database{DB: db}}, nil
		},
	}}}
	options.Dir = project
	result, err := api.Run(context.Background(), options, api.RunRequest{})
	check(err)

	var n int
	check(db.QueryRow("SELECT n FROM answer").Scan(&n))
	fmt.Println(result.Status, n)
	// Output: Success 42
}
