// Package compare tells how the rows of two relations differ. The warehouse does the work, and sends back only counts and samples.
package compare

import (
	"context"
	"slices"
	"strconv"

	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Request says what to compare.
type Request struct {
	// Before and After are tables' names, or queries in parentheses.
	Before, After string
	// Keys are the candidates for saying which row is which. The first that both sides have, and do not repeat, is taken.
	Keys    [][]string
	Ignored []string // columns
	Samples int
}

// Difference is how After differs from Before. Rows are compared in the columns that both have.
type Difference struct {
	Schema     []string `json:"schema_changes"`
	RowsBefore int64    `json:"rows_before"`
	RowsAfter  int64    `json:"rows_after"`
	// Key is empty if there is none. A row that has changed then counts as one removed and one added.
	Key     []string `json:"key"`
	Added   int64    `json:"rows_added"`
	Removed int64    `json:"rows_removed"`
	Changed int64    `json:"rows_changed"`
	// Columns has those whose values or totals differ.
	Columns []Column `json:"columns"`
	Samples []Sample `json:"samples"`

	comparer *emit.Comparer
}

// Column is how one column's values differ.
type Column struct {
	Name        string  `json:"name"`
	Changed     int64   `json:"rows_changed"`
	TotalBefore *string `json:"total_before,omitempty"`
	TotalAfter  *string `json:"total_after,omitempty"`
}

// Sample is one row that differs. For a changed one it has the key, and then the columns that differ.
type Sample struct {
	Kind  string `json:"kind"` // added, removed or changed
	Cells []Cell `json:"cells"`
}

// Cell is one value of a sample. Was is set in a cell that has changed.
type Cell struct {
	Column string   `json:"column"`
	Value  *string  `json:"value"`
	Was    **string `json:"was,omitempty"`
}

// Same reports whether neither the columns nor any row differ.
func (d *Difference) Same() bool { return len(d.Schema) == 0 && d.Added+d.Removed+d.Changed == 0 }

type comparison struct {
	*Difference
	ctx     context.Context
	session adapter.Session
	samples int
	err     error
}

// rows keeps the first error, and gives none after it.
func (c *comparison) rows(query string) *adapter.Rows {
	if c.err == nil {
		var rows *adapter.Rows
		if rows, c.err = c.session.Query(c.ctx, query); c.err == nil {
			return rows
		}
	}
	return &adapter.Rows{}
}

// figures returns the one row of a query, which has at least so many values.
func (c *comparison) figures(query string, least int) []*string {
	if rows := c.rows(query); c.err == nil {
		return rows.Values[0]
	}
	return make([]*string, least)
}

func count(value *string) int64 {
	n, _ := strconv.ParseInt(adapter.Text(value), 10, 64) // the sum of no rows is NULL
	return n
}

// Run stops after one scan of each side if they turn out equal.
func Run(ctx context.Context, session adapter.Session, d emit.Dialect, request Request) (*Difference, error) {
	comparer := &emit.Comparer{Before: request.Before, After: request.After, Dialect: d}
	c := &comparison{Difference: &Difference{Schema: []string{}, Key: []string{}, Columns: []Column{}, Samples: []Sample{}, comparer: comparer}, ctx: ctx, session: session, samples: request.Samples}
	c.pairColumns(request.Ignored)
	before, after := c.figures(comparer.Survey(comparer.Before), 1), c.figures(comparer.Survey(comparer.After), 1)
	c.RowsBefore, c.RowsAfter = count(before[0]), count(after[0])
	_, fingerprinted := d.(emit.Fingerprinter)
	switch last := len(before) - 1; {
	case c.err != nil:
	case len(comparer.Columns) == 0:
		c.Added, c.Removed = c.RowsAfter, c.RowsBefore
	case fingerprinted && c.RowsBefore == c.RowsAfter && adapter.Text(before[last]) == adapter.Text(after[last]):
	default:
		c.describe(c.match(request.Keys), before[1:], after[1:])
	}
	return c.Difference, c.err
}

func (c *comparison) pairColumns(ignored []string) {
	d := c.comparer.Dialect
	columns := func(from string) []resolve.Column {
		return slices.DeleteFunc(c.rows(emit.Profiler{Rows: from}.Probe()).Columns, func(column resolve.Column) bool { return slices.Contains(ignored, ident.Lower(column.Name)) })
	}
	before, after := columns(c.comparer.Before), columns(c.comparer.After)
	for _, change := range plan.CompareColumns(before, after, d.Syntax().Case) {
		c.Schema = append(c.Schema, change.String())
	}
	for _, column := range after {
		if i := slices.IndexFunc(before, func(other resolve.Column) bool { return d.Syntax().Case.Equal(other.Name, column.Name) }); i >= 0 {
			c.comparer.Columns = append(c.comparer.Columns, emit.Compare(before[i], column, d))
		}
	}
}

// match counts the rows that differ, and returns, by column, in how many it has changed.
func (c *comparison) match(keys [][]string) (changed []int64) {
	comparer := c.comparer
	changed = make([]int64, len(comparer.Columns))
	if c.chooseKey(keys); comparer.Key == nil {
		balance := c.figures(comparer.Balance(), 2)
		c.Added, c.Removed = count(balance[0]), count(balance[1])
		return changed
	}
	others := comparer.Others()
	matched := c.figures(comparer.Match(others), 2+len(others))
	c.Added, c.Removed, c.Changed = c.RowsAfter-count(matched[0]), c.RowsBefore-count(matched[0]), count(matched[1])
	for i, column := range others {
		changed[column] = count(matched[2+i])
	}
	return changed
}

func (c *comparison) chooseKey(candidates [][]string) {
	comparer := c.comparer
	for _, key := range candidates {
		for _, name := range key {
			comparer.Key = append(comparer.Key, slices.IndexFunc(comparer.Columns, func(column emit.Compared) bool { return ident.EqualFold(column.Name, name) }))
		}
		if !slices.Contains(comparer.Key, -1) && c.keyIsUnique() {
			c.Key = key
			return
		}
		comparer.Key = nil
	}
}

func (c *comparison) keyIsUnique() bool {
	comparer := c.comparer
	holds := func(query string) bool { return query != "" && c.rows(query).Values != nil }
	return !holds(comparer.Repeats(comparer.Before)) && (holds(comparer.SameKeys()) || !holds(comparer.Repeats(comparer.After)))
}

// describe takes each side's totals, in the order of the columns that are numbers.
func (c *comparison) describe(changed []int64, before, after []*string) {
	if c.Added+c.Removed+c.Changed == 0 {
		return
	}
	var differing []int
	for i, compared := range c.comparer.Columns {
		column := Column{Name: compared.Name, Changed: changed[i]}
		if compared.IsNumber {
			column.TotalBefore, column.TotalAfter, before, after = before[0], after[0], before[1:], after[1:]
		}
		if column.Changed > 0 {
			differing = append(differing, i)
		}
		if column.Changed > 0 || !slices.Contains(c.comparer.Key, i) && adapter.Text(column.TotalBefore) != adapter.Text(column.TotalAfter) {
			c.Columns = append(c.Columns, column)
		}
	}
	if c.samples > 0 {
		c.sampleChanged(differing)
		c.sampleUnmatched("removed", c.Removed)
		c.sampleUnmatched("added", c.Added)
	}
}

// headRows is how many rows are looked at for samples, before all are.
const headRows = 10_000

func (c *comparison) sampleChanged(columns []int) {
	if columns == nil {
		return
	}
	comparer := c.comparer
	var rows [][]*string
	if c.RowsBefore > headRows {
		rows = c.rows(comparer.Head(headRows).Changed(columns, c.samples)).Values
	}
	if len(rows) < int(min(c.Changed, int64(c.samples))) {
		rows = c.rows(comparer.Changed(columns, c.samples)).Values
	}
	for _, row := range rows {
		sample := Sample{Kind: "changed"}
		for i, column := range slices.Concat(comparer.Key, columns) {
			if name := comparer.Columns[column].Name; i < len(comparer.Key) {
				sample.Cells = append(sample.Cells, Cell{name, row[i], nil})
			} else if is := row[i+len(columns)]; (is == nil) != (row[i] == nil) || adapter.Text(is) != adapter.Text(row[i]) {
				sample.Cells = append(sample.Cells, Cell{name, is, &row[i]})
			}
		}
		c.Samples = append(c.Samples, sample)
	}
}

func (c *comparison) sampleUnmatched(kind string, rows int64) {
	if rows == 0 {
		return
	}
	for _, row := range c.rows(c.comparer.Unmatched(kind == "added", int(min(rows, int64(c.samples))))).Values {
		sample := Sample{Kind: kind}
		for i, column := range c.comparer.Columns {
			sample.Cells = append(sample.Cells, Cell{Column: column.Name, Value: row[i]})
		}
		c.Samples = append(c.Samples, sample)
	}
}

// Periods returns the start of each hour, day, month or year of a column in which the rows differ, as the warehouse prints it.
func (d *Difference) Periods(ctx context.Context, session adapter.Session, column, unit string) (starts []string, err error) {
	rows, err := session.Query(ctx, d.comparer.Periods(column, unit))
	for i := 0; err == nil && i < len(rows.Values); i++ {
		starts = append(starts, adapter.Text(rows.Values[i][0]))
	}
	return starts, err
}
