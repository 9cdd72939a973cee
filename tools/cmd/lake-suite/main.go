// Command lake-suite runs DuckLake's sqllogictests against a server that speaks PostgreSQL's protocol, and prints a
// line for each file. Before each file it DROPS the server's schemas, as DuckLake's own configuration does.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"rocky/tools/lake/client"
	"rocky/tools/sqllogic"
)

var (
	checkout = pflag.String("ducklake", "", "a checkout of duckdb/ducklake at the extension's revision")
	dsn      = pflag.String("scratch-server", "", "the libpq connection string of a server whose contents may be dropped")
	baseline = pflag.String("baseline", "", "the output of an earlier run, to compare with")
	only     = pflag.String("only", "", "a pattern for the files to run")
	timeout  = pflag.Duration("timeout", 5*time.Minute, "for each file")
	single   = pflag.String("file", "", "run this file, in this process")
)

// config is test/configs/postgres.json.
type config struct {
	Reset string                     `json:"on_init"`
	Skip  []struct{ Paths []string } `json:"skip_tests"`
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "lake-suite:", err)
		os.Exit(1)
	}
}

func run() error {
	if pflag.Parse(); *checkout == "" || *dsn == "" {
		return errors.New("give --ducklake and --scratch-server")
	}
	var c config
	text, err := fs.ReadFile(os.DirFS(*checkout), "test/configs/postgres.json")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return err
	}
	if *single == "" {
		return runAll(c)
	}
	switch err := runFile(c, *single); {
	case err == nil:
		fmt.Print("pass")
	case errors.Is(err, sqllogic.ErrSkipped):
		fmt.Print("skip ", err)
	default:
		fmt.Print("fail ", err)
	}
	return nil
}

func runAll(c config) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	var earlier []byte
	if *baseline != "" {
		if earlier, err = os.ReadFile(*baseline); err != nil {
			return err
		}
	}
	counts := map[string]int{}
	err = fs.WalkDir(os.DirFS(*checkout), "test/sql", func(file string, _ fs.DirEntry, err error) error {
		excluded := slices.ContainsFunc(c.Skip, func(s struct{ Paths []string }) bool { return slices.Contains(s.Paths, file) })
		if err != nil || excluded || !strings.Contains(file, ".test") || !wanted.MatchString(file) {
			return err
		}
		outcome, reason, _ := strings.Cut(isolated(file), " ")
		fmt.Printf("%s %s %.600s\n", outcome, file, strings.Join(strings.Fields(reason), " "))
		counts[outcome]++
		if strings.Contains(string(earlier), "pass "+file+" ") {
			counts["baseline"]++
			counts["baseline "+outcome]++
		}
		return nil
	})
	fmt.Printf("%d pass, %d fail, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	if *baseline != "" {
		fmt.Printf("%d pass of the %d that the baseline passes\n", counts["baseline pass"], counts["baseline"])
	}
	return err
}

// isolated runs a file in a process of its own, since the client can crash or hang.
func isolated(file string) string {
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "lake-suite")
	if err != nil {
		return "fail " + err.Error()
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	child := exec.CommandContext(ctx, os.Args[0], append(os.Args[1:], "--file", file)...)
	child.Env = append(os.Environ(), "TMPDIR="+dir)
	output, err := child.Output()
	if err != nil {
		return "fail " + err.Error()
	}
	return string(output)
}

func runFile(c config, file string) error {
	if err := os.Chdir(*checkout); err != nil {
		return err
	}
	script, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if !strings.Contains(string(script), "test-env DUCKLAKE_CONNECTION ") {
		return fmt.Errorf("%w: it does not use the server", sqllogic.ErrSkipped)
	}
	db, err := client.Open()
	if err != nil {
		return err
	}
	if _, err := db.Exec(strings.ReplaceAll(c.Reset, "dbname=ducklakedb", *dsn)); err != nil {
		return err
	}
	runner := sqllogic.Runner{DB: db, Dir: os.TempDir(), Env: map[string]string{"DUCKLAKE_CONNECTION": "postgres:" + *dsn}}
	runner.Require = func(name string) error {
		if strings.HasPrefix(name, "no") || slices.Contains([]string{"ducklake", "postgres_scanner", "parquet", "icu", "json"}, name) {
			return nil
		}
		return client.Load(db, name)
	}
	return runner.Run(context.Background(), string(script))
}
