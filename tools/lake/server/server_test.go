package server_test

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"rocky/tools/lake/journal"
	"rocky/tools/lake/laketest"
	"rocky/tools/lake/server"
	"rocky/tools/lake/store"
)

func connect(t *testing.T, dsn string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), dsn)
	laketest.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	return conn
}

func serve(t *testing.T, dir string, options server.Options) laketest.Server {
	s, err := store.Open(t.Context(), dir, store.Options{Create: !options.ReadOnly, ReadOnly: options.ReadOnly})
	laketest.Must(t, err)
	return laketest.Serve(t, s, options)
}

// expect runs statements. Their last command tag must be want, or their error contain it.
func expect(t *testing.T, conn *pgx.Conn, sql, want string) {
	t.Helper()
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	if err != nil {
		wantError(t, err, want)
		return
	}
	last := results[len(results)-1]
	if got := last.CommandTag.String(); got != want {
		t.Errorf("%.200s: got %s, want %s", sql, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestSnapshotIsolation(t *testing.T) {
	s := laketest.Start(t)
	a, b := connect(t, s.DSN()), connect(t, s.DSN())
	expect(t, a, "CREATE TABLE t (id BIGINT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 0), (2, 0)", "INSERT 0 2")
	for _, race := range [][3]string{
		{"INSERT INTO t VALUES (3, 0)", "INSERT INTO t VALUES (3, 1)", "unique constraint"},
		{"INSERT INTO t VALUES (4, 0)", "INSERT INTO t VALUES (5, 0)", "COMMIT"},
		{"UPDATE t SET n = 1 WHERE id = 1", "UPDATE t SET n = 2 WHERE id = 1", "concurrent update"},
		{"UPDATE t SET n = 1 WHERE id = 1", "UPDATE t SET n = 2 WHERE id = 2", "COMMIT"},
		{"UPDATE t SET n = 3 WHERE id = 2", "DELETE FROM t WHERE id = 2", "concurrent update"},
		{"DROP TABLE t", "INSERT INTO t VALUES (6, 0)", "concurrent update"},
		{"CREATE TABLE u (a INT)", "CREATE TABLE u (b INT)", "concurrent update"},
		{"INSERT INTO u VALUES (1)", "DROP TABLE u", "concurrent update"},
		{"DROP SCHEMA public CASCADE", "CREATE TABLE v (a INT)", "concurrent update"},
	} {
		expect(t, a, "BEGIN; "+race[0]+"; SELECT 1", "SELECT 1")
		expect(t, b, race[1]+"; SELECT 1", "SELECT 1")
		expect(t, a, "COMMIT", race[2])
	}
	expect(t, a, "BEGIN; SELECT * FROM t", "SELECT 5")
	expect(t, b, "DELETE FROM t; CREATE TABLE late (a INT); INSERT INTO late VALUES (1)", "INSERT 0 1")
	expect(t, a, "SELECT * FROM t", "SELECT 5")
	expect(t, a, "CREATE TABLE IF NOT EXISTS late (a INT); INSERT INTO late VALUES (2); SELECT * FROM late", "SELECT 1")
	expect(t, a, "COMMIT; SELECT * FROM late", "SELECT 2")
}

func TestLoginAndSessionLimit(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	s := serve(t, t.TempDir(), server.Options{User: "lake", Password: "pässword", MaxSessions: 1, TLS: &tls.Config{Certificates: web.TLS.Certificates}})
	for settings, want := range map[string]string{
		"sslmode=disable password=pässword":            "requires TLS",
		"sslmode=require password=wrong":               "28P01",
		"sslmode=require":                              "28P01",
		"sslmode=require password=pässword user=other": "28P01",
	} {
		_, err := pgx.Connect(t.Context(), s.DSN()+" "+settings)
		wantError(t, err, want)
	}
	good := s.DSN() + " sslmode=require password=pässword"
	duck := laketest.NewClient(t) // libpq
	duck.Do("ATTACH '" + good + "' AS pg (TYPE postgres)")
	_, err := pgx.Connect(t.Context(), good)
	wantError(t, err, "53300")
}

func TestReplicaFollowsAndASecondWriterFences(t *testing.T) {
	first := laketest.Start(t)
	writer, replica := connect(t, first.DSN()), connect(t, serve(t, first.Catalog, server.Options{ReadOnly: true}).DSN())
	expect(t, writer, "CREATE TABLE t (a INT); INSERT INTO t VALUES (1); COMMIT; BEGIN; INSERT INTO t VALUES (2)", "INSERT 0 1")
	expect(t, replica, "SELECT * FROM t", "SELECT 1")
	expect(t, replica, "DELETE FROM t", "25006")

	second := connect(t, serve(t, first.Catalog, server.Options{}).DSN())
	if _, err := writer.Exec(t.Context(), "COMMIT"); err == nil {
		t.Error("a fenced server committed")
	}
	if err := first.Stop(); !errors.Is(err, journal.ErrFenced) {
		t.Errorf("the first server ended with %v", err)
	}
	expect(t, second, "INSERT INTO t VALUES (3); SELECT * FROM t", "SELECT 2")
}

func TestDriversCanPrepareAndCopy(t *testing.T) {
	conn, ctx := connect(t, laketest.Start(t).DSN()), t.Context()
	expect(t, conn, "CREATE TABLE t (id BIGINT, s VARCHAR)", "CREATE TABLE")
	const awkward = `'); DROP TABLE t; -- \ $2`
	_, err := conn.Exec(ctx, "INSERT INTO t VALUES ($1, $2)", 1, awkward)
	laketest.Must(t, err)
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"t"}, []string{"id", "s"}, pgx.CopyFromRows([][]any{{2, nil}, {3, ""}}))
	laketest.Must(t, err)
	var id, count int64
	laketest.Must(t, conn.QueryRow(ctx, "SELECT id FROM t WHERE s = $1", awkward).Scan(&id))
	laketest.Must(t, conn.QueryRow(ctx, "SELECT count(s) FROM t WHERE id > $1", 0).Scan(&count))
	if id != 1 || count != 2 {
		t.Errorf("got id %d and count %d", id, count)
	}
	for data, want := range map[string]string{"4\tx\n5\n": "number of fields", "4\t\xff\n": "invalid input"} {
		_, err = conn.PgConn().CopyFrom(ctx, strings.NewReader(data), "COPY t FROM STDIN")
		wantError(t, err, want)
	}
	_, err = conn.PgConn().CopyFrom(ctx, strings.NewReader("PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x7f\xff\xff\xff"), "COPY t FROM STDIN BINARY")
	wantError(t, err, "cut short")
	expect(t, conn, "SELECT * FROM t", "SELECT 3")
}

func TestWhatCannotBeDoneIsRefused(t *testing.T) {
	conn, file := connect(t, laketest.Start(t).DSN()), filepath.Join(t.TempDir(), "private.csv")
	laketest.Must(t, os.WriteFile(file, []byte("a\n1\n"), 0o600))
	expect(t, conn, "CREATE TABLE t (a INT); INSERT INTO t VALUES (1)", "INSERT 0 1")
	for sql, want := range map[string]string{
		"SELECT * FROM read_csv('" + file + "')":                         "disabled",
		"COPY t TO '" + file + "'":                                       "0A000",
		"INSERT INTO t SELECT 2":                                         "0A000",
		"DELETE FROM t RETURNING a":                                      "0A000",
		"WITH x AS (SELECT 1) DELETE FROM t":                             "syntax error",
		"BEGIN ISOLATION LEVEL SERIALIZABLE":                             "0A000",
		"SET search_path = other":                                        "0A000",
		"DELETE FROM t WHERE " + strings.Repeat("(", 100_000):            "nested more than",
		"CREATE TABLE rocklake_checkpoint (name VARCHAR)":                "42501",
		"CREATE TABLE u (a INT UNIQUE)":                                  "0A000",
		"SELECT " + strings.Repeat("(SELECT ", 5000) + "1 FROM t WHERE ": "",
	} {
		_, err := conn.Exec(t.Context(), sql)
		wantError(t, err, want)
	}
	expect(t, conn, "SELECT * FROM t", "SELECT 1")
}

func TestPsql(t *testing.T) {
	if _, err := exec.LookPath("psql"); err != nil {
		t.Skip("psql is not installed")
	}
	s := laketest.Start(t)
	output, err := exec.Command("psql", s.DSN(), "-XAtq", "-c", "CREATE TABLE t (a BIGINT NOT NULL, b BYTEA); INSERT INTO t VALUES (1, 'hi'), (2, NULL)",
		"-c", `\dt`, "-c", `\d t`, "-c", `\l`, "-c", "SELECT a, b FROM t ORDER BY a DESC").CombinedOutput()
	if want := "public|t|table|rocklake\na|bigint||not null|\nb|bytea|||\nrocklake|rocklake|UTF8\n2|\n1|\\x6869\n"; err != nil || string(output) != want {
		t.Errorf("got %s, %v", output, err)
	}
}
