//go:build unix

package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/testscript"

	"rocky/exec/warehouse/builtin"
	"rocky/exec/warehouse/databricks/databrickstest"
	"rocky/tools/api"
	"rocky/tools/lake/laketest"
	"rocky/tools/pgtest"
)

type settings = map[string]any

// enginePort skips the test unless tools/engines has started the engine.
func enginePort(t *testing.T, name string) string {
	port := os.Getenv("ROCKY_TEST_" + strings.ToUpper(name))
	if port == "" {
		t.Skipf("needs `tools/engines/engines with %s -- go test`", name)
	}
	return port
}

// install builds one of rocky's other programs, and puts it on PATH.
func install(t *testing.T, program string) {
	folder := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", folder, "rocky/tools/cmd/"+program).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func lakeSettings(t *testing.T, own settings) settings {
	laketest.NewClient(t)
	own["extra"] = settings{"extensions": os.Getenv("DUCKDB_EXTENSIONS"), "data_path": t.TempDir()}
	return own
}

// engines gives the settings of each adapter, on a warehouse that it starts or that is running.
var engines = map[string]func(t *testing.T) settings{
	"duckdb": func(t *testing.T) settings { return settings{"path": filepath.Join(t.TempDir(), "w.duckdb")} },
	"postgres": func(t *testing.T) settings {
		return settings{"host": "127.0.0.1", "port": pgtest.Start(t).Port, "database": "postgres", "username": "rocky", "password": pgtest.Password}
	},
	"ducklake": func(t *testing.T) settings {
		return lakeSettings(t, settings{"path": filepath.Join(t.TempDir(), "catalog.ducklake")})
	},
	"ducklake-rocklake": func(t *testing.T) settings {
		return lakeSettings(t, settings{"host": "127.0.0.1", "port": laketest.Start(t).Port, "database": "lake", "username": "lake"})
	},
	"trino": func(t *testing.T) settings {
		return settings{"host": "http://127.0.0.1:" + enginePort(t, "trino"), "database": "lake"}
	},
	"clickhouse": func(t *testing.T) settings {
		return settings{"host": "http://127.0.0.1:" + enginePort(t, "clickhouse")}
	},
	"spark": func(t *testing.T) settings {
		port := enginePort(t, "spark")
		install(t, "rocky-spark")
		return settings{"host": "127.0.0.1", "port": port}
	},
	"databricks": func(t *testing.T) settings {
		port := enginePort(t, "spark")
		install(t, "rocky-spark")
		spark, _ := builtin.Driver(t.Context(), "spark")
		client, err := spark.Open(t.Context(), settings{"host": "127.0.0.1", "port": port})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = client.Close() })
		conn, err := client.Connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return databrickstest.Start(t, conn).Settings
	},
	"snowflake": func(t *testing.T) settings {
		port := enginePort(t, "snowflake")
		install(t, "rocky-snowflake")
		return settings{"host": "http://127.0.0.1:" + port, "account": "test", "username": "rocky", "password": "canary-password", "database": "portable"}
	},
}

// TestEngines holds each adapter to the conformance suite, and then runs testdata/portable on it.
func TestEngines(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(engines)) {
		t.Run(name, func(t *testing.T) {
			adapter := engines[name](t)
			adapter["type"], _, _ = strings.Cut(name, "-")
			t.Run("conformance", func(t *testing.T) { conform(t, adapter) })
			scripts, _ := filepath.Glob("testdata/portable/*.txtar")
			for _, script := range scripts { // one at a time, as a run keeps others out
				t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
					testscript.Run(t, testscript.Params{
						Files: []string{script}, Cmds: withGives(), Setup: func(env *testscript.Env) error { return moveTo(env, adapter) },
					})
				})
			}
		})
	}
}

func conform(t *testing.T, adapter settings) {
	flat := maps.Clone(adapter)
	extra, _ := adapter["extra"].(settings)
	maps.Copy(flat, extra)
	text, _ := json.Marshal(flat)
	report, err := api.TestAdapter(t.Context(), api.Options{}, api.AdapterTest{Adapter: fmt.Sprint(adapter["type"]), Settings: string(text)})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range report.Results {
		if result.Status != "passed" && !slices.Contains([]string{"create_catalog", "set_tags", "get_grants", "rollback"}, result.Name) || result.Status == "failed" {
			t.Errorf("%s %s: %s", result.Name, result.Status, result.Message)
		}
	}
	t.Logf("%d passed, %d skipped", report.Passed, report.Skipped)
}

// moveTo gives a project its adapter, and schemas of its own in place of SCHEMA.
func moveTo(env *testscript.Env, adapter settings) error {
	env.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
	section, err := toml.Marshal(settings{"adapter": adapter})
	if err != nil {
		return err
	}
	schema := fmt.Sprint("portable_", rand.Uint32())
	env.Setenv("SCHEMA", schema)
	return filepath.WalkDir(env.WorkDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		if entry.Name() == "rocky.toml" {
			text = append(text, section...)
		}
		return cmp.Or(err, os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "SCHEMA", schema)), 0o666))
	})
}

// withGives adds `gives SQL ROWS`, which checks the rows of `rocky query` in any order.
func withGives() map[string]func(*testscript.TestScript, bool, []string) {
	commands := maps.Clone(scriptCommands)
	commands["gives"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec("rocky", "query", strings.ReplaceAll(args[0], "SCHEMA", ts.Getenv("SCHEMA"))))
		var result struct{ Rows [][]any }
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
		var got []string
		for _, row := range result.Rows {
			cells := make([]string, len(row))
			for i, value := range row {
				cells[i] = fmt.Sprint(cmp.Or(value, "NULL"))
			}
			got = append(got, strings.Join(cells, "|"))
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(args[1]))) {
			ts.Fatalf("got %q", got)
		}
	}
	return commands
}
