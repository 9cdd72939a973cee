package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dsl"
	"rocky/parse/ident"
	"rocky/tools/parallel"
)

// Listing is a project's files, from one pass over their metadata. Its order depends on their names only.
type Listing struct {
	Taken   time.Time
	Models  []ModelFiles
	Folders []Folder // each after its parent
	// Contracts is keyed by the model's name in lower case.
	Contracts map[string]*Contract
	Functions []string // the files of macros
	Seeds     []SeedFiles
	Problems  diag.List
}

// File is a path with its stamp. The zero value is no file.
type File struct {
	Path  string
	Stamp Stamp
}

// ModelFiles is the files of one model.
type ModelFiles struct {
	Source, Sidecar File
	Folder          int // the nearest that configures it, or -1
}

// Folder is a folder that configures the models in and under it.
type Folder struct {
	Parent int      // or -1
	Files  []string // its defaults, test definitions and groups
}

// Contract is a contract's file.
type Contract struct {
	File
	// Explicit is set if it is in the folder that the user named.
	Explicit bool
}

type scanner struct {
	*Workspace
	Listing
	globs []string
	seen  map[string]bool // the folders walked, as two globs may share some
}

// Scan lists the models that match any of the globs. Contracts are found beside the models,
// and in the given folder, or else in contracts/.
func (w *Workspace) Scan(globs []string, contracts string) (*Listing, error) {
	s := &scanner{Workspace: w, Listing: Listing{Taken: time.Now(), Contracts: map[string]*Contract{}}, globs: globs, seen: map[string]bool{FunctionsFolder: true}}
	var bases []string
	for _, glob := range globs {
		base, _ := doublestar.SplitPattern(glob)
		bases = append(bases, base)
	}
	slices.Sort(bases)
	for _, base := range bases {
		if !isDir(w.Abs(base)) {
			return nil, fmt.Errorf("there is no folder %s for the models", w.Abs(base))
		}
		s.walk(base, s.ancestors(base))
	}
	if err := s.findContracts(contracts); err != nil {
		return nil, err
	}
	s.Functions = s.filesUnder(FunctionsFolder, ".sql")
	s.findSeeds()
	parallel.For(len(s.Models), func(i int) {
		m := &s.Models[i]
		if m.Source.Stamp = w.Stamp(m.Source.Path); m.Sidecar.Path != "" {
			m.Sidecar.Stamp = w.Stamp(m.Sidecar.Path)
		}
	})
	return &s.Listing, nil
}

// contents is one folder's entries, by what they are.
type contents struct {
	sources, folders, shared, contracts []string
	sidecars                            map[string]string // by stem
}

func (s *scanner) list(dir string) (c contents) {
	entries, err := readDir(s.Abs(dir))
	if err != nil {
		s.Problems = append(s.Problems, diag.New(diag.UnreadableFile, diag.Location{File: dir}, "cannot read the folder: %v", errors.Unwrap(err)))
	}
	entries = s.overlay.amend(dir, entries)
	c.sidecars = make(map[string]string, len(entries)/2)
	for _, entry := range entries {
		name := entry.Name()
		switch extension := ident.Lower(path.Ext(name)); {
		case name[0] == '.':
		case entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && s.followsLink(dir, name):
			c.folders = append(c.folders, name)
		case extension == ".sql" || extension == dsl.Extension:
			c.sources = append(c.sources, name)
		case extension != ".toml" || name == ConfigFile:
		case hasSuffixFold(name, config.ContractSuffix):
			c.contracts = append(c.contracts, name)
		case ident.EqualFold(name, config.DefaultsFile) || ident.EqualFold(name, config.DefinitionsFile):
			c.shared = append(c.shared, path.Join(dir, name))
		default:
			c.sidecars[name[:len(name)-len(extension)]] = name
		}
	}
	for _, names := range [][]string{c.sources, c.folders, c.shared, c.contracts} {
		slices.Sort(names)
	}
	return c
}

// readDir differs from os.ReadDir in leaving the entries unsorted: only half of them need it.
func readDir(path string) ([]fs.DirEntry, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close() //nolint:errcheck // it was only read
	return dir.ReadDir(-1)
}

func hasSuffixFold(name, suffix string) bool {
	return len(name) > len(suffix) && ident.EqualFold(name[len(name)-len(suffix):], suffix)
}

