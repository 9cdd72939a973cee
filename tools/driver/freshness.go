package driver

import (
	"cmp"
	"maps"
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
)

// Perishable is a model or a source that has a limit on its age.
type Perishable struct {
	Name     string
	IsSource bool
	Table    ident.Table
	// Files is the glob of a source that is loaded from some.
	Files string
	config.Freshness
	At diag.Location
}

func (p *Project) sourceTable(name string, source *config.Source) ident.Table {
	return ident.Table{
		Catalog: cmp.Or(p.storedName(source.Catalog), p.Settings.Catalog), Schema: p.storedName(cmp.Or(source.Schema, p.Settings.Schema)), Name: p.storedName(cmp.Or(source.Table, name)),
	}
}

// readBy returns a test of whether some models read a table. With no model left out, every table passes.
func (b *Build) readBy(selected plan.Selection) func(ident.Table) bool {
	if !slices.Contains(selected, false) {
		return func(ident.Table) bool { return true }
	}
	fold, read := b.Project.Settings.Dialect.Case, map[ident.Table]bool{}
	for model := range b.WithInlined(selected).All() {
		for source := range b.Graph.SourcesOf(model) {
			read[fold.TableKey(source.Relation.Name)] = true
		}
	}
	return func(table ident.Table) bool { return read[fold.TableKey(table)] }
}

// Perishables returns the sources that some models read, and then those models, where they have a limit on their age.
func (b *Build) Perishables(selected plan.Selection) (all []Perishable) {
	isRead := b.readBy(selected)
	for _, name := range slices.Sorted(maps.Keys(b.Config.Sources)) {
		source := b.Config.Sources[name]
		if table := b.sourceTable(name, source); source.Freshness != nil && isRead(table) {
			all = append(all, Perishable{name, true, table, source.Path, *source.Freshness, b.Config.Locate("source", name, "freshness")})
		}
	}
	for model := range selected.All() {
		if m := b.Models[model]; m.Freshness != nil && !m.IsEphemeral() {
			at := b.Notes(model).Config.Locate("freshness")
			at.File = cmp.Or(at.File, m.Path)
			all = append(all, Perishable{Name: m.Name, Table: m.Target, Freshness: *m.Freshness, At: at})
		}
	}
	return all
}

// SourceFiles returns the paths of the data files that a glob matches.
func (p *Project) SourceFiles(glob string) (paths []string) {
	for _, file := range p.dataFiles(glob, loadFormats[""]) {
		paths = append(paths, p.Abs(file.Path))
	}
	return paths
}
