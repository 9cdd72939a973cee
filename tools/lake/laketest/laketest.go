// Package laketest starts a lake's server and its real client for a test.
package laketest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"

	"rocky/tools/lake/client"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/server"
	"rocky/tools/lake/store"
	"rocky/tools/sqllogic"
)

// Server listens on 127.0.0.1, and takes any user and database.
type Server struct {
	Port    string
	Catalog string // its folder, if [Start] made it
	// Stop returns why the server ended, if it did so by itself. The end of the test calls it too.
	Stop func() error
}

// DSN is a libpq connection string.
func (s Server) DSN() string { return "host=127.0.0.1 user=lake dbname=lake port=" + s.Port }

// Start serves a new catalog in a temporary folder, without a password.
func Start(t testing.TB) Server {
	dir := t.TempDir()
	folder, err := store.Open(t.Context(), dir, store.Options{Create: true})
	Must(t, err)
	s := Serve(t, folder, server.Options{})
	s.Catalog = dir
	return s
}

// Serve serves a store, in this process.
func Serve(t testing.TB, s store.Store, options server.Options) Server {
	j, err := journal.Open(t.Context(), s)
	if Must(t, err); !options.ReadOnly {
		Must(t, j.Claim(t.Context()))
	}
	if options.ScratchMB = 256; options.MaxSessions == 0 {
		options.MaxSessions = 64
	}
	srv, err := server.New(j, options)
	Must(t, err)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	Must(t, err)
	ctx, cancel := context.WithCancel(context.Background()) // it must outlive the clients' clean-up
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(srv.Serve(ctx, listener), j.Close()) }()
	stop := sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	t.Cleanup(func() { _ = stop() })
	return Server{Port: fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), Stop: stop}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// A Client is a DuckDB with DuckLake's extensions.
type Client struct {
	*sql.DB
	t testing.TB
}

// NewClient skips the test if the extensions are not in $DUCKDB_EXTENSIONS.
func NewClient(t testing.TB) Client {
	db, err := client.Open()
	if errors.Is(err, client.ErrNoExtension) {
		t.Skip(err)
	}
	Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return Client{db, t}
}

// Do runs statements, which must succeed.
func (c Client) Do(statements ...string) {
	c.t.Helper()
	for _, statement := range statements {
		if _, err := c.Exec(statement); err != nil {
			c.t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Text returns a query's result, with a line for each row and a bar between values.
func (c Client) Text(query string) string {
	c.t.Helper()
	rows, err := sqllogic.Text(c.t.Context(), c, query)
	if err != nil {
		c.t.Fatalf("%s: %v", query, err)
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, "|")
	}
	return strings.Join(lines, "\n")
}

// Want checks a query's result.
func (c Client) Want(query, want string) {
	c.t.Helper()
	if got := c.Text(query); got != want {
		c.t.Fatalf("%s:\ngot  %s\nwant %s", query, got, want)
	}
}
