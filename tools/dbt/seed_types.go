package dbt

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"rocky/typecheck/types"
)

func isNull(value string) bool {
	value = strings.TrimSpace(value)
	return value == "" || strings.EqualFold(value, "null")
}

var (
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`) })
	offsetPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(:[0-9.]+) *[+-][0:]*[1-9][0-9:]* *$`) })
	isoPattern    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?$`)
	})
)

// numberIn reads a number as dbt does, with separators, a currency's sign or a percent sign.
func numberIn(value string) (digits string, ok bool) {
	if _, err := strconv.ParseFloat(value, 64); err == nil && len(value) < 20 && strings.Trim(value, "-.0123456789") == "" && !strings.ContainsAny(value, "_xX") {
		return value, true // most are plain
	}
	digits, sign := strings.Trim(strings.TrimSpace(value), "%"), ""
	if rest, negative := strings.CutPrefix(digits, "-"); negative {
		digits, sign = rest, "-"
	}
	digits = sign + strings.ReplaceAll(strings.ReplaceAll(strings.Trim(digits, "$€£¥₹"), ",", ""), "_", "")
	return digits, numberPattern().MatchString(digits)
}

func parses(layout, value string) bool {
	_, err := time.Parse(layout, strings.TrimSpace(value))
	return err == nil && !strings.Contains(value, ".")
}

// kindOf returns the first of dbt's types that takes every value of a column.
func (s *seed) kindOf(column int) string {
	all := func(holds func(string) bool) bool {
		return !slices.ContainsFunc(s.rows, func(row []*string) bool { return row[column] != nil && !isNull(*row[column]) && !holds(*row[column]) })
	}
	whole, small := true, true
	switch {
	case all(func(v string) bool {
		digits, ok := numberIn(v)
		x, _ := strconv.ParseFloat(digits, 64)
		whole, small = whole && x == math.Trunc(x) && math.Abs(x) < 1<<63, small && math.Abs(x) <= math.MaxInt32
		return ok
	}):
		if !whole {
			return "float"
		} else if !small {
			return "bigint"
		}
		return "integer"
	case all(func(v string) bool { return parses("2006-1-2", v) }):
		return "date"
	case all(func(v string) bool { return parses("2006-1-2 15:4:5", v) }), all(func(v string) bool { return isoPattern().MatchString(strings.TrimSpace(v)) }):
		return "timestamp"
	case all(func(v string) bool {
		return slices.Contains([]string{"true", "false"}, strings.ToLower(strings.TrimSpace(v)))
	}):
		return "boolean"
	}
	return "text"
}

func (im *importer) seedType(kind string) string {
	names := map[string]string{"float": "double precision"}
	switch im.Target.Type {
	case "duckdb":
		names = map[string]string{"float": "double", "text": "varchar"}
	case "bigquery":
		names = map[string]string{"float": "float64", "text": "string", "integer": "int64", "bigint": "int64", "timestamp": "datetime"}
	case "spark", "databricks":
		names = map[string]string{"float": "double", "text": "string", "integer": "bigint"}
	case "trino":
		names = map[string]string{"float": "double", "text": "varchar"}
	}
	return strings.ToUpper(cmp.Or(names[kind], kind))
}

// settle gives a column the values that dbt's load leaves in it, where rocky's would refuse to round.
// It returns one whose meaning changed.
func (s *seed) settle(column int, t *types.Type, exactNulls bool) (lost string) {
	kind := types.KindOf(t)
	for _, row := range s.rows {
		if row[column] == nil {
			continue
		}
		written := *row[column]
		value := written
		switch {
		case isNull(written) && (!exactNulls || kind != types.Varchar || slices.Contains([]string{"", "null", "NULL", "Null"}, written)):
			row[column], s.changed = nil, s.changed || written != ""
			continue
		case kind == types.Date && len(written) > len(time.DateOnly) && parses(time.DateOnly, written[:len(time.DateOnly)]):
			if value = written[:len(time.DateOnly)]; strings.Trim(written[len(value):], " T:.0Z") != "" {
				lost = cmp.Or(lost, written)
			}
		case kind == types.Timestamp && offsetPattern().MatchString(written):
			value, lost = offsetPattern().ReplaceAllString(written, "$1"), cmp.Or(lost, written)
		case kind.IsNumeric() && len(written) > 1 && written[0] == '0' && written[1] != '.':
			lost = cmp.Or(lost, written)
			fallthrough
		case kind.IsNumeric() && strings.Trim(written, "0123456789") != "":
			if digits, ok := numberIn(written); ok {
				value = digits
			}
			if rounded := round(value, t); rounded != value {
				value, lost = rounded, cmp.Or(lost, written)
			}
		}
		row[column], s.changed = &value, s.changed || value != written
	}
	return lost
}

// round returns a number as an exact type holds it, and any other text as it is.
func round(number string, t *types.Type) string {
	_, fraction, _ := strings.Cut(number, ".")
	if !t.Kind.IsInteger() && (t.Kind != types.Decimal || t.Width == 0) || len(strings.TrimRight(fraction, "0")) <= t.Scale || !numberPattern().MatchString(number) {
		return number
	}
	exact, _ := new(big.Rat).SetString(number) // it has the pattern
	return exact.FloatString(t.Scale)
}
