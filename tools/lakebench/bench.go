// Package lakebench times rocklake beside PostgreSQL, with the same client and in alternation.
package lakebench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"rocky/tools/lake/client"
)

// Options say what to time.
type Options struct {
	Rocklake string // the program
	Postgres string // a libpq connection string
	Dir      string // for rocklake's catalog and both lakes' files
	Rounds   int
	Files    int
	Only     *regexp.Regexp
}

// Both lakes live in this schema, which is dropped before and after.
const (
	schema     = "rocklake_bench"
	dropSchema = "DROP SCHEMA IF EXISTS " + schema + " CASCADE"
)

// Run prints a Markdown table of medians.
func Run(ctx context.Context, o Options, w io.Writer) (err error) {
	dir, err := os.MkdirTemp(o.Dir, "lake-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	theirs, err := postgres(ctx, o.Postgres, filepath.Join(dir, "theirs"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, theirs.exec(context.WithoutCancel(ctx), dropSchema)) }()
	catalog := "--catalog=" + filepath.Join(dir, "catalog")
	server, err := Start(o.Rocklake, catalog)
	if err != nil {
		return err
	}
	defer server.Kill()
	ours := target{dsn: server.DSN, dataPath: filepath.Join(dir, "ours"), busy: func(context.Context) (time.Duration, error) {
		seconds, err := server.Metric("rocklake_query_duration_seconds_sum")
		return time.Duration(seconds * 1e9), err
	}}

	duck, err := client.Open()
	if err != nil {
		return err
	}
	defer duck.Close() //nolint:errcheck // it holds nothing
	ours.duck, theirs.duck = duck, duck

	fmt.Fprintln(w, "| Work | rocklake | PostgreSQL | Ratio |\n|---|--:|--:|--:|")
	if err := compare(ctx, o, [2]target{ours, theirs}, w); err != nil {
		return err
	}
	var restarts []time.Duration
	var memory float64
	for range o.Rounds {
		server.Kill()
		start := time.Now()
		if server, err = Start(o.Rocklake, catalog); err != nil {
			return err
		}
		defer server.Kill()
		if err := (target{dsn: server.DSN}).exec(ctx, "SELECT max(data_file_id) FROM "+schema+".ducklake_data_file"); err != nil {
			return err
		}
		restarts = append(restarts, time.Since(start))
		memory, _ = server.Metric("process_resident_memory_bytes") // not every system has it
	}
	fmt.Fprintf(w, "| restart after kill -9, to the first answer | %s, %.0f MB | | |\n", milliseconds(median(restarts)), memory/1e6)
	return nil
}

func compare(ctx context.Context, o Options, targets [2]target, w io.Writer) error {
	for _, s := range scenarios(o.Files) {
		if s.name == "" {
			for _, t := range targets {
				if _, err := s.run(ctx, t); err != nil {
					return err
				}
			}
			continue
		} else if !o.Only.MatchString(s.name) {
			continue
		}
		var samples [2][]time.Duration
		for i := range 2 * o.Rounds {
			side := (i + i/2) % 2 // each goes first in turn
			more, err := s.run(ctx, targets[side])
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			samples[side] = append(samples[side], more...)
		}
		ours, theirs := median(samples[0]), median(samples[1])
		fmt.Fprintf(w, "| %s | %s | %s | %.2f |\n", s.name, milliseconds(ours), milliseconds(theirs), float64(ours)/float64(theirs))
	}
	return nil
}

func median(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1e3) }
