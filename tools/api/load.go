package api

import (
	"cmp"
	"context"
	"errors"
	"time"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/driver"
)

// LoadRequest overrides the settings of a load pipeline.
type LoadRequest struct {
	Source, Format, Table string
	Truncate, Adopt       bool
}

// LoadResult is the document of `rocky load`.
type LoadResult struct {
	Envelope
	Source      string       `json:"source_dir"`
	Format      string       `json:"format"`
	Loaded      int          `json:"files_loaded"`
	Skipped     int          `json:"files_skipped"`
	Failed      int          `json:"files_failed"`
	Rows        int64        `json:"total_rows"`
	Bytes       int64        `json:"total_bytes"`
	Files       []LoadFile   `json:"files"`
	DurationMS  int64        `json:"duration_ms"`
	Diagnostics []Diagnostic `json:"diagnostics"`

	tables []driver.LoadedTable
}

// LoadFile is one file. It is skipped if its table has its rows already.
type LoadFile struct {
	File       string `json:"file"`
	Target     string `json:"target"`
	Rows       int64  `json:"rows_loaded"`
	Bytes      int64  `json:"bytes_read"`
	DurationMS int64  `json:"duration_ms"`
	Skipped    bool   `json:"skipped,omitempty"`
	Error      string `json:"error,omitempty"`
}

// Load runs a load pipeline: the one that the options name, or else the project's only one.
func Load(ctx context.Context, options Options, flags LoadRequest) (*LoadResult, error) {
	started := time.Now()
	var err error
	if options.Pipeline, err = pipelineOfType(options, config.Load); err != nil {
		return nil, err
	}
	return withBuild(ctx, options, graphAndSeeds, func(build *driver.Build) (*LoadResult, error) {
		request, err := flags.apply(build)
		if err != nil {
			return nil, err
		}
		tables, err := build.FilesToLoad(request)
		if err != nil {
			return nil, err
		}
		if err := admitTables(build.Project, mapAll(tables, func(t driver.LoadedTable) string { return t.Target.Name })); err != nil {
			return nil, err
		}
		warehouse, err := build.Connect(ctx, driver.Write)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(build.LoadFiles(ctx, warehouse, request, tables), warehouse.Close()); err != nil {
			return nil, err
		}
		result := &LoadResult{Envelope: envelope("load"), Source: request.Source, Format: cmp.Or(request.Format, "auto"), tables: tables}
		var problems diag.List
		for i := range tables {
			problems = append(problems, tables[i].Problems...)
			for _, file := range tables[i].Files {
				result.add(&tables[i], file)
			}
		}
		result.Diagnostics, result.DurationMS = diagnostics(problems), time.Since(started).Milliseconds()
		return result, nil
	})
}

func (f LoadRequest) apply(build *driver.Build) (*driver.LoadRequest, error) {
	pipeline := build.Config.Pipelines[build.Options.Pipeline]
	settings, problems := build.Config.LoadSettings(pipeline)
	if problems != nil {
		return nil, problems
	}
	if f.Source != "" {
		settings.Source = build.FromFlag(build.Options.Dir, f.Source)
	}
	settings.Format, settings.Truncate = cmp.Or(f.Format, settings.Format), settings.Truncate || f.Truncate
	target := ident.Table{Catalog: pipeline.Target.Catalog, Schema: pipeline.Target.Schema, Name: cmp.Or(f.Table, pipeline.Target.Table)}
	return &driver.LoadRequest{LoadSettings: settings, Target: target, Adopt: f.Adopt}, nil
}

func (r *LoadResult) add(table *driver.LoadedTable, file driver.LoadedFile) {
	item := LoadFile{File: file.Path, Target: table.Target.String(), Rows: file.Rows, DurationMS: table.Duration.Milliseconds(), Skipped: file.Held}
	switch {
	case table.Problems != nil:
		r.Failed, item.Error = r.Failed+1, table.Problems.Error()
	case file.Held:
		r.Skipped++
	default:
		r.Loaded, item.Bytes = r.Loaded+1, file.Bytes
	}
	r.Rows, r.Bytes, r.Files = r.Rows+item.Rows, r.Bytes+item.Bytes, append(r.Files, item)
}
