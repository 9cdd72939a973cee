package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/macro"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/parallel"
	"rocky/tools/workspace"
	"rocky/typecheck"
)

// Stage is one of the seven, in their order.
type Stage uint8

// The stages.
const (
	Parse Stage = iota
	Resolve
	Typecheck
	Lint
	Plan
	Emit
	Exec
)

func (s Stage) String() string {
	return [...]string{"parse", "resolve", "typecheck", "lint", "plan", "emit", "exec"}[s]
}

// Tally counts the models for which a stage ran, of those for which its result was needed.
type Tally struct {
	Ran, Needed int
	Time        time.Duration
}

// Build is a compiled project. What the compile did not need to load, it loads on demand, up to Close.
type Build struct {
	*Project
	plan.Compiled
	// Diagnostics is sorted by place.
	Diagnostics diag.List

	ctx         context.Context // of the compile, for what is loaded on demand
	store       *artifacts.Store
	listing     *workspace.Listing
	folders     []*config.Folder
	index       *index
	units       []unit
	extra       *Extra
	thawed      *thawed // set for a build made from a bundle
	macros      *macro.Library
	sources     sources
	seeds       []seedFile
	seeded      *resolve.Catalog // once the warehouse is known to lack a source
	scanCaveats diag.List
	// resolveKeys is where each pass's graph is stored, without the columns of its scans.
	resolveKeys []artifacts.Key
	byName      func() map[string]int32
	// sourceSchemas has an item for each of the graph's sources.
	sourceSchemas []func() *typecheck.Schema

	tallies [Exec + 1]struct {
		ran, needed atomic.Int64
		time        time.Duration
	}
	// unvouched counts the models that the index could not vouch for.
	unvouched atomic.Int64
	// sameGraph is set if the index was written under this graph.
	sameGraph bool
	live      // the zero value outside a [Session]
	through   Stage
	withSeeds bool
	compiled  bool
	stored    atomic.Bool

	mu      sync.Mutex
	failure error // the first that makes the results unfit to use or to keep
	// ran has the keys of what the stages made, for the journal. It is nil if there is no index to compare with.
	ran map[artifacts.Key]bool
}

// unit is one model's way through the stages.
type unit struct {
	*entry
	files    *workspace.ModelFiles
	contract *workspace.Contract

	// What differs from the index.
	reparsed, rechecked, schemaChanged, usesChanged bool
	carried                                         // the zero value outside a [Session]
	// indexed is what the index had, if the model was given to any stage.
	indexed *facts

	// What is loaded on demand, each under the lock above it.
	mu       sync.Mutex
	body     *parse.Body
	notes    *parse.Notes
	checking sync.Mutex
	result   *typecheck.Model
}

// Request says what to compile.
type Request struct {
	// Through is the last stage to run. A compile that stops at [Resolve] does not look at the warehouse.
	Through Stage
	Extra   *Extra
	// Seeds has a compile that stops at [Resolve] find the seed files too.
	Seeds bool
	// Sandbox, if set, gives the sources in place of the warehouse.
	Sandbox *Sandbox
	// Refresh fetches a server's source schemas first, where a compile would trust the stored ones.
	Refresh bool
}

// Extra is a query to compile beside the models, as the last of them. It is ephemeral.
type Extra struct {
	File diag.File
	// Within is the model that it was cut from, if any.
	Within string
}

// Compile runs the stages up to [Lint]. Mistakes in the project are the build's diagnostics.
// An error means that there is no build.
func (p *Project) Compile(ctx context.Context, request Request) (*Build, error) {
	b := p.newBuild(request)
	return b.compile(ctx, request, b.load)
}

