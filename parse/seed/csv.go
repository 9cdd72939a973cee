// Package seed finds the columns and the rows of a CSV seed. A column gets a type only if every value survives it.
package seed

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"rocky/parse/ident"
)

// Column is a name from the header, and the type that the values below it allow.
type Column struct {
	Name, Type string
	// Empty is set if it has no value.
	Empty bool
}

// candidate is a type, and the test of a value that comes back from it unchanged.
type candidate struct {
	name  string
	holds func(string) bool
}

// candidates is in order of preference. Text holds every value.
var candidates = [...]candidate{
	{"BOOLEAN", func(v string) bool { return ident.EqualFold(v, "true") || ident.EqualFold(v, "false") }},
	{"BIGINT", isInteger},
	{"DOUBLE", isDouble},
	{"DATE", func(v string) bool { return isTime(time.DateOnly, v) }},
	{"TIMESTAMP", isTimestamp},
}

func isInteger(v string) bool {
	n, err := strconv.ParseInt(v, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == v
}

var decimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`) })

// isDouble lets zeros at the end of a fraction go, and no other digit.
func isDouble(v string) bool {
	n, _ := strconv.ParseFloat(v, 64) // the pattern decides what is a number
	if !decimal().MatchString(v) {
		return false
	}
	if strings.Contains(v, ".") {
		v = strings.TrimSuffix(strings.TrimRight(v, "0"), ".")
	}
	return strconv.FormatFloat(n, 'f', -1, 64) == v
}

// isTimestamp takes a final Z, as a time with no zone is in UTC.
func isTimestamp(v string) bool {
	return isTime(time.DateOnly, v) || !strings.Contains(v, ",") && isTime(time.DateTime, strings.Replace(strings.TrimSuffix(v, "Z"), "T", " ", 1))
}

func isTime(layout, v string) bool {
	t, err := time.Parse(layout, v)
	return err == nil && t.Nanosecond()%int(time.Microsecond) == 0
}

// Rows reads a whole CSV text, whose first row that is not blank is the header, and returns that row's names.
// It gives use each later row that is not blank, with the line on which it starts. The row is reused.
func Rows(text string, use func(line int, row []string)) ([]Column, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = Delimiter(text), -1, true
	columns, err := readHeader(reader)
	if err != nil {
		return nil, err
	}
	headerLine, _ := reader.FieldPos(0)
	for row, err := reader.Read(); !errors.Is(err, io.EOF); row, err = reader.Read() {
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		switch used := len(withoutBlankEnd(row)); {
		case used == 0:
		case used > 1 && len(columns) == 1:
			return nil, fmt.Errorf("line %d has %d values, but the header has 1; if line %d is a title, remove it", line, len(row), headerLine)
		case used > len(columns) || len(row) < len(columns):
			return nil, fmt.Errorf("line %d has %d values, but the header has %d", line, len(row), len(columns))
		default:
			use(line, row[:len(columns)])
		}
	}
	return columns, nil
}

// Columns is [Rows] for the types. An empty value is NULL, which any type holds.
func Columns(text string) ([]Column, error) {
	type findings struct {
		seen     bool
		ruledOut [len(candidates)]bool
	}
	var evidence []findings
	columns, err := Rows(text, func(_ int, row []string) {
		if evidence == nil {
			evidence = make([]findings, len(row))
		}
		for i, value := range row {
			for j := 0; j < len(candidates) && value != ""; j++ {
				evidence[i].seen, evidence[i].ruledOut[j] = true, evidence[i].ruledOut[j] || !candidates[j].holds(value)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	evidence = append(evidence, make([]findings, len(columns)-len(evidence))...)
	for i := range evidence {
		columns[i].Empty = !evidence[i].seen
		if best := slices.Index(evidence[i].ruledOut[:], false); best >= 0 && evidence[i].seen {
			columns[i].Type = candidates[best].name
		}
	}
	return columns, nil
}

// withoutBlankEnd drops what a spreadsheet writes for the unused cells after a table.
func withoutBlankEnd(row []string) []string {
	for len(row) > 0 && strings.TrimSpace(row[len(row)-1]) == "" {
		row = row[:len(row)-1]
	}
	return row
}

// Delimiter returns the one that the header uses most outside quotes. If that uses none, it may be a title,
// and the next line decides, so that a table below it is not taken for one column.
func Delimiter(text string) rune {
	choices := ",;\t|"
	for line := range strings.Lines(text) {
		if strings.Trim(line, ",;\t|\" \n") == "" {
			continue
		}
		var unquoted strings.Builder
		for i, part := range strings.Split(line, `"`) {
			if i%2 == 0 {
				unquoted.WriteString(part)
			}
		}
		count := func(r rune) int { return strings.Count(unquoted.String(), string(r)) }
		best := slices.MaxFunc([]rune(choices), func(a, b rune) int { return count(a) - count(b) })
		if count(best) > 0 {
			return best
		} else if !strings.Contains(choices, "|") {
			break
		}
		choices = ",;\t"
	}
	return ','
}

func readHeader(reader *csv.Reader) (columns []Column, err error) {
	header, err := reader.Read()
	for err == nil && len(withoutBlankEnd(header)) == 0 {
		header, err = reader.Read()
	}
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it has no header")
	} else if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for i, name := range withoutBlankEnd(header) {
		if name = strings.TrimSpace(name); name == "" {
			return nil, fmt.Errorf("column %d has no name in the header", i+1)
		} else if taken[ident.Lower(name)] {
			return nil, fmt.Errorf("the header has %q twice", name)
		}
		taken[ident.Lower(name)], columns = true, append(columns, Column{Name: name, Type: "VARCHAR"})
	}
	return columns, nil
}
