package sqllogic

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// query TYPES [nosort|rowsort|valuesort|connection] [label]
func (s scope) query(ctx context.Context, rec record) error {
	words := append(slices.Clone(rec.words), "", "")
	width, order, label, connection := len(words[1]), words[2], words[3], ""
	if !strings.HasSuffix(order, "sort") {
		connection = order
	}
	conn, err := s.connection(ctx, connection)
	if err != nil {
		return err
	}
	var rows [][]string
	err = conn.run(ctx, s.expand(rec.sql), func(sql string) (err error) {
		rows, err = Text(ctx, conn, sql)
		return err
	})
	if err != nil {
		return err
	}
	if len(rows) > 0 && len(rec.expected) > 0 && len(rows[0]) != width {
		return fmt.Errorf("%d columns, want %d", len(rows[0]), width)
	}
	if order == "rowsort" {
		slices.SortFunc(rows, slices.Compare)
	}
	got := slices.Concat(rows...)
	if order == "valuesort" {
		slices.Sort(got)
	}
	var want []string
	for _, line := range rec.expected {
		want = append(want, strings.FieldsFunc(s.expand(line), func(r rune) bool { return r == '\t' })...)
	}
	if label != "" && want == nil {
		first, _ := s.labelled.LoadOrStore(label, got)
		want = first.([]string)
	}
	if !slices.EqualFunc(got, want, sameValue) {
		return fmt.Errorf("got %.300s, want %.300s", fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
	}
	return nil
}

// A Querier is a database or one of its connections.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

var plainQuery = regexp.MustCompile(`(?i)^\s*(select|from|with|\()`)

// Text returns a result as the format spells it. DuckDB does the spelling wherever the statement can be a subquery.
func Text(ctx context.Context, db Querier, query string) (result [][]string, err error) {
	if query = strings.TrimRight(query, "; \t\n"); plainQuery.MatchString(query) && !strings.Contains(query, ";\n") {
		query = "SELECT COLUMNS(*)::VARCHAR FROM (" + query + "\n)"
	}
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // rows.Err reports it
	columns, _ := rows.Columns()
	for rows.Next() {
		row, targets := make([]string, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = (*spelled)(&row[i])
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		result = append(result, row)
	}
	return result, rows.Err()
}

type spelled string

func (s *spelled) Scan(value any) error {
	switch value {
	case nil:
		*s = "NULL"
	case "":
		*s = "(empty)"
	default:
		*s = spelled(strings.ReplaceAll(fmt.Sprint(value), "\x00", `\0`))
	}
	return nil
}

var truth = map[string]string{"true": "1", "false": "0"}

func sameValue(got, want string) bool {
	if got == strings.TrimSpace(want) || got == want || matchesPattern(got, want) {
		return true
	}
	if digit, ok := truth[got]; ok {
		return digit == want || strings.EqualFold(got, want)
	}
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	inexact := strings.ContainsAny(got+want, ".e")
	return errA == nil && errB == nil && inexact && math.Abs(a-b) <= 1e-6*math.Abs(b)
}

func matchesPattern(text, want string) bool {
	kind, pattern, _ := strings.Cut(want, ":")
	if kind != "<REGEX>" && kind != "<!REGEX>" {
		return false
	}
	matched, err := regexp.MatchString(`(?s)^(?:`+pattern+`)$`, text)
	return err == nil && matched == (kind == "<REGEX>")
}
