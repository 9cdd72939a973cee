package parse

import (
	"maps"
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/config"
)

// Notes is what a model's config says to people, and its tests. Changing it rechecks no types.
type Notes struct {
	// Config is the sidecar or front matter, kept to point at its lines.
	Config              config.Document
	Intent, Description string
	Columns             []ColumnNotes // by name
	// Tests holds the [[tests]], and then from InlineTests on, those that [[use_test]] names.
	Tests       []config.Test
	InlineTests int
}

// LocateTest finds where the config asks for one of Tests.
func (n *Notes) LocateTest(i int) diag.Location {
	if i < n.InlineTests {
		return n.Config.Item("tests", i).Locate("tests", "type")
	}
	return n.Config.Item("use_test", i-n.InlineTests).Locate("use_test", "name")
}

// ColumnNotes is what the config says of one column.
type ColumnNotes struct{ Name, Description, Classification string }

func newNotes(document config.Document, settings *config.Model) *Notes {
	notes := &Notes{Config: document, Intent: settings.Intent, Description: settings.Description, Tests: settings.Tests, InlineTests: max(0, len(settings.Tests)-len(settings.UsedTests))}
	names := slices.AppendSeq(slices.Collect(maps.Keys(settings.Columns)), maps.Keys(settings.Classification))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		notes.Columns = append(notes.Columns, ColumnNotes{name, settings.Columns[name].Description, settings.Classification[name]})
	}
	return notes
}

// Code implements [artifacts.Value].
func (n *Notes) Code(c *artifacts.Codec) {
	n.Config.Code(c)
	c.String(&n.Intent)
	c.String(&n.Description)
	artifacts.Slice(c, &n.Columns, func(column *ColumnNotes, c *artifacts.Codec) {
		c.String(&column.Name)
		c.String(&column.Description)
		c.String(&column.Classification)
	})
	artifacts.Slice(c, &n.Tests, (*config.Test).Code)
	artifacts.Int(c, &n.InlineTests)
}
