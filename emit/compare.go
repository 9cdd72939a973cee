package emit

import (
	"fmt"
	"slices"
	"strings"

	"rocky/resolve"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// Comparer writes the queries that tell how the rows of two relations differ. None of them returns more than a few rows.
type Comparer struct {
	// Before and After are tables' names, or queries in parentheses.
	Before, After string
	// Columns are those that both have. Key indexes those that say which row is which, if any do.
	Columns []Compared
	Key     []int
	Dialect Dialect
}

// Compared is a column of both relations.
type Compared struct {
	Name              string
	IsNumber, isFloat bool
	// cast brings the values of both to one type that has equality.
	cast func(string) string
}

// Compare decides how a column's values are compared, from its type on each side.
func Compare(before, after resolve.Column, d Dialect) Compared {
	syntax := d.Syntax()
	was, is := types.KindOf(typecheck.ParseType(before.Type, syntax)), types.KindOf(typecheck.ParseType(after.Type, syntax))
	floats := func(kind types.Kind) bool { return kind == types.Float || kind == types.Double }
	castTo := func(kind types.Kind) func(string) string {
		name, _ := typecheck.Spell(types.Of(kind), syntax)
		return func(value string) string { return "CAST(" + value + " AS " + name + ")" }
	}
	c := Compared{Name: after.Name, IsNumber: was.IsNumeric() && is.IsNumeric(), cast: syntax.Text}
	switch {
	case c.IsNumber && (floats(was) || floats(is) || before.Type != after.Type && (!was.IsInteger() || !is.IsInteger())):
		c.isFloat, c.cast = floats(was) || floats(is), castTo(types.Double)
	case before.Type == after.Type && (is.IsNumeric() || is.IsTimestamp() || slices.Contains([]types.Kind{types.Boolean, types.Varchar, types.Date, types.UUID}, is)):
		c.cast = strings.Clone
	}
	return c
}

func (c *Comparer) value(side string, column int) string {
	return c.Columns[column].cast(side + "." + c.Dialect.Syntax().Quote(c.Columns[column].Name))
}

func (c *Comparer) values(side string, columns []int) []string {
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = c.value(side, column)
	}
	return values
}

// All indexes every column.
func (c *Comparer) All() []int {
	all := make([]int, len(c.Columns))
	for i := range all {
		all[i] = i
	}
	return all
}

