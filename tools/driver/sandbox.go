package driver

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"rocky/artifacts/diag"
	duckdbsql "rocky/emit/duckdb"
	"rocky/emit/standard"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Sandbox is where tests build a project's models: a database in memory, or else scratch schemas in its warehouse.
type Sandbox struct {
	adapter.Warehouse
	// Moved says where the seeds are, if not under their own names.
	Moved   []plan.Move
	sources sources
	memory  *duckdb.Warehouse
	clear   func() error
}

// Close leaves nothing behind.
func (s *Sandbox) Close() (err error) {
	if s.clear != nil {
		err = s.clear()
	}
	return errors.Join(err, s.Warehouse.Close())
}

// Options returns those of a plan that builds in it.
func (s *Sandbox) Options(project plan.Rules) plan.Options {
	options := plan.Options{Rules: plan.Rules{CreateSchemas: true}, Adopt: true, SkipTests: true, Scratch: true, Route: plan.Route{Moved: s.Moved}, Now: time.Now()}
	defines := regexp.MustCompile(`(?is)^\s*create\s+(or\s+replace\s+)?(macro|function|type)\b[^;]*;?\s*$`)
	for _, hook := range project.Hooks.Before {
		if s.memory != nil && defines.MatchString(hook) { // the models may need it
			options.Hooks.Before = append(options.Hooks.Before, hook)
		}
	}
	return options
}

// OpenSandbox takes the sources from the project's data files, and reads any others from its warehouse.
// The build need only be resolved, with its seeds.
func (b *Build) OpenSandbox(ctx context.Context) (*Sandbox, error) {
	if _, err := b.Dialect(); err != nil {
		return nil, err
	}
	if !b.isDuckDB() {
		return b.openSchemas(ctx)
	}
	warehouse, err := duckdb.Open(ctx, duckdb.Options{Catalog: b.Project.Settings.Catalog, Root: b.Root})
	if err != nil {
		return nil, err
	}
	sandbox := &Sandbox{Warehouse: warehouse, memory: warehouse}
	if err = sandbox.fill(ctx, b); err == nil {
		err = sandbox.observe(ctx, b)
	}
	if err != nil {
		return nil, errors.Join(err, sandbox.Close())
	}
	return sandbox, nil
}

func (s *Sandbox) fill(ctx context.Context, b *Build) error {
	added := map[string]bool{}
	for _, m := range b.Models {
		if catalog := m.Target.Catalog; b.databaseFile() == "" && !added[catalog] { // no file says which catalogs there are
			added[catalog] = true
			if err := s.memory.RunScript(ctx, duckdbsql.AddCatalog(catalog)); err != nil {
				return err
			}
		}
	}
	if b.hasSeedScript() {
		if err := b.LoadSeed(ctx, s.Warehouse); err != nil {
			return err
		}
	}
	return s.loadFiles(ctx, b, func(target ident.Table) ident.Table { return target })
}

// loadFiles loads the seeds, and the sources that have files.
func (s *Sandbox) loadFiles(ctx context.Context, b *Build, place func(ident.Table) ident.Table) error {
	return b.withLoader(ctx, s, func(l *loader) error {
		l.adopt, l.scratch = true, true
		var problems diag.List
		for _, seed := range b.seeds {
			if files := b.filesOf(&seed); files != nil {
				seed.target = place(seed.target)
				problems = append(problems, l.load(ctx, &seed, replacing, files).Problems...)
			}
		}
		if problems != nil {
			return problems
		}
		return nil
	})
}

func (s *Sandbox) record(catalog *resolve.Catalog) {
	seen := &observation{caveats: s.sources.caveats}
	catalog.Origin = "the test database"
	seen.record(catalog)
	s.sources = seen.sources()
}

// observe mirrors what only the project's database has, and records the sources for a compile.
func (s *Sandbox) observe(ctx context.Context, b *Build) error {
	if b.databaseExists() {
		if err := s.memory.RunScript(ctx, duckdbsql.Borrow(b.databaseFile())); err != nil {
			s.sources.caveats = caveat(diag.Location{}, "no source is read from %s: %v", b.Destination(), err)
		}
	}
	catalog, err := s.Catalog(ctx)
	if err != nil {
		return err
	}
	fold, taken := b.Project.Settings.Dialect.Case, map[ident.Table]bool{}
	for _, m := range b.Models {
		taken[fold.TableKey(m.Target)] = !m.IsEphemeral()
	}
	var own, borrowed []resolve.Relation
	for _, relation := range catalog.Relations {
		if relation.Name.Catalog != duckdbsql.Borrowed {
			own, taken[fold.TableKey(relation.Name)] = append(own, relation), true
		} else if relation.Name.Catalog = b.Project.Settings.Catalog; relation.Name.Schema != standard.Ledger("").Schema {
			borrowed = append(borrowed, relation)
		}
	}
	for _, relation := range borrowed {
		// A view that no longer binds is left out, and is an error only for a model that reads it.
		if !taken[fold.TableKey(relation.Name)] && s.memory.RunScript(ctx, duckdbsql.Mirror(relation.Name)) == nil {
			own = append(own, relation)
		}
	}
	if slices.ContainsFunc(own, func(r resolve.Relation) bool { return r.Name.Catalog != "system" }) {
		catalog.Relations = own
		s.record(catalog)
	}
	return ctx.Err()
}
