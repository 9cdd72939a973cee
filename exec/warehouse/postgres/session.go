package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"rocky/exec/adapter"
	"rocky/resolve"
)

type session struct {
	conn      *pgconn.PgConn
	spellings map[typeID]string
}

type typeID struct {
	oid      uint32
	modifier int32
}

const booleanOID = 16

func (s *session) Close() error {
	_ = s.conn.Close(context.Background()) // the server undoes what a lost connection leaves
	return nil
}

func (s *session) Transact(ctx context.Context, work func() error) error {
	return adapter.Transact(ctx, s, "BEGIN", work)
}

// Exec uses the extended protocol, in which the server refuses a second statement.
func (s *session) Exec(ctx context.Context, statement string) (int64, error) {
	tag, err := s.conn.ExecParams(ctx, statement, nil, nil, nil, nil).Close()
	return tag.RowsAffected(), s.statementError(err, statement)
}

func (s *session) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	rows := &adapter.Rows{}
	reader := s.conn.ExecParams(ctx, query, nil, nil, nil, nil)
	var types []typeID
	for _, field := range reader.FieldDescriptions() {
		rows.Columns, types = append(rows.Columns, resolve.Column{Name: field.Name}), append(types, typeID{field.DataTypeOID, field.TypeModifier})
	}
	for reader.NextRow() {
		row := make([]*string, len(types))
		for i, value := range reader.Values() {
			if value == nil {
				continue
			}
			text := string(value)
			if types[i].oid == booleanOID {
				text = fmt.Sprint(text == "t")
			}
			row[i] = &text
		}
		rows.Values = append(rows.Values, row)
	}
	if _, err := reader.Close(); err != nil {
		return nil, s.statementError(err, query)
	}
	err := s.learn(ctx, types)
	for i, id := range types {
		rows.Columns[i].Type = s.spellings[id]
	}
	return rows, err
}

// learn asks the server how it spells the types that this session has not met.
func (s *session) learn(ctx context.Context, types []typeID) error {
	var unknown []typeID
	var calls []string
	for _, id := range types {
		if _, known := s.spellings[id]; !known {
			unknown, calls = append(unknown, id), append(calls, fmt.Sprintf("(format_type(%d, %d))", id.oid, id.modifier))
		}
	}
	if unknown == nil {
		return nil
	}
	return s.each(ctx, "VALUES "+strings.Join(calls, ", "), func(row [][]byte) {
		s.spellings[unknown[0]], unknown = string(row[0]), unknown[1:]
	})
}

// each passes on the rows of a query as text. A row is valid only during the call.
func (s *session) each(ctx context.Context, query string, use func(row [][]byte)) error {
	reader := s.conn.ExecParams(ctx, query, nil, nil, nil, nil)
	for reader.NextRow() {
		use(reader.Values())
	}
	_, err := reader.Close()
	return err
}

// transientCodes are a failure to serialize, a deadlock, a lock that was not free, and a session that the server ended.
var transientCodes = []string{"40001", "40P01", lockNotAvailable, "57P01", "57P02", "08006"}

// statementError turns the server's position, which counts characters from 1, into a byte offset.
func (s *session) statementError(err error, statement string) error {
	cause, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok && err != nil && s.conn.IsClosed():
		return &adapter.StatementError{Message: "the connection was lost: " + err.Error(), Offset: -1, Transient: true}
	case !ok:
		return err
	}
	refused := &adapter.StatementError{Message: cause.Message, Offset: -1, Transient: slices.Contains(transientCodes, cause.Code)}
	for _, more := range []string{cause.Detail, cause.Hint} {
		if more != "" {
			refused.Message += "; " + more
		}
	}
	left := cause.Position
	for offset := range statement {
		if left--; left == 0 {
			refused.Offset = offset
			break
		}
	}
	return refused
}
