package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/parse/sql"
	"rocky/tools/workspace"
)

// observeSeed runs data/seed.sql in full, as --with-seed asks.
func (p *Project) observeSeed(ctx context.Context) (sources, error) {
	subject := workspace.SeedFile + p.Settings.Catalog
	if stored := p.recall(subject); p.isCurrent(stored) {
		return stored.sources(), nil
	}
	fresh := p.watch(workspace.SeedFile)
	seed, err := p.readSeed()
	if err != nil {
		return sources{}, err
	}
	p.watchMore(fresh, namedFiles(seed.Text))
	warehouse, err := p.connect(ctx, Scratch, 0)
	if err != nil {
		return sources{}, err
	}
	if err = blameSeed(seed, p.runScript(ctx, warehouse, seed.Text)); err == nil {
		err = p.fetch(ctx, fresh, warehouse, workspace.SeedFile, true)
	}
	if err := errors.Join(err, warehouse.Close()); err != nil {
		return sources{}, err
	}
	return p.remember(subject, fresh), nil
}

// rehearseSeed learns the tables of data/seed.sql when nobody asked to run it. A failure is only a caveat,
// and is remembered too, so that a seed which takes too long does so once.
func (p *Project) rehearseSeed(ctx context.Context) sources {
	subject := "rehearsed " + workspace.SeedFile + p.Settings.Catalog
	if stored := p.recall(subject); p.isCurrent(stored) {
		return stored.sources()
	}
	fresh := p.watch(workspace.SeedFile)
	seed, err := p.readSeed()
	if err == nil {
		p.watchMore(fresh, namedFiles(seed.Text))
		engine, learning := p.isolate(), *fresh // a copy, as work that overruns goes on writing to it
		defer engine.close()
		var learned *observation
		learned, err = bounded(ctx, engine, func(ctx context.Context, warehouse *duckdb.Warehouse) (*observation, error) {
			if err := warehouse.Rehearse(ctx, seed.Text); err != nil {
				return nil, blameSeed(seed, err)
			}
			return &learning, p.fetch(ctx, &learning, warehouse, workspace.SeedFile, true)
		})
		fresh = cmp.Or(learned, fresh)
	}
	if ctx.Err() != nil {
		return sources{}
	}
	if err != nil {
		fresh.caveats = unknownColumns(workspace.SeedFile, err)
		fresh.caveats[0].Help = "without --with-seed it runs with no network, extension or other database"
	}
	return p.remember(subject, fresh)
}

func (p *Project) readSeed() (diag.File, error) {
	if !p.hasSeedScript() {
		return diag.File{}, fmt.Errorf("--with-seed needs %s, which does not exist", p.Abs(workspace.SeedFile))
	}
	seed, problems := p.ReadUpTo(workspace.SeedFile, workspace.MaxSeedSize)
	if problems != nil {
		return seed, problems
	}
	return seed, nil
}

func (p *Project) hasSeedScript() bool { return p.Stamp(workspace.SeedFile) != workspace.Stamp{} }

// LoadSeed runs data/seed.sql in a warehouse.
func (p *Project) LoadSeed(ctx context.Context, warehouse adapter.Warehouse) error {
	seed, err := p.readSeed()
	if err != nil {
		return err
	}
	return blameSeed(seed, p.runScript(ctx, warehouse, seed.Text))
}

func (p *Project) runScript(ctx context.Context, warehouse adapter.Warehouse, script string) error {
	if embedded, whole := warehouse.(*duckdb.Warehouse); whole {
		return embedded.RunScript(ctx, script)
	}
	return WithSession(ctx, warehouse, func(session adapter.Session) error {
		for tokens := range sql.Statements(script, p.Settings.Dialect) {
			span := sql.Extent(tokens)
			_, err := session.Exec(ctx, span.In(script))
			if refused, ok := errors.AsType[*adapter.StatementError](err); ok {
				refused.Offset = int(span.Start) + max(0, refused.Offset)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// blameSeed places a warehouse's refusal in the script.
func blameSeed(seed diag.File, err error) error {
	refused, ok := errors.AsType[*adapter.StatementError](err)
	if !ok {
		return err
	}
	at := diag.Location{File: seed.Path}
	if refused.Offset >= 0 {
		at = seed.Locate(diag.SpanOf(refused.Offset, refused.Offset+1))
	}
	return diag.List{diag.New(diag.BuildFailed, at, "the seed failed: %s", refused.Message)}
}
