package navigate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"rocky/parse/ast"
	"rocky/parse/config"
	"rocky/resolve"
	"rocky/tools/driver"
	"rocky/tools/parallel"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// Flow is how far one column goes under its name.
type Flow struct {
	Origin lineage.Column
	// Carriers has the relations that have the column: its own, and the models that pass it on.
	Carriers map[lineage.Relation]bool
	// Readers has the origin's own query, and then those that read a carrier, each after its parents.
	Readers []*Reader
}

// Reader is a query, with the symbols that are the column.
type Reader struct {
	*Document
	Marked []bool // by symbol
}

// Reach says how far into one query a column's name is followed.
type Reach uint8

// The reaches.
const (
	Throughout  Reach = iota
	UpToSelects       // not past a select list
	NotAtAll
)

// Follow traces a column downstream, through the models and the query tests. reach is by file.
func Follow(ctx context.Context, b *driver.Build, origin lineage.Column, reach map[string]Reach) (*Flow, error) {
	f := &Flow{Origin: origin, Carriers: map[lineage.Relation]bool{origin.Relation: true}}
	if !origin.IsSource {
		f.Readers = append(f.Readers, f.mark(OpenModel(b, origin.Index), Throughout))
	}
	for _, layer := range b.Graph.Layers {
		readers, err := openAll(ctx, b, layer, func(model int32) bool {
			return lineage.Model(model) != origin.Relation && reads(b, model, f.Carriers)
		})
		if err != nil {
			return nil, err
		}
		for _, d := range readers {
			r := f.mark(d, reach[d.File.Path])
			if output, has := d.Output(origin.Name); has && r.Marked[output.Symbol] {
				f.Carriers[lineage.Model(d.Index)] = true
				r = f.mark(d, reach[d.File.Path]) // it may read its own table
			}
			f.Readers = append(f.Readers, r)
		}
	}
	tests, err := queryTests(b, f.Carriers)
	for _, d := range tests {
		f.Readers = append(f.Readers, f.mark(d, reach[d.File.Path]))
	}
	return f, err
}

func (f *Flow) mark(d *Document, reach Reach) *Reader {
	if d.Info == nil {
		return &Reader{d, make([]bool, 1)}
	}
	r := &Reader{d, make([]bool, len(d.Info.Symbols))}
	if lineage.Model(d.Index) == f.Origin.Relation {
		for _, output := range slices.Concat(d.Info.Outputs...) {
			if d.Same(output.Name, f.Origin.Name) {
				r.Marked[d.ownSymbol(output.Symbol)] = true
			}
		}
	}
	r.Marked[0] = false
	for id, symbol := range d.Info.Symbols {
		switch {
		case reach == NotAtAll:
		case symbol.Kind == typecheck.ReadColumn && d.Same(symbol.Name, f.Origin.Name):
			relation, known := d.RelationOf(symbol.Read)
			r.Marked[id] = known && f.Carriers[relation]
		case r.Marked[symbol.Follows]:
			r.Marked[id] = reach == Throughout || symbol.Kind != typecheck.ItemColumn
		}
	}
	return r
}

// ownSymbol returns where the query gives one of its columns its name: at an alias, or else at the last
// select list that names it. It is 0 if only a * does.
func (d *Document) ownSymbol(output typecheck.SymbolID) typecheck.SymbolID {
	if root := d.Info.Root(output); d.Info.Symbols[root].Kind == typecheck.AliasColumn {
		return root
	}
	if symbol := &d.Info.Symbols[output]; symbol.Kind == typecheck.ItemColumn && symbol.Node.Unwrap().Kind() == ast.Column {
		return output
	}
	return 0
}

func reads(b *driver.Build, model int32, relations map[lineage.Relation]bool) bool {
	return slices.ContainsFunc(b.Graph.Nodes[model].Links, func(link resolve.Link) bool {
		return link.Kind != resolve.ToNothing && relations[lineage.Relation{IsSource: link.Kind == resolve.ToSource, Index: link.Index}]
	})
}

// ReadersOf returns the models and the query tests that name a relation.
func ReadersOf(ctx context.Context, b *driver.Build, relation lineage.Relation) ([]*Document, error) {
	wanted := map[lineage.Relation]bool{relation: true}
	readers, err := openAll(ctx, b, slices.Concat(b.Graph.Layers...), func(model int32) bool { return reads(b, model, wanted) })
	if err != nil {
		return nil, err
	}
	tests, err := queryTests(b, wanted)
	return append(readers, tests...), err
}