// compile runs the stages on the units that load makes.
func (b *Build) compile(ctx context.Context, request Request, load func() error) (*Build, error) {
	b.ctx = ctx
	var observing sync.WaitGroup
	var observeErr error
	if request.Sandbox != nil {
		b.sources, b.seeded = request.Sandbox.sources, new(resolve.Catalog)
	} else if request.Through > Resolve && !b.keepsSources {
		observing.Go(func() { b.sources, observeErr = b.observe(ctx, request.Refresh) })
	}
	defer observing.Wait()
	if err := b.timed(Parse, load); err != nil {
		return nil, err
	}
	for stage, run := range []func(context.Context){b.parseAll, b.resolve, b.checkAll, b.lintAll}[:min(request.Through, Lint)+1] {
		if Stage(stage) == Resolve {
			observing.Wait()
			b.fail(observeErr)
		}
		err := b.timed(Stage(stage), func() error {
			if b.err(ctx) == nil {
				run(ctx)
			}
			return b.err(ctx)
		})
		if err != nil {
			b.Close()
			return nil, err
		}
		b.tallies[stage].needed.Store(int64(len(b.units)))
	}
	b.collect()
	b.compiled = true
	if err := cmp.Or(b.err(ctx), b.checkVars()); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (p *Project) newBuild(request Request) *Build {
	b := &Build{Project: p, through: request.Through, extra: request.Extra, withSeeds: request.Seeds}
	b.Compiled.Settings, b.Graph = p.Settings, new(resolve.Graph)
	b.byName = sync.OnceValue(func() map[string]int32 {
		indexes := make(map[string]int32, len(b.Models))
		for i, m := range b.Models {
			indexes[m.Name] = int32(i)
		}
		return indexes
	})
	return b
}

// load lists the files while it reads the index.
func (b *Build) load() (err error) {
	var reading sync.WaitGroup
	reading.Go(func() { b.index, b.store = readIndex(b.cache.index()), artifacts.Open(b.cache.Packs()) })
	globs := b.globs
	if b.withSeeds { // data can be loaded before there is any model
		globs = slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return !exists(b.Abs(globFolders([]string{glob})[0])) })
	}
	b.listing, err = b.Scan(globs, b.contractsFolder())
	if reading.Wait(); err != nil {
		return errors.Join(err, b.store.Close())
	}
	if b.extra != nil {
		b.listing.Models = append(b.listing.Models, workspace.ModelFiles{Source: workspace.File{Path: b.extra.File.Path, Stamp: workspace.Unsettled}, Folder: -1})
	}
	if b.index.entries != nil {
		b.ran = map[artifacts.Key]bool{}
	}
	var entries []entry
	entries, b.sameGraph = b.index.align(b.listing.Models)
	b.index.entries, b.units, b.Models = entries, make([]unit, len(entries)), make([]*parse.Model, len(entries))
	for i := range entries {
		b.units[i].entry, b.units[i].files, b.Models[i] = &entries[i], &b.listing.Models[i], &entries[i].model
	}
	return nil
}

func (b *Build) key(stage Stage, in artifacts.Inputs) artifacts.Key {
	return artifacts.NewKey(toolIdentity(), stage.String(), in)
}

// put stores what a stage has just made for some models.
func (b *Build) put(stage Stage, models int, key artifacts.Key, v artifacts.Value) {
	b.store.Put(key, v)
	b.tallies[stage].ran.Add(int64(models))
	if b.stored.Store(true); b.ran != nil && !b.compiled {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.ran[key] = true
	}
}

func (b *Build) timed(stage Stage, work func() error) error {
	defer func(start time.Time) { b.tallies[stage].time += time.Since(start) }(time.Now())
	return work()
}

// Tally says how much a stage has done.
func (b *Build) Tally(stage Stage) Tally {
	t := &b.tallies[stage]
	return Tally{int(t.ran.Load()), int(t.needed.Load()), t.time}
}

