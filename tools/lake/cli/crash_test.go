package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"rocky/tools/lake/client"
	"rocky/tools/lake/laketest"
	"rocky/tools/lake/store"
	"rocky/tools/lakebench"
	"rocky/tools/s3test"
)

// survive stops servers while four sessions commit, and checks each successor: it has every acknowledged commit, and
// no part of any other.
func survive(t *testing.T, rounds int, args ...string) {
	var mu sync.Mutex
	var acknowledged []int64
	server := serve(t, args...)
	for round := range rounds {
		conn, err := pgx.Connect(t.Context(), server.DSN)
		laketest.Must(t, err)
		laketest.Must(t, conn.PgConn().Exec(t.Context(), "CREATE TABLE IF NOT EXISTS a (n BIGINT); CREATE TABLE IF NOT EXISTS b (n BIGINT, pad TEXT)").Close())
		var writers sync.WaitGroup
		busy := make(chan bool, 1<<16)
		for writer := range 4 {
			conn, err := pgx.Connect(t.Context(), server.DSN)
			laketest.Must(t, err)
			writers.Go(func() {
				for n := int64(round*4+writer) << 20; ; n++ {
					// The padding brings on images, so that some kills land in one.
					sql := fmt.Sprintf("INSERT INTO a VALUES (%d); INSERT INTO b VALUES (%[1]d, '%s')", n, strings.Repeat("x", int(n%4)*40_000))
					if conn.PgConn().Exec(t.Context(), sql).Close() != nil {
						return
					}
					mu.Lock()
					acknowledged = append(acknowledged, n)
					mu.Unlock()
					busy <- true
				}
			})
		}
		for range 10 + 7*round {
			<-busy
		}
		old := server
		if round%3 != 2 {
			old.Kill()
		}
		if server = serve(t, args...); round%3 == 2 {
			if _ = old.Wait(); old.ProcessState.ExitCode() != 7 {
				t.Errorf("the fenced server ended with %v", old.ProcessState)
			}
		}
		writers.Wait()

		a, b := numbers(t, server, "a"), numbers(t, server, "b")
		if lost := slices.DeleteFunc(slices.Clone(acknowledged), func(n int64) bool { return slices.Contains(a, n) }); len(lost) > 0 || !slices.Equal(a, b) {
			t.Fatalf("round %d: lost %v; the halves have %d and %d rows", round, lost, len(a), len(b))
		}
	}
}

func numbers(t *testing.T, server *lakebench.Process, table string) []int64 {
	conn, err := pgx.Connect(t.Context(), server.DSN)
	laketest.Must(t, err)
	rows, _ := conn.Query(t.Context(), "SELECT n FROM "+table)
	found, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	laketest.Must(t, err)
	return found
}

func TestKillsAndSecondWritersLoseNothing(t *testing.T) { survive(t, 12, "--catalog", t.TempDir()) }

func exits(t *testing.T, want int, args ...string) string {
	t.Helper()
	command := exec.Command("rocklake", args...)
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != want || strings.Contains(string(output), s3test.Secret) {
		t.Errorf("%v: %v, want %d: %s", args, command.ProcessState, want, output)
	}
	return string(output)
}

func TestConcurrentDuckDBWriters(t *testing.T) {
	duck, server := laketest.NewClient(t), serve(t, "--catalog", t.TempDir())
	duck.Do(client.Attach("lake", server.DSN, t.TempDir()), "SET GLOBAL ducklake_max_retry_count = 100", "SET GLOBAL ducklake_retry_wait_ms = 5", "CREATE TABLE lake.t (id BIGINT)")
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for i := range 10 {
				if _, err := duck.Exec(fmt.Sprintf("INSERT INTO lake.t SELECT range + %d FROM range(%d)", 1000*writer+100*i, 1+i%2*49)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	duck.Want("SELECT count(*), count(DISTINCT id), count(DISTINCT rowid) FROM lake.t", "1020|1020|1020")
	if commits, err := server.Metric(`rocklake_commits_total{outcome="committed"}`); err != nil || commits != 42 {
		t.Errorf("the metrics count %v commits: %v", commits, err)
	}
}

func TestS3(t *testing.T) {
	t.Setenv("ROCKLAKE_S3_ENDPOINT", s3test.Start(t, "lake"))
	t.Setenv("ROCKLAKE_S3_PATH_STYLE", "true")
	survive(t, 3, "--catalog", "s3://lake/crashes/")

	t.Setenv("ROCKLAKE_CATALOG", "s3://lake/catalog")
	exits(t, 3, "verify", "catalog")
	duck, data := laketest.NewClient(t), t.TempDir()
	duck.Do(client.Attach("lake", serve(t).DSN, data), "CREATE TABLE lake.t AS SELECT range id FROM range(100)", "CREATE OR REPLACE TABLE lake.t AS SELECT range id FROM range(50)")
	exits(t, 0, "gc", "apply", "--retain-snapshots=1")
	exits(t, 0, "excise", "apply", "--yes")
	duck.Do("INSERT INTO lake.t VALUES (7)", "CALL ducklake_cleanup_old_files('lake', cleanup_all => true)")
	duck.Do(client.Attach("replica", serve(t, "--read-only").DSN, data))
	duck.Want("SELECT count(*), (SELECT min(snapshot_id) FROM replica.snapshots()) FROM replica.t", "51|2")

	bucket, err := store.OpenBucket(t.Context(), "s3://lake/data/main/t", store.Options{S3PathStyle: true})
	laketest.Must(t, err)
	content, err := os.ReadFile(duck.Text("SELECT data_file FROM ducklake_list_files('lake', 't')"))
	laketest.Must(t, err)
	laketest.Must(t, bucket.WriteAll(t.Context(), "a b.parquet", content, nil))
	if output := exits(t, 0, "rebuild", "--catalog=s3://lake/rebuilt", "--data-path=s3://lake/data"); !strings.Contains(output, "registered rows: 50") {
		t.Error(output)
	}
	exits(t, 0, "verify", "data-files", "--catalog=s3://lake/rebuilt")
	laketest.Must(t, bucket.Delete(t.Context(), "a b.parquet"))
	exits(t, 1, "verify", "data-files", "--catalog=s3://lake/rebuilt")

	exits(t, 3, "verify", "catalog", "--catalog=s3://no-such-bucket")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	exits(t, 4, "verify", "catalog")
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer down.Close()
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	exits(t, 5, "verify", "catalog", "--s3-endpoint", down.URL)
}