func openAll(ctx context.Context, b *driver.Build, models []int32, wanted func(model int32) bool) ([]*Document, error) {
	models = slices.DeleteFunc(slices.Clone(models), func(model int32) bool { return !wanted(model) })
	opened := make([]*Document, len(models))
	return opened, eachModel(ctx, b, models, func(i int) { opened[i] = OpenModel(b, models[i]) })
}

// eachModel works on every processor, and turns a panic into an error.
func eachModel(ctx context.Context, b *driver.Build, models []int32, work func(i int)) (err error) {
	var failing sync.Once
	parallel.For(len(models), func(i int) {
		defer func() {
			if cause := recover(); cause != nil {
				failing.Do(func() { err = fmt.Errorf("internal error on %s: %v", b.Models[models[i]].Path, cause) })
			}
		}()
		if ctx.Err() == nil {
			work(i)
		}
	})
	return cmp.Or(ctx.Err(), err)
}

func queryTests(b *driver.Build, relations map[lineage.Relation]bool) (readers []*Document, err error) {
	files, err := b.QueryTests()
	for _, path := range files {
		file, _ := b.Read(path) // one that cannot be read names nothing
		d := Open(b, file)
		for read := range d.Reads {
			if relation, known := d.RelationOf(int32(read)); known && relations[relation] && d.Index < 0 {
				readers = append(readers, d)
				break
			}
		}
	}
	return readers, err
}

// ConfigUse is a name in a config, with what it stands for.
type ConfigUse struct {
	ConfigRef
	Target lineage.Column
}

// ConfigUses returns the names in sidecars, front matter, contracts and exposures that have a word in them and
// stand for something wanted.
func ConfigUses(ctx context.Context, b *driver.Build, word string, wanted func(lineage.Column) bool) ([]ConfigUse, error) {
	models := slices.Concat(b.Graph.Layers...)
	uses := make([][]ConfigUse, len(models))
	err := eachModel(ctx, b, models, func(i int) {
		documents := []config.Document{b.Notes(models[i]).Config}
		if contract := b.Contract(models[i]); contract != nil {
			file, _ := b.Read(contract.Path) // one that cannot be read names nothing
			documents = append(documents, config.Whole(file))
		}
		for n, document := range documents {
			if !Mentions(document.Text(), word) {
				continue
			}
			if document.File.Path == b.Models[models[i]].Path { // front matter has only the head of its file
				document.File = b.Body(models[i]).File
			}
			for _, ref := range ConfigRefs(document, n > 0, b.Project.Settings.Dialect) {
				if !Mentions(ref.Name, word) {
					continue
				}
				if target, found := ref.Resolve(b, models[i]); found && wanted(target) {
					uses[i] = append(uses[i], ConfigUse{ref, target})
				}
			}
		}
	})
	return append(slices.Concat(uses...), exposureUses(b, word, wanted)...), err
}

// ExposureReads is the key of rocky.toml whose values name models and sources.
const ExposureReads = "exposure.*.depends_on"

func exposureUses(b *driver.Build, word string, wanted func(lineage.Column) bool) (uses []ConfigUse) {
	for _, ref := range exposureRefs(b) {
		if !Mentions(ref.Name, word) {
			continue
		}
		if target, found := ref.Resolve(b, -1); found && wanted(target) {
			uses = append(uses, ConfigUse{ref, target})
		}
	}
	return uses
}

func exposureRefs(b *driver.Build) (refs []ConfigRef) {
	file, _ := b.Read(b.ConfigPath()) // a folder of models has none
	for _, e := range Entries(config.Whole(file)) {
		if !e.IsKey && e.Is(ExposureReads) {
			refs = append(refs, ConfigRef{Entry: e, File: file, Role: OtherName, Name: e.Text, At: e.Span})
		}
	}
	return refs
}

// ConfigUses returns where configs name the column.
func (f *Flow) ConfigUses(ctx context.Context, b *driver.Build) ([]ConfigUse, error) {
	return ConfigUses(ctx, b, f.Origin.Name, func(c lineage.Column) bool {
		return f.Carriers[c.Relation] && b.Project.Settings.Dialect.Case.Equal(c.Name, f.Origin.Name)
	})
}