// followsLink reports whether a link leads to a folder that does not hold the link.
func (s *scanner) followsLink(dir, name string) bool {
	target, err := os.Stat(s.Abs(path.Join(dir, name)))
	if err != nil || !target.IsDir() {
		return false
	}
	for below := ""; dir != below; dir, below = path.Dir(dir), dir {
		if above, err := os.Stat(s.Abs(dir)); err == nil && os.SameFile(above, target) {
			return false
		}
	}
	return true
}

// ancestors takes in the folders between the root and base, and returns the nearest that configures models.
func (s *scanner) ancestors(base string) int {
	dir := path.Dir(base)
	if dir == "." || dir == base || strings.HasSuffix(dir, "..") || path.IsAbs(dir) {
		return -1
	}
	return s.configure(dir, s.list(dir), s.ancestors(dir))
}

// configure records a folder's shared files, and returns the folder that its models inherit from.
func (s *scanner) configure(dir string, c contents, parent int) int {
	files := c.shared
	if slices.Contains(c.folders, config.GroupsFolder) {
		groups := s.list(path.Join(dir, config.GroupsFolder))
		for _, source := range groups.sources {
			delete(groups.sidecars, parse.Stem(source))
		}
		for _, name := range slices.Sorted(maps.Values(groups.sidecars)) {
			files = append(files, path.Join(dir, config.GroupsFolder, name))
		}
	}
	if files == nil {
		return parent
	}
	s.Folders = append(s.Folders, Folder{parent, files})
	return len(s.Folders) - 1
}

func (s *scanner) walk(dir string, parent int) {
	if s.seen[dir] {
		return
	}
	s.seen[dir] = true
	c := s.list(dir)
	folder, prefix := s.configure(dir, c, parent), strings.TrimPrefix(dir+"/", "./")
	s.Models = slices.Grow(s.Models, len(c.sources))
	claimed := 0
	for _, name := range c.sources {
		m, stem := ModelFiles{Source: File{Path: prefix + name}, Folder: folder}, name[:strings.LastIndexByte(name, '.')]
		if sidecar, found := c.sidecars[stem]; found {
			m.Sidecar.Path = prefix + sidecar
			claimed++
		}
		if Matches(s.globs, m.Source.Path) {
			s.Models = append(s.Models, m)
		}
	}
	if claimed < len(c.sidecars) && path.Base(dir) != config.GroupsFolder {
		s.reportStrays(prefix, c)
	}
	for _, name := range c.contracts {
		s.addContract(prefix+name, false)
	}
	for _, name := range c.folders {
		s.walk(prefix+name, folder)
	}
}

// Matches reports whether any glob takes in a model's file, whatever the case of its extension.
func Matches(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if base, everything := strings.CutSuffix(glob, "**"); everything && strings.HasPrefix(file, base) && strings.HasSuffix(base, "/") {
			return true
		}
		extension := path.Ext(file)
		return doublestar.MatchUnvalidated(glob, strings.TrimSuffix(file, extension)+ident.Lower(extension))
	})
}

// reportStrays names each sidecar with no model. Left alone, the model that it was meant for would be built without it.
func (s *scanner) reportStrays(prefix string, c contents) {
	var lonely []string
	stems := map[string]bool{}
	for _, source := range c.sources {
		stem := parse.Stem(source)
		if stems[stem] = true; c.sidecars[stem] == "" {
			lonely = append(lonely, stem+".toml")
		}
	}
	lonely = append(lonely, config.DefaultsFile)
	for i, stem := range slices.Sorted(maps.Keys(c.sidecars)) {
		if stems[stem] || !Matches(s.globs, prefix+stem+".sql") && !Matches(s.globs, prefix+stem+dsl.Extension) {
			continue
		}
		problem := diag.New(diag.StraySidecar, diag.Location{File: prefix + c.sidecars[stem]}, "this sidecar has no model: there is no %[1]s.sql or %[1]s.rocky beside it", stem)
		if problem.Help = "rename it or remove it"; len(lonely) < 1000 || i < diag.MaxPerFile {
			if closest := diag.Closest(c.sidecars[stem], slices.Values(lonely)); closest != "" {
				problem.Help = fmt.Sprintf("is it meant to be %s?", closest)
			}
		}
		s.Problems = append(s.Problems, problem)
	}
}
