package driver

import (
	"context"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/dialect"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/workspace"
)

// This file decides where each source's columns come from: the warehouse, then seed files,
// then data/seed.sql, and for a read of files, those files.

// link builds the graph. Seeds are looked at only if the warehouse lacks a source.
func (b *Build) link(ctx context.Context) {
	in := &resolve.Inputs{Models: b.Models, Settings: b.Project.Settings, Catalog: b.sources.load, CatalogDigest: b.sources.digest}
	script := b.through > Resolve && b.thawed == nil && b.rehearsesSeed()
	hasSeeds := script || b.seeds != nil || b.seeded != nil
	engine := b.isolate()
	defer engine.close()
	if in.Catalog != nil && b.seeded == nil && slices.ContainsFunc(b.seeds, func(s seedFile) bool { return s.strategy == plan.SourceStrategy }) {
		b.seeded = b.observeSeeds(ctx, engine, script)
	}
	if in.Catalog != nil && b.fileSources() != nil && b.seeded != nil && len(b.seeded.Relations) >= len(b.seeds) {
		in.Catalog, in.CatalogDigest = b.asLoaded(b.sources, b.seeded)
	}
	if !hasSeeds || in.Catalog != nil {
		b.resolveWith(in)
	}
	if hasSeeds && (in.Catalog == nil || b.Graph.LacksSources()) {
		if b.seeded == nil {
			b.seeded = b.observeSeeds(ctx, engine, script)
		}
		in.Seeded = b.seeded
		b.resolveWith(in)
	}
	if b.through > Resolve {
		b.describeScans(ctx, engine)
		b.checkExposures()
	}
}

func (p *Project) rehearsesSeed() bool {
	return !p.Options.WithSeed && p.Settings.Dialect == dialect.DuckDB && p.hasSeedScript()
}

func (b *Build) resolveWith(in *resolve.Inputs) {
	b.GraphKey, b.Graph = b.key(Resolve, in), new(resolve.Graph)
	if b.resolveKeys = append(b.resolveKeys, b.GraphKey); !b.store.Get(b.GraphKey, b.Graph) {
		b.Graph = resolve.Resolve(in)
		b.tallies[Resolve].ran.Store(0) // a second pass is over the same models
		b.put(Resolve, len(b.Models), b.GraphKey, b.Graph)
	}
}

func (b *Build) observeSeeds(ctx context.Context, engine *isolated, script bool) *resolve.Catalog {
	seeded := &resolve.Catalog{}
	for i := range b.seeds {
		seeded.Relations = append(seeded.Relations, b.seedRelation(ctx, engine, &b.seeds[i]))
	}
	if !script {
		return seeded
	}
	rehearsed := b.rehearseSeed(ctx)
	if b.Diagnostics = append(b.Diagnostics, rehearsed.caveats...); rehearsed.load == nil {
		return seeded
	}
	for _, relation := range rehearsed.load().Relations {
		if relation.Name.Catalog == b.Project.Settings.Catalog {
			relation.Seed, relation.IsView = workspace.SeedFile, false
			seeded.Relations = append(seeded.Relations, relation)
		}
	}
	return seeded
}

// confirmErrors fetches the schemas again if an error may come from a server's or a view's. No stamp
// proves those current, as a view can read anything.
func (b *Build) confirmErrors(ctx context.Context) {
	if b.Options.WithSeed || b.sources.age != "" || !b.doubtsSources() {
		return
	}
	fresh, err := b.observeDatabase(ctx, true)
	changed := fresh.digest != b.sources.digest
	if b.fail(err); err != nil || fresh.load == nil {
		b.sources.caveats = fresh.caveats
		return
	}
	if b.sources = fresh; changed {
		b.sameGraph = false
		b.resolve(ctx)
		b.checkLayers(ctx)
	}
}

func (b *Build) doubtsSources() bool {
	switch {
	case !b.sources.recalled:
		return b.hasErrorBelow(func(s resolve.Source) bool { return s.Relation.IsView })
	case b.sources.load == nil:
		return b.Graph.LacksSources()
	}
	return slices.ContainsFunc(b.Graph.Findings, func(f resolve.Finding) bool { return f.Code == diag.UnknownRelation }) ||
		b.hasErrorBelow(func(resolve.Source) bool { return true })
}

func (b *Build) hasErrorBelow(doubted func(resolve.Source) bool) bool {
	if !slices.ContainsFunc(b.Graph.Sources, doubted) {
		return false
	}
	below := make([]bool, len(b.units))
	for _, layer := range b.Graph.Layers {
		for _, model := range layer {
			below[model] = slices.ContainsFunc(b.Graph.Parents(model), func(parent int32) bool { return below[parent] })
			for source := range b.Graph.SourcesOf(model) {
				below[model] = below[model] || doubted(*source)
			}
			if below[model] && b.units[model].checked.Diagnostics.HasErrors() {
				return true
			}
		}
	}
	return false
}

// dated adds the age of schemas that could not be fetched again to the errors that they may have caused.
func (s *sources) dated(found ...diag.Diagnostic) diag.List {
	if s.age == "" {
		return found
	}
	found = slices.Clone(found)
	for i := range found {
		if found[i].Severity == diag.Error {
			found[i].Help = strings.TrimPrefix(found[i].Help+"; "+s.age, "; ")
		}
	}
	return found
}
