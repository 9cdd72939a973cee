package navigate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/tools/driver"
	"rocky/typecheck/lineage"
)

// References returns every place that names a subject, in order. For a column those are in all the models
// that it reaches under its name, from the one that introduces it.
func References(ctx context.Context, b *driver.Build, s Subject) (places []Place, err error) {
	switch {
	case s.Macros != nil:
		places, err = macroCalls(ctx, b, s)
	case !s.IsGlobal:
		places = s.Doc.Occurrences(s.Ref)
	case s.Kind == Relation:
		places, err = relationReferences(ctx, b, s.Global.Relation)
	default:
		places, err = columnReferences(ctx, b, Introduction(b, s.Global))
	}
	slices.SortStableFunc(places, func(a, b Place) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	return slices.CompactFunc(places, func(a, b Place) bool { return a.File.Path == b.File.Path && a.Span == b.Span }), err
}

// Occurrences returns the places in the document that name what a ref does.
func (d *Document) Occurrences(of Ref) []Place {
	return d.Places(func(ref Ref) bool {
		switch {
		case ref.Kind != of.Kind:
			return false
		case ref.Kind == Relation:
			return ref.Read == of.Read || d.Reads[ref.Read].Link == d.Reads[of.Read].Link && d.Reads[ref.Read].Schema == d.Reads[of.Read].Schema
		case ref.Kind == CTE:
			return ref.Node == of.Node
		case ref.Kind == Function:
			return ident.EqualFold(ref.Name.Text(), of.Name.Text())
		}
		return ref.Name == of.Name || of.Symbol != 0 && d.Info.Root(ref.Symbol) == d.Info.Root(of.Symbol)
	})
}

// Places returns those of the wanted refs, once each. One in a macro's text is found there by its name.
func (d *Document) Places(wanted func(Ref) bool) (places []Place) {
	var column string
	for _, ref := range d.Refs {
		if !wanted(ref) || len(places) > 0 && places[len(places)-1].Span == ref.Span {
			continue
		}
		if places = append(places, Place{d.File, ref.Span, ref.Defines}); ref.Kind == Column {
			column = ref.Name.Ident().Text
		}
	}
	if d.IsDSL() && column != "" { // the names that the DSL replaces by their values have no refs
		for _, span := range NamesIn(d.File.Text, d.Query(), column, dialect.DuckDB) {
			if startsWithName(span.In(d.File.Text)) && !slices.ContainsFunc(d.Refs, func(ref Ref) bool { return ref.Span == span }) {
				places = append(places, Place{File: d.File, Span: span})
			}
		}
	}
	for _, ref := range d.Inlined {
		if !wanted(ref) {
			continue
		}
		for _, m := range d.Build.Macros() {
			if m.Label != ref.Macro {
				continue
			}
			for _, span := range NamesIn(m.File.Text, diag.Span{Start: m.At.End, End: m.Span.End}, ref.Name.Ident().Text, d.Build.Project.Settings.Dialect) {
				places = append(places, Place{File: m.File, Span: span})
			}
		}
	}
	return places
}

// Names reports whether a ref names a relation.
func (d *Document) Names(ref Ref, relation lineage.Relation) bool {
	if ref.Kind != Relation {
		return false
	}
	read, known := d.RelationOf(ref.Read)
	return known && read == relation
}

// Places returns where the query names the column.
func (r *Reader) Places() []Place {
	return r.Document.Places(func(ref Ref) bool { return ref.Kind == Column && r.Marked[ref.Symbol] })
}

func relationReferences(ctx context.Context, b *driver.Build, relation lineage.Relation) ([]Place, error) {
	readers, err := ReadersOf(ctx, b, relation)
	if err != nil {
		return nil, err
	}
	places := globalDefinition(b, lineage.Column{Relation: relation})
	for _, d := range readers {
		places = append(places, d.Places(func(ref Ref) bool { return d.Names(ref, relation) })...)
	}
	names := []string{}
	if relation.IsSource {
		names = append(names, b.Graph.Sources[relation.Index].Relation.Name.Name)
	} else {
		names = append(names, b.Models[relation.Index].Name, b.Models[relation.Index].Target.Name)
	}
	for _, name := range slices.Compact(names) {
		uses, err := ConfigUses(ctx, b, name, func(c lineage.Column) bool { return c == lineage.Column{Relation: relation} })
		if places = appendUses(places, uses); err != nil {
			return nil, err
		}
	}
	return places, nil
}

func columnReferences(ctx context.Context, b *driver.Build, origin lineage.Column) ([]Place, error) {
	flow, err := Follow(ctx, b, origin, nil)
	if err != nil {
		return nil, err
	}
	places := globalDefinition(b, origin)
	for _, r := range flow.Readers {
		if places = append(places, r.Places()...); lineage.Model(r.Index) == origin.Relation {
			output, _ := r.Output(origin.Name)
			places = append(places, r.Occurrences(Ref{Kind: Column, Symbol: output.Symbol})...)
		}
	}
	uses, err := flow.ConfigUses(ctx, b)
	return appendUses(places, uses), err
}

func appendUses(places []Place, uses []ConfigUse) []Place {
	for i := range uses {
		places = append(places, Place{File: uses[i].File, Span: uses[i].Inner()})
	}
	return places
}

// macroCalls finds the calls by their text, as the trees have what they expand to.
func macroCalls(ctx context.Context, b *driver.Build, s Subject) ([]Place, error) {
	name, models := s.Macros[0].Name, slices.Concat(b.Graph.Layers...)
	calls := func(file diag.File, part diag.Span) (places []Place) {
		if !Mentions(file.Text, name) {
			return nil
		}
		tokens := Tokens(file.Text, part, b.Project.Settings.Dialect)
		for i := 0; i+1 < len(tokens); i++ {
			if tokens[i+1].Word == "(" && ident.EqualFold(tokens[i].Ident(file.Text).Text, name) {
				places = append(places, Place{File: file, Span: tokens[i].Span})
			}
		}
		return places
	}
	found := make([][]Place, len(models))
	err := eachModel(ctx, b, models, func(i int) {
		file := b.Body(models[i]).File
		found[i] = calls(file, diag.SpanOf(0, len(file.Text)))
	})
	places := Definition(b, s)
	for _, m := range b.Macros() {
		places = append(places, calls(m.File, m.Span)...)
	}
	return slices.Concat(places, slices.Concat(found...)), err
}
