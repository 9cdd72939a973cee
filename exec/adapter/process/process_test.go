//go:build unix

package process_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rocky/exec/adapter"
	"rocky/exec/adapter/process"
	"rocky/resolve"
)

// TestMain is also an adapter, whose statement "wait" ends only when it is cancelled.
func TestMain(m *testing.M) {
	if os.Getenv("AS_ADAPTER") == "" {
		os.Exit(m.Run())
	}
	process.Main(adapter.Driver{Manifest: adapter.Manifest{Name: "echo"}, Open: func(context.Context, adapter.Config) (adapter.Client, error) {
		return echo{make(chan struct{})}, nil
	}})
}

type echo struct{ waiting chan struct{} }

func (e echo) Connect(context.Context) (adapter.Conn, error) { return e, nil }
func (echo) Close() error                                    { return nil }

func (e echo) Exec(ctx context.Context, statement string) (int64, error) {
	if statement != "wait" {
		return 0, &adapter.StatementError{Message: statement, Offset: 3, Transient: true}
	}
	close(e.waiting)
	<-ctx.Done()
	return 0, ctx.Err()
}

func (e echo) Query(_ context.Context, query string) (*adapter.Rows, error) {
	<-e.waiting
	return &adapter.Rows{Columns: []resolve.Column{{Name: "a"}, {Name: "b"}}, Values: [][]*string{{&query, nil}}}, nil
}

func connect(t *testing.T, path string, settings adapter.Config) (adapter.Conn, error) {
	client, err := process.Open(t.Context(), path, settings)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = client.Close() })
	return client.Connect(t.Context())
}

func TestCallsRunAtOnceAndCanBeCancelled(t *testing.T) {
	t.Setenv("AS_ADAPTER", "1")
	conn, err := connect(t, os.Args[0], adapter.Config{"password": "canary"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	waited := make(chan error)
	go func() {
		_, err := conn.Exec(ctx, "wait")
		waited <- err
	}()
	rows, err := conn.Query(t.Context(), "two\nlines")
	if cancel(); err != nil || *rows.Values[0][0] != "two\nlines" || rows.Values[0][1] != nil {
		t.Errorf("%v, %v", rows, err)
	}
	if err := <-waited; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	_, err = conn.Exec(t.Context(), "no canary")
	if refused, _ := errors.AsType[*adapter.StatementError](err); refused == nil || *refused != (adapter.StatementError{Message: "no <password>", Offset: 3, Transient: true}) {
		t.Errorf("after a cancel: %#v", err)
	}
}

func script(t *testing.T, capabilities, then string) string {
	path := filepath.Join(t.TempDir(), "rocky-odd")
	text := "#!/bin/sh\nread line\necho '{\"id\": 1, \"result\": {\"name\": \"odd\", \"capabilities\": {" + capabilities + "}}}'\nread line\n" + then
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAChildThatMisbehavesIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"", "exit 7", "the adapter rocky-odd ended with exit status 7, during execute_query"},
		{"", "echo Traceback", `printed "Traceback", which is no JSON-RPC response`},
		{"", `echo '{"id": 9, "result": {}}'`, "answered the request 9, which is not under way"},
		{"", `echo '{"id": 2, "result": {"columns": ["a"], "rows": [[]]}}'`, "row 1 has 0 values for 1 columns"},
		{"", "exec sleep 100", "gave no answer in 2s"},
		{`"concurrent_calls": true`, "exec sleep 100", "gave no answer in 2s"},
	} {
		conn, err := connect(t, script(t, c[0], c[1]), adapter.Config{"timeout_secs": 2})
		if err == nil {
			_, err = conn.Query(t.Context(), "SELECT 1")
		}
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}

func TestANumberKeepsItsDigits(t *testing.T) {
	conn, err := connect(t, script(t, "", `printf '%s\r\n' '{"id": 2, "result": {"columns": ["a"], "rows": [[9007199254740993.10]]}}'`), nil)
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := conn.Query(t.Context(), "SELECT 1"); err != nil || *rows.Values[0][0] != "9007199254740993.10" {
		t.Errorf("%v, %v", rows, err)
	}
}
