// Package sparksql is what the clients of Spark and of Databricks share, as one engine answers both.
package sparksql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"rocky/exec/adapter"
	"rocky/resolve"
)

// Run sends a statement whose columns are all text, and returns their names and its rows.
type Run func(ctx context.Context, statement string) (names []string, values [][]*string, err error)

// Query has Spark print each value of a query, which is exact for every type.
func Query(ctx context.Context, run Run, query string) (*adapter.Rows, error) {
	rows := &adapter.Rows{}
	if regexp.MustCompile(`(?i)^\s*(SHOW|DESC|EXPLAIN)`).MatchString(query) {
		names, values, err := run(ctx, query)
		for _, name := range names {
			rows.Columns = append(rows.Columns, resolve.Column{Name: name, Type: "string"})
		}
		rows.Values = values
		return rows, err
	}
	const describe = "DESCRIBE QUERY "
	_, described, err := run(ctx, describe+query)
	if refused, ok := errors.AsType[*adapter.StatementError](err); ok {
		refused.Offset = max(-1, refused.Offset-len(describe))
	}
	if err != nil {
		return nil, err
	}
	var aliases, casts []string
	for i, column := range described {
		rows.Columns = append(rows.Columns, resolve.Column{Name: adapter.Text(column[0]), Type: adapter.Text(column[1])})
		aliases, casts = append(aliases, fmt.Sprint("c", i)), append(casts, fmt.Sprintf("CAST(c%d AS STRING) AS c%[1]d", i))
	}
	_, rows.Values, err = run(ctx, "SELECT "+strings.Join(casts, ", ")+" FROM (\n"+query+"\n) AS printed ("+strings.Join(aliases, ", ")+")")
	return rows, err
}

// Refusal places one of Spark's messages in its statement, and leaves out the plan that follows it.
func Refusal(message, statement string) *adapter.StatementError {
	refused := &adapter.StatementError{Offset: -1, Transient: strings.Contains(message, "DELTA_CONCURRENT")}
	if at := regexp.MustCompile(`line (\d+),? pos (\d+)`).FindStringSubmatch(message); at != nil {
		line, _ := strconv.Atoi(at[1]) // they are digits
		column, _ := strconv.Atoi(at[2])
		refused.Offset = adapter.OffsetAt(statement, line, column+1)
	}
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	refused.Message, _, _ = strings.Cut(message, " SQLSTATE")
	return refused
}
