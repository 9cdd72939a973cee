package workspace

import (
	"os"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"rocky/artifacts"
	"rocky/parse/ident"
)

// filesUnder lists by name the files in and under a folder that have one of some extensions, in any case.
// A folder that does not exist has none.
func (s *scanner) filesUnder(dir string, extensions ...string) (files []string) {
	entries, _ := os.ReadDir(s.Abs(dir))
	for _, entry := range s.overlay.amend(dir, entries) {
		switch name := entry.Name(); {
		case name[0] == '.':
		case entry.IsDir() || entry.Type()&os.ModeSymlink != 0 && s.followsLink(dir, name):
			files = append(files, s.filesUnder(path.Join(dir, name), extensions...)...)
		case slices.Contains(extensions, ident.Lower(path.Ext(name))):
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}

// SeedFiles is the files of one seed.
type SeedFiles struct {
	Data    string
	Sidecar string // if it has one
}

func (s *scanner) findSeeds() {
	files := s.filesUnder(SeedsFolder, ".toml", ".csv", ".tsv", ".parquet", ".jsonl", ".ndjson")
	stem := func(file string) string { return file[:len(file)-len(path.Ext(file))] }
	isSidecar := func(file string) bool { return hasSuffixFold(file, ".toml") }
	sidecars := map[string]string{}
	for _, file := range files {
		if isSidecar(file) {
			sidecars[stem(file)] = file
		}
	}
	for _, file := range slices.DeleteFunc(files, isSidecar) {
		s.Seeds = append(s.Seeds, SeedFiles{file, sidecars[stem(file)]})
	}
}

// Glob returns the files that some patterns match, with their stamps. A pattern may be absolute, or lead out of the root.
func (w *Workspace) Glob(patterns []string) (files []File) {
	for _, pattern := range patterns {
		if stamp := w.Stamp(pattern); stamp != (Stamp{}) {
			files = append(files, File{pattern, stamp})
		}
		base, rest := doublestar.SplitPattern(pattern)
		matches, _ := doublestar.Glob(os.DirFS(w.Abs(base)), rest) // a string that is no pattern names no file
		for _, match := range matches {
			if match = path.Join(base, match); match != pattern {
				files = append(files, File{match, w.Stamp(match)})
			}
		}
	}
	return files
}

// Code implements [artifacts.Value].
func (f *File) Code(c *artifacts.Codec) {
	c.String(&f.Path)
	f.Stamp.Code(c)
}
