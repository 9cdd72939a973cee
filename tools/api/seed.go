package api

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rocky/artifacts/diag"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// SeedRequest says which seed files to load.
type SeedRequest struct {
	driver.SeedRequest
	// Folder can only be the project's seeds/, where a compile looks.
	Folder string
}

// SeedResult is the document of `rocky seed`.
type SeedResult struct {
	Envelope
	Folder      string       `json:"seeds_dir"`
	Warehouse   string       `json:"warehouse"`
	Loaded      int          `json:"tables_loaded"`
	Failed      int          `json:"tables_failed"`
	Tables      []SeedTable  `json:"tables"`
	DurationMS  int64        `json:"duration_ms"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// SeedTable is one seed that was loaded, or that failed and left its table as it was.
type SeedTable struct {
	Name       string `json:"name"`
	Target     string `json:"target"`
	Rows       int64  `json:"rows"`
	Columns    int    `json:"columns"`
	DurationMS int64  `json:"duration_ms"`
	Error      string `json:"error,omitempty"`
}

var graphAndSeeds = driver.Request{Through: driver.Resolve, Seeds: true}

// Seed loads the files under seeds/ into the warehouse. A mistake in a model does not stop it.
func Seed(ctx context.Context, options Options, request SeedRequest) (*SeedResult, error) {
	started := time.Now()
	return withBuild(ctx, options, graphAndSeeds, func(build *driver.Build) (*SeedResult, error) {
		if !build.HasConfig {
			return nil, workspace.ErrNoProject
		}
		if request.Folder != "" && build.FromFlag(options.Dir, request.Folder) != workspace.SeedsFolder {
			return nil, fmt.Errorf("--seeds with another folder than the project's %s/ is not supported yet", workspace.SeedsFolder)
		}
		if err := build.CheckSeeds(request.SeedRequest); err != nil {
			return nil, err
		}
		if err := admitTables(build.Project, build.SeedNames(request.SeedRequest)); err != nil {
			return nil, err
		}
		warehouse, err := build.Connect(ctx, driver.Write)
		if err != nil {
			return nil, err
		}
		loaded, err := build.LoadSeedFiles(ctx, warehouse, request.SeedRequest)
		if err := errors.Join(err, warehouse.Close()); err != nil {
			return nil, err
		}
		result := &SeedResult{Envelope: envelope("seed"), Folder: workspace.SeedsFolder, Warehouse: build.Destination()}
		var problems diag.List
		for _, seed := range loaded {
			table := SeedTable{seed.Name, seed.Target.String(), seed.Rows(), seed.Columns, seed.Duration.Milliseconds(), ""}
			if seed.Problems != nil {
				table.Error, problems = seed.Problems.Error(), append(problems, seed.Problems...)
				result.Failed++
			}
			result.Tables = append(result.Tables, table)
		}
		result.Loaded, result.Diagnostics, result.DurationMS = len(loaded)-result.Failed, diagnostics(problems), time.Since(started).Milliseconds()
		return result, nil
	})
}
