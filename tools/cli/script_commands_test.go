package cli_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"rocky/tools/api"
)

// scriptCommands is what scripts can use beside testscript's own commands.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"document": document,
	"edit":     edit,
	"example":  example,
	"exits":    exits,
	"hold":     hold,
	"lists":    lists, "builds": builds,
	"nowhere": nowhere,
	"planid":  planID,
	"ran":     ran,
	"repeat":  repeat,
	"rows":    rows,
	"saveas":  saveAs,
}

// edit FILE OLD NEW replaces text, and leaves the file's modification time as it was.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	path, text := ts.MkAbs(args[0]), ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	info, err := os.Stat(path)
	ts.Check(err)
	ts.Check(os.WriteFile(path, []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
	ts.Check(os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// example LANGUAGE FILE saves the block of that language in the page on build systems.
func example(ts *testscript.TestScript, _ bool, args []string) {
	page, err := os.ReadFile("../../docs/build-systems.md")
	ts.Check(err)
	_, block, _ := strings.Cut(string(page), "```"+args[0]+"\n")
	block, _, _ = strings.Cut(block, "```")
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(block), 0o666))
}

// exits CODE PROGRAM ARGS... runs a program that must fail with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, failed := errors.AsType[*exec.ExitError](err); !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want exit code %s, got: %v", args[0], err)
	}
}

// hold FILE keeps a database open, as another program would, until the script ends.
func hold(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("duckdb", ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Check(db.Ping())
	ts.Defer(func() { _ = db.Close() })
}

// document checks that stdout is exactly one JSON object.
func document(ts *testscript.TestScript, _ bool, _ []string) { decode[map[string]any](ts) }

func decode[T any](ts *testscript.TestScript) (result T) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
	return result
}

func expect(ts *testscript.TestScript, got, want string) {
	if got != want {
		ts.Fatalf("got %q, want %q", got, want)
	}
}

// lists NAMES ARGS... checks which models `rocky list ARGS` gives.
func lists(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("rocky", append([]string{"list"}, args[1:]...)...))
	var names []string
	for _, model := range decode[api.ModelList](ts).Models {
		names = append(names, model.Name)
	}
	expect(ts, strings.Join(names, " "), args[0])
}

// nowhere TEXT DIR checks that no file under a folder holds the text.
func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir(ts.MkAbs(args[1]), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(ts.ReadFile(path), args[0]) {
			return fmt.Errorf("%s holds %q", path, args[0])
		}
		return err
	}))
}

// planid sets $PLAN to the ID that the last command printed.
func planID(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("PLAN", regexp.MustCompile(`(rocky apply |"plan_id":")(\w+)`).FindStringSubmatch(ts.ReadFile("stdout"))[2])
}

// ran STAGE=COUNT... checks for how many models the last command ran each stage.
func ran(ts *testscript.TestScript, _ bool, args []string) {
	stages := decode[struct{ Stages map[string]api.StageCount }](ts).Stages
	for _, want := range args {
		stage, _, _ := strings.Cut(want, "=")
		expect(ts, fmt.Sprintf("%s=%d", stage, stages[stage].Ran), want)
	}
}

// rows FILE SQL WANT checks a query's rows, written with a space between them.
func rows(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("duckdb", args[0], args[1]))
	expect(ts, strings.ReplaceAll(strings.TrimSpace(ts.ReadFile("stdout")), "\n", " "), args[2])
}

// repeat FILE COUNT TEXT appends text so many times. {i} in it counts from 0, and {j} from 1.
func repeat(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	text, _ := os.ReadFile(ts.MkAbs(args[0]))
	for i := range count {
		text = append(text, strings.ReplaceAll(strings.ReplaceAll(args[2], "{i}", strconv.Itoa(i)), "{j}", strconv.Itoa(i+1))...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o666))
}

// saveas FORM FILE... saves files as another editor would: crlf, bom, utf16 or latin1.
func saveAs(ts *testscript.TestScript, _ bool, args []string) {
	for _, file := range args[1:] {
		text := ts.ReadFile(file)
		switch args[0] {
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "bom":
			text = "\uFEFF" + text
		case "utf16":
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case "latin1":
			text = strings.ReplaceAll(text, "ö", "\xf6")
		}
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o666))
	}
}

// builds NAMES ARGS... checks which models `rocky run ARGS` builds.
func builds(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("rocky", append([]string{"run"}, args[1:]...)...))
	var names []string
	for _, built := range decode[api.RunResult](ts).Materializations {
		names = append(names, built.Model)
	}
	slices.Sort(names)
	expect(ts, strings.Join(names, " "), args[0])
}
