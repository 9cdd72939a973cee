package config

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
)

// Test is one [[tests]]: an assertion on a model's built rows.
type Test struct {
	Type     string `toml:"type"`
	Column   string `toml:"column"`
	Severity string `toml:"severity"`
	Filter   string `toml:"filter"`

	Values     []Scalar `toml:"values"`
	ToTable    string   `toml:"to_table"`
	ToColumn   string   `toml:"to_column"`
	Expression string   `toml:"expression"`
	Min        Scalar   `toml:"min"`
	Max        Scalar   `toml:"max"`
	Pattern    string   `toml:"pattern"`
	Op         string   `toml:"op"`
	Cmp        string   `toml:"cmp"`
	Value      Scalar   `toml:"value"`
	Kind       string   `toml:"kind"`
	Columns    []string `toml:"columns"`
	KeyExpr    string   `toml:"key_expr"`
	Days       int      `toml:"days"`
}

// Scalar is a string, a number, a date or a truth value, as it was written.
type Scalar string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Scalar) UnmarshalText(text []byte) error {
	*s = Scalar(text)
	return nil
}

// IsNumber reports whether s is a plain decimal number.
func (s Scalar) IsNumber() bool {
	_, err := strconv.ParseFloat(string(s), 64)
	return err == nil && !strings.ContainsAny(string(s), "nNxX")
}

// Code implements [artifacts.Value].
func (t *Test) Code(c *artifacts.Codec) {
	for _, text := range []*string{
		&t.Type, &t.Column, &t.Severity, &t.Filter, &t.ToTable, &t.ToColumn, &t.Expression, &t.Pattern, &t.Op, &t.Cmp,
		&t.Kind, &t.KeyExpr, (*string)(&t.Min), (*string)(&t.Max), (*string)(&t.Value),
	} {
		c.String(text)
	}
	artifacts.Slice(c, &t.Values, func(value *Scalar, c *artifacts.Codec) { c.String((*string)(value)) })
	c.Strings(&t.Columns)
	artifacts.Int(c, &t.Days)
}

// testKeys gives each type's keys beside column, severity and filter. Those that it needs end in "!".
var testKeys = map[string]string{
	"not_null":          "column!",
	"unique":            "column!",
	"accepted_values":   "column! values!",
	"relationships":     "column! to_table! to_column!",
	"expression":        "expression!",
	"row_count_range":   "min max",
	"in_range":          "column! min max",
	"regex_match":       "column! pattern!",
	"aggregate":         "op! cmp! value!",
	"composite":         "kind! columns!",
	"unique_expr":       "key_expr!",
	"not_in_future":     "column!",
	"older_than_n_days": "column! days!",
}

// comparisons gives the SQL operator for each spelling of an aggregate test's cmp.
var comparisons = map[string]string{
	"lt": "<", "lte": "<=", "gt": ">", "gte": ">=", "eq": "=", "ne": "<>",
	"<": "<", "<=": "<=", ">": ">", ">=": ">=", "=": "=", "==": "=", "!=": "<>", "<>": "<>",
}

// Operator returns Cmp as SQL.
func (t *Test) Operator() string { return comparisons[t.Cmp] }

// check takes the nth [[table]] of a config as the place of its findings.
func (t *Test) check(d Document, table string, n int) diag.List {
	if t.problems(Document{}, table) == nil { // finding the place takes another pass over the text
		return nil
	}
	return t.problems(d.Item(table, n), table)
}

func (t *Test) problems(d Document, table string) diag.List {
	keys, known := testKeys[t.Type]
	if !known {
		return d.oneOf(cmp.Or(t.Type, "(none)"), []string{table, "type"}, slices.Sorted(maps.Keys(testKeys))...)
	}
	problems := slices.Concat(
		d.checkKeys(t, keys+" column severity filter", table, "the "+t.Type+" test"),
		d.oneOf(t.Severity, []string{table, "severity"}, "error", "warning"),
		d.oneOf(t.Op, []string{table, "op"}, "sum", "count", "avg", "min", "max"),
		d.oneOf(t.Kind, []string{table, "kind"}, "unique"),
	)
	refuse := func(key, message string) {
		problems = append(problems, d.problem([]string{table, key}, "the %s test %s", t.Type, message))
	}
	switch {
	case t.Cmp != "" && t.Operator() == "":
		refuse("cmp", "compares with lt, lte, gt, gte, eq or ne")
	case t.Op != "" && t.Op != "count" && t.Column == "":
		refuse("op", `needs "column"`)
	case strings.HasSuffix(keys, "max") && t.Min == "" && t.Max == "":
		refuse("type", `needs "min" or "max"`)
	case t.Values != nil && len(t.Values) == 0:
		refuse("values", "needs at least one value")
	case t.Columns != nil && len(t.Columns) < 2:
		refuse("columns", "needs at least two columns")
	case t.Days < 0:
		refuse("days", "needs days above 0")
	}
	return problems
}

// TestUse is one [[use_test]]: a test from test_definitions.toml, applied to this model.
type TestUse struct {
	Name     string `toml:"name"`
	Column   string `toml:"column"`
	Severity string `toml:"severity"`
	Filter   string `toml:"filter"`
}

func (u TestUse) apply(t Test) Test {
	t.Column, t.Severity, t.Filter = cmp.Or(u.Column, t.Column), cmp.Or(u.Severity, t.Severity), cmp.Or(u.Filter, t.Filter)
	return t
}

// UnitTest is one [[test]]: given rows, and the rows that the model must make of them.
type UnitTest struct {
	Name        string `toml:"name"`
	Description string `toml:"description"`
	Given       []struct {
		Ref  string           `toml:"ref"`
		Rows []map[string]any `toml:"rows"`
	} `toml:"given"`
	Expect struct {
		Rows    []map[string]any `toml:"rows"`
		Ordered bool             `toml:"ordered"`
	} `toml:"expect"`
}

// ParseQueryTest reads the front matter of a file in tests/, and reports whether its failure is only a warning.
func ParseQueryTest(d Document) (warns bool, problems diag.List) {
	var settings struct {
		Severity string `toml:"severity"`
	}
	if problems := d.decode(&settings); problems != nil {
		return false, problems
	}
	return settings.Severity == "warning", d.oneOf(settings.Severity, []string{"severity"}, "error", "warning")
}
