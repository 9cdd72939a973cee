// Command rocklake keeps a DuckLake catalog in a folder or a bucket, and serves it over PostgreSQL's protocol.
package main

import (
	"os"

	"rocky/tools/lake/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
