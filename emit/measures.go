package emit

import (
	"fmt"
	"strings"

	"rocky/parse/config"
)

// measure writes one of a pipeline's checks, which report a number whether or not they hold.
func (w *testWriter) measure() (check Check, measure string) {
	value, holds, reference, from := "COUNT(*)", "<=", w.literal(w.Max), " FROM "+w.rows
	switch w.Type {
	case config.RowCountCheck:
		holds, reference, measure = "=", "(SELECT COUNT(*) FROM "+w.other+")", "its rows"
		if w.Min != "" { // it has no source
			holds, reference = ">=", w.literal(w.Min)
		}
	case config.FreshnessCheck:
		value, measure = w.d.Age("MAX("+w.column+")"), "the seconds since its latest row"
	case config.NullRateCheck:
		value, measure = "COALESCE(AVG(CASE WHEN "+w.column+" IS NULL THEN 1e0 ELSE 0e0 END), 0)", "the share of NULLs"
	case config.CustomCheck:
		value, from, measure = enclosed(strings.ReplaceAll(strings.TrimRight(w.Expression, "; \n"), "{target}", w.table)), "", "its result"
	case config.OverlapCheck:
		check.Rows, measure = "SELECT *"+from, "keys that several sources have"
	}
	check.Measured, check.SQL = true, fmt.Sprintf("SELECT found, wanted, CASE WHEN found %s wanted THEN 1 ELSE 0 END FROM (SELECT %s AS found, %s AS wanted%s) AS measured",
		holds, value, reference, from)
	return check, measure
}
