package config

import (
	"slices"

	"rocky/artifacts/diag"
)

// The types of [Test] that stand for a pipeline's checks. No sidecar can name them.
const (
	RowCountCheck  = "row_count"
	FreshnessCheck = "freshness"
	NullRateCheck  = "null_rate"
	CustomCheck    = "custom"
	OverlapCheck   = "cross_source_overlap" // every row of its table breaks it
)

// Checks is a pipeline's [checks].
type Checks struct {
	Enabled     *bool `toml:"enabled"`
	FailOnError *bool `toml:"fail_on_error"`
	// RowCount and ColumnMatch are read with [ToggleOf].
	RowCount    any `toml:"row_count"`
	ColumnMatch any `toml:"column_match"`
	Freshness   *struct {
		Threshold int            `toml:"threshold_seconds"`
		Overrides map[string]int `toml:"overrides"` // by source schema, or by table
		Severity  string         `toml:"severity"`
	} `toml:"freshness"`
	NullRate *struct {
		Columns   []string `toml:"columns"`
		Threshold float64  `toml:"threshold"`
		Severity  string   `toml:"severity"`
		// SamplePercent is met by reading every row.
		SamplePercent int `toml:"sample_percent"`
	} `toml:"null_rate"`
	Custom []struct {
		Name      string `toml:"name"`
		SQL       string `toml:"sql"`
		Threshold int    `toml:"threshold"`
		Severity  string `toml:"severity"`
	} `toml:"custom"`
	AnomalyPercent *float64    `toml:"anomaly_threshold_pct"`
	Assertions     []Assertion `toml:"assertions"`
	Quarantine     Quarantine  `toml:"quarantine"`
	Overlap        *Overlap    `toml:"cross_source_overlap"`
}

// Assertion is a test of one of a pipeline's tables.
type Assertion struct {
	Table string `toml:"table"`
	Name  string `toml:"name"`
	Test
}

// Quarantine sets aside the rows that break an assertion.
type Quarantine struct {
	Enabled          bool   `toml:"enabled"`
	Mode             string `toml:"mode"`
	SuffixValid      string `toml:"suffix_valid"`
	SuffixQuarantine string `toml:"suffix_quarantine"`
}

// Overlap looks for keys that arrive through several sources.
type Overlap struct {
	Keys     []string `toml:"keys"`
	KeyExpr  string   `toml:"key_expr"`
	Severity string   `toml:"severity"`
	Max      int      `toml:"max_overlap_rows"`
	Sample   int      `toml:"sample"`
}

// IsOn is true unless the pipeline turned its checks off.
func (c *Checks) IsOn() bool { return c != nil && (c.Enabled == nil || *c.Enabled) }

// Fails reports whether a check of severity error fails the run.
func (c *Checks) Fails() bool { return c.FailOnError == nil || *c.FailOnError }

// Toggle is a check that is written as true, or as a table with a severity.
type Toggle struct {
	On       bool
	Severity string
}

// ToggleOf reads one.
func ToggleOf(written any) (t Toggle, valid bool) {
	table, isTable := written.(map[string]any)
	if !isTable {
		t.On, valid = written.(bool)
		return t, valid || written == nil
	}
	t.On = true
	for key, value := range table {
		switch valid = false; key {
		case "enabled":
			t.On, valid = value.(bool)
		case "severity":
			t.Severity, valid = value.(string)
		}
		if !valid {
			return t, false
		}
	}
	return t, true
}

// JudgesRows reports whether each row passes or fails the test on its own.
func (t *Test) JudgesRows() bool {
	return slices.Contains([]string{"not_null", "accepted_values", "expression", "in_range", "regex_match", "not_in_future", "older_than_n_days"}, t.Type)
}

func (p *Project) checkChecks(pipeline *Pipeline) (problems diag.List) {
	c := pipeline.Checks
	if c == nil {
		return nil
	}
	key := func(parts ...string) []string { return append([]string{"pipeline", pipeline.name, "checks"}, parts...) }
	oneOf := func(value string, at []string, choices ...string) {
		if found := (Document{}).oneOf(value, at, choices...); found != nil {
			found[0].At = p.Locate(at...)
			problems = append(problems, found...)
		}
	}
	severity := func(value, check string) { oneOf(value, key(check, "severity"), "error", "warning") }
	need := func(holds bool, check, message string) {
		if !holds {
			problems = append(problems, p.problem(key(check), "%s %s", check, message))
		}
	}
	for name, written := range map[string]any{"row_count": c.RowCount, "column_match": c.ColumnMatch} {
		toggle, valid := ToggleOf(written)
		need(valid, name, "must be true, false, or a table of enabled and severity")
		severity(toggle.Severity, name)
	}
	if f := c.Freshness; f != nil {
		need(f.Threshold > 0, "freshness", "needs a threshold_seconds above 0")
		severity(f.Severity, "freshness")
	}
	if n := c.NullRate; n != nil {
		need(len(n.Columns) > 0 && n.Threshold >= 0 && n.Threshold <= 1, "null_rate", "needs columns, and a threshold from 0 to 1")
		severity(n.Severity, "null_rate")
	}
	for _, custom := range c.Custom {
		need(custom.Name != "" && custom.SQL != "", "custom", "needs a name and sql in each item")
		severity(custom.Severity, "custom")
	}
	if o := c.Overlap; o != nil {
		need((len(o.Keys) > 0) != (o.KeyExpr != ""), "cross_source_overlap", "needs either keys or key_expr")
		severity(o.Severity, "cross_source_overlap")
	}
	oneOf(c.Quarantine.Mode, key("quarantine", "mode"), "split", "tag", "drop")
	for i := range c.Assertions {
		need(c.Assertions[i].Table != "", "assertions", "need a table each")
		for _, problem := range c.Assertions[i].problems(Document{}, "assertions") {
			problem.At = p.LocateAssertion(pipeline, i)
			problems = append(problems, problem)
		}
	}
	return problems
}

// LocateAssertion finds the nth of a pipeline's assertions.
func (p *Project) LocateAssertion(pipeline *Pipeline, n int) diag.Location {
	at := p.Locate("pipeline", pipeline.name, "checks", "assertions")
	for ; n > 0; n-- {
		rest := Document{p.document.File, diag.Span{Start: at.Span.End, End: p.document.Span.End}}
		if next := rest.LocateText("assertions"); next.Line > 0 {
			at = next
		}
	}
	return at
}
