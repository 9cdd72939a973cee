package api

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rocky/artifacts/diag"
	"rocky/tools/refactor"
	"rocky/tools/workspace"
)

func TestAChangeThatFailsIsUndone(t *testing.T) {
	const saved = "\uFEFFselect 1\r\n"
	for cause, last := range map[string]*refactor.FileChange{
		"cannot be changed": {File: diag.File{Path: "b.sql", Text: "select 1\n"}, MoveTo: "nowhere/b.sql"},
		"changed while":     {File: diag.File{Path: "b.sql", Text: "select 2\n"}},
	} {
		dir := t.TempDir()
		for _, name := range []string{"a.sql", "b.sql"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(saved), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		folder, err := workspace.OpenFolder(dir)
		if err != nil {
			t.Fatal(err)
		}
		comment := []refactor.Edit{{Text: "-- new\n"}}
		err = applyChange(folder, &refactor.Change{Files: []*refactor.FileChange{
			{File: diag.File{Path: "a.sql", Text: "select 1\n"}, Edits: comment, MoveTo: "c.sql"}, {File: diag.File{Path: "c.toml"}, Edits: comment, IsNew: true}, last,
		}})
		folder.Close()
		left, _ := filepath.Glob(filepath.Join(dir, "*"))
		if text, _ := os.ReadFile(filepath.Join(dir, "a.sql")); err == nil || !strings.Contains(err.Error(), cause) || string(text) != saved || len(left) != 2 {
			t.Errorf("%v left %q in %v", err, text, left)
		}
	}
}
