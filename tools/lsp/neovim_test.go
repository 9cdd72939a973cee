package lsp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestNeovim sets up a real editor with the lines in the manual, and works in it.
func TestNeovim(t *testing.T) {
	if err := exec.CommandContext(t.Context(), "nvim", "--clean", "--headless", "+if !has('nvim-0.11') | cquit | endif", "+quit").Run(); err != nil {
		t.Skipf("Neovim 0.11 or later is not on the PATH (conda-forge has it as nvim): %v", err)
	}
	manual, err := os.ReadFile("../../docs/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	_, setup, _ := strings.Cut(string(manual), "```lua\n")
	setup, _, _ = strings.Cut(setup, "```")
	home, root := t.TempDir(), writeProject(t, "shop.txtar")
	if err := os.WriteFile(filepath.Join(home, "init.lua"), []byte(setup), 0o666); err != nil {
		t.Fatal(err)
	}
	script, _ := filepath.Abs("testdata/session.lua")
	nvim := exec.CommandContext(t.Context(), "nvim", "--headless", "-n", "-i", "NONE", "-u", filepath.Join(home, "init.lua"), "-l", script)
	nvim.Dir, nvim.Env = root, append(os.Environ(), "HOME="+home, "XDG_STATE_HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home)
	if out, err := nvim.CombinedOutput(); err != nil || !strings.Contains(string(out), "all done") {
		t.Fatalf("%v\n%s", err, out)
	}
	compile := exec.CommandContext(t.Context(), "rocky", "compile", "-o", "json", "-c", root)
	if out, err := compile.CombinedOutput(); err != nil || !strings.Contains(string(out), `"diagnostics":[]`) || !strings.Contains(string(out), `"sales"`) {
		t.Fatalf("after the renames, compile gives %v\n%s", err, out)
	}
}
