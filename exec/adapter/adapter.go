// Package adapter is the SDK: what the runner needs from a warehouse, and the parts to build that from.
//
// An adapter carries statements; the SQL that builds models comes from its [rocky/emit.Dialect]. Most are a [Driver]:
// a [Manifest] that names a dialect, and a [Client] that opens connections. Package generic makes a [Warehouse]
// of those, and package process serves one as a program of its own.
package adapter

import (
	"context"
	"iter"

	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Warehouse is an open warehouse. It is safe for concurrent use.
type Warehouse interface {
	// Session opens a connection of its own.
	Session(ctx context.Context) (Session, error)
	// Catalog reads every relation with its columns.
	Catalog(ctx context.Context) (*resolve.Catalog, error)
	// State reads which schemas and relations exist, and which of them runs have built.
	State(ctx context.Context) (*plan.State, error)
	// Close makes all that was committed durable.
	Close() error
}

// Session is one connection, for one goroutine. Cancelling a call's context stops its statement.
type Session interface {
	Conn
	// Transact commits what work does, or nothing if work fails. Where there are no transactions it only calls work.
	Transact(ctx context.Context, work func() error) error
}

// Conn carries statements. It is all of a connection that a [Client] must provide.
type Conn interface {
	// Exec runs one statement and returns the number of rows that it wrote.
	Exec(ctx context.Context, statement string) (rows int64, err error)
	// Query runs one query and returns all its rows.
	Query(ctx context.Context, query string) (*Rows, error)
	Close() error
}

// Direct is a [Session] whose Query takes only what can be a subquery.
type Direct interface {
	// QueryDirectly runs any statement that gives rows, such as EXPLAIN.
	QueryDirectly(ctx context.Context, statement string) (*Rows, error)
}

// Loader is a [Session] with a faster way than INSERT to take rows.
type Loader interface {
	// Load adds rows that have all of a table's columns, in their order.
	Load(ctx context.Context, table ident.Table, columns []resolve.Column, rows RowStream) error
}

// RowStream yields each value as text, and nil for NULL. A row is valid only until the next.
type RowStream = iter.Seq2[[]*string, error]

// Transact implements [Session.Transact] for a warehouse that takes COMMIT and ROLLBACK after a statement such as BEGIN.
func Transact(ctx context.Context, s Conn, begin string, work func() error) error {
	if _, err := s.Exec(ctx, begin); err != nil {
		return err
	}
	// An interrupt must not leave it unknown whether the transaction took effect.
	ctx = context.WithoutCancel(ctx)
	if err := work(); err != nil {
		_, _ = s.Exec(ctx, "ROLLBACK") // the cause is the error to report
		return err
	}
	_, err := s.Exec(ctx, "COMMIT")
	return err
}

// Rows is a query's result.
type Rows struct {
	Columns []resolve.Column
	// Values holds each value as the warehouse prints it, and nil for NULL.
	Values [][]*string
}

// Text returns one of the values of [Rows], with NULL spelled out.
func Text(value *string) string {
	if value == nil {
		return "NULL"
	}
	return *value
}

// StatementError is a statement that the warehouse refused or could not finish.
type StatementError struct {
	Message string
	// Offset is the byte of the statement that the warehouse blames, or -1.
	Offset int
	// Transient is set if the same statement may well succeed a moment later, on another session.
	Transient bool
}

func (e *StatementError) Error() string { return e.Message }
