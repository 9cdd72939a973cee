package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rocky/artifacts/diag"
	"rocky/tools/dbt"
	"rocky/tools/dbt/project"
	"rocky/tools/driver"
	"rocky/tools/parallel"
	"rocky/tools/workspace"
)

// ImportRequest says which dbt project to import, and where to.
type ImportRequest struct {
	dbt.Options
	Overwrite bool
	// NoManifest leaves a manifest in the project's target folder unused.
	NoManifest bool
}

// ImportResult is the document of `rocky import-dbt`.
type ImportResult struct {
	Envelope
	Method      string  `json:"import_method"`
	ProjectName string  `json:"project_name"`
	DbtVersion  *string `json:"dbt_version"`

	Imported           int `json:"imported"`
	Failed             int `json:"failed"`
	Warnings           int `json:"warnings"`
	SourcesFound       int `json:"sources_found"`
	SourcesMapped      int `json:"sources_mapped"`
	Macros             int `json:"macros_detected"`
	Functions          int `json:"functions_created"`
	TestsFound         int `json:"tests_found"`
	TestsConverted     int `json:"tests_converted"`
	TestsAsQueries     int `json:"tests_converted_custom"`
	TestsSkipped       int `json:"tests_skipped"`
	UnitTestsFound     int `json:"unit_tests_found"`
	UnitTestsConverted int `json:"unit_tests_converted"`
	UnitTestsSkipped   int `json:"unit_tests_skipped"`
	ConstructsDropped  int `json:"constructs_dropped"`
	ContractsDropped   int `json:"contracts_dropped"`
	// Evaluated counts the nodes whose templates ran, which is none if the import was reused.
	Evaluated int `json:"nodes_evaluated"`

	Models         []string            `json:"imported_models"`
	Failures       []dbt.Failure       `json:"failed_details"`
	WarningDetails []dbt.Warning       `json:"warning_details"`
	Structured     []map[string]any    `json:"structured_warnings"`
	EvaluatedOnce  map[string][]string `json:"evaluated_once"`
	// Report says whether the new project compiles.
	Report   ImportReport `json:"report"`
	Emission Emission     `json:"emission"`
}

