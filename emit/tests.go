package emit

import (
	"cmp"
	"fmt"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
)

// testWriter writes the query of one declarative test.
type testWriter struct {
	*plan.Test
	d      Dialect
	rows   string // the relation under test, narrowed by the filter
	table  string // the same, whole
	other  string // where a relationships test looks
	column string
}

// testCheck writes a test. built names the rows of the step that runs it.
func testCheck(test *plan.Test, built ident.Table, d Dialect) Check {
	syntax := d.Syntax()
	table := syntax.QuoteTable(cmp.Or(test.Of, built))
	w := &testWriter{test, d, table, table, syntax.QuoteTable(cmp.Or(test.To, built)), syntax.QuoteWritten(test.Column)}
	if test.Filter != "" {
		w.rows = "(SELECT * FROM " + w.rows + " WHERE " + enclosed(test.Filter) + ")"
	}
	w.rows += " AS tested"

	code, name := diag.TestFailed, "the "+test.Type+" test"
	if test.Severity == "warning" || test.Consequence != plan.Withhold {
		code = diag.TestWarned
	}
	if test.Column != "" {
		name += fmt.Sprintf(" of %q", test.Column)
	}
	if test.Name != "" {
		name = fmt.Sprintf("the check %q", test.Name)
	}
	check, measure := w.check()
	if check.Finding = diag.New(code, test.At, "%s failed; %s: ", name, measure); test.Name != "" {
		check.Test = test
	}
	return check
}

// enclosed keeps the user's SQL apart from ours, even if it ends in a comment.
func enclosed(expression string) string { return "(" + expression + "\n)" }

// check also returns what the query's value is, in words.
func (w *testWriter) check() (_ Check, measure string) {
	switch w.Type {
	case "unique":
		return w.repeats(w.column, " WHERE "+w.column+" IS NOT NULL"), "values that repeat"
	case "unique_expr":
		return w.repeats(enclosed(w.KeyExpr), ""), "keys that repeat"
	case "composite":
		return w.repeats(strings.Join(w.d.Syntax().QuoteAllWritten(w.Columns), ", "), ""), "keys that repeat"
	case "row_count_range":
		check := Check{SQL: fmt.Sprintf("SELECT COUNT(*) FROM %s HAVING %s", w.rows, w.outOfRange("COUNT(*)"))}
		if w.Min == "" {
			check.Rows = "SELECT * FROM " + w.rows
		}
		return check, "the row count"
	case "aggregate":
		value := strings.ToUpper(w.Op) + "(" + w.column + ")"
		if w.Column == "" {
			value = "COUNT(*)"
		}
		return Check{SQL: "SELECT " + value + " FROM " + w.rows + " HAVING " + isNotTrue(value+" "+w.Operator()+" "+w.literal(w.Value))}, "the " + w.Op
	case config.RowCountCheck, config.FreshnessCheck, config.NullRateCheck, config.CustomCheck, config.OverlapCheck:
		return w.measure()
	}
	failing := w.rows + " WHERE " + w.violation()
	return Check{SQL: countOf(failing), Rows: "SELECT * FROM " + failing}, "rows that break it"
}

func (w *testWriter) repeats(keys, where string) Check {
	groups := " FROM " + w.rows + where + " GROUP BY " + keys + " HAVING COUNT(*) > 1"
	return Check{SQL: countOf("(SELECT 1 AS one" + groups + ") AS repeats"), Rows: "SELECT " + keys + ", COUNT(*) AS times" + groups}
}

// Violation returns the condition that a row fails a test which judges each row alone. It is never NULL.
func Violation(test config.Test, d Dialect) string {
	w := &testWriter{Test: &plan.Test{Test: test}, d: d, column: d.Syntax().QuoteWritten(test.Column)}
	condition := "(" + w.violation() + ")"
	if test.Filter != "" {
		condition = enclosed(test.Filter) + " AND " + condition
	}
	return "CASE WHEN " + condition + " THEN 1 ELSE 0 END = 1"
}

// violation returns the condition of a row that fails. A NULL fails only not_null.
func (w *testWriter) violation() string {
	switch w.Type {
	case "not_null":
		return w.column + " IS NULL"
	case "accepted_values":
		values := make([]string, len(w.Values))
		for i, value := range w.Values {
			values[i] = w.d.Syntax().String(string(value))
		}
		return w.column + " NOT IN (" + strings.Join(values, ", ") + ")"
	case "relationships":
		return fmt.Sprintf("%[1]s IS NOT NULL AND NOT EXISTS (SELECT 1 FROM %[2]s AS other WHERE other.%[3]s = tested.%[1]s)", w.column, w.other, w.d.Syntax().QuoteWritten(w.ToColumn))
	case "expression":
		return "NOT " + enclosed(w.Expression)
	case "in_range":
		return w.outOfRange(w.column)
	case "regex_match":
		return "NOT " + w.d.Matches(w.column, w.Pattern)
	default: // not_in_future, which has no days, and older_than_n_days
		return w.column + " > " + w.d.DaysAgo(w.Days)
	}
}

func (w *testWriter) outOfRange(value string) string {
	var beyond []string
	if w.Min != "" {
		beyond = append(beyond, value+" < "+w.literal(w.Min))
	}
	if w.Max != "" {
		beyond = append(beyond, value+" > "+w.literal(w.Max))
	}
	return strings.Join(beyond, " OR ")
}

func (w *testWriter) literal(value config.Scalar) string {
	if value.IsNumber() {
		return string(value)
	}
	return w.d.Syntax().String(string(value))
}
