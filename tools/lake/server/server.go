// Package server speaks PostgreSQL's wire protocol for an engine: TLS, SCRAM, simple and extended queries, and COPY.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/xdg-go/scram"

	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/engine"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/table"
)

// Options configure a [Server].
type Options struct {
	ReadOnly    bool
	MaxSessions int
	ScratchMB   int
	// User, if set, is the only name that may log in. Without a Password, nobody is asked for one.
	User, Password string
	// TLS, if set, is required of every client.
	TLS *tls.Config
}

// How long a commit that is under way may take once the server is told to stop.
const shutdownGrace = 30 * time.Second

// A Server serves one catalog, under any database name.
type Server struct {
	Options
	*Metrics
	journal  *journal.Journal
	scram    *scram.Server
	sessions chan struct{} // holds an element for each
	running  sync.Map      // by a session's secret key, the session
}

// New makes a server for a journal, which must have been claimed unless the server only reads.
func New(j *journal.Journal, options Options) (*Server, error) {
	s := &Server{Options: options, journal: j, sessions: make(chan struct{}, options.MaxSessions)}
	s.Metrics = newMetrics(s)
	return s, s.hashPassword()
}

// Serve returns nil once the context ends, or else why the journal stopped. It closes the listener and every session.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(s.journal.Stopped(), stop)()

	// A commit goes on when its client leaves, and for a while when the server does.
	committing, abandon := context.WithCancel(context.Background())
	defer abandon()
	context.AfterFunc(ctx, func() {
		_ = listener.Close()
		time.AfterFunc(shutdownGrace, abandon)
	})
	shared := &engine.Engine{Journal: s.journal, ReadOnly: s.ReadOnly, ScratchMB: s.ScratchMB, Inserted: ducklake.SpareSharedFiles}
	shared.Commit = func(tx *table.Tx) error {
		start := time.Now()
		err := s.journal.Commit(committing, tx, ducklake.Guard)
		s.countCommit(start, err)
		return err
	}

	var tasks sync.WaitGroup
	tasks.Go(func() {
		s.journal.Follow(ctx, func(err error) { slog.Warn("cannot read the catalog's log", "error", err) })
	})
	for ctx.Err() == nil {
		if conn, err := listener.Accept(); err == nil {
			tasks.Go(func() { s.serve(ctx, conn, shared.NewSession()) })
		} else if errors.Is(err, net.ErrClosed) {
			stop()
		} else { // out of file descriptors, perhaps
			slog.Warn("cannot accept a connection", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
	tasks.Wait()
	return context.Cause(s.journal.Stopped())
}
