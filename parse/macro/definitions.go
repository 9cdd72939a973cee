package macro

import (
	"cmp"
	"slices"
	"strings"

	"rocky/artifacts/diag"
)

// Definition is one overload of a macro, for an editor.
type Definition struct {
	Name string
	// Label is that of the text that it adds to a model: see [Inlined].
	Label      string
	Parameters []string // with their types and defaults
	IsTable    bool
	File       diag.File
	// At is its name. Span goes from there to the end of its body.
	At, Span diag.Span
}

// Definitions returns every overload, in the order of the files.
func (l *Library) Definitions() (all []Definition) {
	if l == nil {
		return nil
	}
	for _, overloads := range l.byName {
		for _, m := range overloads {
			end := int(m.at.End) + max(0, strings.Index(m.file.Text[m.at.End:], m.text)) + len(m.text)
			d := Definition{Name: m.name, Label: m.label, IsTable: m.isTable, File: *m.file, At: m.at, Span: diag.SpanOf(int(m.at.Start), end)}
			for _, p := range m.parameters {
				written := strings.TrimSpace(p.name + " " + p.typeName)
				if p.fallback != nil {
					written += " := " + p.fallback.tree.Source
				}
				d.Parameters = append(d.Parameters, written)
			}
			all = append(all, d)
		}
	}
	slices.SortFunc(all, func(a, b Definition) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Span.End, b.Span.End))
	})
	return all
}
