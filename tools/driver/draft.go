package driver

import (
	"iter"
	"maps"
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/macro"
	"rocky/resolve"
	"rocky/tools/workspace"
	"rocky/typecheck"
)

// Draft is one text taken through parse, resolve and typecheck on top of a build, with all that an editor
// needs of it. Nothing of it is stored, and the build does not change.
type Draft struct {
	// Index is the model whose file it is, or -1.
	Index int32
	Model *parse.Model
	Body  *parse.Body
	Notes *parse.Notes
	// Reads has an item for each of the model's.
	Reads   []DraftRead
	Checked *typecheck.Model
	// Info is nil if there is no SQL to check, as in a .rocky file with a syntax error.
	Info *typecheck.Info
}

// DraftRead is what one name stands for.
type DraftRead struct {
	// Link leads into the build's graph, or to nothing for a source that none of the build's models reads.
	resolve.Link
	Source *resolve.Source // if it is one
	Schema *typecheck.Schema
}

// Bare returns the build of a project with no files, on which a text that belongs to none can be drafted.
func Bare() *Build {
	bundle := &Bundle{Project: Frozen{Dialect: dialect.DuckDB.Name, Schema: dialect.DuckDB.DefaultSchema}}
	return bundle.Thaw()
}

// Owner returns the model that has a file as its source, its sidecar or its contract. The build must be a snapshot.
func (b *Build) Owner(file string) (model int32, found bool) {
	if name := b.contractAt(file); name != "" {
		return b.Named(name)
	}
	model, found = b.owners[file]
	return model, found
}

// Named returns the first model that has a name, case aside.
func (b *Build) Named(name string) (model int32, found bool) {
	i := slices.IndexFunc(b.Models, func(m *parse.Model) bool { return ident.EqualFold(m.Name, name) })
	return int32(i), i >= 0
}

// Files returns a model's source and sidecar.
func (b *Build) Files(model int32) workspace.ModelFiles { return *b.units[model].files }

// Macros returns the definitions under functions/.
func (b *Build) Macros() []macro.Definition { return b.macros.Definitions() }

// SourceTables yields the relations that the warehouse was seen to hold, and then those that seeds describe.
func (b *Build) SourceTables() iter.Seq[*resolve.Relation] {
	return func(yield func(*resolve.Relation) bool) {
		catalogs := []*resolve.Catalog{nil, b.seeded}
		if b.sources.load != nil {
			catalogs[0] = b.sources.load()
		}
		for _, catalog := range catalogs {
			for i := 0; catalog != nil && i < len(catalog.Relations); i++ {
				if !yield(&catalog.Relations[i]) {
					return
				}
			}
		}
	}
}

// Variables yields the names that rocky.toml gives values to.
func (p *Project) Variables() iter.Seq[string] { return maps.Keys(p.vars) }

// Draft takes a text as that of a file: a model's source, or any other query. The build must be a snapshot.
func (b *Build) Draft(file diag.File) *Draft {
	d, in := &Draft{Index: -1}, &parse.Inputs{Source: file, Folder: &noFolder, Settings: b.Project.Settings, Macros: b.macros}
	if model, found := b.owners[file.Path]; found {
		files := b.units[model].files
		if d.Index, in.Folder = model, b.folder(files.Folder); files.Sidecar.Path != "" {
			in.Sidecar, _ = b.Read(files.Sidecar.Path) // the build has the diagnostic
		}
	}
	in.Bindings = parse.Mentioned(in.Source, in.Sidecar, b.draftVariable)
	d.Model, d.Body, d.Notes = parse.Parse(in)
	if d.Index >= 0 && d.Model.InterfaceDigest == b.Models[d.Index].InterfaceDigest {
		return b.checkDraft(d, b.readsOf(d.Index))
	}
	return b.checkDraft(d, b.resolveDraft(d))
}

func (b *Build) draftVariable(kind parse.VariableKind, name string) (string, bool) {
	if b.thawed != nil {
		return "", false
	}
	return b.variable(kind, name)
}

