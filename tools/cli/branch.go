package cli

import (
	"time"

	"github.com/spf13/cobra"

	"rocky/exec/state"
	"rocky/tools/api"
)

func (a *app) branchCommand() *cobra.Command {
	var description string
	create := &cobra.Command{
		Use: "create NAME", Short: "Name a schema for `rocky run --branch` to build in", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := api.CreateBranch(a.options, args[0], description)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				a.printf("To build in the schema %s: rocky run --branch %s\n", result.Branch.Schema, result.Branch.Name)
			})
		},
	}
	create.Flags().StringVar(&description, "description", "", "`text` that says what it is for")
	cmd := &cobra.Command{Use: "branch", Short: "Build aside under a name, compare, and promote", GroupID: more}
	cmd.AddCommand(create, &cobra.Command{
		Use: "list", Short: "List the branches", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.ListBranches(a.options)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.printBranches(result.Branches...) })
		},
	}, &cobra.Command{
		Use: "show NAME", Short: "Describe one", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := api.ShowBranch(a.options, args[0])
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.printBranches(result.Branch) })
		},
	}, &cobra.Command{
		Use: "delete NAME", Short: "Forget one; its tables become orphans", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := api.DeleteBranch(a.options, args[0])
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.printf("Deleted %s. `rocky orphans --drop` plans to drop its tables.\n", result.Name) })
		},
	}, a.compareCommand(true), a.promoteCommand("promote NAME", "Put its tables in place of the models' own", true))
	return cmd
}

func (a *app) printBranches(branches ...state.Branch) {
	var rows [][]string
	for _, b := range branches {
		rows = append(rows, []string{b.Name, b.Schema, b.CreatedAt.Format(time.DateTime), orDash(b.CreatedBy), orDash(b.Description)})
	}
	a.table([]string{"NAME", "SCHEMA", "CREATED (UTC)", "BY", "DESCRIPTION"}, rows)
}

// promoteCommand stores the plan, and then applies it if asked to.
func (a *app) promoteCommand(use, short string, applies bool) *cobra.Command {
	var request api.PromoteRequest
	var id string
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.Branch = args[0]; id == "" {
				result, err := api.PlanPromotion(cmd.Context(), a.options, request)
				if err != nil {
					return err
				}
				if id = result.PlanID; !applies {
					return a.show(cmd, result, func() { a.printPlan(result) })
				}
			}
			return a.apply(cmd, id, &request.Execution)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&request.AllowBreaking, "allow-breaking", false, "promote a table that has lost a column, or narrowed one")
	flags.StringArrayVarP(&request.Select, "select", "s", nil, "only the models of a `selector`")
	if applies {
		flags.StringVar(&id, "plan", "", "apply the plan with this `id`, which `rocky plan promote` made")
	}
	a.projectFlags(cmd)
	consentFlags(cmd, &request.RunRequest)
	pipelineFlags(cmd, &request.RunRequest)
	return cmd
}
