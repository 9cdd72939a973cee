package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rocky/tools/dbt/jinja"
	"rocky/tools/workspace"
)

// SettingsFile makes a folder a dbt project.
const SettingsFile = "dbt_project.yml"

// File is one file of a package.
type File struct {
	// Role is the kind of folder that holds it: model, seed, snapshot, test, macro, analysis or docs.
	Role string
	// Path is from the package's folder, and Inner from the folder of its role.
	Path, Inner string
	Text        string
}

// ReadText reads a file whichever editor saved it.
func ReadText(dir, file string) (string, error) {
	if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
		return "", err
	}
	folder, err := workspace.OpenFolder(cmp.Or(dir, "."))
	if err != nil {
		return "", err
	}
	defer folder.Close()
	text, problems := folder.ReadUpTo(file, 1<<30)
	if problems != nil {
		return "", fmt.Errorf("%s: %s", filepath.Join(dir, file), problems[0].Message)
	}
	return text.Text, nil
}

// ReadSettings reads a YAML file that holds a mapping.
func ReadSettings(dir, file string) (*jinja.Dict, error) {
	text, err := ReadText(dir, file)
	if err != nil {
		return nil, err
	}
	settings, err := parseMapping(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, file), err)
	}
	return settings, nil
}

// Folders returns those that hold the files of a role.
func (pkg *Package) Folders(role string) []string {
	older := map[string]string{"model": "source-paths", "seed": "data-paths"}[role]
	for _, key := range []string{role + "-paths", older} {
		if pkg.Settings.Has(key) {
			return pkg.Settings.Strings(key)
		}
	}
	if role == "docs" {
		return nil
	}
	return []string{strings.Replace(role+"s", "iss", "es", 1)}
}

func (p *Project) openPackage(dir string) error {
	settings, err := ReadSettings(dir, SettingsFile)
	if err != nil {
		return err
	}
	pkg := &Package{Name: settings.Str("name"), Settings: settings, Macros: map[string]*Macro{}}
	if pkg.Name == "" {
		return fmt.Errorf("%s has no name", filepath.Join(dir, SettingsFile))
	}
	if p.Package(pkg.Name) != nil {
		return nil
	}
	if dir, err = filepath.Abs(dir); err == nil {
		pkg.Dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
	}
	folder, err := workspace.OpenFolder(pkg.Dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	p.Packages = append(p.Packages, pkg)
	ignored, _ := ReadText(pkg.Dir, ".dbtignore") // most projects have none
	for _, role := range []string{"macro", "model", "seed", "snapshot", "test", "analysis", "docs"} {
		for _, start := range pkg.Folders(role) {
			p.readFolder(pkg, folder, role, path.Clean(start), strings.Fields(ignored))
		}
	}
	return nil
}

func (p *Project) readFolder(pkg *Package, folder *workspace.Workspace, role, start string, ignored []string) {
	if !p.isInside(pkg, start) {
		return
	}
	files, err := folder.Files(start, func(file string) bool {
		extension := strings.ToLower(path.Ext(file))
		return slices.Contains([]string{".sql", ".yml", ".yaml", ".md", ".jinja", ".j2"}, extension) ||
			extension == ".py" && role == "model" || extension == ".csv" && (role == "seed" || role == "test")
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.problem(p.Place(pkg, start), err)
	}
	for _, file := range files {
		if isIgnored(file, ignored) {
			continue
		}
		if info, err := os.Lstat(folder.Abs(file)); err == nil && info.Mode()&fs.ModeSymlink != 0 && !p.isInside(pkg, file) {
			continue
		}
		limit := workspace.MaxFileSize
		if role == "seed" {
			limit = workspace.MaxSeedSize
		}
		if text, problems := folder.ReadUpTo(file, limit); problems != nil {
			p.problem(p.Place(pkg, file), errors.New(problems[0].Message))
		} else {
			pkg.Files = append(pkg.Files, File{role, file, strings.TrimPrefix(file, start+"/"), text.Text})
		}
	}
}

// isInside reports whether a path, with its links followed, is in the package. One that is not is a problem.
func (p *Project) isInside(pkg *Package, file string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(pkg.Dir, file))
	inside := !filepath.IsAbs(file) && (err != nil || Holds(pkg.Dir, target))
	if !inside {
		p.problem(p.Place(pkg, file), errors.New("it leads out of the project's folder, and was not read"))
	}
	return inside
}

// Holds reports whether a path is a folder, or is under it.
func Holds(dir, file string) bool {
	relative, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(relative)
}

// isIgnored applies the patterns of .dbtignore, of which the last that matches decides.
func isIgnored(file string, patterns []string) (ignored bool) {
	for _, written := range patterns {
		pattern := strings.TrimSuffix(strings.TrimPrefix(written, "!"), "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "/")+"{,/**}", file) {
			ignored = written[0] != '!'
		}
	}
	return ignored
}
