// Package compare says how two tables differ, which may be in two databases. Only sums of hashes leave either.
package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rocky/exec/adapter"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// Table is one side. Its columns are nil if they are not known, and its session is nil if it is not built.
type Table struct {
	Name    ident.Table
	Columns []resolve.Column
	Syntax  *dialect.Dialect
	Session adapter.Session
}

func (t Table) index(name string) int {
	return slices.IndexFunc(t.Columns, func(c resolve.Column) bool { return ident.EqualFold(c.Name, name) })
}

func (t Table) typeOf(column int) *types.Type {
	return typecheck.ParseType(t.Columns[column].Type, t.Syntax)
}

// Columns lists the differences in names, order and types.
func Columns(dbt, rocky Table) (differences []string) {
	var order []int
	for i, c := range dbt.Columns {
		j := rocky.index(c.Name)
		if j < 0 {
			differences = append(differences, fmt.Sprintf("the column %s is only in dbt", c.Name))
			continue
		}
		if order = append(order, j); dbt.typeOf(i).Known() && rocky.typeOf(j).Known() && !types.Equal(dbt.typeOf(i), rocky.typeOf(j)) {
			differences = append(differences, fmt.Sprintf("the column %s is %s in dbt and %s in rocky", c.Name, c.Type, rocky.Columns[j].Type))
		}
	}
	for _, c := range rocky.Columns {
		if dbt.index(c.Name) < 0 {
			differences = append(differences, fmt.Sprintf("the column %s is only in rocky", c.Name))
		}
	}
	if !slices.IsSorted(order) {
		differences = append(differences, "the columns are in another order")
	}
	return differences
}

// Rows is the outcome of comparing the columns that both tables have.
type Rows struct {
	Dbt      int64 `json:"dbt"`
	Rocky    int64 `json:"rocky"`
	Compared int64 `json:"compared"`
	Equal    bool  `json:"equal"`
	// Columns are those whose values differ.
	Columns []string `json:"differing_columns"`
}

// RowsOf compares every row, or with a sample above 0, the row counts and that many rows. Each side takes
// the rows with the lowest hashes, so equal tables give the same sample in whatever order they are stored.
func RowsOf(ctx context.Context, dbt, rocky Table, sample int) (*Rows, error) {
	var shared []string
	for _, c := range dbt.Columns {
		if rocky.index(c.Name) >= 0 {
			shared = append(shared, c.Name)
		}
	}
	var sums [2][]string
	for i, t := range []Table{dbt, rocky} {
		answer, err := t.Session.Query(ctx, t.summary(shared, sample))
		if err != nil {
			return nil, err
		}
		for _, value := range answer.Values[0] {
			sums[i] = append(sums[i], *value)
		}
	}
	rows := &Rows{Equal: slices.Equal(sums[0], sums[1]), Columns: []string{}}
	if _, err := fmt.Sscan(sums[0][0]+" "+sums[1][0]+" "+sums[0][1], &rows.Dbt, &rows.Rocky, &rows.Compared); err != nil {
		return nil, err
	}
	for i, name := range shared {
		if sums[0][3+i] != sums[1][3+i] && rows.Dbt == rows.Rocky && rows.Compared == rows.Dbt { // two samples need not hold the same rows
			rows.Columns = append(rows.Columns, name)
		}
	}
	return rows, nil
}

// summary selects the row count, the sample's, the sum of its rows' hashes, and that of each column's.
func (t Table) summary(columns []string, sample int) string {
	number, rounded := "cast('0x' || substr(%s, 1, 15) as bigint)", "printf('%%.11e', %s + 0.0)"
	if t.Syntax != dialect.DuckDB {
		number, rounded = "cast(cast('x' || substr(%s, 1, 15) as bit(60)) as bigint)", "trim(to_char(%s, '9.99999999999EEEE'))"
	}
	sum := func(hash string) string { return "coalesce(sum(" + fmt.Sprintf(number, hash) + "), 0)" }
	hashes, names, sums := []string{"'' as h"}, []string{"h"}, []string{sum("whole")}
	for i, name := range columns {
		column, alias := t.index(name), fmt.Sprint("h", i)
		value := t.Syntax.Quote(t.Columns[column].Name)
		if t.typeOf(column).Is(types.Float, types.Double) { // a sum's last digits follow the order of its rows
			value = fmt.Sprintf(rounded, value)
		}
		hashes, names, sums = append(hashes, "md5(coalesce('=' || cast("+value+" as text), '')) as "+alias), append(names, alias), append(sums, sum(alias))
	}
	table, limit := t.Syntax.QuoteTable(t.Name), ""
	if sample > 0 {
		limit = fmt.Sprint(" order by whole limit ", sample)
	}
	for i := range sums {
		sums[i] += fmt.Sprint(" as s", i)
	}
	return fmt.Sprintf("select (select count(*) from %s) as total, count(*) as taken, %s from (select *, md5(array_to_string(array[%s], '')) as whole from (select %s from %[1]s) as cells%[5]s) as hashed",
		table, strings.Join(sums, ", "), strings.Join(names, ", "), strings.Join(hashes, ", "), limit)
}
