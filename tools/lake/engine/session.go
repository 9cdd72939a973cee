// Package engine runs parsed statements against a journal, with PostgreSQL's rules for transactions.
//
// It runs what DuckLake sends by itself. The queries by which DuckDB discovers tables are recognised and answered from
// the tables' definitions. Any other query goes to a throwaway DuckDB that holds copies of the tables that it names.
package engine

import (
	"context"
	"fmt"
	"io"
	"time"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

// Engine is what sessions share.
type Engine struct {
	Journal  *journal.Journal
	ReadOnly bool
	// Commit makes a transaction durable.
	Commit func(*table.Tx) error
	// Inserted, if set, is called after each statement that adds rows to a table.
	Inserted func(*table.Tx, table.Name)
	// ScratchMB limits the memory of each query that DuckDB runs.
	ScratchMB int
}

// Rows is a result that has not been computed yet.
type Rows struct {
	Columns []table.Column
	// Each passes the rows to emit, which must not keep the slice.
	Each func(emit func([]cell.Value) error) error
}

// A Client is the other end of a session. Its methods return the number of rows.
type Client interface {
	Send(rows *Rows) (int64, error)
	CopyOut(rows *Rows, format *syntax.Copy) (int64, error)
	// CopyIn asks for data, and returns a reader that ends when the client is done.
	CopyIn(columns int, binary bool) (io.Reader, error)
}

// Settings are told to each client, and shown by SHOW.
var Settings = map[string]string{
	"server_version": "15.0", "server_encoding": "UTF8", "client_encoding": "UTF8", "DateStyle": "ISO, MDY",
	"IntervalStyle": "postgres", "TimeZone": "UTC", "integer_datetimes": "on", "standard_conforming_strings": "on",
}

// Status is that of a session's transaction, as the protocol spells it.
type Status byte

// The statuses.
const (
	Idle   Status = 'I'
	Open   Status = 'T'
	Failed Status = 'E'
)

// A Session belongs to one goroutine.
type Session struct {
	*Engine
	Status   Status
	readOnly bool
	tx       *table.Tx // nil until a statement needs a snapshot
	began    time.Time
}

// NewSession starts a session.
func (e *Engine) NewSession() *Session { return &Session{Engine: e, Status: Idle} }

// Abort undoes the transaction. It must follow any error.
func (s *Session) Abort() {
	if s.tx = nil; s.Status == Open {
		s.Status = Failed
	}
}

// Sync commits what was done outside BEGIN and COMMIT.
func (s *Session) Sync() error {
	if s.Status != Idle {
		return nil
	}
	tx := s.tx
	if s.tx, s.readOnly = nil, false; tx == nil || !tx.Wrote() {
		return nil
	}
	return s.Commit(tx)
}

func (s *Session) snapshot(ctx context.Context) error {
	if s.Status == Failed {
		return pgerr.New(pgerr.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")
	}
	if s.tx == nil {
		s.tx, s.began = s.Journal.Begin(ctx), time.Now()
	}
	return nil
}

// Describe returns the columns of a statement's result, if it has one.
func (s *Session) Describe(ctx context.Context, statement syntax.Statement) ([]table.Column, error) {
	rows, err := s.result(ctx, statement)
	if rows == nil {
		return nil, err
	}
	return rows.Columns, nil
}

func (s *Session) result(ctx context.Context, statement syntax.Statement) (*Rows, error) {
	switch statement := statement.(type) {
	case *syntax.Select:
		return s.query(ctx, statement)
	case *syntax.Show:
		return show(statement.Name)
	}
	return nil, nil
}

// Execute runs a statement, and returns its command tag.
func (s *Session) Execute(ctx context.Context, statement syntax.Statement, client Client) (string, error) {
	if finish, ok := statement.(*syntax.Finish); ok {
		commit := finish.Commit && s.Status != Failed
		if s.Status = Idle; commit {
			return "COMMIT", s.Sync()
		}
		s.tx, s.readOnly = nil, false
		return "ROLLBACK", nil
	}
	if s.Status == Failed {
		return "", s.snapshot(ctx)
	}
	switch statement := statement.(type) {
	case *syntax.Begin:
		s.Status, s.readOnly = Open, s.readOnly || statement.ReadOnly
		return "BEGIN", nil
	case *syntax.Ignored:
		return statement.Tag, nil
	case *syntax.Copy:
		if statement.Query != nil {
			return s.send(ctx, "COPY", statement.Query, func(rows *Rows) (int64, error) { return client.CopyOut(rows, statement) })
		}
	case *syntax.Select, *syntax.Show:
		return s.send(ctx, "SELECT", statement, client.Send)
	}
	if s.ReadOnly || s.readOnly {
		return "", pgerr.New(pgerr.ReadOnlyTransaction, "cannot write in a read-only transaction or on a read-only server")
	}
	if err := s.snapshot(ctx); err != nil {
		return "", err
	}
	return s.write(statement, client)
}

func (s *Session) send(ctx context.Context, verb string, statement syntax.Statement, send func(*Rows) (int64, error)) (string, error) {
	rows, err := s.result(ctx, statement)
	if err != nil {
		return "", err
	}
	return counted(verb)(send(rows))
}

func counted(verb string) func(int64, error) (string, error) {
	return func(n int64, err error) (string, error) { return fmt.Sprint(verb, " ", n), err }
}

func (s *Session) write(statement syntax.Statement, client Client) (string, error) {
	switch statement := statement.(type) {
	case *syntax.Insert:
		return counted("INSERT 0")(s.insert(&statement.Into))
	case *syntax.Copy:
		return counted("COPY")(s.copyIn(statement, client))
	case *syntax.Update:
		if statement.Set == nil {
			return counted("DELETE")(s.update(statement))
		}
		return counted("UPDATE")(s.update(statement))
	case *syntax.CreateTable:
		return "CREATE TABLE", s.createTable(statement)
	case *syntax.AlterTable:
		return "ALTER TABLE", s.alterTable(statement)
	case *syntax.DropTable:
		return "DROP TABLE", s.dropTable(statement)
	case *syntax.Schema:
		if statement.Drop {
			return "DROP SCHEMA", s.dropSchema(statement)
		}
		return "CREATE SCHEMA", s.createSchema(statement)
	}
	panic(fmt.Sprintf("no way to run a %T", statement))
}

// lookup finds a name without a schema among the temporary tables, and then in public.
func (s *Session) lookup(name table.Name) (*table.Table, error) {
	if name.Schema == "" {
		if t := s.tx.Table(table.Name{Schema: table.TempSchema, Table: name.Table}); t != nil {
			return t, nil
		}
		name.Schema = "public"
	}
	if t := s.tx.Lookup(name); t != nil {
		return t, nil
	}
	return nil, pgerr.New(pgerr.UndefinedTable, "relation %q does not exist", name)
}