// Survey returns a query, over Before or After, for its number of rows, and then for each column that is a number its total.
// Where the dialect can fingerprint, there follows a fingerprint of the whole rows.
func (c *Comparer) Survey(from string) string {
	items := []string{"COUNT(*)"}
	for _, column := range c.Columns {
		if column.IsNumber {
			items = append(items, "SUM(t."+c.Dialect.Syntax().Quote(column.Name)+")")
		}
	}
	if f, able := c.Dialect.(Fingerprinter); able && len(c.Columns) > 0 {
		items = append(items, "SUM("+f.Hash(c.values("t", c.All()))+")")
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from + " AS t"
}

// differs lets a floating-point sum come out otherwise in its last digits, as it does from one build to the next.
func (c *Comparer) differs(column int) string {
	before, after := c.value("b", column), c.value("a", column)
	if !c.Columns[column].isFloat {
		return "NOT " + c.Dialect.Same(before, after)
	}
	return fmt.Sprintf("(CASE WHEN %[3]s THEN 0 WHEN ABS(%[1]s) < 1e300 AND ABS(%[1]s - %[2]s) <= ABS(%[1]s) * 1e-12 THEN 0 ELSE 1 END = 1)", before, after, c.Dialect.Same(before, after))
}

// Others indexes the columns that are no part of the key.
func (c *Comparer) Others() []int {
	return slices.DeleteFunc(c.All(), func(column int) bool { return slices.Contains(c.Key, column) })
}

func (c *Comparer) anyDiffers(columns []int) string {
	conditions := []string{"1 = 0"}
	for _, column := range columns {
		conditions = append(conditions, c.differs(column))
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

func (c *Comparer) sameKey() string {
	conditions := make([]string, len(c.Key))
	for i, column := range c.Key {
		conditions[i] = c.Dialect.Same(c.value("b", column), c.value("a", column))
	}
	return strings.Join(conditions, " AND ")
}

func (c *Comparer) joined() string {
	return " FROM " + c.Before + " AS b JOIN " + c.After + " AS a ON " + c.sameKey()
}

func countIf(condition string) string { return "COUNT(CASE WHEN " + condition + " THEN 1 END)" }

// Match returns a query for the number of pairs of rows with one key, how many of them differ, and then how many do in each of some columns.
func (c *Comparer) Match(columns []int) string {
	items := []string{"COUNT(*)", countIf(c.anyDiffers(columns))}
	for _, column := range columns {
		items = append(items, countIf(c.differs(column)))
	}
	return "SELECT " + strings.Join(items, ", ") + c.joined()
}

// Repeats returns a query that gives a row if a key stands twice in Before or After.
func (c *Comparer) Repeats(from string) string {
	return c.Dialect.Sample("SELECT 1 AS one FROM "+from+" AS t GROUP BY "+strings.Join(c.values("t", c.Key), ", ")+" HAVING COUNT(*) > 1", 1)
}

// SameKeys returns a query for whether both sides have the same keys, each as often. It is empty if the dialect cannot tell that quickly.
func (c *Comparer) SameKeys() string {
	f, able := c.Dialect.(Fingerprinter)
	if !able {
		return ""
	}
	sum := "(SELECT SUM(" + f.Hash(c.values("t", c.Key)) + ") FROM "
	return "SELECT 1 AS one WHERE " + sum + c.Before + " AS t) = " + sum + c.After + " AS t)"
}

// Head returns a comparer of only some rows of Before, which spares a join most of its work.
func (c *Comparer) Head(rows int) *Comparer {
	head := *c
	head.Before = "(" + c.Dialect.Sample("SELECT * FROM "+c.Before+" AS t", rows) + ")"
	return &head
}

func (c *Comparer) shown(side string, columns []int) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		items[i] = fmt.Sprintf("%s.%s AS %[1]s%[3]d", side, c.Dialect.Syntax().Quote(c.Columns[column].Name), i)
	}
	return strings.Join(items, ", ")
}

// Changed returns a query for rows that differ in some columns: each one's key and those columns before, and then those columns after.
func (c *Comparer) Changed(columns []int, limit int) string {
	return c.Dialect.Sample("SELECT "+c.shown("b", slices.Concat(c.Key, columns))+", "+c.shown("a", columns)+c.joined()+" WHERE "+c.anyDiffers(columns), limit)
}

// Unmatched returns a query for rows that only After has, if added is set, or else only Before.
func (c *Comparer) Unmatched(added bool, limit int) string {
	side, from, other, sign := "b", c.Before, c.After+" AS a", "<"
	if added {
		side, from, other, sign = "a", c.After, c.Before+" AS b", ">"
	}
	condition := "NOT " + exists(other, c.sameKey())
	if c.Key == nil {
		condition = c.rowHash(side) + " IN (" + c.Dialect.Sample("SELECT h FROM "+c.balances("")+" WHERE n "+sign+" 0", limit) + ")"
	}
	return c.Dialect.Sample("SELECT "+c.shown(side, c.All())+" FROM "+from+" AS "+side+" WHERE "+condition, limit)
}

// rowHash keeps twelve digits of a floating-point value.
func (c *Comparer) rowHash(side string) string {
	values := c.values(side, c.All())
	for i, column := range c.Columns {
		if column.isFloat {
			values[i] = fmt.Sprintf("CASE WHEN ABS(%[1]s) BETWEEN 1e-200 AND 1e200 THEN ROUND(%[1]s * %[2]s) / %[2]s ELSE %[1]s END", values[i], "POWER(10, 11 - FLOOR(LOG10(ABS("+values[i]+"))))")
		}
	}
	if f, able := c.Dialect.(Fingerprinter); able {
		return f.Hash(values)
	}
	return c.Dialect.Syntax().Hash(values, "|~|", "~null~")
}

// balances is a relation with a hash h of each distinct row, and n, how many more times After has it than Before. g is an expression over t to keep with it.
func (c *Comparer) balances(g string) string {
	items, groups := c.rowHash("t")+" AS h", "h"
	if g != "" {
		items, groups = items+", "+g+" AS g", "h, g"
	}
	return fmt.Sprintf("(SELECT %[1]s, SUM(side) AS n FROM (SELECT %[2]s, -1 AS side FROM %[3]s AS t UNION ALL SELECT %[2]s, 1 AS side FROM %[4]s AS t) AS sides GROUP BY %[1]s) AS balances",
		groups, items, c.Before, c.After)
}

// Balance returns a query for the number of rows that only After has, and the number that only Before has. It needs no key.
func (c *Comparer) Balance() string {
	return "SELECT SUM(CASE WHEN n > 0 THEN n ELSE 0 END), SUM(CASE WHEN n < 0 THEN -n ELSE 0 END) FROM " + c.balances("")
}

// Periods returns a query for the start of each hour, day, month or year of a column in which the rows differ.
func (c *Comparer) Periods(column, unit string) string {
	start := "CAST(DATE_TRUNC(" + c.Dialect.Syntax().String(unit) + ", t." + c.Dialect.Syntax().QuoteWritten(column) + ") AS TIMESTAMP)"
	return "SELECT DISTINCT g FROM " + c.balances(start) + " WHERE n <> 0 ORDER BY 1"
}
