package driver

import (
	"context"
	"errors"

	"rocky/exec/adapter"
)

// WithSession lends one of a warehouse's sessions to use.
func WithSession(ctx context.Context, warehouse adapter.Warehouse, use func(adapter.Session) error) error {
	session, err := warehouse.Session(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(session), session.Close())
}

// WithWarehouse lends the project's warehouse to use.
func (p *Project) WithWarehouse(ctx context.Context, access Access, use func(adapter.Warehouse) error) error {
	warehouse, err := p.Connect(ctx, access)
	if err != nil {
		return err
	}
	return errors.Join(use(warehouse), warehouse.Close())
}

// WillWrite says that a run follows the compile, with nothing between them that could need the database.
// A DuckDB file that the compile opens then stays open: at 1,000 tables, opening it takes 0.1 s.
func (p *Project) WillWrite() { p.willWrite = p.isDuckDB() }

// look lends the warehouse to a compile, and waits for no other process.
func (p *Project) look(ctx context.Context, use func(adapter.Warehouse) error) error {
	if p.willWrite && p.held == nil {
		p.held, _ = p.connect(ctx, Write, 0) // the run will wait, or say why it cannot write
	}
	if p.held != nil {
		return use(p.held)
	}
	warehouse, err := p.connect(ctx, Read, 0)
	if err != nil {
		return err
	}
	return errors.Join(use(warehouse), warehouse.Close())
}

// Release closes a database that was kept open for a run which did not come.
func (p *Project) Release() {
	if p.held != nil {
		_, p.held = p.held.Close(), nil // nothing was written
	}
}