// Inspect is [Build.Draft] of a model's text as the build has it.
func (b *Build) Inspect(model int32) *Draft {
	return b.checkDraft(&Draft{Index: model, Model: b.Models[model], Body: b.Body(model), Notes: b.Notes(model)}, b.readsOf(model))
}

func (b *Build) readsOf(model int32) []DraftRead {
	reads := make([]DraftRead, len(b.Graph.Nodes[model].Links))
	for i, link := range b.Graph.Nodes[model].Links {
		if reads[i] = (DraftRead{Link: link, Schema: b.ReadSchema(model, int32(i))}); link.Kind == resolve.ToSource {
			reads[i].Source = &b.Graph.Sources[link.Index]
		}
	}
	return reads
}

func (b *Build) checkDraft(d *Draft, reads []DraftRead) *Draft {
	in := &typecheck.Inputs{Dialect: b.Project.Settings.Dialect, Body: d.Body, Reads: make([]typecheck.Read, len(reads))}
	for i := range reads {
		in.Reads[i].Schema = reads[i].Schema
	}
	if !d.Body.Broken || !parse.IsDSL(d.Body.File.Path) {
		in.Info = new(typecheck.Info)
	}
	d.Reads, d.Info, d.Checked = reads, in.Info, typecheck.Check(in)
	return d
}

// resolveDraft runs the resolve stage on the draft, and on only those models and tables whose names it has.
func (b *Build) resolveDraft(d *Draft) []DraftRead {
	named := func(name string) bool {
		return slices.ContainsFunc(d.Model.Reads, func(read ident.Path) bool { return ident.EqualFold(read.Last().Text, name) })
	}
	self := *d.Model
	if d.Index < 0 { // it builds no table, and hides no model of its name
		self.Name, self.Target = resolve.PartOf(""), ident.Table{}
	}
	in, indexes := &resolve.Inputs{Models: []*parse.Model{&self}, Settings: b.Project.Settings, Seeded: new(resolve.Catalog)}, []int32{d.Index}
	for i, m := range b.Models {
		if int32(i) != d.Index && (named(m.Name) || named(m.Target.Name)) {
			other := &parse.Model{Interface: parse.Interface{Name: m.Name, Strategy: m.Strategy, Target: m.Target, HomeSchema: m.HomeSchema}}
			in.Models, indexes = append(in.Models, other), append(indexes, int32(i))
		}
	}
	for table := range b.SourceTables() {
		if named(table.Name.Name) {
			in.Seeded.Relations = append(in.Seeded.Relations, *table)
		}
	}
	if b.sources.load != nil {
		in.Catalog = func() *resolve.Catalog { return &resolve.Catalog{Fallbacks: b.sources.load().Fallbacks} }
	}
	graph := resolve.Resolve(in)
	reads := make([]DraftRead, len(self.Reads))
	for i, link := range graph.Nodes[0].Links {
		switch reads[i].Schema = &openSchema; link.Kind {
		case resolve.ToModel:
			reads[i].Link, reads[i].Schema = resolve.Link{Kind: link.Kind, Index: indexes[link.Index]}, &b.Checked(indexes[link.Index]).Schema
		case resolve.ToOwnTarget:
			reads[i].Link = resolve.Link{Kind: link.Kind, Index: d.Index}
		case resolve.ToSource:
			reads[i] = b.draftSource(&graph.Sources[link.Index])
		}
	}
	return reads
}

// draftSource prefers the build's own source, which for a read of files has their columns.
func (b *Build) draftSource(source *resolve.Source) DraftRead {
	for i := range b.Graph.Sources {
		if known := &b.Graph.Sources[i]; known.Written == source.Written || source.Found && known.Relation.Name == source.Relation.Name {
			return DraftRead{resolve.Link{Kind: resolve.ToSource, Index: int32(i)}, known, b.sourceSchemas[i]()}
		}
	}
	return DraftRead{Source: source, Schema: typecheck.SourceSchema(source, b.Project.Settings.Dialect)}
}
