package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) describeCommand() *cobra.Command {
	var selection api.Selection
	cmd := &cobra.Command{
		Use:     "describe [selector...]",
		Short:   "Show the models' columns and types, without running any",
		GroupID: explore,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.Describe(cmd.Context(), a.options, selection)
			if err != nil {
				return err
			}
			return a.showListing(cmd, result, result.Findings, func() {
				for i, model := range result.Models {
					if i > 0 {
						a.printf("\n")
					}
					a.printSchema(model)
				}
			})
		},
	}
	a.selectionFlags(cmd, &selection)
	a.schemaFlags(cmd)
	return cmd
}

// schemaFlags adds those of every command that needs the models' columns.
func (a *app) schemaFlags(cmd *cobra.Command) {
	a.projectFlags(cmd)
	a.seedFlag(cmd, seedSchemasUsage)
}

func (a *app) printSchema(model api.ModelSchema) {
	if a.heading(model.Name); model.Description != "" {
		a.printf("%s\n\n", printable(strings.TrimSpace(model.Description)))
	}
	var rows [][]string
	for _, column := range model.Columns {
		nullable := "no"
		if column.Nullable {
			nullable = "yes"
		}
		rows = append(rows, []string{column.Name, *cmp.Or(column.Type, new("unknown")), nullable})
	}
	if rows != nil {
		a.table([]string{"COLUMN", "TYPE", "NULLABLE"}, rows)
	}
	if model.Open {
		a.printf("(open: not all of its columns are known)\n")
	}
}

func (a *app) heading(text string) { a.printf("%s\n", paletteFor(os.Stdout).strong(printable(text))) }
