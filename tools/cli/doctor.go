package cli

import (
	"github.com/spf13/cobra"

	"rocky/tools/api"
)

const exitCritical = 3

func (a *app) doctorCommand() *cobra.Command {
	var only string
	var verbose bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the project's health; exit with 3 if any check is critical", GroupID: more, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.Doctor(cmd.Context(), a.options, only, verbose)
			if err != nil {
				return err
			}
			if result.Overall == api.Critical {
				a.exit = exitCritical
			}
			return a.show(cmd, result, func() {
				var rows [][]string
				for _, check := range result.Checks {
					rows = append(rows, []string{check.Name, string(check.Status), check.Message})
					for _, detail := range check.Details {
						rows = append(rows, []string{"", "", "  " + detail[0] + ": " + detail[1]})
					}
				}
				a.table([]string{"CHECK", "STATUS", "FINDING"}, rows)
				for _, suggestion := range result.Suggestions {
					a.printf("\n%s\n", printable(suggestion))
				}
			})
		},
	}
	cmd.Flags().StringVar(&only, "check", "", "only the check of this `name`")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "add each check's details")
	return cmd
}
