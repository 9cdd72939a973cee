package driver

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/resolve"
	"rocky/tools/workspace"
	"rocky/typecheck"
)

// This file makes one snapshot of a [Session] from the one before. The stages are those of any compile:
// the earlier snapshot takes the place of the index, and vouches for more.

// live is what a build has for being in a session.
type live struct {
	inSession bool
	// resident is set once the build writes nothing to the cache.
	resident bool
	// previous is the snapshot that this one is being made from.
	previous *Build
	// keepsSources is set if the config and the sources are those of previous, and keepsShared if the macros and the folders' files are too.
	keepsSources, keepsShared bool
	// budget is how much more may be done for other files' sake, if there is a bound.
	budget          int
	bounded, behind bool
	// earlyFindings has those of the shared files, which sharedFindings counts, and then those of the sources.
	earlyFindings  diag.List
	sharedFindings int
	// owners has the model of each source and sidecar.
	owners map[string]int32
	// observed and scanned have the stamps under which the sources were seen.
	observed, scanned []workspace.File
}

// carried is what a unit has for being in a session.
type carried struct {
	// shared is set while its entry is also an earlier snapshot's.
	shared bool
	// owed is set if a schema that it reads has changed since it was checked, and relinked if its names mean other relations.
	owed, relinked bool
	// unparsed is set if a shared file has changed since it was parsed.
	unparsed bool
	// otherReaders is set if the models that read it may not be the same as before.
	otherReaders bool
	crash        *diag.Diagnostic
}

// step is how much a change takes.
type step struct {
	// restamp has files of known models. reread is set for the macros and the folders' files,
	// reopen for the config and the sources too, and rescan if there may be other files than before.
	restamp                []string
	reread, reopen, rescan bool
}

func (b *Build) plan(change Change) (s step) {
	s.reopen = change.Sources
	after := b.With(change.Overlay)
	touch := func(file string, known bool) {
		_, isModel := b.owners[file]
		switch exists := after.Stamp(file) != (workspace.Stamp{}); {
		case exists && (isModel || b.contractAt(file) != ""):
			s.restamp = append(s.restamp, file)
		case exists && b.isShared(file):
			s.reread = true
		case exists && known: // it is a config, or else a query that is no model
			s.reopen = s.reopen || path.Ext(file) != ".sql" || file == workspace.SeedFile
		default:
			s.reopen, s.rescan = true, true
		}
	}
	for _, file := range change.Files {
		touch(file, false)
	}
	for file, buffer := range change.Overlay {
		if before, covered := b.Overlay()[file]; !covered || before != buffer {
			touch(file, before != nil)
		}
	}
	for file := range b.Overlay() {
		if _, covered := change.Overlay[file]; !covered {
			touch(file, false)
		}
	}
	return s
}

func (b *Build) isShared(file string) bool {
	return slices.Contains(b.listing.Functions, file) ||
		slices.ContainsFunc(b.listing.Folders, func(folder workspace.Folder) bool { return slices.Contains(folder.Files, file) })
}

// contractAt returns the key of a listed contract, or "".
func (b *Build) contractAt(file string) string {
	if name := workspace.ContractName(file); name != "" && b.listing.Contracts[name] != nil && b.listing.Contracts[name].Path == file {
		return name
	}
	return ""
}

func (b *Build) advance(ctx context.Context, project *Project, s step, followers int) (*Build, error) {
	next, index := project.newBuild(wholeProject), *b.index
	next.store, next.index = b.store, &index
	next.live = live{
		inSession: true, resident: true, previous: b, keepsSources: !s.reopen, keepsShared: !s.reopen && !s.reread,
		budget: followers * checkCost, bounded: followers > 0, owners: b.owners, observed: b.observed, scanned: b.scanned,
	}
	if next.keepsShared {
		next.folders, next.macros, next.seeds = b.folders, b.macros, b.seeds
		next.Diagnostics = slices.Clone(b.earlyFindings[:b.sharedFindings])
	}
	if next.keepsSources {
		next.sources = b.sources
	} else {
		next.observed = project.sourceStamps()
	}
	load := func() error { return next.restamp(s.restamp) }
	if s.rescan {
		load = next.rescan
	}
	if _, err := next.compile(ctx, wholeProject, load); err != nil {
		return nil, err
	}
	next.finish()
	return next, nil
}

// finish leaves a build as the next one needs it, and lets go of the one before.
func (b *Build) finish() {
	if b.previous == nil || b.Graph != b.previous.Graph {
		b.scanned = b.scanStamps()
	}
	b.previous, b.index.entries, b.index.graph, b.ran = nil, nil, b.GraphKey, nil
}

// restamp takes over the list of files, and looks only at some of them.
func (b *Build) restamp(files []string) error {
	listing := *b.previous.listing
	listing.Taken = time.Now()
	b.listing, b.sameGraph = &listing, true
	b.units, b.Models = make([]unit, len(b.previous.units)), slices.Clone(b.previous.Models)
	for i := range b.units {
		b.units[i].carry(&b.previous.units[i])
	}
	for _, file := range files {
		if model, found := b.owners[file]; found {
			restamped := *b.units[model].files
			if b.units[model].files = &restamped; restamped.Source.Path == file {
				restamped.Source.Stamp = b.Stamp(file)
			} else {
				restamped.Sidecar.Stamp = b.Stamp(file)
			}
			continue
		}
		name := b.contractAt(file)
		restamped := *listing.Contracts[name]
		restamped.Stamp, listing.Contracts = b.Stamp(file), maps.Clone(listing.Contracts)
		listing.Contracts[name] = &restamped
	}
	return nil
}

