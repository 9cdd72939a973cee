package adapter

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"rocky/resolve"
)

// Database is the [Client] of any driver for database/sql.
type Database struct {
	*sql.DB
	// TypeOf, if set, spells a column's type as a CAST would. The default is the driver's name for it, with a decimal's digits.
	TypeOf func(*sql.ColumnType) string
	// Explain, if set, can turn the driver's error into a [StatementError] with a place, or one that is transient.
	Explain func(err error, statement string) error
}

// Connect implements [Client].
func (d *Database) Connect(ctx context.Context) (Conn, error) {
	conn, err := d.Conn(ctx)
	return &databaseConn{conn, d}, err
}

type databaseConn struct {
	*sql.Conn
	of *Database
}

func (c *databaseConn) explain(err error, statement string) error {
	if err == nil || c.of.Explain == nil {
		return err
	}
	return c.of.Explain(err, statement)
}

func (c *databaseConn) Exec(ctx context.Context, statement string) (int64, error) {
	result, err := c.ExecContext(ctx, statement)
	if err != nil {
		return 0, c.explain(err, statement)
	}
	rows, _ := result.RowsAffected() // the runner counts those that a driver cannot
	return max(rows, 0), nil
}

func (c *databaseConn) Query(ctx context.Context, query string) (*Rows, error) {
	rows, err := c.QueryContext(ctx, query)
	if err != nil {
		return nil, c.explain(err, query)
	}
	result, typeOf := &Rows{}, c.of.TypeOf
	if typeOf == nil {
		typeOf = TypeOf
	}
	columns, err := rows.ColumnTypes()
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		result.Columns, targets[i] = append(result.Columns, resolve.Column{Name: column.Name(), Type: typeOf(column)}), &values[i]
	}
	for err == nil && rows.Next() {
		row := make([]*string, len(values))
		err = rows.Scan(targets...)
		for i, value := range values {
			row[i] = Print(value, result.Columns[i].Type)
		}
		result.Values = append(result.Values, row)
	}
	return result, c.explain(errors.Join(err, rows.Err(), rows.Close()), query)
}

// TypeOf is the default of [Database.TypeOf].
func TypeOf(column *sql.ColumnType) string {
	name := column.DatabaseTypeName()
	if digits, scale, known := column.DecimalSize(); known && (name == "DECIMAL" || name == "NUMERIC") {
		return fmt.Sprintf("%s(%d,%d)", name, digits, scale)
	}
	return name
}

// Print gives a driver's value as text that the warehouse can cast back to the type.
func Print(value any, typ string) *string {
	switch value := value.(type) {
	case nil:
		return nil
	case time.Time:
		return new(value.Format(timeLayout(strings.ToUpper(typ))))
	case float64:
		return new(strconv.FormatFloat(value, 'f', -1, 64))
	case []byte:
		if !utf8.Valid(value) {
			return new(hex.EncodeToString(value))
		}
		return new(string(value))
	}
	if kind := reflect.TypeOf(value).Kind(); kind == reflect.Map || kind == reflect.Slice {
		if text, err := json.Marshal(value); err == nil {
			return new(string(text))
		}
	}
	return new(fmt.Sprint(value))
}

func timeLayout(typ string) string {
	const day, clock = "2006-01-02", "15:04:05.999999999"
	switch {
	case typ == "DATE":
		return day
	case typ == "TIME" || strings.HasPrefix(typ, "TIME("):
		return clock
	case strings.Contains(typ, "WITH TIME ZONE") || strings.Contains(typ, "TZ") && !strings.Contains(typ, "NTZ"):
		return day + " " + clock + "-07:00"
	}
	return day + " " + clock
}

// OffsetAt returns the byte of a statement at a line and a character of it, both from 1, or -1.
func OffsetAt(statement string, line, column int) int {
	for offset, character := range statement {
		if line == 1 {
			if column--; column == 0 {
				return offset
			}
		}
		if character == '\n' {
			line--
		}
	}
	return -1
}
