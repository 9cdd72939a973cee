// Package project reads a dbt project: its packages, profile, nodes, sources and macros, from its files or
// from a manifest. [Open] is all that touches the disk, and it reads nothing outside the project's folders.
// Settings stay as they were written, for a [Scope] to evaluate on behalf of the node that needs them.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"rocky/artifacts"
	"rocky/parse/config"
	"rocky/resolve"
	"rocky/tools/dbt/jinja"
)

// Options says which project to read, and as what.
type Options struct {
	Dir string
	// ProfilesDir holds profiles.yml, if Dir does not.
	ProfilesDir string
	// Target names one of the profile's, in place of its default.
	Target string
	// Adapter is the type of warehouse to evaluate for, in place of the profile's.
	Adapter string
	// Manifest is a manifest.json to take the nodes and macros from.
	Manifest string
	// Catalog is a catalog.json to take the columns of tables from.
	Catalog string
	// Vars are those of dbt's --vars, each as YAML.
	Vars map[string]string
	Env  config.Lookup
	Now  time.Time
}

// Project is immutable once it is loaded.
type Project struct {
	Options
	// Packages has the project's own first.
	Packages []*Package
	Targets  []*Target
	Target   *Target
	// HasProfile is false if the one target is made up.
	HasProfile bool
	DbtVersion string

	Nodes     []*Node
	Sources   []*Source
	UnitTests []UnitTest
	// Others are the things that have no place in a rocky project.
	Others   []Other
	Problems []Problem

	// Described holds the tables of the catalog.
	Described []resolve.Relation

	profile, manifest, catalog string
	givenVars                  *jinja.Dict
	docs                       map[string]string
	templates                  sync.Map
}

// Package is the project itself, or one that it has installed.
type Package struct {
	Name     string
	Dir      string
	Settings *jinja.Dict
	Macros   map[string]*Macro
	Files    []File
}

// Other is a thing such as an exposure or a metric.
type Other struct {
	Kind, Name string
	Properties *jinja.Dict
}

// Problem is a part of the project that could not be read.
type Problem struct{ Place, Message string }

// Root is the project's own package.
func (p *Project) Root() *Package { return p.Packages[0] }

// Package returns the one of that name, or nil.
func (p *Project) Package(name string) *Package {
	for _, pkg := range p.Packages {
		if pkg.Name == name {
			return pkg
		}
	}
	return nil
}

func (p *Project) problem(place string, err error) {
	p.Problems = append(p.Problems, Problem{place, err.Error()})
}

// Place names a file of a package for a message.
func (p *Project) Place(pkg *Package, file string) string {
	if pkg == p.Root() {
		return file
	}
	return path.Join("dbt_packages", pkg.Name, file)
}

// Open reads the project's files.
func Open(options Options) (*Project, error) {
	p := &Project{Options: options, givenVars: new(jinja.Dict), docs: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(options.Vars)) {
		value, err := ParseYAML(options.Vars[name])
		if err != nil {
			return nil, fmt.Errorf("the value of the variable %s is not YAML: %w", name, err)
		}
		p.givenVars.Set(name, value)
	}
	if err := p.openPackage(options.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a dbt project: it has no %s", options.Dir, SettingsFile)
	} else if err != nil {
		return nil, err
	}
	p.openInstalled()
	var err error
	if p.profile, err = ReadText(cmp.Or(p.ProfilesDir, p.Dir), profilesFile); err != nil && (p.ProfilesDir != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	for text, file := range map[*string]string{&p.manifest: p.Manifest, &p.catalog: p.Catalog} {
		if file == "" {
			continue
		}
		if *text, err = ReadText(filepath.Split(file)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// openInstalled opens what `dbt deps` has installed, and the local packages that it has not.
func (p *Project) openInstalled() {
	folder := filepath.Join(p.Dir, cmp.Or(p.Root().Settings.Str("packages-install-path"), "dbt_packages"))
	entries, _ := os.ReadDir(folder) // a project need have no packages
	for _, entry := range entries {
		if err := p.openPackage(filepath.Join(folder, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			p.problem(entry.Name(), err)
		}
	}
	for i := 0; i < len(p.Packages); i++ {
		for _, wanted := range Requirements(p.Packages[i].Dir) {
			if local := wanted.Str("local"); local != "" {
				if !filepath.IsAbs(local) {
					local = filepath.Join(p.Packages[i].Dir, local)
				}
				_ = p.openPackage(local) // what uses a missing package fails by name
			}
		}
	}
}

// Requirements returns the packages that the project in a folder asks for.
func Requirements(dir string) (wanted []*jinja.Dict) {
	for _, file := range []string{"packages.yml", "dependencies.yml"} {
		if settings, err := ReadSettings(dir, file); err == nil {
			wanted = append(wanted, settings.Dicts("packages")...)
		}
	}
	return wanted
}

// Hash implements [artifacts.Inputs]. What templates ask of the environment and the clock is not part of it.
func (p *Project) Hash(h *artifacts.Hasher) {
	h.String("options", fmt.Sprintf("%q", []string{p.Options.Target, p.Adapter, jinja.Repr(p.givenVars), fmt.Sprint(p.Problems)}))
	h.String("profile", p.profile)
	h.String("manifest", p.manifest)
	h.String("catalog", p.catalog)
	for _, pkg := range p.Packages {
		h.String("package", jinja.Repr(pkg.Settings))
		for _, file := range pkg.Files {
			h.String(file.Path, file.Text)
		}
	}
}

// Load finds the targets, nodes, sources and macros.
func (p *Project) Load() error {
	var m *manifest
	if p.Manifest != "" {
		var err error
		if m, err = parseManifest(p.manifest); err != nil {
			return fmt.Errorf("%s is not a dbt manifest: %w; pass --no-manifest to import without it", p.Manifest, err)
		}
	}
	if err := cmp.Or(p.loadTargets(m), p.loadCatalog()); err != nil {
		return err
	}
	if m != nil {
		p.loadManifest(m)
		return nil
	}
	for _, pkg := range p.Packages {
		p.loadCode(pkg)
	}
	p.loadProperties()
	return nil
}

// template parses a setting once for all nodes.
func (p *Project) template(source string) (*jinja.Template, error) {
	if t, parsed := p.templates.Load(source); parsed {
		return t.(*jinja.Template), nil
	}
	t, err := jinja.Parse("", 1, source)
	if err == nil {
		p.templates.Store(source, t)
	}
	return t, err
}
