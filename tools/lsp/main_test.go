package lsp_test

import (
	"flag"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rocky/tools/cli"
)

// TestMain makes the property test quick and repeatable, and puts rocky on the path.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300")
	testscript.Main(m, map[string]func(){"rocky": func() { os.Exit(cli.Main()) }})
}
