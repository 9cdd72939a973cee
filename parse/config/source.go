package config

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"rocky/artifacts/diag"
)

// The modes of a [Source].
const (
	Replace  = "replace"   // its table holds the rows of the files that match now
	NewFiles = "new_files" // each file adds its rows, once
)

// Source is one [source.NAME]: files that a run loads into a table, which models read by that name.
// With no path it describes a table that something else fills.
type Source struct {
	Path string `toml:"path"` // a glob
	Mode string `toml:"mode"`
	Target
	Freshness   *Freshness        `toml:"freshness"`
	ColumnTypes map[string]string `toml:"column_types"`
	Description string            `toml:"description"`
	Writing
}

// Writing says how a CSV file is written, where its text cannot tell.
type Writing struct {
	Encoding    string `toml:"encoding"`
	DateFormat  string `toml:"date_format"` // as for strftime
	DecimalMark string `toml:"decimal_mark"`
	// SkipLines is the number of lines above the header.
	SkipLines int `toml:"skip_lines"`
}

func (p *Project) checkSources() (problems diag.List) {
	for name, source := range p.Sources {
		key := func(part string) []string { return []string{"source", name, part} }
		loads := source.Mode != "" || source.ColumnTypes != nil || source.Writing != Writing{}
		if source.Path == "" && loads || !doublestar.ValidatePattern(source.Path) {
			problems = append(problems, p.problem(key("path"), "the source %q needs a path: a file, or a valid glob", name))
		}
		if problems = append(problems, source.Freshness.check(p.document, "source", name)...); source.Path == "" && source.Freshness != nil && source.Freshness.TimeColumn == "" {
			problems = append(problems, p.problem(key("freshness"), "the freshness of a source that has no files needs a time_column"))
		}
		if source.SkipLines < 0 {
			problems = append(problems, p.problem(key("skip_lines"), "skip_lines cannot be negative"))
		}
		problems = slices.Concat(problems, p.document.oneOf(source.Mode, key("mode"), Replace, NewFiles), p.document.oneOf(source.DecimalMark, key("decimal_mark"), ".", ","))
	}
	return problems
}
