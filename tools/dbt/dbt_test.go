package dbt_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"rocky/artifacts/diag"
	"rocky/tools/api"
	"rocky/tools/dbt/packages"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func needDbt(t *testing.T) {
	if _, err := exec.LookPath("dbt"); err != nil {
		t.Skip("dbt, with dbt-duckdb, is not on PATH")
	}
}

func runDbt(t *testing.T, dir string, args ...string) {
	cmd := exec.Command("dbt", append(args, "--profiles-dir", ".")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "DBT_SEND_ANONYMOUS_USAGE_STATS=false", "DO_NOT_TRACK=1")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("dbt %v: %v\n%s", args, err, output)
	}
}

func at(dir string) (options api.Options) {
	options.Dir = dir
	return options
}

// TestImportBuildsWhatDbtBuilds compares every table after a first run, and after a second one on other data.
func TestImportBuildsWhatDbtBuilds(t *testing.T) {
	needDbt(t)
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	if err := txtar.Write(must(txtar.ParseFile("testdata/against_dbt.txtar")), dir); err != nil {
		t.Fatal(err)
	}
	outs := []string{t.TempDir(), t.TempDir()}
	for run := 1; run <= 2; run++ {
		runDbt(t, dir, "build")
		for i, out := range outs {
			request := api.ImportRequest{NoManifest: i == 0, Overwrite: true}
			if request.Dir, request.OutputDir = dir, out; run == 2 { // only the seed is taken, so the SQL is the first import's
				request.OutputDir = t.TempDir()
			}
			if imported := must(api.ImportDbt(ctx, at(dir), request)); imported.Failed > 0 || imported.Imported != 15 || imported.Functions != 1 || !imported.Report.Compiles {
				t.Fatalf("%+v", imported)
			}
			if err := os.Rename(filepath.Join(request.OutputDir, "seeds/events.csv"), filepath.Join(out, "seeds/events.csv")); err != nil {
				t.Fatal(err)
			}
			if seeded := must(api.Seed(ctx, at(out), api.SeedRequest{})); seeded.Failed > 0 {
				t.Fatalf("%+v", seeded)
			}
			must(api.Run(ctx, at(out), api.RunRequest{}))
			for _, v := range must(api.ValidateMigration(ctx, at(dir), api.MigrationRequest{Options: request.Options, RockyProject: out})).Validations {
				if v.Differs || v.Rows == nil && v.Model != "narrow" {
					t.Errorf("run %d, import %d: %s: %v", run, i, v.Model, v.Warnings)
				}
			}
		}
		_ = os.Rename(filepath.Join(dir, "later/seeds/events.csv"), filepath.Join(dir, "seeds/events.csv")) // it is gone after the second run
	}
}

