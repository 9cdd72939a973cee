package seed

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"rocky/parse/config"
)

// conversion gives a value in its standard form, or false if it is not of its kind.
type conversion func(string) (string, bool)

// Standardize rewrites a CSV text that has lines above its header, or local forms of numbers and dates, as [Rows] reads it.
// A column is converted only if all its values are of one kind. Each row stays on its line.
func Standardize(text string, writing config.Writing) (string, error) {
	for range writing.SkipLines {
		_, text, _ = strings.Cut(text, "\n")
	}
	text = strings.Repeat("\n", writing.SkipLines) + text
	conversions := conversionsOf(writing)
	if conversions == nil {
		return text, nil
	}
	var fitting [][]conversion // by column
	columns, err := Rows(text, func(_ int, row []string) {
		for i, value := range row {
			if i == len(fitting) {
				fitting = append(fitting, slices.Clone(conversions))
			}
			fitting[i] = slices.DeleteFunc(fitting[i], func(convert conversion) bool {
				_, fits := convert(value)
				return !fits && value != ""
			})
		}
	})
	if err != nil {
		return "", err
	}
	out := &lineCounter{}
	writer := csv.NewWriter(out)
	writer.Comma = Delimiter(text)
	write := func(line int, row []string) {
		_, _ = out.Write([]byte(strings.Repeat("\n", max(0, line-1-out.lines)))) // a builder takes all
		_ = writer.Write(row)
		writer.Flush()
	}
	var header []string
	for _, column := range columns {
		header = append(header, column.Name)
	}
	write(1+writing.SkipLines, header)
	_, err = Rows(text, func(line int, row []string) {
		for i, value := range row {
			if len(fitting[i]) > 0 && value != "" {
				row[i], _ = fitting[i][0](value)
			}
		}
		write(line, row)
	})
	return out.String(), err
}

type lineCounter struct {
	strings.Builder
	lines int
}

func (c *lineCounter) Write(text []byte) (int, error) {
	c.lines += strings.Count(string(text), "\n")
	return c.Builder.Write(text)
}

func conversionsOf(writing config.Writing) (conversions []conversion) {
	if writing.DateFormat != "" {
		conversions = append(conversions, dates(writing.DateFormat))
	}
	if writing.DecimalMark != "" {
		conversions = append(conversions, numbers(writing.DecimalMark))
	}
	return conversions
}

func dates(format string) conversion {
	layout := time.DateOnly
	if regexp.MustCompile(`%-?[HIklMSTRs]`).MatchString(format) {
		layout = time.DateTime + ".999999"
	}
	return func(value string) (string, bool) {
		t, err := strftime.Parse(format, value)
		return t.UTC().Format(layout), err == nil
	}
}

// numbers takes the other mark, a space or an apostrophe between groups of three digits.
func numbers(mark string) conversion {
	groups := strings.Replace(".,", mark, "", 1) + " '\u00a0\u202f"
	pattern := regexp.MustCompile(`^-?([1-9][0-9]{0,2}([` + groups + `][0-9]{3})+|[0-9]+)([` + mark + `][0-9]+)?$`)
	return func(value string) (string, bool) {
		digits := strings.Map(func(r rune) rune {
			if strings.ContainsRune(groups, r) {
				return -1
			}
			return r
		}, value)
		digits = strings.Replace(digits, mark, ".", 1)
		return digits, pattern.MatchString(value) && (isInteger(digits) || isDouble(digits))
	}
}
