package lakebench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"rocky/tools/lake/client"
)

// A scenario without a name prepares for those after it.
type scenario struct {
	name string
	run  step
}

type step func(context.Context, target) ([]time.Duration, error)

const (
	columns = 10
	tenfold = "i c0, i c1, i c2, i c3, i c4, i::VARCHAR c5, i::VARCHAR c6, i::VARCHAR c7, i::DOUBLE c8, i::DOUBLE c9"
	// What DuckDB sends to list a table's files.
	listing = `COPY (SELECT "table_id", "begin_snapshot", "end_snapshot", "data_file_id", "path", "path_is_relative", "file_size_bytes",
		"footer_size", "row_id_start", "partial_max", "mapping_id" FROM ` + schema + `."ducklake_data_file"
		WHERE "table_id" = '1' AND "begin_snapshot" <= '1000000') TO STDOUT (FORMAT "binary")`
)

func insert(table string, rows int) string {
	return fmt.Sprintf("INSERT INTO lake.%s SELECT %s FROM range(%d) t(i)", table, tenfold, rows)
}

func scenarios(files int) []scenario {
	many := fmt.Sprint(files, " files")
	return []scenario{
		{"", create},
		{"attach", attach},
		{"commit of one inlined row", repeated(40, insert("inlined", 1))},
		{"commit of one inlined row, in the server", serverTime(100, insert("inlined", 1))},
		{"commit of one file", repeated(40, insert("filed", 100))},
		{"commit of one file, in the server", serverTime(100, insert("filed", 100))},
		{"create and drop a table", repeated(10, "CREATE TABLE lake.t (i INT); DROP TABLE lake.t")},
		{"read inlined rows", repeated(40, "SELECT sum(c0) FROM lake.inlined")},
		{"4 writers, 20 commits each", writers(4, 20)},
		{"", register(files)},
		{"list " + many, repeated(3, "SELECT count(*) FROM ducklake_list_files('lake', 'big')")},
		{"list " + many + ", in the server", list(files)},
		{"prune " + many, repeated(3, "SELECT * FROM lake.big WHERE c0 = 5")},
		{"commit of one file beside " + many, repeated(20, insert("filed", 100))},
	}
}

func (t target) attachment() string {
	return client.Attach("lake", t.dsn, t.dataPath, "METADATA_SCHEMA '"+schema+"'")
}

// timed runs a statement some times between attaching and detaching, after once to warm the client's caches.
func (t target) timed(ctx context.Context, times int, statement string) (samples []time.Duration, err error) {
	if _, err := t.duck.ExecContext(ctx, t.attachment()+"; "+statement); err != nil {
		return nil, err
	}
	for i := 0; i < times && err == nil; i++ {
		start := time.Now()
		_, err = t.duck.ExecContext(ctx, statement)
		samples = append(samples, time.Since(start))
	}
	_, detached := t.duck.ExecContext(ctx, "DETACH lake")
	return samples, errors.Join(err, detached)
}

func create(ctx context.Context, t target) ([]time.Duration, error) {
	if err := t.exec(ctx, dropSchema); err != nil {
		return nil, err
	}
	var statements []string
	for _, table := range []string{"big", "inlined", "filed"} {
		statements = append(statements, fmt.Sprintf("CREATE TABLE lake.%s AS SELECT %s FROM range(100) t(i)", table, tenfold))
	}
	return t.timed(ctx, 0, strings.Join(statements, "; "))
}

func attach(ctx context.Context, t target) (samples []time.Duration, err error) {
	for i := 0; i < 10 && err == nil; i++ {
		start := time.Now()
		if _, err = t.duck.ExecContext(ctx, t.attachment()); err == nil {
			samples = append(samples, time.Since(start))
			_, err = t.duck.ExecContext(ctx, "DETACH lake")
		}
	}
	return samples, err
}

func repeated(times int, statement string) step {
	return func(ctx context.Context, t target) ([]time.Duration, error) { return t.timed(ctx, times, statement) }
}

func (t target) busyWith(ctx context.Context, work func() error) (time.Duration, error) {
	before, err := t.busy(ctx)
	if err := errors.Join(err, work()); err != nil {
		return 0, err
	}
	after, err := t.busy(ctx)
	return after - before, err
}

// serverTime covers every statement of a transaction. It takes off what attaching and warming up cost.
func serverTime(times int, statement string) step {
	return func(ctx context.Context, t target) ([]time.Duration, error) {
		var spent [2]time.Duration
		for i, n := range []int{0, times} {
			var err error
			spent[i], err = t.busyWith(ctx, func() error {
				_, err := t.timed(ctx, n, statement)
				return err
			})
			if err != nil {
				return nil, err
			}
		}
		return []time.Duration{(spent[1] - spent[0]) / time.Duration(times)}, nil
	}
}

// list throws the rows away as they come, so that the server waits for the client as little as it can.
func list(files int) step {
	const times = 5
	return func(ctx context.Context, t target) ([]time.Duration, error) {
		spent, err := t.busyWith(ctx, func() error {
			return t.connected(ctx, func(conn *pgx.Conn) error {
				for range times {
					if tag, err := conn.PgConn().CopyTo(ctx, io.Discard, listing); err != nil || tag.RowsAffected() < int64(files) {
						return errors.Join(fmt.Errorf("listed %d files", tag.RowsAffected()), err)
					}
				}
				return nil
			})
		})
		return []time.Duration{spent / times}, err
	}
}

func writers(n, commits int) step {
	return func(ctx context.Context, t target) ([]time.Duration, error) {
		if _, err := t.duck.ExecContext(ctx, t.attachment()+"; SET GLOBAL ducklake_max_retry_count = 100"); err != nil {
			return nil, err
		}
		var all errgroup.Group
		start := time.Now()
		for range n {
			all.Go(func() error {
				_, err := t.duck.ExecContext(ctx, strings.Repeat(insert("filed", 100)+";", commits))
				return err
			})
		}
		err, spent := all.Wait(), time.Since(start)
		_, detached := t.duck.ExecContext(ctx, "DETACH lake")
		return []time.Duration{spent}, errors.Join(err, detached)
	}
}

// register lists files, with statistics for every column, in commits of 1,000. The files themselves do not exist.
func register(files int) step {
	return func(ctx context.Context, t target) ([]time.Duration, error) {
		const firstID, batch = 1_000_000_000, 1000
		for first := 0; first < files; first += batch {
			var entries, statistics []string
			for i := first; i < min(first+batch, files); i++ {
				entries = append(entries, fmt.Sprintf("(%d, 1, 1, NULL, NULL, 'ducklake-%036d.parquet', true, 'parquet', 1000, 50000, 900, %d)", firstID+i, i, 1000*(i+1)))
				for column := range columns {
					statistics = append(statistics, fmt.Sprintf("(%d, 1, %d, 5000, 1000, 0, '%d', '%d')", firstID+i, column+1, 1000*(i+1), 1000*i+1999))
				}
			}
			err := t.exec(ctx, fmt.Sprintf("INSERT INTO %[1]s.ducklake_data_file VALUES %[2]s; INSERT INTO %[1]s.ducklake_file_column_stats VALUES %[3]s",
				schema, strings.Join(entries, ","), strings.Join(statistics, ",")))
			if err != nil {
				return nil, err
			}
		}
		return nil, t.exec(ctx, fmt.Sprintf("VACUUM ANALYZE %[1]s.ducklake_data_file, %[1]s.ducklake_file_column_stats", schema))
	}
}
