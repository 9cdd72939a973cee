package pipeline

import (
	"cmp"
	"slices"
	"strconv"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Checks returns the tests that a pipeline's [checks] asks of each of its tables, and reports the checks that apply to none.
func Checks(project *config.Project, p *config.Pipeline, tables []Table) (tests [][]plan.Test, unmet diag.List) {
	c := &checker{project: project, pipeline: p, Checks: p.Checks, tables: tables, tests: make([][]plan.Test, len(tables))}
	if !p.Checks.IsOn() || len(tables) == 0 {
		return c.tests, nil
	}
	c.measures()
	for i, assertion := range c.Assertions {
		test := plan.Test{Test: assertion.Test, Name: cmp.Or(assertion.Name, assertion.Type+":"+cmp.Or(assertion.Column, "-")), At: project.LocateAssertion(p, i)}
		// Rows that quarantine sets aside need not hold the others back.
		if c.Quarantine.Enabled && assertion.JudgesRows() {
			test.Consequence = plan.FailRun
		}
		if !c.apply(test, func(table *Table, _ *plan.Test) bool { return ident.EqualFold(table.Name.Name, assertion.Table) }) {
			c.unmet = append(c.unmet, diag.New(diag.UnknownRelation, test.At, "the assertion is for %q, which is no table of the pipeline", assertion.Table))
		}
	}
	return c.tests, c.unmet
}

type checker struct {
	*config.Checks
	project  *config.Project
	pipeline *config.Pipeline
	tables   []Table
	tests    [][]plan.Test
	unmet    diag.List
}

// apply gives a test to each table that it fits, and reports whether there was one.
func (c *checker) apply(test plan.Test, fit func(*Table, *plan.Test) bool) (applied bool) {
	for i := range c.tables {
		if fitted := soften(test, c.Checks); fit(&c.tables[i], &fitted) {
			c.tests[i], applied = append(c.tests[i], fitted), true
		}
	}
	return applied
}

func soften(test plan.Test, checks *config.Checks) plan.Test {
	if test.Severity == "warning" || !checks.Fails() {
		test.Consequence = plan.Report
	}
	return test
}

func (c *checker) measure(name string, test config.Test, consequence plan.Consequence, fit func(*Table, *plan.Test) bool) {
	at := c.project.Locate("pipeline", c.pipeline.Name(), "checks", test.Type)
	if !c.apply(plan.Test{Test: test, Name: name, At: at, Consequence: consequence}, fit) {
		c.unmet = append(c.unmet, diag.New(diag.IdleSetting, at, "the check %q applies to no table, as none has the column that it needs", name))
	}
}

// measures holds no rows back for being too few or too old: the rows that readers have now are no better.
func (c *checker) measures() {
	if count, _ := config.ToggleOf(c.RowCount); count.On {
		c.measure(config.RowCountCheck, config.Test{Type: config.RowCountCheck, Severity: count.Severity}, plan.FailRun, func(table *Table, test *plan.Test) bool {
			if test.To = table.Source; table.Source.Name == "" {
				test.Min = "1"
			}
			return true
		})
	}
	if f := c.Freshness; f != nil {
		c.measure(config.FreshnessCheck, config.Test{Type: config.FreshnessCheck, Severity: f.Severity}, plan.FailRun, func(table *Table, test *plan.Test) bool {
			test.Column, test.Max = table.Timestamp, number(cmp.Or(f.Overrides[table.Name.Name], f.Overrides[table.Source.Schema], f.Threshold))
			return table.has(test.Column)
		})
	}
	if n := c.NullRate; n != nil {
		for _, column := range n.Columns {
			test := config.Test{Type: config.NullRateCheck, Severity: n.Severity, Column: column, Max: config.Scalar(strconv.FormatFloat(n.Threshold, 'f', -1, 64))}
			c.measure(config.NullRateCheck+":"+column, test, plan.Withhold, func(table *Table, _ *plan.Test) bool { return table.has(column) })
		}
	}
	for _, custom := range c.Custom {
		test := config.Test{Type: config.CustomCheck, Severity: custom.Severity, Expression: custom.SQL, Max: number(custom.Threshold)}
		c.measure(custom.Name, test, plan.Withhold, func(*Table, *plan.Test) bool { return true })
	}
}

func number(n int) config.Scalar { return config.Scalar(strconv.Itoa(n)) }

// has is true of every name where the columns are not known.
func (t *Table) has(name string) bool {
	return name != "" && (t.Columns == nil || slices.ContainsFunc(t.Columns, func(c resolve.Column) bool { return ident.EqualFold(c.Name, name) }))
}
