package lakebench

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// A target is a server under test.
type target struct {
	dsn, dataPath string
	duck          *sql.DB
	// busy is the server's own account of the time that it has spent on statements.
	busy func(context.Context) (time.Duration, error)
}

func (t target) connected(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, t.dsn)
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close(ctx))
}

func (t target) exec(ctx context.Context, statements string) error {
	return t.connected(ctx, func(conn *pgx.Conn) error { return conn.PgConn().Exec(ctx, statements).Close() })
}

func postgres(ctx context.Context, dsn, dataPath string) (target, error) {
	t := target{dsn: dsn, dataPath: dataPath}
	t.busy = func(ctx context.Context) (time.Duration, error) {
		time.Sleep(50 * time.Millisecond) // a backend reports as it exits
		var ms float64
		err := t.connected(ctx, func(conn *pgx.Conn) error {
			return conn.QueryRow(ctx, "SELECT active_time FROM pg_stat_database WHERE datname = current_database()").Scan(&ms)
		})
		return time.Duration(ms * 1e6), err
	}
	return t, t.connected(ctx, func(conn *pgx.Conn) error {
		var durable bool
		err := conn.QueryRow(ctx, "SELECT current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on'").Scan(&durable)
		if err == nil && !durable {
			err = errors.New("PostgreSQL must have fsync and synchronous_commit on")
		}
		return err
	})
}

// A Process is a running rocklake serve.
type Process struct {
	*exec.Cmd
	DSN     string
	metrics string
}

// Start runs a rocklake program on free ports of this machine, and waits until it is ready.
func Start(program string, args ...string) (*Process, error) {
	p := &Process{Cmd: exec.Command(program, append([]string{"serve", "--bind=127.0.0.1:0", "--metrics-bind=127.0.0.1:0", "--log-format=json"}, args...)...)}
	log, logWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.Stderr = logWriter
	if err := errors.Join(p.Start(), logWriter.Close()); err != nil {
		return nil, err
	}
	lines := bufio.NewReader(log)
	line, _ := lines.ReadBytes('\n')
	go func() {
		_, _ = io.Copy(io.Discard, lines)
		_ = log.Close()
	}()
	var ready struct{ Address, Metrics string }
	if json.Unmarshal(line, &ready) != nil || ready.Address == "" {
		p.Kill()
		return nil, fmt.Errorf("rocklake did not start: %s", line)
	}
	p.DSN, p.metrics = "host=127.0.0.1 user=lake port="+strings.TrimPrefix(ready.Address, "127.0.0.1:"), ready.Metrics
	return p, nil
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// Metric returns the value of one line of /metrics.
func (p *Process) Metric(name string) (float64, error) {
	response, err := http.Get("http://" + p.metrics + "/metrics")
	if err != nil {
		return 0, err
	}
	text, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), "\n"+name+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return strconv.ParseFloat(value, 64)
}
