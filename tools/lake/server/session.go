package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"rocky/tools/lake/engine"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
)

// LevelTrace logs each query's text, which holds users' rows.
const LevelTrace = slog.LevelDebug - 4

type session struct {
	*Server
	engine  *engine.Session
	conn    net.Conn
	wire    io.ReadWriter // conn, perhaps under TLS
	backend *pgproto3.Backend
	out     []byte
	broken  error // why nothing more can be sent or received
	cancel  atomic.Pointer[context.CancelFunc]

	// The extended protocol.
	prepared map[string]*prepared
	portals  map[string]*portal
	skipping bool // after an error, until Sync
}

func (s *Server) serve(ctx context.Context, conn net.Conn, e *engine.Session) {
	defer conn.Close() //nolint:errcheck // there is nobody to tell
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a session panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	c := &session{Server: s, engine: e, conn: conn, prepared: map[string]*prepared{}, portals: map[string]*portal{}}
	// Stopping ends the next read, and not the connection: the reply to a commit must still get out.
	defer context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(shutdownGrace + time.Second))
	})()
	tooSlow := time.AfterFunc(loginTimeout, func() { _ = conn.Close() })
	leave, err := c.admit()
	if tooSlow.Stop(); err != nil {
		if refusal, ok := errors.AsType[*pgerr.Error](err); ok {
			slog.Warn("refused a connection", "client", conn.RemoteAddr(), "reason", err)
			s.refusals.WithLabelValues(string(refusal.Code)).Inc()
			c.sendError("FATAL", err)
			_ = c.flush()
		}
		return
	}
	defer leave()
	slog.Debug("session began", "client", conn.RemoteAddr())
	for c.ready(); c.flush() == nil; {
		for waiting := false; !waiting && c.broken == nil; {
			if message, err := c.receive(); err == nil {
				start := time.Now()
				waiting = c.handle(ctx, message)
				s.querySeconds.Observe(time.Since(start).Seconds())
			}
		}
	}
	slog.Debug("session ended", "client", conn.RemoteAddr(), "reason", c.broken)
}

func (c *session) receive() (message pgproto3.FrontendMessage, err error) {
	if c.broken == nil {
		message, c.broken = c.backend.Receive()
	}
	if _, tooLong := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](c.broken); tooLong {
		c.broken = nil
		c.sendError("FATAL", pgerr.New(pgerr.ProgramLimitExceeded, "a message may hold at most %d MiB", maxSessionMessage>>20))
		c.broken = errors.Join(c.flush(), io.ErrShortBuffer)
	}
	return message, c.broken
}

func (c *session) interrupt() {
	if cancel := c.cancel.Load(); cancel != nil {
		(*cancel)()
	}
}

// handle reports whether the client is now waiting for the replies.
func (c *session) handle(ctx context.Context, message pgproto3.FrontendMessage) (waiting bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.cancel.Store(&cancel)
	switch message := message.(type) {
	case *pgproto3.Terminate:
		c.broken = io.EOF
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail: // what is left of a COPY that failed
	case *pgproto3.Query:
		c.report(c.simpleQuery(ctx, message.String))
		c.ready()
		return true
	case *pgproto3.Sync:
		c.report(c.engine.Sync())
		c.ready()
		return true
	case *pgproto3.Flush:
		return true
	default:
		if !c.skipping {
			err := c.extended(ctx, message)
			c.report(err)
			c.skipping = err != nil
		}
	}
	return false
}

func (c *session) report(err error) {
	if err != nil {
		c.engine.Abort()
		c.errors.WithLabelValues(string(pgerr.CodeOf(err))).Inc()
		slog.Debug("statement failed", "client", c.conn.RemoteAddr(), "sqlstate", pgerr.CodeOf(err))
		c.sendError("ERROR", err)
	}
}

func (c *session) sendError(severity string, err error) {
	c.send(&pgproto3.ErrorResponse{Severity: severity, SeverityUnlocalized: severity, Code: string(pgerr.CodeOf(err)), Message: err.Error()})
}

func (c *session) ready() {
	if c.skipping = false; c.engine.Status != engine.Open {
		clear(c.portals)
	}
	c.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.engine.Status)})
}

func parse(ctx context.Context, sql string) ([]syntax.Statement, error) {
	if slog.Log(ctx, LevelTrace, "query", "sql", sql); !utf8.ValidString(sql) {
		return nil, pgerr.New(pgerr.InvalidText, `invalid byte sequence for encoding "UTF8"`)
	}
	return syntax.Parse(sql)
}

// simpleQuery runs statements as one transaction, unless they say otherwise.
func (c *session) simpleQuery(ctx context.Context, sql string) error {
	statements, err := parse(ctx, sql)
	if err == nil && statements == nil {
		c.send(&pgproto3.EmptyQueryResponse{})
	}
	for i, statement := range statements {
		var tag string
		if err == nil {
			tag, err = c.engine.Execute(ctx, statement, &reply{session: c, describe: true})
		}
		if err == nil && i == len(statements)-1 {
			err = c.engine.Sync()
		}
		if err != nil {
			break
		}
		c.complete(tag)
	}
	return err
}
