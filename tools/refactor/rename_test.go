package refactor_test

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"rocky/tools/driver"
	"rocky/tools/refactor"
	"rocky/tools/workspace"
)

// TestRename runs each file of testdata. Its comment has a line `rename TARGET NEW` for each case. A file named
// NEW/path is what that case must make of a path; NEW/notes has its notes, and NEW/error why it is refused.
// No other file may change.
func TestRename(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		if err := txtar.Write(archive, dir); err != nil {
			t.Fatal(err)
		}
		b, err := driver.NewSession(driver.Options{Place: workspace.Place{Dir: dir}, NoCache: true}).Update(t.Context(), driver.Change{})
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(archive.Comment)) {
			if words := strings.Fields(line); len(words) == 3 && words[0] == "rename" {
				t.Run(filepath.Base(file)+" "+words[2], func(t *testing.T) { compare(t, archive, words[2], rename(t, b, words[1], words[2])) })
			}
		}
	}
}

func rename(t *testing.T, b *driver.Build, target, name string) map[string]string {
	column, err := b.Lineage().Find(target)
	if err != nil {
		t.Fatal(err)
	}
	change, err := refactor.Rename(t.Context(), b, column, name)
	if err != nil {
		return map[string]string{"error": err.Error() + "\n"}
	}
	got := map[string]string{}
	for _, file := range change.Files {
		got[cmp.Or(file.MoveTo, file.Path)] = file.Edited()
	}
	if change.Notes != nil {
		got["notes"] = strings.Join(change.Notes, "\n") + "\n"
	}
	return got
}

func compare(t *testing.T, archive *txtar.Archive, name string, got map[string]string) {
	written := func(files map[string]string) []byte {
		var out txtar.Archive
		for _, path := range slices.Sorted(maps.Keys(files)) {
			out.Files = append(out.Files, txtar.File{Name: name + "/" + path, Data: []byte(files[path])})
		}
		return txtar.Format(&out)
	}
	want := map[string]string{}
	for _, file := range archive.Files {
		if path, isCase := strings.CutPrefix(file.Name, name+"/"); isCase {
			want[path] = string(file.Data)
		}
	}
	if differences := diff.Diff("want", written(want), "got", written(got)); differences != nil {
		t.Errorf("%s", differences)
	}
}