// hub serves acme/shop, which needs a version of acme/kit below the latest.
func hub(t *testing.T) string {
	releases := map[string]map[string]string{
		"kit/1.0.0": {"macros/m.sql": "{% macro answer() %}41{% endmacro %}"},
		"kit/1.2.0": {"macros/m.sql": "{% macro answer() %}42{% endmacro %}"},
		"kit/2.0.0": {"macros/m.sql": "{% macro answer() %}43{% endmacro %}"},
		"shop/1.0.0": {
			"packages.yml":       "packages: [{package: acme/kit, version: ['>=1.0.0', '<2.0.0']}]",
			"models/base.sql":    "select {{ kit.answer() }} as answer, {{ var('n', 0) }} as n",
			"models/columns.sql": "select {{ adapter.get_columns_in_relation(ref('base')) | map(attribute='name') | join(', ') or '*' }} from {{ ref('base') }}",
		},
		"shop/1.1.0-b1": {},
		"evil/1.0.0":    {"../../escaped.sql": ""},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/index.json" {
			fmt.Fprint(w, `["acme/kit", "acme/shop"]`)
		} else if name, listing := strings.CutPrefix(strings.TrimSuffix(r.URL.Path, ".json"), "/api/v1/acme/"); listing {
			var versions []string
			for release := range releases {
				if version, found := strings.CutPrefix(release, name+"/"); found {
					needs := map[bool]string{true: `{"package": "acme/kit", "version": [">=1.0.0", "<2.0.0"]}`}[name == "shop"]
					versions = append(versions, fmt.Sprintf(`%q: {"name": %q, "version": %[1]q, "packages": [%[3]s], "require_dbt_version": [], "downloads": {"tarball": "http://%s/%s"}}`, version, name, needs, r.Host, release))
				}
			}
			fmt.Fprintf(w, `{"name": %q, "namespace": "acme", "latest": "1.0.0", "versions": {%s}}`, name, strings.Join(versions, ","))
		} else {
			name, _, _ := strings.Cut(r.URL.Path[1:], "/")
			zipped := gzip.NewWriter(w)
			archive := tar.NewWriter(zipped)
			add := func(file, text string) {
				_ = archive.WriteHeader(&tar.Header{Name: name + "-main/" + file, Mode: 0o644, Size: int64(len(text))})
				fmt.Fprint(archive, text)
			}
			add("dbt_project.yml", "name: "+name+"\nversion: 1.0.0\nconfig-version: 2")
			for file, text := range releases[r.URL.Path[1:]] {
				add(file, text)
			}
			_, _ = archive.Close(), zipped.Close()
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func site(t *testing.T) api.Options {
	options, address := at(t.TempDir()), hub(t)
	options.Env = func(name string) (string, bool) {
		if name == "DBT_PACKAGE_HUB_URL" {
			return address, true
		}
		return os.LookupEnv(name)
	}
	if err := os.WriteFile(filepath.Join(options.Dir, "rocky.toml"), []byte("[adapter]\ntype = 'duckdb'\npath = 'site.duckdb'\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	return options
}

func TestPackageFromTheHub(t *testing.T) {
	t.Parallel()
	for mode, request := range map[string]api.PackageRequest{packages.Evaluated: {NoDbt: true}, packages.CompileOnly: {}, packages.BuildEmpty: {BuildEmpty: new(true)}} {
		t.Run(mode, func(t *testing.T) {
			if !request.NoDbt {
				needDbt(t)
			}
			options := site(t)
			request.Timeout, request.Vars = 5*time.Minute, map[string]string{"n": "7"}
			added := must(api.AddPackage(t.Context(), options, "acme/shop@>=1.0.0,<2.0.0", request))
			if p := added.Package; p.Mode != mode || p.Version != "1.0.0" || (p.DbtVersion == "") != request.NoDbt || len(added.Diagnostics) > 0 {
				t.Errorf("%+v, %v", p, added.Diagnostics)
			}
			for file, want := range map[string]string{"base": "select 42 as answer, 7 as n\n", "columns": "select answer, n from base\n"} {
				if got := string(must(os.ReadFile(filepath.Join(options.Dir, "models/packages/shop", file+".sql")))); got != want {
					t.Errorf("%s is %q, not %q", file, got, want)
				}
			}
		})
	}
}

func TestRefusedPackageWritesNothing(t *testing.T) {
	options, slow := site(t), filepath.Join(t.TempDir(), "dbt")
	if err := os.WriteFile(slow, []byte("#!/bin/sh\nexec sleep 60\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		spec, want string
		request    api.PackageRequest
	}{
		{"acme/shop@>=2.0.0", "no version that is >=2.0.0", api.PackageRequest{NoDbt: true, Timeout: time.Minute}},
		{"acme/evil", "which is outside it", api.PackageRequest{NoDbt: true, Timeout: time.Minute}},
		{"acme/kit", "no model to vendor", api.PackageRequest{NoDbt: true, Timeout: time.Minute}},
		{"acme/shop", "past --dbt-timeout", api.PackageRequest{Dbt: slow, Timeout: time.Millisecond}},
		{"acme/shop", "`dbt deps` failed", api.PackageRequest{Dbt: "false", Timeout: time.Minute}},
	} {
		_, err := api.AddPackage(t.Context(), options, c.spec, c.request)
		if found, _ := errors.AsType[diag.List](err); len(found) != 1 || found[0].Code != diag.PackageRefused || !strings.Contains(found[0].Message, c.want) {
			t.Errorf("%s: got %v, want %q", c.spec, err, c.want)
		}
	}
	if slices.ContainsFunc(must(os.ReadDir(options.Dir)), func(e os.DirEntry) bool { return e.Name() != "rocky.toml" && e.Name() != ".rocky" }) {
		t.Error("a refusal wrote a file")
	}
}
