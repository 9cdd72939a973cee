package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// project is the copy that is timed.
type project struct {
	scratch, dir string
	// edited is the model that the edit changes, original its text, and edits their count.
	edited, original string
	edits            int
	databases        map[string][]byte
}

func copyProject(dir string) (*project, error) {
	scratch, err := os.MkdirTemp("", "rocky-bench-")
	if err != nil {
		return nil, err
	}
	p := &project{scratch: scratch, dir: filepath.Join(scratch, "project")}
	if err := errors.Join(os.CopyFS(p.dir, os.DirFS(dir)), p.forget(), p.chooseEdit()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	time.Sleep(100 * time.Millisecond) // a file written this instant is read again by every compile
	return p, nil
}

func (p *project) forget() error { return os.RemoveAll(filepath.Join(p.dir, ".rocky")) }

var filter = regexp.MustCompile(`(?im)^\s*WHERE\s`)

// chooseEdit prefers a staging model with a filter.
func (p *project) chooseEdit() error {
	best := -1
	return filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".sql" || entry.Name() == "seed.sql" {
			return err
		}
		text, err := os.ReadFile(path)
		score := strings.Count(entry.Name(), "stg")
		if filter.Match(text) {
			score += 2
		}
		if score > best {
			best, p.edited, p.original = score, path, string(text)
		}
		return err
	})
}

// edit writes a text that no earlier round has seen.
func (p *project) edit() error {
	p.edits++
	text := fmt.Sprintf("%s\n-- edit %d\n", p.original, p.edits)
	if at := filter.FindStringIndex(p.original); at != nil {
		text = fmt.Sprintf("%s%d > 0 AND %s", p.original[:at[1]], p.edits, p.original[at[1]:])
	}
	return os.WriteFile(p.edited, []byte(text), 0o666)
}

// deepestModel returns one of the last layer, whose lineage is the longest.
func (p *project) deepestModel(ctx context.Context, rocky string) (string, error) {
	cmd := exec.CommandContext(ctx, rocky, "-o", "json", "compile")
	cmd.Dir = p.dir
	output, err := cmd.Output()
	var compiled struct {
		Models []struct{ Name string } `json:"models_detail"`
	}
	if err := cmp.Or(err, json.Unmarshal(output, &compiled)); err != nil {
		return "", err
	}
	if len(compiled.Models) == 0 {
		return "", errors.New("the project has no model")
	}
	return compiled.Models[len(compiled.Models)-1].Name, nil
}

// loadSources remembers the project's DuckDB files, after loading the seed if there are none.
func (p *project) loadSources(ctx context.Context, rocky string) error {
	if p.databases != nil {
		return nil
	}
	pattern := filepath.Join(p.dir, "*.duckdb")
	if found, _ := filepath.Glob(pattern); found == nil {
		empty := filepath.Join(p.dir, ".no-models")
		if err := os.Mkdir(empty, 0o777); err != nil {
			return err
		}
		if _, err := p.time(ctx, rocky, []string{"run", "--with-seed", "--models", empty}); err != nil {
			return err
		}
	}
	found, err := filepath.Glob(pattern)
	p.databases = map[string][]byte{}
	for _, path := range found {
		if p.databases[path], err = os.ReadFile(path); err != nil {
			break
		}
	}
	return err
}

// restore puts the databases back as they were before any run.
func (p *project) restore() (err error) {
	for path, content := range p.databases {
		err = errors.Join(err, os.RemoveAll(path+".wal"), os.WriteFile(path, content, 0o666))
	}
	return err
}

func (p *project) runThenEdit(ctx context.Context, program string, args []string) error {
	if err := p.restore(); err != nil {
		return err
	}
	_, err := p.time(ctx, program, args)
	return errors.Join(err, p.edit())
}
