// Command lake-bench times rocklake beside PostgreSQL, and prints a Markdown table.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"

	"github.com/spf13/pflag"

	"rocky/tools/lakebench"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "lake-bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var options lakebench.Options
	pflag.StringVar(&options.Rocklake, "rocklake", "bin/rocklake", "the `program` to time")
	pflag.StringVar(&options.Postgres, "postgres", "", "the libpq connection string of an idle database; its schema rocklake_bench is dropped")
	pflag.StringVar(&options.Dir, "dir", "", "a `folder` on PostgreSQL's disk (default: the temporary one)")
	pflag.IntVar(&options.Rounds, "rounds", 5, "how many times to run each scenario")
	pflag.IntVar(&options.Files, "files", 100_000, "how many files the large table has")
	only := pflag.String("only", "", "a `pattern` for the scenarios")
	if pflag.Parse(); options.Postgres == "" || options.Rounds < 1 {
		return errors.New("give --postgres, and at least one round")
	}
	if options.Only, err = regexp.Compile(*only); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return lakebench.Run(ctx, options, os.Stdout)
}
