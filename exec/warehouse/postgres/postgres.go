// Package postgres is the adapter for a PostgreSQL server, version 15 or later.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	emitter "rocky/emit/postgres"
	"rocky/exec/adapter"
	"rocky/parse/config"
)

// Options says which database to open, and how. The PG* variables and the password file fill in what Login lacks.
type Options struct {
	Host, Port, Database string
	config.Login
	// Timeout bounds each attempt to connect.
	Timeout  time.Duration
	ReadOnly bool
	// Beside is for writes that no run could meet. It neither waits for a run nor keeps one out.
	Beside bool
	// Patience is how long to wait for another run to end.
	Patience time.Duration
}

// Warehouse implements [adapter.Warehouse]. Unless it is read only, no other run writes the database until it is closed.
type Warehouse struct {
	config           *pgconn.Config
	readOnly, beside bool
	// control reads the catalog, and holds the run's lock. The channel lends it to one caller at a time.
	control chan *session
}

// ErrLocked reports a database that another run is writing.
var ErrLocked = errors.New("another run is writing to it; wait for that run to end")

// The advisory locks, under the key "rock". A run holds the first. Its sessions share the second,
// so that the next run also waits for a statement that outlives the process or its first connection.
const (
	lockRun = `SELECT pg_advisory_lock(1919902571, 1); SELECT pg_advisory_xact_lock(1919902571, 2)`
	joinRun = `SELECT pg_advisory_lock_shared(1919902571, 2);
		DO $$ BEGIN SET client_connection_check_interval = '1s'; EXCEPTION WHEN invalid_parameter_value THEN END $$;`
)

// prologue makes the server read SQL as the compiler does, and print values that read back exactly.
const prologue = `SET standard_conforming_strings = on; SET DateStyle = ISO; SET extra_float_digits = 3;
	SELECT set_config('search_path', concat_ws(', ', 'public', nullif(current_setting('search_path'), '')), false);`

const (
	defaultTimeout = 10 * time.Second
	// cancelPatience is how long a server has to stop a statement before its connection is cut.
	cancelPatience   = 5 * time.Second
	lockNotAvailable = "55P03"
)

// Open connects to the server.
func Open(ctx context.Context, options Options) (*Warehouse, error) {
	settings, err := configure(options)
	if err != nil {
		return nil, withoutLogin(err, options.Username)
	}
	w := &Warehouse{config: settings, readOnly: options.ReadOnly, beside: options.Beside, control: make(chan *session, 1)}
	lock := ""
	if !w.readOnly && !w.beside {
		lock = fmt.Sprintf("SET LOCAL lock_timeout = %d; %s", max(1, options.Patience.Milliseconds()), lockRun)
	}
	control, err := w.connect(ctx, lock)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == lockNotAvailable {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	w.control <- control
	return w, nil
}

func configure(options Options) (*pgconn.Config, error) {
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for key, value := range map[string]string{"host": options.Host, "port": options.Port, "dbname": options.Database, "user": options.Username, "sslmode": options.SSLMode} {
		if value != "" {
			fmt.Fprintf(&text, "%s='%s' ", key, escape.Replace(value))
		}
	}
	settings, err := pgconn.ParseConfig(text.String())
	if err != nil {
		return nil, err
	}
	settings.Password = cmp.Or(options.Password, settings.Password)
	settings.ConnectTimeout = cmp.Or(options.Timeout, settings.ConnectTimeout, defaultTimeout)
	parameters := settings.RuntimeParams
	parameters["application_name"], parameters["client_encoding"] = cmp.Or(parameters["application_name"], "rocky"), "UTF8"
	if options.ReadOnly {
		parameters["default_transaction_read_only"] = "on"
	}
	settings.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelPatience}
	}
	return settings, nil
}

// withoutLogin drops the settings that pgx quotes before the cause, and the user that the server names.
func withoutLogin(err error, user string) error {
	message := err.Error()
	if start := strings.LastIndex(message, "`:"); start >= 0 {
		message = message[start+len("`:"):]
	}
	message = strings.ReplaceAll(message, `"`+user+`"`, "<username>")
	return errors.New(strings.ReplaceAll(strings.TrimSpace(message), "\n\t", "; "))
}

func (w *Warehouse) connect(ctx context.Context, setup string) (*session, error) {
	conn, err := pgconn.ConnectConfig(ctx, w.config)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), withoutLogin(err, w.config.User))
	}
	s := &session{conn: conn, spellings: map[typeID]string{}}
	if err := conn.Exec(ctx, prologue+setup).Close(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Session implements [adapter.Warehouse].
func (w *Warehouse) Session(ctx context.Context) (adapter.Session, error) {
	if w.readOnly {
		return w.connect(ctx, "")
	}
	if w.beside {
		return w.connect(ctx, emitter.Routines)
	}
	return w.connect(ctx, joinRun+emitter.Routines)
}

// Close implements [adapter.Warehouse].
func (w *Warehouse) Close() error {
	control := <-w.control
	defer func() { w.control <- control }()
	return control.Close()
}
