// Package workspace is a project on disk: where it is, which files it has, and their text.
// Every path that it takes or gives is from the project's root, with forward slashes.
package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"rocky/artifacts/diag"
	"rocky/parse/config"
)

// The names that a project's root is known by.
const (
	ConfigFile      = "rocky.toml"
	StoreFolder     = ".rocky"
	SeedFile        = "data/seed.sql"
	SeedsFolder     = "seeds"
	FunctionsFolder = "functions"
	ContractsFolder = "contracts"
	ModelsFolder    = "models"
)

// Workspace is an open project. It is safe for concurrent use.
type Workspace struct {
	Root   string // absolute
	Config *config.Project
	// HasConfig is false for a folder of models with no rocky.toml, which can be compiled but not run.
	HasConfig bool

	overlay Overlay
	root    *os.File
	rootFD  int
}

// Place says where to look for a project.
type Place struct {
	// Dir is the working directory, against which the others are taken.
	Dir string
	// Config names the rocky.toml. Otherwise it is searched for upward from Models, then from Dir.
	Config string
	Models string
	// Overlay stands in for some of the project's files.
	Overlay Overlay
}

// Open finds the project and reads its rocky.toml.
func Open(place Place, env config.Lookup) (*Workspace, error) {
	configPath, found, err := place.find()
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: filepath.Dir(configPath), HasConfig: found, overlay: place.Overlay}
	if w.root, err = os.Open(w.Root); err != nil {
		return nil, err
	}
	w.rootFD = int(w.root.Fd())
	file, problems := diag.File{Path: ConfigFile}, diag.List(nil)
	if found {
		file, problems = w.Read(filepath.Base(configPath))
	}
	if problems == nil {
		w.Config, problems = config.ParseProject(file, env)
	}
	if problems != nil {
		w.Close()
		return nil, problems
	}
	return w, nil
}

// Close releases the root folder.
func (w *Workspace) Close() { _ = w.root.Close() } // it was only read

// ErrNoProject reports a search that found nothing.
var ErrNoProject = errors.New("no " + ConfigFile + " in this folder or any above it; create a project with `rocky init`, or try `rocky playground`")

// find returns where rocky.toml is, or where it would be for a bare folder of models.
func (p Place) find() (path string, found bool, err error) {
	if p.Config != "" {
		if path = absolute(p.Dir, p.Config); isDir(path) {
			path = filepath.Join(path, ConfigFile)
		}
		if _, err := os.Stat(path); err != nil {
			return "", false, fmt.Errorf("cannot read the config %s: %w", p.Config, errors.Unwrap(err))
		}
		return path, true, nil
	}
	models := absolute(p.Dir, ModelsFolder)
	starts := []string{p.Dir}
	if p.Models != "" {
		if models = absolute(p.Dir, p.Models); isDir(models) {
			starts = []string{models, p.Dir}
		}
	}
	for _, dir := range starts {
		for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if _, err := os.Stat(filepath.Join(dir, ConfigFile)); err == nil {
				return filepath.Join(dir, ConfigFile), true, nil
			}
		}
	}
	if !isDir(models) {
		return "", false, ErrNoProject
	}
	return filepath.Join(filepath.Dir(models), ConfigFile), false, nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Abs returns a project path for use with package os.
func (w *Workspace) Abs(path string) string { return absolute(w.Root, path) }

// FromFlag turns a path that the user typed in dir into a project path.
// One that does not exist there is taken from the root, so that the same flag works in any folder.
func (w *Workspace) FromFlag(dir, typed string) string {
	path := absolute(dir, typed)
	if _, err := os.Stat(path); err != nil {
		path = w.Abs(typed)
	}
	if relative, err := filepath.Rel(w.Root, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Store returns a path under .rocky.
func (w *Workspace) Store(parts ...string) string {
	return filepath.Join(append([]string{w.Root, StoreFolder}, parts...)...)
}

// Root returns the folder of the project at this place.
func (p Place) Root() (string, error) {
	config, _, err := p.find()
	return filepath.Dir(config), err
}
