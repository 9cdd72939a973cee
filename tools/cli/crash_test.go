//go:build unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rocky/tools/api"
	"rocky/tools/pgtest"
)

var crashModels = map[string][2]string{
	"log":     {`type = "append"`, "SELECT * FROM raw.t"},
	"merged":  {`type = "merge", unique_key = ["id"]`, "SELECT * FROM raw.t"},
	"events":  {`type = "incremental", timestamp_column = "round"`, "SELECT * FROM raw.t"},
	"history": {`type = "snapshot", unique_key = ["id"]`, "SELECT * FROM merged"},
	"counted": {`type = "full_refresh"`, "SELECT (SELECT COUNT(*) FROM log) AS logged, (SELECT COUNT(*) FROM history) AS versions"},
}

const crashRows = "SELECT * FROM log ORDER BY 1, 2; SELECT * FROM merged ORDER BY 1; SELECT * FROM events ORDER BY 1, 2; SELECT id, round, is_current FROM history ORDER BY 1, 2; SELECT * FROM counted;"

// TestKilledAndOverlappingRuns gives two projects one history. In the second, each round's run is first started
// twice at once and killed at a random moment, and .rocky/ may be lost before it is run to its end.
func TestKilledAndOverlappingRuns(t *testing.T) {
	t.Run("duckdb", func(t *testing.T) {
		t.Parallel()
		crash(t, func(string) string { return `type = "duckdb", path = "w.duckdb"` })
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		server := pgtest.Start(t)
		crash(t, func(database string) string {
			if _, err := server.Connect(t).Exec(t.Context(), "CREATE DATABASE "+database); err != nil {
				t.Fatal(err)
			}
			return fmt.Sprintf("type = 'postgres', host = '127.0.0.1', port = %s, database = %q, username = 'rocky', password = %q", server.Port, database, pgtest.Password)
		})
	})
}

type crashProject struct {
	*testing.T
	dir string
}

func newCrashProject(t *testing.T, adapter string) crashProject {
	p := crashProject{t, t.TempDir()}
	files := map[string]string{"rocky.toml": "adapter = { " + adapter + " }"}
	for name, model := range crashModels {
		files[name+".sql"] = fmt.Sprintf("---toml\nstrategy = { %s }\n---\n%s", model[0], model[1])
	}
	files["rocky.toml"] += "\npipeline.main = { type = 'transformation', models = '*.sql' }"
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p.rocky("CREATE SCHEMA raw; CREATE TABLE raw.t (id INTEGER, round INTEGER);", "shell", "--write")
	return p
}

func (p crashProject) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), "rocky", args...)
	cmd.Dir = p.dir
	return cmd
}

func (p crashProject) rocky(input string, args ...string) string {
	cmd := p.command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		p.Fatalf("rocky %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func crash(t *testing.T, adapter func(database string) string) {
	random := rand.New(rand.NewPCG(3, 4))
	sound, faulty := newCrashProject(t, adapter("sound")), newCrashProject(t, adapter("faulty"))
	for round := range 5 {
		id := random.IntN(3)
		change := fmt.Sprintf("DELETE FROM raw.t WHERE id = %d; INSERT INTO raw.t VALUES (%[1]d, %d);", id, round)
		sound.rocky(change, "shell", "--write")
		faulty.rocky(change, "shell", "--write")
		run, started := []string{"run", "--idempotency-key", fmt.Sprint(round)}, time.Now()
		sound.rocky("", run...)
		whole, doomed := time.Since(started), []*exec.Cmd{faulty.command(run...), faulty.command(run...)}
		for _, cmd := range doomed {
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
		}
		for _, cmd := range doomed {
			time.Sleep(time.Duration(random.Float64() * float64(whole)))
			_, _ = cmd.Process.Kill(), cmd.Wait() // it may have ended
		}
		if random.IntN(2) == 0 {
			_ = os.RemoveAll(filepath.Join(faulty.dir, ".rocky"))
		}
		faulty.rocky("", run...)
		if want, got := sound.rocky(crashRows, "shell"), faulty.rocky(crashRows, "shell"); got != want {
			t.Fatalf("round %d: got\n%s\nand without faults\n%s", round, got, want)
		}
	}
}

// TestAKilledRunIsRecorded has a hook kill the run between two models.
func TestAKilledRunIsRecorded(t *testing.T) {
	p := newCrashProject(t, `type = "duckdb", path = "w.duckdb" }`+"\n"+`hook.on_before_model_run = { command = "! grep -q counted || test -e spared || kill -9 $PPID"`)
	p.rocky("INSERT INTO raw.t VALUES (1, 1);", "shell", "--write")
	if err := p.command("run", "--parallel", "1").Run(); err == nil {
		t.Fatal("the run was not killed")
	}
	var history api.History
	if err := json.Unmarshal([]byte(p.rocky("", "history")), &history); err != nil || history.Count != 1 || !history.Runs[0].Interrupted || history.Runs[0].Executed != 4 {
		t.Fatalf("got %+v, %v", history, err)
	}
	if err := os.WriteFile(filepath.Join(p.dir, "spared"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if resumed := p.rocky("", "run", "--resume-latest"); !strings.Contains(resumed, `"tables_copied":1,`) {
		t.Errorf("got %s", resumed)
	}
	if got := p.rocky("SELECT logged FROM counted;", "-o", "json", "shell"); !strings.Contains(got, "[[1]]") {
		t.Errorf("got %s", got)
	}
}
