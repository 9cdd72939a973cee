package cli

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"rocky/tools/lake/ducklake"
)

// printFindings labels those that can be repaired, and fails for the others, or for all if strict.
func printFindings(w io.Writer, findings []ducklake.Finding, label string, strict bool) error {
	left := 0
	for _, f := range findings {
		if f.Repairable {
			fmt.Fprintf(w, "%s: %s\n", label, f.Problem)
		} else {
			fmt.Fprintf(w, "needs attention: %s\n", f.Problem)
		}
		if strict || !f.Repairable {
			left++
		}
	}
	if len(findings) == 0 {
		fmt.Fprintln(w, "No problems found.")
	} else if left > 0 {
		return fmt.Errorf("the lake has %s", english.Plural(left, "problem", ""))
	}
	return nil
}

func (g *globals) verify() *cobra.Command {
	catalog := leaf("catalog", "Check the stored bytes, and that the entries agree with each other", func(command *cobra.Command) error {
		return g.withLake(command, reading, func(lake *ducklake.Lake) error {
			return printFindings(command.OutOrStdout(), lake.Repair(), "repairable", true)
		})
	})
	var sample int
	dataFiles := leaf("data-files", "Check that the registered files exist and have their sizes", func(command *cobra.Command) error {
		return g.withLake(command, reading, func(lake *ducklake.Lake) error {
			checked, total, findings, err := lake.VerifyFiles(command.Context(), &g.files, sample)
			if err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "Checked %d of %d files.\n", checked, total)
			return printFindings(command.OutOrStdout(), findings, "", true)
		})
	})
	dataFiles.Flags().IntVar(&sample, "sample", 0, "check only `N` files, chosen at random")
	return group("verify", "Look for damage", catalog, dataFiles)
}

func (g *globals) repair() *cobra.Command {
	var dryRun, apply bool
	command := leaf("repair", "Remove orphaned entries, and raise counters that are behind", func(command *cobra.Command) error {
		mode, label := reading, "would repair"
		if dryRun == apply {
			return usage("give --dry-run to see the repairs, and then --apply to make them")
		} else if apply {
			mode, label = writing, "repaired"
		}
		var findings []ducklake.Finding
		err := g.withLake(command, mode, func(lake *ducklake.Lake) error {
			findings = lake.Repair()
			return nil
		})
		if err != nil {
			return err
		}
		return printFindings(command.OutOrStdout(), findings, label, false)
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the repairs, and change nothing")
	command.Flags().BoolVar(&apply, "apply", false, "make the repairs")
	return command
}