// each does a stage's work for some models, on every processor. A panic fails the build, not the process.
func (b *Build) each(ctx context.Context, models []int32, work func(model int32)) {
	parallel.For(len(models), func(i int) {
		defer func() {
			if cause := recover(); cause != nil && b.inSession && !b.compiled {
				b.setAside(models[i], cause)
			} else if cause != nil {
				b.fail(fmt.Errorf("internal error on %s: %v\n%s", b.units[models[i]].files.Source.Path, cause, debug.Stack()))
			}
		}()
		if u := &b.units[models[i]]; b.ran != nil && !b.compiled && u.indexed == nil {
			u.indexed = u.facts()
		}
		if b.bounded { // a request that has just come in would wait for a processor until the scheduler steps in
			runtime.Gosched()
		}
		if b.own(models[i]); ctx.Err() == nil {
			work(models[i])
		}
	})
}

func (b *Build) fail(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failure = cmp.Or(b.failure, err)
}

func (b *Build) err(ctx context.Context) error {
	b.fail(ctx.Err())
	return b.Err()
}

// Err reports whether anything loaded on demand so far was unfit to use.
func (b *Build) Err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.failure
}

// collect gathers the diagnostics of every stage.
func (b *Build) collect() {
	if b.previous != nil {
		b.Diagnostics = slices.Grow(b.Diagnostics, len(b.previous.Diagnostics)+diag.MaxPerFile)
	}
	b.Diagnostics = append(b.Diagnostics, b.listing.Problems...)
	add := func(model *parse.Model, found ...diag.Diagnostic) {
		for _, d := range found {
			if d.Model = model.Name; b.macros != nil {
				d.Help = b.macros.Place(d.Help)
			}
			b.Diagnostics = append(b.Diagnostics, d)
		}
	}
	for i := range b.units {
		u := &b.units[i]
		if add(&u.model, u.model.Diagnostics...); b.through > Resolve {
			add(&u.model, b.sources.dated(u.checked.Diagnostics...)...)
			add(&u.model, u.linted...)
		}
		if u.crash != nil {
			add(&u.model, *u.crash)
		}
	}
	for _, finding := range b.Graph.Findings {
		if b.through > Resolve || finding.Code != diag.UnseenRelation { // without a catalog every source is unseen
			found := diag.List{finding.Diagnostic(b.Body(finding.Model), b.Notes(finding.Model))}
			if finding.Code == diag.UnknownRelation && finding.Key == "" {
				found = b.sources.dated(found...)
			}
			add(b.Models[finding.Model], found...)
		}
	}
	b.Diagnostics = b.Config.Lints.Apply(append(b.Diagnostics, slices.Concat(b.sources.caveats, b.scanCaveats)...))
	b.Diagnostics.Sort()
}

// GraphDiagnostics returns a copy of the diagnostics, without those that typecheck and lint found.
func (b *Build) GraphDiagnostics() diag.List {
	type identity struct {
		code diag.Code
		at   diag.Location
	}
	late := map[identity]bool{}
	for i := 0; b.through > Resolve && i < len(b.units); i++ {
		for _, d := range slices.Concat(b.units[i].checked.Diagnostics, b.units[i].linted) {
			late[identity{d.Code, d.At}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(b.Diagnostics), func(d diag.Diagnostic) bool { return late[identity{d.Code, d.At}] })
}

// checkVars refuses a --var that no model reads, which is most often misspelled.
func (b *Build) checkVars() error {
	if len(b.Options.Vars) == 0 {
		return nil
	}
	read := map[string]bool{}
	for i := range b.units {
		for _, name := range b.Models[i].Variables {
			read[name] = true
		}
		if b.Models[i].Diagnostics.HasErrors() { // it may not have been read as far as its variables
			for _, binding := range b.units[i].bindings {
				read[binding.Name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Options.Vars)) {
		if !read[name] {
			help := diag.Choices(name, slices.Values(slices.Sorted(maps.Keys(read))))
			return diag.List{diag.New(diag.MissingVariable, diag.Location{}, "--var sets %q, which no model reads", name).WithHelp(help)}
		}
	}
	return nil
}
