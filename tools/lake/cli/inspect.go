package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/store"
)

type inspection struct {
	Catalog string `json:"catalog"`
	Format  int    `json:"format_version"`
	Epoch   int64  `json:"writer_epoch"`
	Bytes   int    `json:"catalog_bytes"`
	ducklake.Overview
}

func (g *globals) inspect() *cobra.Command {
	var snapshot int64
	var format, key, prefix string
	command := leaf("snapshot", "Describe the lake at a snapshot, or print its raw entries", func(command *cobra.Command) error {
		if format != "text" && format != "json" {
			return usage("--format is %q, and must be text or json", format)
		}
		w := command.OutOrStdout()
		return g.open(command.Context(), reading, func(j *journal.Journal) error {
			return transact(command.Context(), j, reading, g.inLake(func(lake *ducklake.Lake) error {
				if key != "" || command.Flags().Changed("prefix") {
					return printEntries(w, lake, key, prefix, format)
				}
				overview, err := lake.Inspect(snapshot)
				if err != nil {
					return err
				}
				return inspection{g.catalog, store.Format, j.Head().Epoch, j.Size(), overview}.print(w, format)
			}))
		})
	})
	flags := command.Flags()
	flags.Bool("latest", false, "the latest snapshot, which is the default")
	snapshotFlag(command, &snapshot, "at-snapshot")
	flags.StringVar(&format, "format", "text", "text or json")
	flags.StringVar(&key, "key", "", "print the entry with this key, such as ducklake_table/1")
	flags.StringVar(&prefix, "prefix", "", "print the entries whose keys start with this")
	return group("inspect", "Show what the catalog holds", command)
}

func (i inspection) print(w io.Writer, format string) error {
	if format == "json" {
		out := json.NewEncoder(w)
		out.SetIndent("", "  ")
		return out.Encode(i)
	}
	fmt.Fprintf(w, "Catalog: %s\nFormat version: %d\nLatest snapshot: %s\n", i.Catalog, i.Format, dated(i.Latest))
	if i.Snapshot.ID != i.Latest.ID {
		fmt.Fprintf(w, "Shown snapshot: %s\n", dated(i.Snapshot))
	}
	fmt.Fprintf(w, "Writer epoch: %d\nRetain-from: %s\nData path: %s\n\n", i.Epoch, horizon(i.RetainFrom), i.DataPath)
	printContents(w, i.Overview)
	fmt.Fprintf(w, "Catalog size: %s\n", bytes(int64(i.Bytes)))
	return nil
}

func printContents(w io.Writer, o ducklake.Overview) {
	fmt.Fprintf(w, "Schemas: %d\n", len(o.Schemas))
	for _, s := range o.Schemas {
		fmt.Fprintf(w, "  %s (id=%d): %s\n", s.Name, s.ID, english.Plural(len(s.Tables), "table", ""))
	}
	fmt.Fprintf(w, "\nTotal data files: %s\nTotal registered rows: %s\nInlined rows: %s\n", humanize.Comma(int64(o.DataFiles)), humanize.Comma(o.Rows), humanize.Comma(int64(o.InlinedRows)))
}

func printEntries(w io.Writer, lake *ducklake.Lake, key, prefix, format string) error {
	out, found := bufio.NewWriter(w), false
	for name, data := range lake.Entries(cmp.Or(key, prefix)) {
		if key != "" && name != key {
			continue
		}
		if found = true; format == "json" {
			quoted, _ := json.Marshal(name)
			fmt.Fprintf(out, `{"key":%s,"data":%s}`+"\n", quoted, data)
		} else {
			fmt.Fprintf(out, "%s %s\n", name, data)
		}
	}
	if key != "" && !found {
		return fmt.Errorf("there is no entry %q", key)
	}
	return out.Flush()
}
