// Command rocky checks a project of SQL models, then builds it.
package main

import (
	"os"

	"rocky/tools/cli"
	"rocky/tools/collector"
)

func main() {
	collector.Start()
	os.Exit(cli.Main())
}
