package lineage

import (
	"cmp"
	"slices"

	"rocky/parse/ident"
	"rocky/typecheck"
)

// Notes is what the project says of a column, in its own model's config or in that of a column which it copies.
type Notes struct {
	Description, Classification Note
}

// Note is a text, and the column whose config has it.
type Note struct {
	Text string
	From Column
}

// Describe returns a column's notes. One that is a plain copy inherits what its own config leaves out.
//
// A copy of several columns, as in a UNION, takes a description only if they do not disagree.
// It takes any classification, since some of its values are of that class.
func (g *Graph) Describe(c Column) Notes {
	if c.IsSource || !g.mayHaveNotes(c.Index) {
		return Notes{}
	}
	notes, done := g.notes[g.key(c)]
	if done {
		return notes
	}
	for _, own := range g.Notes(c.Index).Columns {
		if ident.EqualFold(own.Name, c.Name) {
			notes.Description = cmp.Or(notes.Description, note(own.Description, c))
			notes.Classification = cmp.Or(notes.Classification, note(own.Classification, c))
		}
	}
	var descriptions []Note
	for _, edge := range g.feeding(c) {
		if edge.Role == typecheck.Direct && edge.From.Relation != c.Relation {
			inherited := g.Describe(edge.From)
			notes.Classification = cmp.Or(notes.Classification, inherited.Classification)
			descriptions = append(descriptions, inherited.Description)
		}
	}
	first := cmp.Or(descriptions...)
	if !slices.ContainsFunc(descriptions, func(n Note) bool { return n.Text != "" && n.Text != first.Text }) {
		notes.Description = cmp.Or(notes.Description, first)
	}
	g.notes[g.key(c)] = notes
	return notes
}

// The answers of mayHaveNotes, after 0 for none yet.
const (
	withNotes = iota + 1
	withoutNotes
)

// mayHaveNotes reports whether a model, or one before it, says anything of a column. It loads no lineage.
func (g *Graph) mayHaveNotes(model int32) bool {
	answer := &g.noted[model]
	if answer.Load() == 0 {
		if len(g.Notes(model).Columns) > 0 || slices.ContainsFunc(g.Graph.Parents(model), g.mayHaveNotes) {
			answer.Store(withNotes)
		} else {
			answer.Store(withoutNotes)
		}
	}
	return answer.Load() == withNotes
}

func note(text string, from Column) Note {
	if text == "" {
		return Note{}
	}
	return Note{text, from}
}
