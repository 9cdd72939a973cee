package driver

import (
	"context"
	"fmt"
	"slices"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/workspace"
)

// SeedRequest says which seed files to load, and how.
type SeedRequest struct {
	// Name is that of one seed. Without it, all are loaded.
	Name string
	// Adopt allows a seed to replace a table that rocky did not build.
	Adopt bool
}

// CheckSeeds refuses a request that would load nothing, and seeds whose sidecars have mistakes.
func (b *Build) CheckSeeds(request SeedRequest) error {
	var mistakes diag.List
	for _, d := range b.Diagnostics {
		if d.Severity == diag.Error && slices.ContainsFunc(b.listing.Seeds, func(s workspace.SeedFiles) bool {
			return d.At.File == s.Data || s.Sidecar != "" && d.At.File == s.Sidecar
		}) {
			mistakes = append(mistakes, d)
		}
	}
	var names []string
	for i := range b.seeds {
		if b.seeds[i].strategy == seedStrategy {
			names = append(names, b.seeds[i].name())
		}
	}
	switch {
	case mistakes != nil:
		return mistakes
	case names == nil:
		return fmt.Errorf("there is no CSV, TSV, Parquet or JSONL file in %s", b.Abs(workspace.SeedsFolder))
	case request.Name != "" && !slices.Contains(names, request.Name):
		return fmt.Errorf("there is no seed %q; %s", request.Name, diag.Choices(request.Name, slices.Values(names)))
	}
	return nil
}

// LoadSeedFiles stores each seed in a transaction of its own. One that fails stops no other.
func (b *Build) LoadSeedFiles(ctx context.Context, warehouse adapter.Warehouse, request SeedRequest) (loaded []LoadedTable, err error) {
	err = b.withLoader(ctx, warehouse, func(l *loader) error {
		l.adopt = request.Adopt
		for i := 0; i < len(b.seeds) && ctx.Err() == nil; i++ {
			if s := &b.seeds[i]; s.strategy == seedStrategy && (request.Name == "" || request.Name == s.name()) {
				b.Progress("loading seeds", i, len(b.seeds))
				loaded = append(loaded, l.load(ctx, s, replacing, b.filesOf(s)))
			}
		}
		return nil
	})
	return loaded, err
}

// digest stands for the rows that a file gives. withSettings adds how it is read, for a table that can be made again when that changes.
func (b *Build) digest(s *seedFile, file string, withSettings bool) string {
	subject := "digest of " + file
	seen := b.recall(subject)
	if !b.isCurrent(seen) {
		seen = b.watch(file)
		seen.digest = b.contentDigest(file)
		b.remember(subject, seen)
	}
	content := seen.digest.String()
	if withSettings {
		return digestOfAll(s.settings(), content).String()
	}
	return content
}

// StaleSeeds warns of each seed that some model reads, and whose file has changed since it was loaded.
func (b *Build) StaleSeeds(state *plan.State) (warnings diag.List) {
	fold := b.Project.Settings.Dialect.Case
	for i := range b.seeds {
		s := &b.seeds[i]
		key := fold.TableKey(s.target)
		read := slices.ContainsFunc(b.Graph.Sources, func(source resolve.Source) bool { return fold.TableKey(source.Relation.Name) == key })
		if read && s.strategy == seedStrategy && slices.ContainsFunc(state.Relations, func(e plan.Existing) bool {
			return e.Records != nil && fold.TableKey(e.Name) == key && e.Records[0].Logic != b.digest(s, s.path, true)
		}) {
			stale := diag.New(diag.StaleSources, diag.Location{File: s.path}, "the seed has changed since it was loaded into %s", s.target)
			warnings = append(warnings, stale.WithHelp("load it again with `rocky seed`"))
		}
	}
	return warnings
}
