package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"rocky/exec/compare"
	"rocky/tools/api"
)

func comparingFlags(cmd *cobra.Command, how *api.Comparing) {
	cmd.Flags().StringSliceVar(&how.Key, "key", nil, "the `columns` that say which row is which (default: the model's unique_key, or its unique test)")
	cmd.Flags().IntVar(&how.Samples, "samples", 5, "show at most `n` rows of each kind of difference")
}

func (a *app) dataDiffCommand() *cobra.Command {
	var request api.DataDiffRequest
	cmd := &cobra.Command{
		Use: "diff [REF]", Short: "Show what a change does to the rows, without writing any table", GroupID: everyday, Annotations: withFormats("markdown"),
		Long:    "Builds the models that the working tree changes, as they are and as they were where HEAD left REF (default: the main branch), and compares their rows.",
		Example: "  rocky diff main\n  rocky diff main --env prod -o markdown > comment.md",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.enterProject(); err != nil {
				return err
			}
			request.Ref = append(args, "")[0]
			result, err := api.DiffData(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.printDataDiff(result) })
		},
	}
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().StringArrayVarP(&request.Select, "select", "s", nil, "only the models of a `selector`")
	cmd.Flags().StringArrayVar(&request.Exclude, "exclude", nil, "leave out the models of a `selector`")
	a.projectFlags(cmd)
	partitionFlags(cmd, &request.Partitions)
	comparingFlags(cmd, &request.Comparing)
	return cmd
}

func (a *app) printDataDiff(result *api.DataDiff) {
	if a.output == "markdown" || a.output == "md" {
		a.printf("%s", result.Markdown)
		return
	}
	for _, m := range result.Models {
		if m.Difference == nil {
			a.printf("%s: %s\n\n", paletteFor(os.Stdout).strong(printable(m.Model)), m.Status)
		} else {
			a.printDifference(m.Model, m.Difference)
		}
	}
	if len(result.Exposures) > 0 {
		a.printf("Read by: %s\n", printable(orDash(result.Exposures...)))
	}
	differing := slices.DeleteFunc(slices.Clone(result.Models), func(m api.ModelData) bool { return m.Status == "same" })
	a.printf("Against %.12s, %d of %s that the change reaches differ\n", result.Base, len(differing), plural(len(result.Models), "model"))
}

func (a *app) printDifference(title string, d *compare.Difference) {
	a.printf("%s: %s\n", paletteFor(os.Stdout).strong(printable(title)), api.Summarize(d))
	for _, change := range d.Schema {
		a.printf("  %s\n", printable(change))
	}
	for _, sample := range d.Samples {
		a.printf("  %-7s  %s\n", sample.Kind, printable(api.ShowSample(sample)))
	}
	var rows [][]string
	for _, column := range d.Columns {
		rows = append(rows, api.ShowColumn(column))
		rows[len(rows)-1][0] = "  " + column.Name
	}
	if rows != nil {
		a.table([]string{"  COLUMN", "ROWS CHANGED", "TOTAL BEFORE", "TOTAL AFTER"}, rows, false, true, true, true)
	}
	a.printf("\n")
}

// compareCommand compares shadow tables, or with ofBranch those of the branch that its first argument names.
func (a *app) compareCommand(ofBranch bool) *cobra.Command {
	var request api.RunRequest
	var how api.Comparing
	cmd := &cobra.Command{
		Use: "compare [selector...]", Short: "Compare shadow tables with the models' own; exit with 1 if they differ", GroupID: more,
		RunE: func(cmd *cobra.Command, args []string) error {
			if ofBranch {
				request.Branch, args = args[0], args[1:]
			}
			if err := a.enterProject(); err != nil {
				return err
			}
			request.Select = args
			result, err := api.CompareAside(cmd.Context(), a.options, request, how)
			if err != nil {
				return err
			}
			a.failIf(result.Failed > 0)
			return a.show(cmd, result, func() {
				for _, table := range result.Results {
					if table.Difference == nil {
						a.printf("%s does not exist yet\n\n", printable(table.Production))
					} else {
						a.printDifference(table.Production, table.Difference)
					}
				}
				a.printf("%d of %s the same\n", result.Passed, plural(result.Compared, "table"))
			})
		},
	}
	if ofBranch {
		cmd.Use, cmd.Short, cmd.GroupID, cmd.Args = "compare NAME [selector...]", "Compare its tables with the models' own; exit with 1 if they differ", "", cobra.MinimumNArgs(1)
	} else {
		shadowFlags(cmd, &request.Aside)
	}
	a.projectFlags(cmd)
	pipelineFlags(cmd, &request)
	comparingFlags(cmd, &how)
	return cmd
}

func (a *app) verifyCommand() *cobra.Command {
	var request api.VerifyRequest
	cmd := &cobra.Command{
		Use: "verify MODEL", Short: "Compare a model's table with a fresh build; exit with 1 if it has drifted", GroupID: more, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeModels,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.enterProject(); err != nil {
				return err
			}
			request.Model = args[0]
			result, err := api.Verify(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			a.failIf(result.Drifted)
			return a.show(cmd, result, func() {
				if a.printDifference(result.Table+" → a fresh build", result.Difference); len(result.Partitions) > 0 {
					a.printf("Partitions that have drifted: %s\n", orDash(result.Partitions...))
				}
				for _, command := range result.Repair {
					a.printf("To repair: %s\n", printable(command))
				}
			})
		},
	}
	a.projectFlags(cmd)
	partitionFlags(cmd, &request.Partitions)
	comparingFlags(cmd, &request.Comparing)
	return cmd
}
