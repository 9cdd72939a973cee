package cli

import (
	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) freshnessCommand() *cobra.Command {
	var selection api.Selection
	cmd := &cobra.Command{
		Use: "freshness [selector...]", Short: "Check how old the sources and models are; exit with 1 past an error_after", GroupID: more,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.enterProject(); err != nil {
				return err
			}
			result, err := api.CheckFreshness(cmd.Context(), a.options, selection)
			if err != nil {
				return err
			}
			a.failIf(result.HasErrors)
			a.report(true, result.Diagnostics)
			return a.show(cmd, result, func() {
				var rows [][]string
				for _, age := range result.Results {
					rows = append(rows, []string{age.Name, age.Kind, age.Status, age.Detail})
				}
				a.table([]string{"NAME", "KIND", "STATUS", "AGE"}, rows)
			})
		},
	}
	a.selectionFlags(cmd, &selection)
	a.projectFlags(cmd)
	return cmd
}
