package driver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/plan"
	"rocky/resolve"
)

// seedFile is the files of one table, and how to read them: one under seeds/ with its sidecar, a [source], or part of a load pipeline.
type seedFile struct {
	*config.Seed
	path    string // a glob, for a source
	sidecar config.Document
	target  ident.Table
	// strategy marks the records of what it loads.
	strategy, mode string
	writing        config.Writing
	delimiter      string
	// reload says what to do about a file that has changed since its rows were added.
	reload string
	place  func(key ...string) diag.Location // nil where its settings are in the sidecar
}

const seedStrategy = "seed"

func (s *seedFile) name() string { return cmp.Or(s.Name, parse.Stem(s.path)) }

func (s *seedFile) locate(key ...string) diag.Location {
	if s.place != nil {
		return s.place(key...)
	}
	return s.sidecar.Locate(key...)
}

// settings changes with all that decides how its files are read.
func (s *seedFile) settings() string {
	if s.place == nil {
		return tomlMeaning(s.sidecar.Text())
	}
	return fmt.Sprint(s.writing, s.ColumnTypes)
}

func (p *Project) filesOf(s *seedFile) (files []LoadedFile) {
	if s.strategy == seedStrategy {
		return []LoadedFile{{Path: s.path}}
	}
	for _, file := range p.dataFiles(s.path, loadFormats[""]) {
		files = append(files, LoadedFile{Path: file.Path, Bytes: file.Stamp.Size})
	}
	return files
}

// readSeedFiles reads the sidecars, whose mistakes are the project's whether or not a model reads the seed.
func (b *Build) readSeedFiles() {
	settings, taken := b.Project.Settings, map[ident.Table]string{}
	add := func(s seedFile, problems diag.List) {
		problems = append(problems, s.checkTypes(settings.Dialect)...)
		key := settings.Dialect.Case.TableKey(s.target)
		if other := taken[key]; other != "" && problems == nil {
			clash := diag.New(diag.DuplicateTarget, diag.Location{File: s.path}, "%s and %s are both the seed of %s", other, s.path, s.target)
			problems = diag.List{clash.WithHelp("rename one file, or give it another [target] in its sidecar")}
		}
		if b.Diagnostics = append(b.Diagnostics, problems...); problems == nil {
			taken[key], b.seeds = s.path, append(b.seeds, s)
		}
	}
	for _, files := range b.listing.Seeds {
		s := seedFile{Seed: new(config.Seed), path: files.Data, strategy: seedStrategy}
		problems := b.configureSeed(&s, files.Sidecar)
		add(s, problems)
	}
	for _, s := range b.fileSources() {
		add(s, nil)
	}
}

func (b *Build) configureSeed(s *seedFile, sidecar string) (problems diag.List) {
	if sidecar != "" {
		file, unreadable := b.Read(sidecar)
		if s.sidecar = config.Whole(file); unreadable != nil {
			return unreadable
		}
	}
	s.Seed, problems = config.ParseSeed(s.sidecar, b.Options.Env)
	s.target = ident.Table{
		Catalog: b.storedName(cmp.Or(s.Target.Catalog, b.Project.Settings.Catalog)),
		Schema:  b.storedName(cmp.Or(s.Target.Schema, config.SeedSchema)),
		Name:    b.storedName(cmp.Or(s.Target.Table, s.Name, parse.Stem(s.path))),
	}
	return problems
}

func (s *seedFile) checkTypes(d *dialect.Dialect) (problems diag.List) {
	for _, column := range slices.Sorted(maps.Keys(s.ColumnTypes)) {
		if _, mistakes := sql.ParseType(s.ColumnTypes[column], d); mistakes != nil && mistakes[0].Code.Severity() == diag.Error {
			problems = append(problems, diag.New(diag.BadConfig, s.locate("column_types", column), "%q is not a type", s.ColumnTypes[column]))
		}
	}
	return problems
}

func (p *Project) storedName(name string) string {
	return p.Settings.Dialect.Case.Stored(ident.Of(name))
}

// seedRelation returns the table that some files would fill. It has no columns if any of them cannot be read.
func (b *Build) seedRelation(ctx context.Context, engine *isolated, s *seedFile) resolve.Relation {
	var merged []resolve.Column
	for _, file := range b.filesOf(s) {
		columns, caveats := b.fileColumns(ctx, fmt.Sprint(file.Path, s.writing), []string{file.Path}, func() ([]resolve.Column, error) {
			if !isCSV(file.Path) {
				return engine.describeFile(ctx, b.Abs(file.Path))
			}
			text, err := b.readCSV(file.Path, s.writing)
			if err != nil {
				return nil, err
			}
			return textColumns(text)
		})
		if merged = mergeColumns(merged, columns); caveats != nil {
			b.Diagnostics, merged = append(b.Diagnostics, caveats...), nil
			break
		}
	}
	declared, strays := b.declare(s, merged)
	b.Diagnostics = append(b.Diagnostics, strays...)
	return resolve.Relation{Name: s.target, Seed: s.path, LoadedByRun: s.strategy == plan.SourceStrategy, Columns: declared}
}
