package config

import (
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
)

// Model is a model's sidecar or front matter. After [Folder.Configure] it is the effective config.
type Model struct {
	Name      string            `toml:"name"`
	DependsOn []string          `toml:"depends_on"`
	Group     string            `toml:"group"`
	Args      map[string]string `toml:"args"`
	Target    Target            `toml:"target"`
	Strategy  *Strategy         `toml:"strategy"`
	Freshness *Freshness        `toml:"freshness"`
	Tags      map[string]string `toml:"tags"`
	Hooks     *Statements       `toml:"hooks"`
	Skip      Skip              `toml:"skip"`

	Intent         string                 `toml:"intent"`
	Sources        []Target               `toml:"sources"`
	Columns        map[string]ColumnNotes `toml:"columns"`
	Classification map[string]string      `toml:"classification"`

	SurrogateKeys []SurrogateKey `toml:"surrogate_key"`

	Tests     []Test     `toml:"tests"`
	UsedTests []TestUse  `toml:"use_test"`
	UnitTests []UnitTest `toml:"test"`
}

var plannedModelKeys = strings.Fields("adapter budget format format_options governance retention")

// Target is a table's name. What it leaves out is inherited.
type Target struct {
	Catalog string `toml:"catalog"`
	Schema  string `toml:"schema"`
	Table   string `toml:"table"`
}

// ColumnNotes is one [columns.NAME].
type ColumnNotes struct {
	Description string `toml:"description"`
}

// Freshness is how old a model's rows may be. It is reported to orchestrators.
type Freshness struct {
	MaxLagSeconds      int    `toml:"max_lag_seconds"      json:"max_lag_seconds"`
	ExpectedLagSeconds int    `toml:"expected_lag_seconds" json:"-"` // another spelling of the same
	TimeColumn         string `toml:"time_column"          json:"time_column,omitempty"`
	Severity           string `toml:"severity"             json:"severity,omitempty"`
}

// Code implements [artifacts.Value].
func (f *Freshness) Code(c *artifacts.Codec) {
	artifacts.Int(c, &f.MaxLagSeconds)
	c.String(&f.TimeColumn)
	c.String(&f.Severity)
}

func (f *Freshness) check(d Document) diag.List {
	if f == nil {
		return nil
	}
	if f.MaxLagSeconds = max(f.MaxLagSeconds, f.ExpectedLagSeconds); f.MaxLagSeconds <= 0 {
		return diag.List{d.problem([]string{"freshness"}, "freshness needs a max_lag_seconds above 0")}
	}
	return d.oneOf(f.Severity, []string{"freshness", "severity"}, "error", "warning")
}

func parseModel(d Document, env Lookup) (*Model, diag.List) {
	m := new(Model)
	if d.Text() == "" {
		return m, nil
	}
	if problems := d.decode(m, plannedModelKeys...); problems != nil {
		return m, problems
	}
	if unset := d.Expand(m, env); unset != nil {
		return m, unset
	}
	problems := slices.Concat(m.Strategy.check(d), m.Freshness.check(d), m.Hooks.check(d.Locate))
	for i, key := range m.SurrogateKeys {
		problems = append(problems, key.check(d, i)...)
	}
	for i := range m.Tests {
		problems = append(problems, m.Tests[i].check(d, "tests", i)...)
	}
	return m, problems
}
