package cli_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rocky/tools/lake/cli"
	"rocky/tools/lake/client"
	"rocky/tools/lake/laketest"
	"rocky/tools/lakebench"
	"rocky/tools/sqllogic"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rocklake": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func serve(t *testing.T, args ...string) *lakebench.Process {
	server, err := lakebench.Start("rocklake", args...)
	laketest.Must(t, err)
	t.Cleanup(server.Kill)
	return server
}

// Scripts have three more commands: `serve CATALOG` starts a server and attaches it as "lake", `duck SQL` prints a
// result, and `exits CODE ARGS...` runs rocklake.
func TestScripts(t *testing.T) {
	laketest.NewClient(t)
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Values["duck"] = laketest.NewClient(t)
		return nil
	}, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"serve": func(ts *testscript.TestScript, _ bool, args []string) {
			server, err := lakebench.Start("rocklake", "--catalog", ts.MkAbs(args[0]))
			ts.Check(err)
			ts.Defer(server.Kill)
			_, err = ts.Value("duck").(laketest.Client).Exec("DETACH DATABASE IF EXISTS lake;" + client.Attach("lake", server.DSN, ts.MkAbs("data")))
			ts.Check(err)
		},
		"duck": func(ts *testscript.TestScript, _ bool, args []string) {
			rows, err := sqllogic.Text(t.Context(), ts.Value("duck").(laketest.Client), args[0])
			ts.Check(err)
			fmt.Fprintln(ts.Stdout(), rows)
		},
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if err := ts.Exec("rocklake", args[1:]...); fmt.Sprint(err) != "exit status "+args[0] {
				ts.Fatalf("got %v", err)
			}
		},
	}})
}
