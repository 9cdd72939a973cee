package driver

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// This file makes a sandbox of scratch schemas, in a warehouse that cannot be had in memory.

const (
	scratchPrefix = "_rocky_test_"
	// abandonedAfter is the age at which another test's schemas are taken for those of one that was killed.
	abandonedAfter = 24 * time.Hour
)

func newScratchPrefix() string {
	return scratchPrefix + strconv.FormatInt(time.Now().Unix(), 36) + "_" + strconv.FormatInt(rand.Int64N(36*36*36), 36) + "_"
}

// openSchemas moves the project's models into schemas of their own, and loads the seeds there too. Every other source is read where it is.
func (b *Build) openSchemas(ctx context.Context) (*Sandbox, error) {
	warehouse, err := b.Connect(ctx, Beside)
	if err != nil {
		return nil, err
	}
	prefix := newScratchPrefix()
	sandbox, p := &Sandbox{Warehouse: warehouse}, b.Project
	sandbox.clear = func() error { return p.dropScratch(context.WithoutCancel(ctx), warehouse, prefix) }
	p.Settings.Placement = config.Placement{Schema: prefix + "{schema}"}
	err = sandbox.loadFiles(ctx, b, func(target ident.Table) ident.Table {
		moved := target
		moved.Schema = p.storedName(prefix + target.Schema)
		sandbox.Moved = append(sandbox.Moved, plan.Move{From: target, To: moved})
		return moved
	})
	if err == nil {
		err = sandbox.observeSchemas(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, sandbox.Close())
	}
	return sandbox, nil
}

// observeSchemas lists each seed under the name by which models read it.
func (s *Sandbox) observeSchemas(ctx context.Context) error {
	catalog, err := s.Catalog(ctx)
	if err != nil {
		return err
	}
	for _, move := range s.Moved {
		catalog.Relations = slices.DeleteFunc(catalog.Relations, func(r resolve.Relation) bool { return r.Name == move.From })
		for i := range catalog.Relations {
			if catalog.Relations[i].Name == move.To {
				catalog.Relations[i].Name = move.From
			}
		}
	}
	catalog.Relations = slices.DeleteFunc(catalog.Relations, func(r resolve.Relation) bool { return strings.HasPrefix(ident.Lower(r.Name.Schema), scratchPrefix) })
	s.record(catalog)
	return nil
}

func (p *Project) dropScratch(ctx context.Context, warehouse adapter.Warehouse, prefix string) error {
	d, _ := p.Dialect() // the warehouse is open
	state, err := warehouse.State(ctx)
	if err != nil {
		return err
	}
	return WithSession(ctx, warehouse, func(session adapter.Session) (err error) {
		for _, schema := range state.Schemas {
			name := ident.Lower(schema.Schema)
			rest, isScratch := strings.CutPrefix(name, scratchPrefix)
			stamp, _, _ := strings.Cut(rest, "_")
			made, unstamped := strconv.ParseInt(stamp, 36, 64)
			if strings.HasPrefix(name, prefix) {
				err = errors.Join(err, exec.Together(ctx, session, []string{d.DropSchema(schema)}))
			} else if isScratch && unstamped == nil && len(stamp) == 6 && time.Since(time.Unix(made, 0)) > abandonedAfter {
				_ = exec.Together(ctx, session, []string{d.DropSchema(schema)}) // it may be another user's
			}
		}
		return err
	})
}
