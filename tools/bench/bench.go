// Package bench times whole rocky commands on a project, alone or in alternation with a peer.
//
// It works on a copy, so the project is left as it was.
package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Options says what to time.
type Options struct {
	// Rocky and Peer are programs. The peer, if any, takes the same arguments.
	Rocky, Peer string
	// Rounds is how many times each program does each piece of work.
	Rounds int
	// Only keeps the scenarios whose names it matches.
	Only *regexp.Regexp
}

// Result is the medians of one scenario.
type Result struct {
	Scenario   string
	Ours, Peer Sample
	// Speedup is the median, over the rounds, of the peer's time over ours.
	Speedup float64
}

// Sample is one process, from its start to its exit.
type Sample struct {
	Time time.Duration
	// Memory is the peak resident size in bytes, or 0 where the system does not tell.
	Memory int64
}

// scenario is a command, and what is done before each time it runs.
type scenario struct {
	name    string
	args    []string
	seeded  bool // it takes --with-seed, if the project has a seed
	prepare func(*project) error
}

// skipScenario follows a first run of the same program, and one edit.
const skipScenario = "run --skip-unchanged"

var scenarios = []scenario{
	{"version", []string{"--version"}, false, nil},
	{"compile cold", []string{"compile"}, true, (*project).forget},
	{"compile warm", []string{"compile"}, true, nil},
	{"compile one edit", []string{"compile"}, true, (*project).edit},
	{"lineage", []string{"lineage"}, false, nil},
	{"list models", []string{"list", "models"}, false, nil},
	{"emit-sql", []string{"emit-sql"}, false, nil},
	{"run", []string{"run"}, false, (*project).restore},
	{skipScenario, []string{"run", "--skip-unchanged"}, false, nil},
}

// Run times each scenario on the project in dir, and passes on each result as it is ready.
func Run(ctx context.Context, dir string, options Options, report func(Result)) (err error) {
	p, err := copyProject(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(p.scratch)) }()
	for _, s := range scenarios {
		if !options.Only.MatchString(s.name) {
			continue
		}
		switch s.name {
		case "run", skipScenario:
			err = p.loadSources(ctx, options.Rocky)
		case "lineage":
			var model string
			model, err = p.deepestModel(ctx, options.Rocky)
			s.args = append(slices.Clip(s.args), model)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		result, err := p.measure(ctx, s, options)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		report(result)
	}
	return nil
}

func (p *project) measure(ctx context.Context, s scenario, options Options) (Result, error) {
	args := slices.Clone(s.args)
	if _, err := os.Stat(filepath.Join(p.dir, "data", "seed.sql")); s.seeded && err == nil {
		args = append(args, "--with-seed")
	}
	var ours, peer []Sample
	var speedups []float64
	for round := range options.Rounds + 1 { // the first round only warms the caches
		var pair [2]Sample
		for i, program := range slices.DeleteFunc([]string{options.Rocky, options.Peer}, func(path string) bool { return path == "" }) {
			var err error
			if s.prepare != nil && (i == 0 || s.name == "run") {
				err = s.prepare(p)
			}
			if s.name == skipScenario {
				err = p.runThenEdit(ctx, program, args)
			}
			if err == nil {
				pair[i], err = p.time(ctx, program, args)
			}
			if err != nil {
				return Result{}, err
			}
		}
		if round > 0 {
			ours, peer, speedups = append(ours, pair[0]), append(peer, pair[1]), append(speedups, float64(pair[1].Time)/float64(pair[0].Time))
		}
	}
	return Result{s.name, medianSample(ours), medianSample(peer), median(speedups)}, nil
}

func (p *project) time(ctx context.Context, program string, args []string) (Sample, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, append([]string{"-o", "json"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, io.Discard, &stderr // through a pipe, since it is no file
	cmd.Env = append(os.Environ(), "RUST_LOG=error", "DO_NOT_TRACK=1")
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return Sample{}, fmt.Errorf("%s: %w\n%.2000s", program, err, stderr.String())
	}
	return Sample{time.Since(start), peakMemory(cmd.ProcessState)}, nil
}

func median[T time.Duration | int64 | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func medianSample(samples []Sample) Sample {
	var times []time.Duration
	var sizes []int64
	for _, sample := range samples {
		times, sizes = append(times, sample.Time), append(sizes, sample.Memory)
	}
	return Sample{median(times), median(sizes)}
}
