package duckdb

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	duckdb "github.com/duckdb/duckdb-go/v2"

	"rocky/exec/adapter"
	"rocky/resolve"
)

type session struct{ conn *sql.Conn }

func (s *session) Close() error { return s.conn.Close() }

func (s *session) Transact(ctx context.Context, work func() error) error {
	return adapter.Transact(ctx, s, "BEGIN", work)
}

// Exec reads the count from the statement's result, as the driver reports none for CREATE TABLE AS.
func (s *session) Exec(ctx context.Context, statement string) (count int64, err error) {
	rows, err := s.conn.QueryContext(ctx, statement)
	if err != nil {
		return 0, statementError(err, 0)
	}
	if names, _ := rows.Columns(); slices.Equal(names, []string{"Count"}) && rows.Next() {
		err = rows.Scan(&count)
	}
	return count, errors.Join(err, rows.Err(), rows.Close())
}

// Query has DuckDB print each value, which is exact for every type that it has or will have.
func (s *session) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	result := &adapter.Rows{}
	const describe, asText = "SELECT column_name, column_type FROM (DESCRIBE ", "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ("
	var column resolve.Column
	err := s.each(ctx, describe+query+"\n)", func() { result.Columns = append(result.Columns, column) }, &column.Name, &column.Type)
	if err != nil {
		return nil, statementError(err, len(describe))
	}
	row := make([]*string, len(result.Columns))
	targets := make([]any, len(row))
	for i := range row {
		targets[i] = &row[i]
	}
	err = s.each(ctx, asText+query+"\n)", func() { result.Values = append(result.Values, append([]*string(nil), row...)) }, targets...)
	return result, statementError(err, len(asText))
}

// QueryDirectly has Go print each value, which for a time or a nested value is not as DuckDB would.
func (s *session) QueryDirectly(ctx context.Context, statement string) (*adapter.Rows, error) {
	rows, err := s.conn.QueryContext(ctx, statement)
	if err != nil {
		return nil, statementError(err, 0)
	}
	result := &adapter.Rows{}
	columns, err := rows.ColumnTypes()
	targets := make([]any, len(columns))
	for i, column := range columns {
		result.Columns, targets[i] = append(result.Columns, resolve.Column{Name: column.Name(), Type: column.DatabaseTypeName()}), new(any)
	}
	for err == nil && rows.Next() {
		row := make([]*string, len(targets))
		err = rows.Scan(targets...)
		for i, target := range targets {
			if value := *target.(*any); value != nil {
				row[i] = new(fmt.Sprint(value))
			}
		}
		result.Values = append(result.Values, row)
	}
	return result, errors.Join(err, rows.Err(), rows.Close())
}

// each scans every row of a query into targets, and calls use after each.
func (s *session) each(ctx context.Context, query string, use func(), targets ...any) (err error) {
	rows, err := s.conn.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// statementError unpacks DuckDB's JSON form of an error. prefix is how many bytes stood before the caller's statement.
func statementError(err error, prefix int) error {
	cause, ok := errors.AsType[*duckdb.Error](err)
	if !ok {
		return err
	}
	var detail struct {
		Kind     string `json:"exception_type"`
		Message  string `json:"exception_message"`
		Position string `json:"position"`
		Status   string `json:"status_code"`
	}
	start := max(0, strings.IndexByte(cause.Msg, '{'))
	if json.Unmarshal([]byte(cause.Msg[start:]), &detail) != nil {
		return &adapter.StatementError{Message: cause.Msg, Offset: -1}
	}
	offset, err := strconv.Atoi(detail.Position)
	if offset -= prefix; err != nil || offset < 0 {
		offset = -1
	}
	transient := strings.HasPrefix(detail.Kind, "Transaction") && strings.Contains(strings.ToLower(detail.Message), "conflict") ||
		detail.Kind == "HTTP" && (detail.Status == "429" || strings.HasPrefix(detail.Status, "5"))
	return &adapter.StatementError{Message: detail.Kind + " Error: " + detail.Message, Offset: offset, Transient: transient}
}