// ImportReport is the outcome of compiling what was imported.
type ImportReport struct {
	Compiles    bool         `json:"compiles"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Emission says what was written.
type Emission struct {
	Dir             string   `json:"out_dir"`
	Config          string   `json:"rocky_toml_path"`
	Notes           string   `json:"migration_notes_path"`
	Translated      int      `json:"models_translated_count"`
	Skipped         int      `json:"models_skipped_count"`
	Seeds           int      `json:"seeds_copied_count"`
	Adapter         string   `json:"adapter_type"`
	OriginalAdapter string   `json:"original_dbt_adapter_type"`
	RequiredEnv     []string `json:"required_env_vars"`
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// dbtOptions completes what says how to read a dbt project.
func dbtOptions(options Options, asked dbt.Options, noManifest bool) (dbt.Options, error) {
	asked.Env, asked.Now = options.LookupEnv(), time.Now()
	if asked.ProfilesDir == "" {
		asked.ProfilesDir, _ = asked.Env("DBT_PROFILES_DIR")
	}
	if asked.Manifest != "" && noManifest {
		return asked, errors.New("--manifest and --no-manifest exclude each other")
	}
	if found := filepath.Join(asked.Dir, "target", "manifest.json"); asked.Manifest == "" && !noManifest {
		if _, err := os.Stat(found); err == nil {
			asked.Manifest = found
		}
	}
	for _, choice := range [][]string{
		{"--target-adapter", asked.Adapter, "duckdb", "databricks", "snowflake", "bigquery", "postgres", "redshift", "spark", "trino"},
		{"--microbatch-as", asked.MicrobatchAs, "merge", "time_interval"},
	} {
		if choice[1] != "" && !slices.Contains(choice[2:], choice[1]) {
			return asked, fmt.Errorf("%s takes %s, not %q", choice[0], strings.Join(choice[2:], ", "), choice[1])
		}
	}
	return asked, nil
}

// ImportDbt writes a rocky project that builds what a dbt project does, and compiles it.
func ImportDbt(ctx context.Context, options Options, request ImportRequest) (*ImportResult, error) {
	asked, err := dbtOptions(options, request.Options, request.NoManifest)
	if err != nil {
		return nil, err
	}
	out, err := checkOutput(request)
	if err != nil {
		return nil, err
	}
	imported, err := dbt.Import(ctx, asked, options.CacheAt(out))
	if err != nil {
		return nil, err
	}
	if err := replaceFiles(out, imported.Files); err != nil {
		return nil, err
	}
	result := describeImport(imported, request.OutputDir)
	if asked.Manifest != "" {
		result.Method = "manifest"
	}
	result.Report = compileImport(ctx, options, out, imported)
	return result, ctx.Err()
}

func describeImport(imported *dbt.Result, dir string) *ImportResult {
	c, models := imported.Counts, imported.Names(project.Model, project.Snapshot)
	result := &ImportResult{
		Envelope: envelope("import-dbt"), Method: "regex", ProjectName: imported.ProjectName, DbtVersion: orNull(imported.DbtVersion),
		Imported: len(models), Failed: len(imported.Failures), Warnings: len(imported.Warnings), Evaluated: imported.Evaluated,
		SourcesFound: len(imported.Sources), SourcesMapped: len(imported.Sources), Macros: c.Macros, Functions: c.Functions,
		TestsFound: c.Tests, TestsConverted: c.TestsConverted, TestsAsQueries: c.TestsAsQueries, TestsSkipped: c.Tests - c.TestsConverted,
		UnitTestsFound: c.UnitTests, UnitTestsConverted: c.UnitTestsConverted, UnitTestsSkipped: c.UnitTests - c.UnitTestsConverted,
		ConstructsDropped: imported.Count(dbt.DroppedConstruct), ContractsDropped: imported.Count(dbt.DroppedContract),
		Models: models, Failures: orEmpty(imported.Failures), WarningDetails: orEmpty(imported.Warnings), Structured: []map[string]any{}, EvaluatedOnce: evaluatedOnce(imported),
		Emission: Emission{
			dir, filepath.Join(dir, "rocky.toml"), filepath.Join(dir, dbt.NotesFile), len(models), len(imported.Failures),
			len(imported.Names(project.Seed)), imported.Adapter, imported.OriginalAdapter, imported.RequiredEnv,
		},
	}
	for i, warning := range result.WarningDetails {
		if result.WarningDetails[i].Details = nil; warning.Details != nil {
			result.Structured = append(result.Structured, warning.Details)
		}
	}
	return result
}

func evaluatedOnce(imported *dbt.Result) map[string][]string {
	frozen := map[string][]string{}
	for _, model := range imported.Models {
		if len(model.Frozen) > 0 {
			frozen[model.Name] = model.Frozen
		}
	}
	return frozen
}

// compileImport also fills the new project's cache. A variable that is secret, or not set yet, stands as its own name.
func compileImport(ctx context.Context, options Options, dir string, imported *dbt.Result) ImportReport {
	env := options.LookupEnv()
	options.Place, options.Environment = workspace.Place{Dir: options.Dir, Config: filepath.Join(dir, "rocky.toml")}, ""
	options.Env = func(name string) (string, bool) {
		if value, set := env(name); set && !project.IsSecret(name) || !slices.Contains(imported.RequiredEnv, name) {
			return value, set
		}
		return name, true
	}
	through := fullCompile
	if imported.Adapter == "postgres" { // checking it would connect, which nobody has asked for
		through = graphAndSeeds
	}
	report, err := withBuild(ctx, options, through, func(build *driver.Build) (*ImportReport, error) {
		return &ImportReport{!build.Diagnostics.HasErrors(), diagnostics(build.Diagnostics.Errors())}, nil
	})
	if err != nil {
		found, _ := errors.AsType[diag.List](err)
		if found == nil {
			found = diag.List{diag.New(diag.BadConfig, diag.Location{}, "%v", err)}
		}
		return ImportReport{Diagnostics: diagnostics(found)}
	}
	return *report
}

// checkOutput returns the folder's full path, or refuses one whose files are not to be replaced.
func checkOutput(request ImportRequest) (string, error) {
	out, err := filepath.Abs(request.OutputDir)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(out)
	if errors.Is(err, fs.ErrNotExist) {
		return out, nil
	} else if err != nil {
		return "", err
	}
	target, _ := filepath.EvalSymlinks(out) // it was just read
	source, _ := filepath.Abs(request.Dir)
	if resolved, err := filepath.EvalSymlinks(source); project.Holds(target, cmp.Or(resolved, source)) && err == nil {
		return "", fmt.Errorf("%s holds the dbt project; choose another --output-dir", request.OutputDir)
	}
	if !request.Overwrite && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != workspace.StoreFolder }) {
		return "", fmt.Errorf("%s is not empty; pass --overwrite to replace its files", request.OutputDir)
	}
	return target, nil
}

// isKept reports whether --overwrite leaves something alone: dot-files and databases are not the import's to delete.
func isKept(name string) bool {
	return name[0] == '.' || slices.Contains([]string{".duckdb", ".db", ".ddb", ".wal"}, strings.ToLower(filepath.Ext(name)))
}

// replaceFiles makes a folder hold the given files. One that is already right is not touched.
func replaceFiles(dir string, files []dbt.File) error {
	wanted := map[string]bool{dir: true}
	for _, file := range files {
		for path := filepath.Join(dir, file.Path); !wanted[path]; path = filepath.Dir(path) {
			wanted[path] = true
		}
	}
	var folders []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == dir:
			return err
		case isKept(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			folders = append(folders, path)
		case !isKept(entry.Name()) && (!wanted[path] || !entry.Type().IsRegular()):
			return os.Remove(path)
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder) // only an empty one goes
	}
	failures := make([]error, len(files))
	parallel.For(len(files), func(i int) {
		path := filepath.Join(dir, files[i].Path)
		if old, err := os.ReadFile(path); err != nil || string(old) != files[i].Text {
			failures[i] = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(files[i].Text), 0o666))
		}
	})
	return cmp.Or(failures...)
}
