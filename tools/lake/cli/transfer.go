package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/store"
	"rocky/tools/workspace"
)

func printTotals(w io.Writer, verb string, t ducklake.Totals) {
	fmt.Fprintf(w, "%s %s rows of %d tables, up to snapshot %d.\n", verb, humanize.Comma(t.Rows), t.Tables, t.Snapshot)
}

func (g *globals) export() *cobra.Command {
	var output string
	var snapshot int64
	command := leaf("export", "Write the lake and its history as NDJSON", func(command *cobra.Command) error {
		return g.withLake(command, reading, func(lake *ducklake.Lake) error {
			if output == "-" {
				_, err := lake.Export(command.Context(), &g.files, command.OutOrStdout(), snapshot)
				return err
			} else if old, err := os.Stat(output); err == nil && !old.Mode().IsRegular() {
				return usage("%s is not a plain file; for standard output, give --output -", output)
			}
			var totals ducklake.Totals
			err := workspace.Publish(output, func(temp string) error {
				file, err := os.OpenFile(temp, os.O_CREATE|os.O_WRONLY, 0o600) // it holds rows and encryption keys
				if err != nil {
					return err
				}
				totals, err = lake.Export(command.Context(), &g.files, file, snapshot)
				return errors.Join(err, file.Close())
			})
			if err == nil {
				printTotals(command.OutOrStdout(), "Exported", totals)
			}
			return err
		})
	})
	command.Flags().StringVar(&output, "output", "catalog.ndjson", "the `file` to write, or - for standard output")
	snapshotFlag(command, &snapshot, "snapshot-id")
	return command
}

// withInput makes a command that reads an export into memory, so that a bad one is refused before anything is written.
func (g *globals) withInput(name, short string, use func(*cobra.Command, *ducklake.Lake, ducklake.Totals) error) *cobra.Command {
	var input string
	command := leaf(name, short, func(command *cobra.Command) (err error) {
		file := os.Stdin
		if input != "-" {
			if file, err = os.Open(input); err != nil {
				return err
			}
			defer file.Close() //nolint:errcheck // it was only read
		}
		lake, totals, err := ducklake.Import(g.schema, file)
		if err != nil {
			return fmt.Errorf("%s: %w", input, err)
		}
		return use(command, lake, totals)
	})
	command.Flags().StringVar(&input, "input", "", "the export's `file`, or - for standard input")
	return require(command, "input")
}

// install commits a lake that was made in memory.
func (g *globals) install(command *cobra.Command, lake *ducklake.Lake) error {
	ctx := command.Context()
	return g.open(ctx, creating, func(j *journal.Journal) error { return transact(ctx, j, creating, lake.CopyTo) })
}

func (g *globals) importCatalog() *cobra.Command {
	return g.withInput("import", "Make a new catalog from an export", func(command *cobra.Command, lake *ducklake.Lake, totals ducklake.Totals) error {
		err := g.install(command, lake)
		if err == nil {
			printTotals(command.OutOrStdout(), "Imported", totals)
		}
		return err
	})
}

func (g *globals) pgMigrate() *cobra.Command {
	return g.withInput("pg-migrate", "Print an export as a script for PostgreSQL", func(command *cobra.Command, lake *ducklake.Lake, _ ducklake.Totals) error {
		return lake.WriteSQL(command.OutOrStdout())
	})
}

func (g *globals) rebuild() *cobra.Command {
	var root string
	command := leaf("rebuild", "Make a new catalog from the footers of Parquet files", func(command *cobra.Command) (err error) {
		if root == "" || g.catalog == "" {
			return usage("give both --catalog and --data-path")
		} else if dir, local := store.LocalPath(root); local {
			if root, err = filepath.Abs(dir); err != nil {
				return err
			}
		}
		lake, err := ducklake.Rebuild(command.Context(), &g.files, strings.TrimSuffix(filepath.ToSlash(root), "/")+"/", g.schema)
		if err != nil {
			return err
		} else if err := g.install(command, lake); err != nil {
			return err
		}
		overview, err := lake.Inspect(ducklake.Latest)
		printContents(command.OutOrStdout(), overview)
		fmt.Fprint(command.OutOrStdout(), "\nFiles hold no history, views, defaults or inlined changes. A file that the old catalog had\n"+
			"dropped or compacted, but not yet cleaned up, is in use again: check the tables before you rely on them.\n")
		return err
	})
	command.Flags().StringVar(&root, "data-path", "", "the folder or `URL` that holds schema/table/*.parquet")
	return require(command, "data-path")
}
