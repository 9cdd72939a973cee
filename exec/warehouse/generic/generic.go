// Package generic makes a warehouse of any [adapter.Client]. What it must know it asks in the SQL of the dialect's templates.
// It gives each session names of its own to build under, and keeps a second run out with a lease.
package generic

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"rocky/emit/standard"
	"rocky/emit/templated"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/resolve"
)

// Options says how to open a warehouse.
type Options struct {
	Driver   adapter.Driver
	Settings adapter.Config
	Dialect  templated.Dialect
	// Writes is set if sessions will build. Exclusive keeps other runs out too, and waits for them as long as Patience.
	Writes, Exclusive bool
	Patience          time.Duration
}

// Warehouse implements [adapter.Warehouse].
type Warehouse struct {
	Options
	Client adapter.Client
	lease  *lease
	// recording is held over a write to the ledger, as tables in a lake refuse two at once.
	recording sync.Mutex
}

// Open connects.
func Open(ctx context.Context, options Options) (*Warehouse, error) {
	client, err := options.Driver.Open(ctx, options.Settings)
	if err != nil {
		return nil, options.Settings.Redact(err)
	}
	w := &Warehouse{Options: options, Client: client}
	if options.Writes {
		err = w.with(ctx, func(s *session) error {
			return s.all(ctx, w.Dialect.Fill("create_schema", w.Dialect.Holes(w.Dialect.Own(""))...))
		})
	}
	if err == nil && options.Exclusive {
		w.lease, err = w.acquire(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return w, nil
}

// Close implements [adapter.Warehouse].
func (w *Warehouse) Close() error {
	return w.Settings.Redact(errors.Join(w.lease.release(), w.Client.Close()))
}

// Session implements [adapter.Warehouse].
func (w *Warehouse) Session(ctx context.Context) (adapter.Session, error) {
	s, err := w.connect(ctx)
	if err != nil {
		return nil, err
	}
	if loader, loads := s.conn.(adapter.Loader); loads && w.Driver.Manifest.Capabilities.FileLoad {
		return loadingSession{s, loader}, nil
	}
	return s, nil
}

func (w *Warehouse) connect(ctx context.Context) (*session, error) {
	conn, err := w.Client.Connect(ctx)
	if err != nil {
		return nil, w.Settings.Redact(err)
	}
	s := &session{w, conn, newTag(time.Now())}
	if err := s.all(ctx, w.Dialect.Fill("start_session", w.Dialect.Holes(w.Dialect.Home())...)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return s, nil
}

func (w *Warehouse) with(ctx context.Context, use func(*session) error) error {
	s, err := w.connect(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

// tagPrefix starts a session's tag. The time follows, and chance fills it to the length of [templated.SessionMark].
const tagPrefix = "rocky_tmp_"

func newTag(now time.Time) string {
	const lowest = 36 * 36 * 36 * 36
	return tagPrefix + strconv.FormatInt(now.Unix(), 36) + strconv.FormatInt(lowest+rand.Int64N(35*lowest), 36) + "_"
}

// stagedAt returns when the session began that gave a relation its name.
func stagedAt(name string) (began time.Time, isStaged bool) {
	_, tag, _ := strings.Cut(ident.Lower(name), tagPrefix)
	seconds, err := strconv.ParseInt(tag[:min(6, len(tag))], 36, 64)
	return time.Unix(seconds, 0), err == nil && len(tag) > 11 && tag[11] == '_'
}

type session struct {
	w    *Warehouse
	conn adapter.Conn
	tag  string
}

func (s *session) Close() error { return s.conn.Close() }

func (s *session) Transact(ctx context.Context, work func() error) error {
	if begin := s.w.Dialect.One("begin"); begin != "" {
		return adapter.Transact(ctx, s, begin, work)
	}
	return work()
}

func (s *session) own(statement string) string {
	return strings.ReplaceAll(statement, templated.SessionMark, s.tag)
}

func (s *session) Exec(ctx context.Context, statement string) (int64, error) {
	if err := s.w.lease.lost(); err != nil {
		return 0, err
	}
	if s.writesLedger(statement) {
		s.w.recording.Lock()
		defer s.w.recording.Unlock()
	}
	rows, err := s.conn.Exec(ctx, s.own(statement))
	return rows, s.w.Settings.Redact(err)
}

func (s *session) writesLedger(statement string) bool {
	words := strings.SplitN(statement, " ", 4)
	return !s.w.Dialect.Has("begin") && len(words) == 4 && (words[0] == "INSERT" || words[0] == "DELETE") &&
		strings.Contains(words[2], standard.Ledger("").Schema) && !strings.Contains(words[2], templated.SessionMark)
}

func (s *session) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	rows, err := s.conn.Query(ctx, s.own(query))
	if err != nil {
		return nil, s.w.Settings.Redact(err)
	}
	for i := range rows.Columns {
		rows.Columns[i].Type = s.w.mapType(rows.Columns[i].Type)
	}
	return rows, nil
}

func (w *Warehouse) mapType(name string) string {
	if mapped, known := w.Driver.Manifest.Types[ident.Lower(name)]; known {
		return mapped
	}
	return name
}

func (s *session) all(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := s.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

type loadingSession struct {
	*session
	loader adapter.Loader
}

func (s loadingSession) Load(ctx context.Context, table ident.Table, columns []resolve.Column, rows adapter.RowStream) error {
	table.Name = s.own(table.Name)
	return s.w.Settings.Redact(s.loader.Load(ctx, table, columns, rows))
}
