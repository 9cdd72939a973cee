package api

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rocky/tools/driver"
	"rocky/tools/workspace"
)

//go:embed templates
var templates embed.FS

// The default templates.
const (
	InitTemplate       = "duckdb"
	PlaygroundTemplate = "quickstart"
)

// Scaffold is the document of `rocky init` and `rocky playground`.
type Scaffold struct {
	Envelope
	Path     string   `json:"path"`
	Template string   `json:"template"`
	Files    []string `json:"files"`
}

// Init writes a project that runs as it is, once its warehouse can be reached. It never replaces a file.
func Init(dir, template string) (*Scaffold, error) {
	names := []string{InitTemplate, "postgres", "trino", "snowflake", "databricks-fivetran"}
	available := strings.Join(names, ", ")
	if template == "bigquery" {
		return nil, fmt.Errorf("the %s template is not supported yet; available templates: %s", template, available)
	} else if !slices.Contains(names, template) {
		return nil, fmt.Errorf("unknown template %q; available templates: %s", template, available)
	}
	if _, err := os.Stat(filepath.Join(dir, workspace.ConfigFile)); err == nil {
		return nil, fmt.Errorf("%s already exists", filepath.Join(dir, workspace.ConfigFile))
	}
	s := &Scaffold{Envelope: envelope("init"), Path: dir, Template: template}
	return s, s.write()
}

// Playground writes a sample project into a new or empty folder, and loads its source data.
func Playground(ctx context.Context, dir, template string) (*Scaffold, error) {
	if template == "ecommerce" || template == "showcase" {
		return nil, fmt.Errorf("the %s template was removed; available templates: %s", template, PlaygroundTemplate)
	} else if template != PlaygroundTemplate {
		return nil, fmt.Errorf("unknown template %q; available templates: %s", template, PlaygroundTemplate)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("%s already exists and is not empty; name another folder", dir)
	}
	s := &Scaffold{Envelope: envelope("playground"), Path: dir, Template: template}
	root, err := filepath.Abs(dir)
	if err == nil {
		err = s.write()
	}
	if err != nil {
		return nil, err
	}
	project, err := driver.Open(Options{Place: workspace.Place{Dir: root}})
	if err != nil {
		return nil, err
	}
	defer project.Close()
	warehouse, err := project.Connect(ctx, driver.Write)
	if err != nil {
		return nil, err
	}
	s.Files = append(s.Files, project.Adapter.Path)
	return s, errors.Join(project.LoadSeed(ctx, warehouse), warehouse.Close())
}

func (s *Scaffold) write() error {
	base := "templates/" + s.Template
	err := fs.WalkDir(templates, base, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(strings.TrimPrefix(path, base), "/")
		target := filepath.Join(s.Path, name)
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(target, 0o777))
		}
		if _, err := os.Lstat(target); err == nil {
			return nil
		}
		text, err := templates.ReadFile(path)
		s.Files = append(s.Files, name)
		return errors.Join(err, os.WriteFile(target, text, 0o666))
	})
	if err != nil {
		return err
	}
	return s.ignore()
}

// ignore adds the lines that .gitignore lacks.
func (s *Scaffold) ignore() error {
	path := filepath.Join(s.Path, ".gitignore")
	wanted, err := templates.ReadFile("templates/gitignore")
	if err != nil {
		return err
	}
	existing, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := string(existing)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	for line := range strings.Lines(string(wanted)) {
		if !slices.Contains(strings.Fields(text), strings.TrimSpace(line)) {
			text += line
		}
	}
	s.Files = append(s.Files, ".gitignore")
	return os.WriteFile(path, []byte(text), 0o666)
}
