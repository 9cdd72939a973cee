package navigate

import (
	"path"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/parse/macro"
	"rocky/tools/driver"
	"rocky/tools/workspace"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// Subject is what one name in a file stands for.
type Subject struct {
	Ref
	// Doc is nil for a name in a config.
	Doc *Document
	// Global is the model or the source, or its column, if IsGlobal is set. Otherwise only Doc knows the name.
	Global   lineage.Column
	IsGlobal bool
	// Macros has the overloads of a function that the project defines.
	Macros []macro.Definition
}

// Place is a span of a file.
type Place struct {
	File    diag.File
	Span    diag.Span
	Defines bool
}

// IsConfig reports whether a file is TOML.
func IsConfig(file string) bool { return ident.EqualFold(path.Ext(file), ".toml") }

// At returns what the name at an offset of a file stands for.
func At(b *driver.Build, file diag.File, offset uint32) (Subject, bool) {
	if IsConfig(file.Path) {
		return inConfig(b, config.Whole(file), offset)
	}
	d := Open(b, file)
	if front, found := d.FrontMatter(); found && offset < front.Span.End {
		return inConfig(b, front, offset)
	}
	word := WordAt(file.Text, offset)
	if macros := MacrosNamed(b, word.In(file.Text)); macros != nil && strings.HasPrefix(strings.TrimSpace(file.Text[word.End:]), "(") {
		return Subject{Ref: Ref{Span: word, Kind: Function}, Doc: d, Macros: macros}, true
	}
	ref, found := d.RefAt(offset)
	if !found && d.IsDSL() && word.End > word.Start {
		return d.stepSubject(word)
	}
	return d.Subject(ref), found
}

// MacrosNamed returns the overloads of a name.
func MacrosNamed(b *driver.Build, name string) (named []macro.Definition) {
	for _, m := range b.Macros() {
		if ident.EqualFold(m.Name, name) {
			named = append(named, m)
		}
	}
	return named
}

// Subject says whether the project knows what a name stands for. It knows a column that the query
// reads, and one that the query makes and passes on.
func (d *Document) Subject(ref Ref) Subject {
	s := Subject{Ref: ref, Doc: d}
	if ref.Kind == Relation {
		s.Global.Relation, s.IsGlobal = d.RelationOf(ref.Read)
	}
	if ref.Kind != Column || ref.Symbol == 0 {
		return s
	}
	root := d.Info.Root(ref.Symbol)
	if symbol := &d.Info.Symbols[root]; symbol.Kind == typecheck.ReadColumn {
		s.Global.Name = symbol.Name
		s.Global.Relation, s.IsGlobal = d.RelationOf(symbol.Read)
	} else if d.Index >= 0 && d.PassesOn(root) {
		s.Global, s.IsGlobal = lineage.Column{Relation: lineage.Model(d.Index), Name: symbol.Name}, true
	}
	return s
}

// PassesOn reports whether a column of the model takes its name from a symbol.
func (d *Document) PassesOn(root typecheck.SymbolID) bool {
	return slices.ContainsFunc(slices.Concat(d.Info.Outputs...), func(output typecheck.Visible) bool { return d.Info.Root(output.Symbol) == root })
}

func inConfig(b *driver.Build, document config.Document, offset uint32) (s Subject, found bool) {
	model, owned := b.Owner(document.File.Path)
	var refs []ConfigRef
	if owned {
		refs = ConfigRefs(document, workspace.ContractName(document.File.Path) != "", b.Project.Settings.Dialect)
	} else if document.File.Path == b.ConfigPath() {
		refs = exposureRefs(b)
	}
	for _, ref := range refs {
		if ref.At.Start <= offset && offset <= ref.At.End {
			s.Span, s.Kind = ref.Inner(), Relation
			if s.Global, s.IsGlobal = ref.Resolve(b, model); s.Global.Name != "" {
				s.Kind = Column
			}
			return s, s.IsGlobal
		}
	}
	return s, false
}

// Inner returns the span of the name without its quotes, and for a relation without its schema.
func (r *ConfigRef) Inner() diag.Span {
	raw, name := r.At.In(r.File.Text), r.Name
	if r.Role == OtherName {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	if i := strings.LastIndex(raw, name); i >= 0 {
		return diag.SpanOf(int(r.At.Start)+i, int(r.At.Start)+i+len(name))
	}
	return r.At
}

// Resolve returns what a name in a model's config stands for.
func (r *ConfigRef) Resolve(b *driver.Build, model int32) (c lineage.Column, found bool) {
	switch c.Relation, found = lineage.Model(model), true; r.Role {
	case OwnName:
		return c, true
	case OtherName:
		c.Relation, found = RelationNamed(b, r.Name)
		return c, found
	case OtherColumn:
		c.Relation, found = RelationNamed(b, r.Of)
	case InputSQL:
		return c, false
	}
	if !found {
		return c, false
	}
	columns := SchemaOf(b, c.Relation).Columns
	i := slices.IndexFunc(columns, func(column typecheck.Column) bool { return ident.EqualFold(column.Name, r.Name) })
	if i >= 0 {
		c.Name = columns[i].Name
	}
	return c, i >= 0
}

// RelationNamed finds a model by its name or its table's, and then a source that some model reads.
func RelationNamed(b *driver.Build, name string) (lineage.Relation, bool) {
	if model, found := b.Named(name); found {
		return lineage.Model(model), true
	}
	isTable := func(t ident.Table) bool {
		return ident.EqualFold(t.Name, name[strings.LastIndexByte(name, '.')+1:]) && strings.HasSuffix(ident.Lower("."+t.String()), ident.Lower("."+name))
	}
	for i, m := range b.Models {
		if isTable(m.Target) || isTable(ident.Table{Catalog: m.Target.Catalog, Schema: m.HomeSchema, Name: m.Target.Name}) {
			return lineage.Model(int32(i)), true
		}
	}
	for i := range b.Graph.Sources {
		if source := &b.Graph.Sources[i]; ident.EqualFold(source.Written, name) || isTable(source.Relation.Name) {
			return lineage.Relation{IsSource: true, Index: int32(i)}, name != ""
		}
	}
	return lineage.Relation{}, false
}

// SchemaOf returns a relation's columns.
func SchemaOf(b *driver.Build, r lineage.Relation) *typecheck.Schema {
	if r.IsSource {
		return typecheck.SourceSchema(&b.Graph.Sources[r.Index], b.Project.Settings.Dialect)
	}
	return &b.Checked(r.Index).Schema
}
