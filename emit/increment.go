package emit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/plan"
	"rocky/resolve"
)

// Increments writes the statements of incremental models that differ between warehouses.
type Increments interface {
	// StageBatch returns what goes before a query to store its rows for the session, and their name.
	StageBatch(model string) (prefix string, name ident.Table)
	// UseUTC returns the statements that put a session in UTC, and back.
	UseUTC() (set, reset string)
	// Same returns the condition that two values are equal or both NULL.
	Same(a, b string) string
	// Before returns a time less a number of units, such as "day".
	Before(time string, count int, unit string) string
	AddColumn(table ident.Table, column, typ string) string
	RetypeColumn(table ident.Table, column, typ string) string
	DropColumn(table ident.Table, column string) string
}

// Increment is the part of a script that adds batches to a table.
// Its methods write the SQL that follows from what the warehouse holds as the step runs.
type Increment struct {
	plan.Increment
	Target, Staged ident.Table
	// Stage stores one batch as Staged. It is empty if the first build is the only batch.
	Stage Template
	// Deferred is set where the batches reach the table only once the checks have passed. Previewed says that there are any.
	Deferred, Previewed bool
}

// Code implements [artifacts.Value].
func (inc *Increment) Code(c *artifacts.Codec) {
	inc.Increment.Code(c)
	inc.Target.Code(c)
	inc.Staged.Code(c)
	inc.Stage.Code(c)
	c.Bool(&inc.Deferred)
	c.Bool(&inc.Previewed)
}

// addIncrement gives a script its increment. A step that is not fresh builds a batch, and not the table.
func (s *Script) addIncrement(in *Inputs) {
	work, d := in.Work, in.Dialect
	s.Increment = &Increment{Increment: *work.Increment, Target: work.Target}
	inc := s.Increment
	if work.Copy != (ident.Table{}) {
		prefix, staged := d.StageBatch(work.Query.Main.Model)
		inc.Staged, inc.Stage.SQL = staged, prefix+"\n"+AllOf(work.Copy, d.Syntax())
		s.Build.SQL = inc.Stage.SQL
		return
	}
	if inc.Fresh && !in.Body(&work.Query.Main).HasLater() && readsOwn(work) {
		s.Checks = append(s.Checks, startedEmpty(inc, d))
	}
	if inc.Fresh && len(inc.Windows) == 1 {
		return
	}
	var prefix string
	prefix, inc.Staged = d.StageBatch(work.Query.Main.Model)
	w := &writer{syntax: d.Syntax(), later: true}
	body := in.Body(&work.Query.Main)
	if inc.Type == config.Incremental && len(placeholdersIn(cmp.Or(body.Later.Query, body.Query), body, w.syntax)) == 0 {
		w.query(prefix+"\nSELECT * FROM (\n", &work.Query, in.Body)
		w.write("\n) AS ", inlinedPrefix, "batch WHERE ", parse.IncrementalFilter)
		w.holes = []parse.Placeholder{{Name: parse.IncrementalFilter, Span: diag.SpanOf(len(w.text)-len(parse.IncrementalFilter), len(w.text))}}
	} else {
		w.query(prefix+"\n", &work.Query, in.Body)
	}
	if inc.Stage = (Template{string(w.text), w.holes}); !inc.Fresh {
		s.Build = Statement{inc.Stage.SQL, w.parts}
	}
}

// startedEmpty is for a query that reads its own table. One that compares with that table's maximum never stores a row.
func startedEmpty(inc *Increment, d Dialect) Check {
	finding := diag.New(diag.StartedEmpty, diag.Location{File: inc.File}, "the query reads its own table, which starts empty; rows stored: ")
	help := "a comparison with the MAX of no rows is never true: give the first build its own query, before a line of " + sql.LaterRuns
	return Check{SQL: "SELECT COUNT(*) FROM " + d.Syntax().QuoteTable(inc.Target) + " HAVING COUNT(*) = 0", Finding: finding.WithHelp(help)}
}

// Watermark returns a query that gives no row for an empty table, and otherwise its latest time.
// It is empty for a strategy that has no watermark.
func (inc *Increment) Watermark(d Dialect) string {
	if inc.Type != config.Incremental {
		return ""
	}
	return Watermark(inc.Target, inc.TimestampColumn, d)
}

