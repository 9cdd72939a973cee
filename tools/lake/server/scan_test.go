package server_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"rocky/tools/lake/laketest"
)

// BenchmarkListing is for profiles. Command lake-bench makes the comparison with PostgreSQL.
func BenchmarkListing(b *testing.B) {
	conn, err := pgconn.Connect(b.Context(), laketest.Start(b).DSN())
	laketest.Must(b, err)
	var rows strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&rows, "%d\t1\t1\t\\N\t\\N\tducklake-%036d.parquet\tt\tparquet\t1\t2\t3\t4\t\\N\t\\N\t\\N\t\\N\n", i, i)
	}
	laketest.Must(b, conn.Exec(b.Context(), `CREATE TABLE files (id int8 PRIMARY KEY, table_id int8, a int8, b int8, c int8, path text, d bool,
		e text, f int8, g int8, h int8, i int8, j int8, k text, l int8, m int8)`).Close())
	_, err = conn.CopyFrom(b.Context(), strings.NewReader(rows.String()), "COPY files FROM STDIN")
	laketest.Must(b, err)
	for b.Loop() {
		_, err := conn.CopyTo(b.Context(), io.Discard, "COPY (SELECT table_id, a, b, id, path, d, g, h, i, m, l FROM files WHERE table_id = '1' AND a <= '9') TO STDOUT BINARY")
		laketest.Must(b, err)
	}
}
