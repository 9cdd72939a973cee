package driver

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/workspace"
)

// This file turns a build into a [Bundle], and a bundle into a build that reads no file.

// Freeze bundles a build that has been parsed, with all that the later stages would read from the project.
func (b *Build) Freeze(ctx context.Context) (*Bundle, error) {
	settings := b.Project.Settings
	bundle := &Bundle{Models: make([]Bundled, len(b.Models)), Project: Frozen{
		Adapter: b.Adapter.Type, Destination: b.Destination(), Environment: b.Options.Environment, Database: b.catalogSubject(),
		Dialect: settings.Dialect.Name, Catalog: settings.Catalog, Schema: settings.Schema, Placement: settings.Placement,
		TargetDialect: cmp.Or(b.Options.TargetDialect, b.Config.Portability.TargetDialect), Allow: b.Config.Portability.Allow,
		Levels: freezeLevels(b.Config.Lints), Functions: b.listing.Functions, Rules: b.Rules(),
	}}
	b.matchContracts()
	added, unmet := b.pipelineChecks()
	b.Diagnostics = append(b.Diagnostics, unmet...)
	b.each(ctx, b.everyModel(), func(model int32) {
		bundle.Models[model] = Bundled{Model: b.Models[model], Query: b.Body(model), Described: b.Notes(model), Foreign: !b.InPipeline(b.Models[model]), Added: added[model]}
	})
	paths := slices.Clone(b.listing.Functions)
	for i := range b.units {
		if contract := b.units[i].contract; contract != nil {
			bundle.Models[i].Contract, paths = contract.Path, append(paths, contract.Path)
		}
	}
	for _, path := range paths {
		file, unreadable := b.Read(path)
		bundle.Project.Files, b.Diagnostics = append(bundle.Project.Files, file), append(b.Diagnostics, unreadable...)
	}
	err := b.freezeData(ctx, &bundle.Project)
	bundle.Diagnostics = merge(b.Diagnostics, nil)
	return bundle, cmp.Or(err, b.err(ctx))
}

// freezeData learns the columns of the project's seeds, and of the files that its models read.
func (b *Build) freezeData(ctx context.Context, frozen *Frozen) error {
	engine := b.isolate()
	defer engine.close()
	if b.Options.WithSeed {
		seed, err := b.observeSeed(ctx)
		if err != nil {
			return err
		}
		frozen.Seed = seed.load()
	}
	b.readSeedFiles()
	if script := b.rehearsesSeed(); script || b.seeds != nil {
		frozen.Seeded = b.observeSeeds(ctx, engine, script)
	}
	scans := map[string]*parse.Scan{}
	for _, m := range b.Models {
		for i := range m.Scans {
			scans[m.Scans[i].From] = &m.Scans[i]
		}
	}
	for _, from := range slices.Sorted(maps.Keys(scans)) {
		columns, caveats := b.scanColumns(ctx, engine, scans[from])
		frozen.Scans = append(frozen.Scans, resolve.Relation{Name: ident.Table{Name: from}, Columns: columns})
		b.Diagnostics = append(b.Diagnostics, caveats...)
	}
	return nil
}

func (b *Build) everyModel() []int32 {
	models := make([]int32, len(b.Models))
	for i := range models {
		models[i] = int32(i)
	}
	return models
}

// merge returns the findings of both lists once each, sorted by place.
func merge(a, b diag.List) diag.List {
	seen := map[diag.Diagnostic]bool{}
	merged := slices.DeleteFunc(slices.Concat(a, b), func(d diag.Diagnostic) (repeated bool) {
		repeated, seen[d] = seen[d], true
		return repeated
	})
	merged.Sort()
	return merged
}

// thawed is what a build made from a bundle has in place of a project's files.
type thawed struct {
	*Bundle
	files    map[string]diag.File
	scans    map[string][]resolve.Column
	expanded Expanded
}

// project returns one with no folder, which has the settings that the bundle was made under.
func (f *Frozen) project() *Project {
	settings := &config.Project{Lints: diag.Levels{}}
	settings.Portability.TargetDialect, settings.Portability.Allow = f.TargetDialect, f.Allow
	for _, level := range f.Levels {
		settings.Lints[level.Code] = level.Level
	}
	return &Project{
		Workspace: &workspace.Workspace{Config: settings}, Adapter: &config.Adapter{Type: f.Adapter},
		Settings: &parse.Settings{Dialect: dialect.Named(f.Dialect), Catalog: f.Catalog, Schema: f.Schema, Placement: f.Placement},
	}
}

// Thaw returns the build that a bundle holds. It has no cache, and needs no Close.
func (bundle *Bundle) Thaw() *Build { return bundle.thawIn(bundle.Project.project()) }

// ThawIn is [Bundle.Thaw] for a build that is to run in a project's warehouse.
func (bundle *Bundle) ThawIn(p *Project) (*Build, error) {
	if err := p.checkDestination(bundle.Project.Destination); err != nil {
		return nil, err
	}
	p.Settings = bundle.Project.project().Settings
	return bundle.thawIn(p), nil
}

func (p *Project) checkDestination(planned string) error {
	if p.Destination() != planned {
		return errors.New("the plan is for " + planned + ", and this project writes to " + p.Destination())
	}
	return nil
}

func (bundle *Bundle) thawIn(p *Project) *Build {
	b := p.newBuild(Request{Through: Lint})
	b.thawed = &thawed{Bundle: bundle, files: map[string]diag.File{}, scans: map[string][]resolve.Column{}}
	for _, file := range bundle.Project.Files {
		b.thawed.files[file.Path] = file
	}
	for _, scan := range bundle.Project.Scans {
		b.thawed.scans[scan.Name.Name] = scan.Columns
	}
	b.store, b.index, b.seeded = artifacts.Open(""), new(index), bundle.Project.Seeded
	b.listing = &workspace.Listing{Functions: bundle.Project.Functions}
	b.units, b.Models = make([]unit, len(bundle.Models)), make([]*parse.Model, len(bundle.Models))
	for i, m := range bundle.Models {
		u := &b.units[i]
		u.entry, u.files = &entry{model: *m.Model, checkKey: m.CheckKey}, &workspace.ModelFiles{Source: workspace.File{Path: m.Path}}
		if b.Models[i], u.body, u.notes, u.result = &u.model, m.Query, m.Described, m.Checked; m.Checked != nil {
			u.checked = m.Checked.Summary
		}
		if m.Contract != "" {
			u.contract = &workspace.Contract{File: workspace.File{Path: m.Contract}}
		}
	}
	if b.readMacros(); bundle.Graph != nil {
		b.Graph, b.GraphKey = bundle.Graph, bundle.GraphKey
		b.describeSources()
	}
	return b
}

// Read gives a file of the project, from the bundle if the build was made from one.
func (b *Build) Read(path string) (diag.File, diag.List) {
	if b.thawed != nil {
		return b.thawed.files[path], nil
	}
	return b.Project.Read(path)
}