// Watermark is [Increment.Watermark] for any table.
func Watermark(table ident.Table, column string, d Dialect) string {
	return "SELECT MAX(" + d.Syntax().QuoteWritten(column) + ") FROM " + d.Syntax().QuoteTable(table) + " HAVING COUNT(*) > 0"
}

// Filter takes the value of [Increment.Watermark], nil for NULL, and returns the condition that a row is new.
func (inc *Increment) Filter(watermark *string, column resolve.Column, d Dialect) string {
	syntax := d.Syntax()
	name := syntax.QuoteWritten(inc.TimestampColumn)
	if inc.FilterColumn != "" {
		name = strings.Join(syntax.QuoteAllWritten(strings.Split(inc.FilterColumn, ".")), ".")
	}
	if watermark == nil { // the rows that have no time are loaded already
		return name + " IS NOT NULL"
	}
	bound := cast(syntax.String(*watermark), column.Type, d)
	switch count, unit, _ := inc.Lookback.Split(); {
	case unit != "":
		bound = d.Before(bound, count, unit)
	case count > 0:
		bound += " - " + strconv.Itoa(count)
	}
	return name + " > " + bound
}

// Probes returns queries with no rows, for the columns of the table and of the staged batch.
func (inc *Increment) Probes(d Dialect) (stored, staged string) {
	return probe(d.Syntax().QuoteTable(inc.Target)), probe(d.Syntax().QuoteTable(inc.Staged))
}

// Guards returns the checks that a batch must pass. rows is where it is: Staged, or the Target that it began.
func (inc *Increment) Guards(rows ident.Table, window plan.Window, d Dialect) (checks []Check) {
	syntax, at := d.Syntax(), diag.Location{File: inc.File}
	batch := syntax.QuoteTable(rows)
	if len(inc.UniqueKey) > 0 {
		finding := diag.New(diag.BadBatch, at, "several new rows have the same unique_key (%s); the first such keys: ", strings.Join(inc.UniqueKey, ", "))
		checks = append(checks, Check{SQL: repeatedKeys(batch, syntax.QuoteAllWritten(inc.UniqueKey), d), Listed: true, Finding: finding.WithHelp("return one row for each key, or add a column to unique_key")})
	}
	if inc.IsPartitioned() {
		finding := diag.New(diag.BadBatch, at, "the query must return only rows whose %q is from %s up to %s UTC; rows outside: ", inc.PartitionColumn(), window.Start, window.End)
		outside := batch + " WHERE " + isNotTrue(inc.within(window, d))
		checks = append(checks, Check{
			SQL: countOf(outside), Rows: "SELECT * FROM " + outside,
			Finding: finding.WithHelp("filter the rows with column >= " + parse.StartDate + " AND column < " + parse.EndDate),
		})
	}
	if versions := inc.VersionColumns(); inc.Type == config.Snapshot && rows != inc.Target && !inc.DatesVersionsByRow() {
		latest := "MAX(COALESCE(" + versions.To + ", " + versions.From + "))"
		finding := diag.New(diag.BadBatch, at, "versions would overlap: the time of this run is %s UTC, and the snapshot has a change at ", window.Start)
		checks = append(checks, Check{
			SQL:     "SELECT " + latest + " FROM " + syntax.QuoteTable(inc.Target) + " HAVING " + latest + " > " + timestamp(window.Start, syntax),
			Finding: finding.WithHelp("check this machine's clock, or make the plan again"),
		})
	}
	return checks
}

func (inc *Increment) within(window plan.Window, d Dialect) string {
	column := d.Syntax().QuoteWritten(inc.PartitionColumn())
	return column + " >= " + timestamp(window.Start, d.Syntax()) + " AND " + column + " < " + timestamp(window.End, d.Syntax())
}

// isNotTrue is a condition that NULL meets too. Several warehouses have no IS NOT TRUE.
func isNotTrue(condition string) string { return "CASE WHEN " + condition + " THEN 1 ELSE 0 END = 0" }

// repeatedKeys returns a query for the first keys that repeat.
func repeatedKeys(rows string, keys []string, d Dialect) string {
	list := strings.Join(keys, ", ")
	return d.Sample("SELECT "+list+" FROM "+rows+" GROUP BY "+list+" HAVING COUNT(*) > 1 ORDER BY "+list, 10)
}

func quoteAll(names []string, quote func(string) string) []string {
	quoted := slices.Clone(names)
	for i, name := range quoted {
		quoted[i] = quote(name)
	}
	return quoted
}
