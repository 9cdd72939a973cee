// Package navigate says what the names in a project's files stand for, where each thing is defined,
// and where it is used. It reads a snapshot of the driver, speaks in byte offsets, and changes nothing.
//
// Names are bound by the typecheck stage, so they mean here what they mean to a compile.
package navigate

import (
	"cmp"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/ast"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/driver"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// Document is a query's file, with what its names stand for.
type Document struct {
	*driver.Draft
	Build *driver.Build
	File  diag.File
	// Refs is in the order of the file. One name may have several, as a join key does.
	Refs []Ref
	// Inlined has the names that the text of a macro holds. They have no span.
	Inlined []Ref
}

// Kind says what sort of thing a name stands for.
type Kind uint8

// The kinds.
const (
	Relation Kind = iota + 1 // a model or a source
	CTE
	Table // the name by which a query knows an item of FROM
	Column
	Function
)

// Ref is one name in a query.
type Ref struct {
	Span    diag.Span
	Kind    Kind
	Defines bool
	// Name is the name in the tree. Node is the CTE that it stands for, or the table, item or call that it is in.
	Name, Node ast.Node
	Symbol     typecheck.SymbolID // of a Table or a Column, if it is known
	Read       int32              // of a Relation
	Macro      string             // the label of the macro that holds it
}

// Open takes a text as that of a file.
func Open(b *driver.Build, file diag.File) *Document { return newDocument(b, b.Draft(file)) }

// OpenModel takes a model as the build has it.
func OpenModel(b *driver.Build, model int32) *Document { return newDocument(b, b.Inspect(model)) }

func newDocument(b *driver.Build, draft *driver.Draft) *Document {
	d := &Document{Draft: draft, Build: b, File: draft.Body.File}
	if d.Info == nil {
		return d
	}
	d.addRelations()
	d.addSymbols()
	for call := range d.Info.Tree.All(ast.Call) {
		d.add(Ref{Kind: Function, Name: call.First().Last(), Node: call})
	}
	slices.SortStableFunc(d.Refs, func(a, b Ref) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return d
}

func (d *Document) addRelations() {
	for definition := range d.Info.Tree.All(ast.CTE) {
		d.add(Ref{Kind: CTE, Defines: true, Name: definition.First(), Node: definition})
	}
	for table := range d.Info.Tree.All(ast.Table) {
		path := table.Child(ast.Path)
		if table.CTE().Exists() {
			d.add(Ref{Kind: CTE, Name: path.Last(), Node: table.CTE()})
		} else if read, found := d.Body.ReadAt(path.Span().Start); found {
			d.add(Ref{Kind: Relation, Name: path.Last(), Node: table, Read: read})
		}
	}
}

func (d *Document) addSymbols() {
	named := make(map[ast.Node]bool, len(d.Info.Uses))
	for _, use := range d.Info.Uses {
		named[use.At] = true
		d.add(d.refTo(use.Symbol, use.At))
	}
	for id, symbol := range d.Info.Symbols {
		if symbol.Kind == typecheck.AliasColumn || symbol.Kind == typecheck.FromTable && symbol.Node.Child(ast.Alias).Child(ast.Name).Exists() {
			ref := d.refTo(typecheck.SymbolID(id), symbol.At)
			named[symbol.At], ref.Defines = true, true
			d.add(ref)
		}
	}
	for name := range d.Info.Tree.All(ast.Name) { // such as a struct's field, which has a type and no symbol
		if _, typed := d.Info.Values[name]; typed && !named[name] {
			d.add(Ref{Kind: Column, Name: name})
		}
	}
}

// refTo takes the qualifier of a table that has no alias for a name of what that table reads.
func (d *Document) refTo(id typecheck.SymbolID, name ast.Node) Ref {
	symbol := &d.Info.Symbols[id]
	ref := Ref{Kind: Column, Name: name, Node: symbol.Node, Symbol: id}
	if symbol.Kind != typecheck.FromTable {
		return ref
	}
	if ref.Kind = Table; symbol.Node.Kind() != ast.Table || symbol.Node.Child(ast.Alias).Child(ast.Name).Exists() {
		return ref
	}
	if definition := symbol.Node.CTE(); definition.Exists() {
		ref.Kind, ref.Node = CTE, definition
	} else if read, found := d.Body.ReadAt(symbol.Node.Child(ast.Path).Span().Start); found {
		ref.Kind, ref.Read = Relation, read
	}
	return ref
}

// add leaves out a name that nobody wrote, such as one that the DSL or a surrogate key adds.
func (d *Document) add(ref Ref) {
	if ref.Name.Kind() != ast.Name {
		return
	}
	ref.Span = d.Trace(ref.Name.Span())
	before, after := d.File.Text[:ref.Span.Start], d.File.Text[ref.Span.End:]
	written := ref.Span.In(d.File.Text)
	if (written == ref.Name.Text() || ident.EqualFold(strings.Trim(written, `'"`), ref.Name.Ident().Text)) && (!endsInName(before) || !endsInName(written[:1])) && (!startsWithName(after) || !endsInName(written)) {
		d.Refs = append(d.Refs, ref)
		return
	}
	for _, inlined := range d.Body.Inlined {
		if inlined.Span.Contains(ref.Name.Span()) {
			ref.Span, ref.Macro = diag.Span{}, inlined.Label
			d.Inlined = append(d.Inlined, ref)
		}
	}
}

// Trace returns the span of the file that a span of the SQL was made from.
func (d *Document) Trace(span diag.Span) diag.Span {
	for _, origin := range slices.Backward(d.Body.Origins) {
		span = origin.Trace(span)
	}
	end := min(span.End, uint32(len(d.File.Text)))
	return diag.Span{Start: min(span.Start, end), End: end}
}

// Written returns a node as the file has it, and where. It reports false for one that has no text of its own there.
func (d *Document) Written(n ast.Node) (text string, at diag.Span, verbatim bool) {
	at = d.Trace(n.Span())
	return at.In(d.File.Text), at, at.In(d.File.Text) == n.Text() && !d.IsDSL()
}

// IsDSL reports whether the file is a .rocky one.
func (d *Document) IsDSL() bool { return parse.IsDSL(d.File.Path) }

// FrontMatter returns the config that opens the file, if it has one.
func (d *Document) FrontMatter() (config.Document, bool) {
	return d.Notes.Config, d.Notes.Config.File.Path == d.File.Path
}

// RefAt returns the name that an offset is in, or at the end of. Of several, it is the one that defines.
func (d *Document) RefAt(offset uint32) (found Ref, ok bool) {
	for _, ref := range d.Refs {
		if ref.Span.Start <= offset && offset <= ref.Span.End && (!ok || ref.Defines || ref.Span != found.Span) {
			found, ok = ref, true
		}
	}
	return found, ok
}

// RelationOf returns the model or the source that a read is, if the build has it.
func (d *Document) RelationOf(read int32) (lineage.Relation, bool) {
	link := d.Reads[read].Link
	return lineage.Relation{IsSource: link.Kind == resolve.ToSource, Index: link.Index}, link.Kind != resolve.ToNothing && link.Index >= 0
}

// Output returns the column of the query that has a name.
func (d *Document) Output(name string) (typecheck.Visible, bool) {
	if d.Info != nil {
		for _, output := range d.Info.Outputs[0] {
			if d.Same(output.Name, name) {
				return output, true
			}
		}
	}
	return typecheck.Visible{}, false
}

// Same reports whether two stored names are one in the project's dialect.
func (d *Document) Same(a, b string) bool { return d.Build.Project.Settings.Dialect.Case.Equal(a, b) }

// Innermost returns the smallest node of a kind that has an offset in it.
func Innermost(tree *ast.Tree, kind ast.Kind, offset uint32) ast.Node {
	for n := range tree.All(kind) {
		if n.Span().Start <= offset && offset < n.Span().End {
			return n
		}
	}
	return tree.Root().Child(ast.None)
}
