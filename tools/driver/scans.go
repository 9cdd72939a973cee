package driver

import (
	"context"
	"errors"
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/exec/intake"
	"rocky/exec/warehouse/duckdb"
	"rocky/parse"
	"rocky/resolve"
	"rocky/tools/parallel"
)

// describeScans gives each read of files its columns, and makes them a part of the graph's key.
func (b *Build) describeScans(ctx context.Context, engine *isolated) {
	var scans []*resolve.Source
	for i := range b.Graph.Sources {
		if source := &b.Graph.Sources[i]; source.Scan != nil {
			scans = append(scans, source)
		}
	}
	if scans == nil {
		return
	}
	caveats := make([]diag.List, len(scans))
	parallel.For(len(scans), func(i int) {
		var columns []resolve.Column
		columns, caveats[i] = b.scanColumns(ctx, engine, scans[i].Scan)
		scans[i].SetColumns(columns)
	})
	b.scanCaveats = slices.Concat(caveats...)
	b.GraphKey = b.key(Resolve, artifacts.HashFunc(func(h *artifacts.Hasher) {
		h.Digest("graph", artifacts.Digest(b.GraphKey))
		for _, source := range scans {
			h.Digest("scan", source.Digest)
		}
	}))
}

func (b *Build) scanColumns(ctx context.Context, engine *isolated, scan *parse.Scan) ([]resolve.Column, diag.List) {
	if b.thawed != nil {
		return b.thawed.scans[scan.From], nil
	}
	return b.fileColumns(ctx, scan.From, scan.Patterns, func() ([]resolve.Column, error) { return engine.describe(ctx, scan.From) })
}

// fileColumns returns the columns that some files give, and reads them only if they have changed.
// Files that are not there yet give none, and are no mistake.
func (p *Project) fileColumns(ctx context.Context, subject string, patterns []string, read func() ([]resolve.Column, error)) ([]resolve.Column, diag.List) {
	subject = "columns of " + subject
	o := p.recall(subject)
	if !p.isCurrent(o) {
		if o = p.watch(patterns...); o.files == nil {
			return nil, nil
		}
		columns, err := read()
		if ctx.Err() != nil {
			return nil, nil
		} else if err != nil {
			o.caveats = unknownColumns(o.files[0].Path, err)
		}
		o.record(&resolve.Catalog{Relations: []resolve.Relation{{Columns: columns}}})
		p.remember(subject, o)
	}
	return o.sources().load().Relations[0].Columns, o.caveats
}

func (d *isolated) describe(ctx context.Context, from string) ([]resolve.Column, error) {
	return bounded(ctx, d, func(ctx context.Context, warehouse *duckdb.Warehouse) ([]resolve.Column, error) {
		return warehouse.Describe(ctx, from)
	})
}

// describeFile gives a data file the columns that a load does.
func (d *isolated) describeFile(ctx context.Context, file string) ([]resolve.Column, error) {
	return bounded(ctx, d, func(ctx context.Context, warehouse *duckdb.Warehouse) (columns []resolve.Column, err error) {
		err = WithSession(ctx, warehouse, func(session adapter.Session) error {
			columns, err = intake.Describe(ctx, session, file)
			return err
		})
		return columns, err
	})
}

// unknownColumns says why a file tells nothing of the sources.
func unknownColumns(file string, err error) diag.List {
	at, reason := diag.Location{File: file}, err.Error()
	if found, placed := errors.AsType[diag.List](err); placed {
		at, reason = found[0].At, found[0].Message
	}
	reason, _, _ = strings.Cut(reason, "\n") // DuckDB goes on to list its options
	return caveat(at, "%s gives no columns: %s", file, reason)
}
