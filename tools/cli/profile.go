package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) profileCommand() *cobra.Command {
	var column string
	cmd := &cobra.Command{
		Use: "profile MODEL", Short: "Count the NULLs and the distinct values in a model's columns", GroupID: explore, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeModels,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.enterProject(); err != nil {
				return err
			}
			result, err := api.ProfileModel(cmd.Context(), a.options, args[0], column)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				var rows [][]string
				for _, c := range result.Columns {
					rows = append(rows, []string{c.Name, c.Type, strconv.FormatInt(c.Nulls, 10), strconv.FormatInt(c.Distinct, 10), *cmp.Or(c.Min, new("-")), *cmp.Or(c.Max, new("-"))})
				}
				a.printf("%s in %s\n\n", plural(int(result.Columns[0].Rows), "row"), printable(cmp.Or(result.Table, "the query of "+result.Model+", which is not built")))
				a.table([]string{"COLUMN", "TYPE", "NULLS", "DISTINCT", "MIN", "MAX"}, rows, false, false, true, true)
			})
		},
	}
	cmd.Flags().StringVar(&column, "column", "", "only the column of this `name`")
	a.projectFlags(cmd)
	return cmd
}
