// Command rocky-snowflake is the Snowflake adapter. It is a program of its own, as its client would slow the start of every command.
package main

import (
	"rocky/exec/adapter"
	"rocky/exec/adapter/process"
	"rocky/exec/warehouse/builtin"
	"rocky/exec/warehouse/snowflake"
)

func main() {
	process.Main(adapter.Driver{Manifest: builtin.Manifests()["snowflake"], Open: snowflake.Open})
}
