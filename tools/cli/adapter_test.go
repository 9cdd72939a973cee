//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rocky/tools/api"
	"rocky/tools/pgtest"
	"rocky/tools/s3test"
)

// TestGeneratedGoAdapter builds it with this module's requirements, which hold those of its own go.mod.
func TestGeneratedGoAdapter(t *testing.T) {
	made, err := api.InitAdapter(t.TempDir(), "mine", "go")
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(made.Path, "rocky-mine")
	if out, err := exec.Command("go", "build", "-o", program, filepath.Join(made.Path, "main.go"), filepath.Join(made.Path, "warehouse.go")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	report, err := api.TestAdapter(t.Context(), api.Options{}, api.AdapterTest{Command: program})
	if err != nil || report.Failed > 0 || report.Passed != 34 {
		t.Errorf("%v: %+v", err, report)
	}
}

func runOne(t *testing.T, name string, vars ...string) {
	testscript.Run(t, testscript.Params{Files: []string{"testdata/adapters/" + name + ".txtar"}, Cmds: withGives(), Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, vars...)
		return nil
	}})
}

func TestGrants(t *testing.T) {
	server := pgtest.Start(t)
	runOne(t, "grants", "PGHOST=127.0.0.1", "PGPORT="+server.Port, "PGDATABASE=postgres", "PGUSER=rocky", "PGPASSWORD="+pgtest.Password)
}

func TestLake(t *testing.T) {
	lakeSettings(t, settings{})
	runOne(t, "lake", "EXTENSIONS="+os.Getenv("DUCKDB_EXTENSIONS"))
}

func TestALakeKeepsItsPassword(t *testing.T) {
	lakeSettings(t, settings{})
	runOne(t, "lake_login", "EXTENSIONS="+os.Getenv("DUCKDB_EXTENSIONS"), "PORT="+pgtest.Start(t).Port, "PASSWORD="+pgtest.Password)
}

func TestSharedState(t *testing.T) {
	port := enginePort(t, "valkey")
	s3test.Start(t, "state")
	install(t, "rocky-s3")
	vars := []string{"VALKEY=redis://127.0.0.1:" + port}
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION", "AWS_ENDPOINT_URL_S3"} {
		vars = append(vars, name+"="+os.Getenv(name))
	}
	runOne(t, "state", vars...)
}
