package driver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"rocky/artifacts"
	"rocky/tools/workspace"
)

// Session keeps a project compiled in memory, for a process that outlives one command.
//
// Each [Session.Update] gives a snapshot: a [Build] through [Lint] that never changes. Any number of goroutines
// may read it, also while the next is compiled, and it needs no Close. Snapshots share all that an update did
// not touch, so an edit costs what it changes, and a look at no other file.
//
// Only the first compile writes to the cache. No server is asked for anything, and a DuckDB file is open
// only while its changed catalog is read. A panic in one model is a diagnostic of that model.
type Session struct {
	options Options

	mu   sync.Mutex
	last *Build
	// untold is what has changed since last, where updates have failed.
	untold Change
	// broken is why the config cannot be read, while last goes on under an earlier one.
	broken error
}

// Change is what a session must be told. It looks for nothing by itself: see [Session.Watch].
type Change struct {
	// Overlay is all the unsaved text from now on. The session finds what differs from the last.
	Overlay workspace.Overlay
	// Files holds the project paths of files and folders that have changed on disk. "." stands for any.
	Files []string
	// Sources has the source schemas and the data files looked at again.
	Sources bool
	// Followers, if above 0, bounds how many models are checked only because a parent's schema or a shared
	// file changed, so that the edited file's own findings come at once. See [Build.Behind].
	Followers int
}

// NewSession reads nothing yet.
func NewSession(options Options) *Session { return &Session{options: options} }

// Update compiles what a change touches. Updates take turns.
//
// With an error there may still be a snapshot: while rocky.toml has a mistake, models compile under the last
// that had none. The context must last as long as the snapshot is read.
func (s *Session) Update(ctx context.Context, change Change) (*Build, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change.Files, change.Sources = slices.Concat(s.untold.Files, change.Files), change.Sources || s.untold.Sources
	next, err := s.compile(ctx, change)
	if s.untold = (Change{}); err != nil {
		slices.Sort(change.Files)
		s.untold = Change{Files: slices.Compact(change.Files), Sources: change.Sources}
		return s.last, cmp.Or(ctx.Err(), s.broken, err)
	}
	s.last = next
	return next, s.broken
}

func (s *Session) compile(ctx context.Context, change Change) (*Build, error) {
	options := s.options
	options.Overlay = change.Overlay
	if s.last == nil || s.last.Err() != nil { // a file changed under a snapshot that the store had failed
		s.broken = nil
		return start(ctx, options)
	}
	step := s.last.plan(change)
	project := s.last.with(change.Overlay)
	if step.reopen {
		var reopened *Project
		if reopened, s.broken = Open(options); s.broken == nil {
			step.rescan = step.rescan || !slices.Equal(reopened.globs, project.globs) || reopened.Root != project.Root
			if project = reopened; s.last.key(Parse, project.Settings) != s.last.key(Parse, s.last.Project.Settings) { // no model can wait, as its SQL means something else
				change.Followers = 0
			}
		} else if !step.rescan && !change.Sources { // only the config asked for it, and the last one holds
			step.reopen = false
		}
	}
	return s.last.advance(ctx, project, step, change.Followers)
}

// start is an ordinary compile, whose build then goes on reading the cache that it has filled.
func start(ctx context.Context, options Options) (*Build, error) {
	project, err := Open(options)
	if err != nil {
		return nil, err
	}
	b := project.newBuild(wholeProject)
	b.inSession, b.observed = true, project.sourceStamps()
	if _, err := b.compile(ctx, wholeProject, b.load); err != nil {
		project.Close()
		return nil, err
	}
	b.Close()
	b.store, b.resident = artifacts.OpenToRead(b.cache.Packs()), true
	for i := range b.units {
		if u := &b.units[i]; b.cache != (Cache{}) && u.crash == nil { // what a cold compile made is in the store now
			u.body, u.notes, u.result = nil, nil, nil
		}
	}
	b.indexPaths()
	b.finish()
	return b, nil
}

var wholeProject = Request{Through: Lint}

// WhatIf compiles a snapshot's project under another overlay, and leaves its session as it is.
func (b *Build) WhatIf(ctx context.Context, overlay workspace.Overlay) (*Build, error) {
	project := b.with(overlay)
	if file := b.ConfigPath(); overlay[file] != b.Overlay()[file] {
		var err error
		if project, err = Open(project.Options); err != nil {
			return nil, err
		}
	}
	return b.advance(ctx, project, b.plan(Change{Overlay: overlay}), 0)
}

// Behind reports whether [Change.Followers] has left models unchecked. They show what they did before,
// until further updates, which need tell of no change, have reached them.
func (b *Build) Behind() bool { return b.behind }

func (p *Project) with(overlay workspace.Overlay) *Project {
	other := *p
	other.Workspace, other.Options.Overlay = p.With(overlay), overlay
	return &other
}

// sourcePoll is how often a watched session looks at the stamps of its sources.
const sourcePoll = time.Second

// Watch tells of each change on disk that is worth an update, until ctx ends or files cannot be watched.
// It first tells of none, as soon as none can be missed. The changes have no overlay.
func (s *Session) Watch(ctx context.Context, tell func(Change)) error {
	ctx, stop := context.WithCancel(ctx)
	var polling sync.WaitGroup
	defer polling.Wait()
	defer stop()
	polling.Go(func() { s.pollSources(ctx, tell) })
	return Watch(ctx, s.options, func(changed []string) error {
		tell(Change{Files: changed})
		return nil
	})
}

// pollSources waits for changed stamps to hold still, so that it does not compete with a run for the DuckDB file.
func (s *Session) pollSources(ctx context.Context, tell func(Change)) {
	const retryEvery = 5 // polls, where another process held the file
	ticker := time.NewTicker(sourcePoll)
	defer ticker.Stop()
	var before []workspace.File
	for poll := 1; ; poll++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		b := s.last
		s.mu.Unlock()
		if b == nil {
			continue
		}
		now := append(b.sourceStamps(), b.scanStamps()...)
		changed := !slices.Equal(now, slices.Concat(b.observed, b.scanned))
		if slices.Equal(now, before) && (changed || b.sources.caveats != nil && poll%retryEvery == 0) {
			_, _ = b.observe(ctx, false) // it stores what it reads, so that the update need not wait for a large catalog
			tell(Change{Sources: true})
		}
		before = now
	}
}

// sourceStamps returns those of the files from which the warehouse's schemas are known.
func (p *Project) sourceStamps() []workspace.File {
	if file := p.databaseFile(); file != "" {
		return p.Glob([]string{file, file + ".wal"})
	}
	return p.Glob([]string{p.observationPath(p.catalogSubject())})
}

// scanStamps returns those of the data files that sources and models name.
func (b *Build) scanStamps() (files []workspace.File) {
	for _, name := range slices.Sorted(maps.Keys(b.Config.Sources)) {
		files = append(files, b.Glob([]string{b.Config.Sources[name].Path})...)
	}
	for i := range b.Graph.Sources {
		if scan := b.Graph.Sources[i].Scan; scan != nil {
			files = append(files, b.Glob(scan.Patterns)...)
		}
	}
	return files
}
