// Command rocky-spark is the Spark adapter. It is a program of its own, as its client would slow the start of every command.
package main

import (
	"rocky/exec/adapter"
	"rocky/exec/adapter/process"
	"rocky/exec/warehouse/builtin"
	"rocky/exec/warehouse/spark"
)

func main() { process.Main(adapter.Driver{Manifest: builtin.Manifests()["spark"], Open: spark.Open}) }
