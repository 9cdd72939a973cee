package driver

import (
	"context"
	"maps"
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/resolve"
)

// fileSources returns the project's [source.NAME], by name. A compile types them as it does seeds.
func (p *Project) fileSources() (sources []seedFile) {
	for _, name := range slices.Sorted(maps.Keys(p.Config.Sources)) {
		source := p.Config.Sources[name]
		if source.Path == "" {
			continue
		}
		sources = append(sources, seedFile{
			Seed: &config.Seed{Name: name, ColumnTypes: source.ColumnTypes}, path: source.Path, strategy: plan.SourceStrategy, mode: source.Mode, writing: source.Writing,
			target: p.sourceTable(name, source),
			reload: `restore it, give the new rows a file of their own, or set mode = "replace"`,
			place:  func(key ...string) diag.Location { return p.Config.Locate(append([]string{"source", name}, key...)...) },
		})
	}
	return sources
}

// SourcesReadOtherwise names the file sources that another revision reads from another path, or with other settings.
func (p *Project) SourcesReadOtherwise(other *Project) (names []string) {
	theirs := other.fileSources()
	for _, s := range p.fileSources() {
		if slices.ContainsFunc(theirs, func(o seedFile) bool { return o.Name == s.Name && (o.path != s.path || o.settings() != s.settings()) }) {
			names = append(names, s.Name)
		}
	}
	return names
}

// asLoaded returns the catalog as it will be once a run has loaded the sources, so that a column which is new in a file can be used at once.
func (b *Build) asLoaded(known sources, seeded *resolve.Catalog) (func() *resolve.Catalog, artifacts.Digest) {
	load := func() *resolve.Catalog {
		catalog := *known.load()
		catalog.Relations = slices.Clone(catalog.Relations)
		for i := range b.seeds {
			s := &b.seeds[i]
			n := slices.IndexFunc(catalog.Relations, func(r resolve.Relation) bool { return r.Name == s.target })
			if s.strategy != plan.SourceStrategy || n < 0 || seeded.Relations[i].Columns == nil {
				continue
			}
			columns := seeded.Relations[i].Columns
			if stored := catalog.Relations[n].Columns; s.mode == config.NewFiles {
				columns = slices.Concat(stored, slices.DeleteFunc(slices.Clone(columns), func(c resolve.Column) bool { return indexOfColumn(stored, c.Name) >= 0 }))
			}
			catalog.Relations[n].Columns = columns
		}
		return &catalog
	}
	return load, digestOfAll(known.digest.String(), artifacts.DigestOf(seeded).String())
}

// SourcesFor names the file sources that a run of some models loads: those that they read, or all if no model is left out.
func (b *Build) SourcesFor(selected plan.Selection) (names []string) {
	isRead := b.readBy(selected)
	for _, s := range b.fileSources() {
		if isRead(s.target) {
			names = append(names, s.Name)
		}
	}
	return names
}

// SourceLoad says which file sources to load.
type SourceLoad struct {
	Names []string
	Adopt bool
	// OnlyMissing leaves alone those that have a table.
	OnlyMissing bool
}

// LoadSources brings each source's table up to date with its files. One that fails stops no other.
func (b *Build) LoadSources(ctx context.Context, warehouse adapter.Warehouse, request SourceLoad) (loaded []LoadedTable, err error) {
	if len(request.Names) == 0 {
		return nil, nil
	}
	err = b.withLoader(ctx, warehouse, func(l *loader) error {
		l.adopt = request.Adopt
		for _, s := range b.fileSources() {
			exists := b.ExistingAt(l.state)(s.target).Kind != plan.Nothing
			if !slices.Contains(request.Names, s.Name) || exists && request.OnlyMissing || ctx.Err() != nil {
				continue
			}
			b.Progress("loading "+s.Name, 0, 0)
			how, files := refreshed, b.filesOf(&s)
			if s.mode == config.NewFiles {
				how = growing
			}
			if files == nil && (how == refreshed || !exists) {
				missing := diag.New(diag.UnknownRelation, s.locate("path"), "no CSV, TSV, Parquet or JSONL file matches %s", s.path)
				loaded = append(loaded, LoadedTable{Name: s.Name, Target: s.target, Problems: diag.List{missing}})
				continue
			}
			loaded = append(loaded, l.load(ctx, &s, how, files))
		}
		return nil
	})
	return loaded, err
}
