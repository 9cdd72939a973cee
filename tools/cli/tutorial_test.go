//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTheTutorial follows the page. A block after a file's name is that file, and a console block is
// commands with parts of the lines that they print, in order.
func TestTheTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	dir, commands := t.TempDir(), 0
	for _, block := range regexp.MustCompile("(?ms)(?:^(Add to )?`([^`\n]+)`:\n\n)?^```(\\w+)\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
		adds, name, language, text := block[1] != "", block[2], block[3], block[4]
		if language != "console" {
			save(t, filepath.Join(dir, name), text, adds)
			continue
		}
		for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			follow(t, dir, command, shown)
			commands++
		}
	}
	if commands == 0 {
		t.Error("the page has no command")
	}
}

func save(t *testing.T, path, text string, adds bool) {
	if before, _ := os.ReadFile(path); adds {
		text = string(before) + "\n" + text
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func follow(t *testing.T, dir, command, shown string) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `rocky() { command rocky -o table "$@"; }; `+command)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	out, err := cmd.CombinedOutput()
	pattern := strings.NewReplacer(`\.\.\.`, ".*", "\n", "(?s:.*)").Replace(regexp.QuoteMeta(shown))
	if err != nil || !regexp.MustCompile(pattern).Match(out) {
		t.Fatalf("$ %s\n%s(%v)\nwant\n%s", command, out, err, shown)
	}
}
