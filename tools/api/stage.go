package api

import (
	"context"
	"fmt"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/driver"
)

// StageRequest names the files of one stage command. Paths are from the working directory.
type StageRequest struct {
	In, Out string
	// Depfile, if set, is where to list what Out was made from, as Make and Ninja read it.
	Depfile string
	// Catalog and State are outputs of [StageObserve], for resolve and for plan.
	Catalog, State string

	// What plan takes of a run.
	Run RunRequest
}

// StageResult is the document of `rocky stage`. If it has errors, no file was written.
type StageResult struct {
	Envelope
	Out       string `json:"out"`
	Models    int    `json:"models"`
	HasErrors bool   `json:"has_errors"`
	// Diagnostics holds those that this stage found.
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// StageParse reads the project into one file, which is all that the later stages need.
func StageParse(ctx context.Context, options Options, request StageRequest) (*StageResult, error) {
	return withBuild(ctx, options, driver.Request{Through: driver.Parse}, func(build *driver.Build) (*StageResult, error) {
		bundle, err := build.Freeze(ctx)
		if err != nil {
			return nil, err
		}
		return request.finish(driver.StageFile{Bundle: bundle}, bundle.Diagnostics, build.InputPaths)
	})
}

// StageObserve writes the warehouse's catalog and state to a file.
func StageObserve(ctx context.Context, options Options, request StageRequest) (*StageResult, error) {
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	observed, err := project.Observe(ctx)
	if err != nil {
		return nil, err
	}
	return request.finish(driver.StageFile{Observed: observed}, nil, func() []string { return []string{project.Abs(project.ConfigPath())} })
}

// Stage runs one stage from resolve to emit, on the output of the stage before it.
func Stage(ctx context.Context, options Options, stage driver.Stage, request StageRequest) (*StageResult, error) {
	in, err := driver.ReadStageFile(request.In, (stage - 1).String())
	if err != nil {
		return nil, err
	}
	earlier, build := in.Diagnostics, in.Thaw()
	switch stage {
	case driver.Resolve:
		var catalog *resolve.Catalog
		if catalog, err = request.catalog(options, in.Bundle); err == nil {
			err = build.StageResolve(ctx, catalog)
		}
	case driver.Typecheck:
		err = build.StageTypecheck(ctx)
	case driver.Lint:
		err = build.StageLint(ctx)
	case driver.Plan:
		err = request.plan(ctx, build, in.Bundle)
	case driver.Emit:
		err = build.StageEmit(ctx)
	}
	if err != nil {
		return nil, err
	}
	return request.finish(*in, in.Fresh(earlier), func() []string { return []string{request.In, request.Catalog, request.State} })
}

func (r *StageRequest) catalog(options Options, bundle *driver.Bundle) (*resolve.Catalog, error) {
	switch {
	case r.Catalog != "" && bundle.Project.Seed != nil:
		return nil, fmt.Errorf("%s was parsed with --with-seed, which gives the sources; leave out one of that and --catalog", r.In)
	case r.Catalog != "":
		observed, err := readObserved(r.Catalog, bundle)
		if err != nil {
			return nil, err
		}
		return observed.Catalog, nil
	case bundle.Project.Seed != nil:
		return bundle.Project.Seed, nil
	}
	root, err := options.Root()
	if err != nil { // with the project deleted, its .rocky may still be here
		root = options.Dir
	}
	return bundle.LastCatalog(root), nil
}

func readObserved(path string, bundle *driver.Bundle) (*driver.Observed, error) {
	file, err := driver.ReadStageFile(path, "observe")
	if err != nil {
		return nil, err
	}
	if file.Destination != bundle.Project.Destination {
		return nil, fmt.Errorf("%s describes %s, and the models are for %s", path, file.Destination, bundle.Project.Destination)
	}
	return file.Observed, nil
}

func (r *StageRequest) plan(ctx context.Context, build *driver.Build, bundle *driver.Bundle) error {
	selected, err := r.Run.apply(build)
	if err != nil {
		return err
	}
	for i := range selected {
		selected[i] = selected[i] && !bundle.Models[i].Foreign
	}
	var state *plan.State
	if r.State != "" {
		observed, err := readObserved(r.State, bundle)
		if err != nil {
			return err
		}
		state = observed.State
	}
	return build.StagePlan(ctx, selected, state, r.Run.planOptions(bundle.Project.Rules))
}

// finish writes the stage's files, unless it found an error.
func (r *StageRequest) finish(file driver.StageFile, found diag.List, inputs func() []string) (*StageResult, error) {
	result := &StageResult{Envelope: envelope("stage " + file.Writer()), Out: r.Out, HasErrors: found.HasErrors(), Diagnostics: diagnostics(found)}
	if file.Bundle != nil {
		result.Models = len(file.Models)
	}
	if result.HasErrors {
		return result, nil
	}
	if err := r.WriteDepfile(inputs); err != nil {
		return nil, err
	}
	return result, file.Write(r.Out)
}

// StageExec builds what [Stage] emitted. Of the project it reads only rocky.toml, for the way to the warehouse.
func StageExec(ctx context.Context, options Options, request StageRequest) (*RunResult, error) {
	started := time.Now()
	in, err := driver.ReadStageFile(request.In, driver.Emit.String())
	if err != nil {
		return nil, err
	}
	options.WithSeed = in.Project.Seed != nil
	project, err := openFor(options, in.Project.Environment)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	build, err := in.ThawIn(project)
	if err != nil {
		return nil, err
	}
	confirm := func(ctx context.Context, warehouse adapter.Warehouse) (*driver.Emitted, error) {
		state, err := warehouse.State(ctx)
		if err != nil {
			return nil, err
		}
		return build.Confirm(ctx, state)
	}
	r := newRun(build, request.Run.Execution, newRunResult(project, &request.Run, started), confirm)
	r.around = build.Around(in.Planned.Selected, in.Planned.Options)
	if err := r.admitRun(ctx, in.Planned.Selected); err != nil {
		return nil, err
	}
	return r.perform(ctx, nil, started)
}