// rescan lists the files again, and takes over the models that are still there.
func (b *Build) rescan() (err error) {
	if b.listing, err = b.Scan(b.globs, b.contractsFolder()); err != nil {
		return err
	}
	models := b.listing.Models
	b.units, b.Models, b.sameGraph = make([]unit, len(models)), make([]*parse.Model, len(models)), len(models) == len(b.previous.units)
	for i := range models {
		u := &b.units[i]
		before, known := b.owners[models[i].Source.Path]
		if known {
			u.carry(&b.previous.units[before])
		} else {
			u.entry = new(entry)
		}
		u.files, b.Models[i], b.sameGraph = &models[i], &u.model, b.sameGraph && known && int(before) == i
	}
	b.indexPaths()
	return nil
}

func (b *Build) indexPaths() {
	b.owners = make(map[string]int32, 2*len(b.units))
	for i := range b.units {
		b.owners[b.units[i].files.Source.Path] = int32(i)
		if sidecar := b.units[i].files.Sidecar.Path; sidecar != "" {
			b.owners[sidecar] = int32(i)
		}
	}
}

// carry shares the earlier unit's entry, and what has been loaded for it.
func (u *unit) carry(earlier *unit) {
	u.entry, u.files, u.carried = earlier.entry, earlier.files, carried{shared: true, owed: earlier.owed, unparsed: earlier.unparsed}
	earlier.mu.Lock()
	u.body, u.notes = earlier.body, earlier.notes
	earlier.mu.Unlock()
	earlier.checking.Lock()
	u.result = earlier.result
	earlier.checking.Unlock()
}

// own gives a model an entry that a stage may change.
func (b *Build) own(model int32) {
	if u := &b.units[model]; u.shared && !b.compiled {
		copied := *u.entry
		u.entry, u.shared, b.Models[model] = &copied, false, &copied.model
	}
}

// keepGraph takes over the earlier graph if nothing that it was made from has changed.
func (b *Build) keepGraph() bool {
	if !b.keepsSources {
		return false
	}
	before := b.previous
	for i := range b.units {
		if b.units[i].reparsed && b.Models[i].InterfaceDigest != before.Models[i].InterfaceDigest {
			return false
		}
	}
	b.Graph, b.GraphKey, b.resolveKeys = before.Graph, before.GraphKey, before.resolveKeys
	b.seeded, b.scanCaveats, b.sourceSchemas = before.seeded, before.scanCaveats, before.sourceSchemas
	b.Diagnostics = append(b.Diagnostics, before.earlyFindings[before.sharedFindings:]...)
	return true
}

// markRelinked compares the graph with the earlier one of the same models, so that a changed read has only
// the models checked again whose names now mean something else. It reports whether there was one to compare with.
func (b *Build) markRelinked() bool {
	if b.previous == nil {
		return false
	}
	before, now := b.previous.Graph, b.Graph
	sameLink := func(was, is resolve.Link) bool {
		if was.Kind == resolve.ToSource && is.Kind == resolve.ToSource {
			return before.Sources[was.Index].Digest == now.Sources[is.Index].Digest
		}
		return was == is
	}
	for i := range b.units {
		u, was, is := &b.units[i], &before.Nodes[i], &now.Nodes[i]
		if u.relinked = !slices.EqualFunc(was.Links, is.Links, sameLink); u.relinked || u.reparsed {
			b.relint(was.Parents)
			b.relint(is.Parents)
		}
	}
	return true
}

func (b *Build) relint(parents []int32) {
	for _, parent := range parents {
		b.units[parent].otherReaders = true
	}
}

// What a follower takes from the budget. Most that are read again prove to have the key that they had.
const (
	parseCost = 1
	checkCost = 8
)

func (b *Build) mayFollow(cost int) bool {
	if b.bounded && b.budget < cost {
		b.behind = true
		return false
	}
	b.budget -= cost
	return true
}

// setAside stands in for the stage that panicked on a model. The next compile tries the model again.
func (b *Build) setAside(model int32, cause any) {
	u := &b.units[model]
	file := u.files.Source.Path
	crash := diag.New(diag.Unsupported, diag.Location{File: file}, "rocky failed on this model: %v", cause).WithHelp("`rocky compile` prints the details to report")
	if u.crash = &crash; len(b.Graph.Nodes) == 0 {
		var blank *parse.Model
		blank, u.body, u.notes = parse.Parse(&parse.Inputs{Source: diag.File{Path: file}, Folder: &noFolder, Settings: b.Project.Settings})
		u.model, u.model.Diagnostics, u.reparsed = *blank, nil, true
	}
	u.result = typecheck.Check(&typecheck.Inputs{Body: &parse.Body{Broken: true}, Reads: make([]typecheck.Read, len(u.model.Reads))})
	*u.entry = entry{source: workspace.Unsettled, model: u.model, checked: u.result.Summary}
	u.schemaChanged, u.usesChanged = true, true
}
