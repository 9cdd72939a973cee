package api

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rocky/parse/ident"
	"rocky/plan"
	"rocky/tools/driver"
)

// EmittedSQL is the document of `rocky emit-sql`.
type EmittedSQL struct {
	Envelope
	// Setup creates the schemas.
	Setup []string `json:"setup"`
	// Models come after those that they read.
	Models []ModelSQL `json:"models"`
	// Inlined names the ephemeral models, which have no statement of their own.
	Inlined []string `json:"inlined"`
	OutDir  string   `json:"out_dir,omitempty"`
	Stages  Stages   `json:"stages"`
}

// ModelSQL is the statement that builds one model, without a semicolon.
type ModelSQL struct {
	Name   string `json:"name"`
	Target string `json:"target"`
	SQL    string `json:"sql"`

	setup string // creates its schema, unless that is the default one
}

// EmitSQL returns the statements that build the selected models in an empty warehouse.
// Given a folder, it also writes a file for each model there.
func EmitSQL(ctx context.Context, options Options, selection Selection, outDir string) (*EmittedSQL, error) {
	return withBuild(ctx, options, fullCompile, func(build *driver.Build) (*EmittedSQL, error) {
		selected, err := selection.apply(build)
		if err != nil {
			return nil, err
		}
		if errs := build.Blockers(selected); errs != nil {
			return nil, errs
		}
		emitted, err := build.Emit(ctx, selected, nil, plan.Options{Now: time.Now(), Rules: build.Rules()})
		if err != nil {
			return nil, err
		}
		result := &EmittedSQL{
			Envelope: envelope("emit-sql"), Setup: append([]string{}, emitted.Setup...), Models: make([]ModelSQL, len(emitted.Scripts)),
			Inlined: []string{}, OutDir: outDir, Stages: stages(build, driver.Emit),
		}
		for i, script := range emitted.Scripts {
			step := &emitted.Plan.Steps[i]
			result.Models[i] = ModelSQL{Name: step.Query.Main.Model, Target: step.Target.String(), SQL: script.Build.SQL}
			if schema := slices.IndexFunc(emitted.Plan.Schemas, func(s ident.Table) bool {
				return ident.EqualFold(s.Catalog, step.Target.Catalog) && ident.EqualFold(s.Schema, step.Target.Schema)
			}); schema >= 0 {
				result.Models[i].setup = emitted.Setup[schema] + ";\n"
			}
		}
		for model := range selected.All() {
			if build.Models[model].IsEphemeral() {
				result.Inlined = append(result.Inlined, build.Models[model].Name)
			}
		}
		if outDir == "" {
			return result, nil
		}
		return result, result.writeFiles(build, options.Dir)
	})
}

func (e *EmittedSQL) writeFiles(build *driver.Build, workingDir string) error {
	dir := e.OutDir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(workingDir, dir)
	}
	if err := build.CheckOutputFolder(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, model := range e.Models {
		text := strings.Join([]string{"-- model: ", model.Name, "\n", model.setup, model.SQL, ";\n"}, "")
		if err := os.WriteFile(filepath.Join(dir, model.Name+".sql"), []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
