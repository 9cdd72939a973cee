package config

import (
	"slices"
	"strings"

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
	Description    string                 `toml:"description"` // in Markdown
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

// Keys returns the sets of columns that it declares unique.
func (m *Model) Keys() (keys [][]string) {
	switch key := m.Strategy.UniqueKey; {
	case m.Strategy.Type == Snapshot: // a query picks one version of a row by any of these
		versions := m.Strategy.VersionColumns()
		for _, column := range []string{versions.IsCurrent, versions.To, versions.From} {
			if column != "" {
				keys = append(keys, append(slices.Clip(key), column))
			}
		}
	case key != nil:
		keys = append(keys, key)
	}
	for _, test := range m.Tests {
		if test.Type == "unique" && test.Filter == "" {
			keys = append(keys, []string{test.Column})
		} else if test.Type == "composite" && test.Filter == "" {
			keys = append(keys, test.Columns)
		}
	}
	return keys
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
