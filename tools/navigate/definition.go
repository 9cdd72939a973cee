package navigate

import (
	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/tools/driver"
	"rocky/tools/workspace"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// Definition returns where a subject gets its name. For a column that is the nearest select list that has it,
// so that asking again from there goes one step further upstream.
func Definition(b *driver.Build, s Subject) (places []Place) {
	for _, m := range s.Macros {
		places = append(places, Place{m.File, m.At, true})
	}
	switch d := s.Doc; {
	case s.Kind == CTE:
		return []Place{{d.File, d.Trace(s.Node.First().Span()), true}}
	case s.Kind == Table || s.Kind == Column && d != nil && s.Symbol != 0:
		return d.symbolDefinition(s.Symbol)
	case s.IsGlobal:
		return globalDefinition(b, s.Global)
	}
	return places
}

func (d *Document) symbolDefinition(id typecheck.SymbolID) []Place {
	switch symbol := &d.Info.Symbols[id]; symbol.Kind {
	case typecheck.NoSymbol:
		return nil
	case typecheck.KeyColumn:
		return d.symbolDefinition(symbol.Follows)
	case typecheck.ReadColumn:
		if relation, known := d.RelationOf(symbol.Read); known && relation != lineage.Model(d.Index) {
			return globalDefinition(d.Build, lineage.Column{Relation: relation, Name: symbol.Name})
		}
		return nil
	default:
		return []Place{{d.File, d.Trace(symbol.At.Span()), true}}
	}
}

func globalDefinition(b *driver.Build, c lineage.Column) []Place {
	if c.IsSource {
		return seedDefinition(b, c)
	}
	if c.Name == "" {
		return []Place{{File: b.Body(c.Index).File, Defines: true}}
	}
	d := OpenModel(b, c.Index)
	output, _ := d.Output(c.Name)
	if output.Symbol != 0 {
		if places := d.symbolDefinition(output.Symbol); places != nil {
			return places
		}
	}
	return []Place{{d.File, d.Trace(output.At), true}}
}

// seedDefinition finds a source in the project's file that describes it. One in the warehouse has no such place.
func seedDefinition(b *driver.Build, c lineage.Column) []Place {
	relation := &b.Graph.Sources[c.Index].Relation
	if b.Config.Sources[relation.Name.Name] != nil {
		file, _ := b.Read(b.ConfigPath()) // the project was opened from it
		return []Place{{file, config.Whole(file).Locate("source", relation.Name.Name).Span, true}}
	}
	if relation.Seed == "" {
		return nil
	}
	place := Place{File: diag.File{Path: relation.Seed}, Defines: true}
	if relation.Seed != workspace.SeedFile {
		return []Place{place}
	}
	place.File, _ = b.Read(relation.Seed) // without its text, the place is its start
	for _, name := range []string{relation.Name.Name, c.Name} {
		rest := Tokens(place.File.Text, diag.SpanOf(int(place.Span.End), len(place.File.Text)), dialect.DuckDB)
		for _, token := range rest {
			if name != "" && dialect.DuckDB.Case.Equal(token.Ident(place.File.Text).Text, name) {
				place.Span = token.Span
				break
			}
		}
	}
	return []Place{place}
}

// Introduction returns the furthest model upstream from which a column has come under its name.
// A source's column is its own.
func Introduction(b *driver.Build, c lineage.Column) lineage.Column {
	for !c.IsSource && c.Name != "" {
		d := OpenModel(b, c.Index)
		output, _ := d.Output(c.Name)
		s := d.Subject(Ref{Kind: Column, Symbol: output.Symbol})
		if !s.IsGlobal || s.Global.IsSource || s.Global.Index == c.Index || !d.Same(s.Global.Name, c.Name) {
			break
		}
		c = s.Global
	}
	return c
}
