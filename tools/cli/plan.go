package cli

import (
	"github.com/spf13/cobra"

	"rocky/parse/config"
	"rocky/tools/api"
)

func (a *app) planCommand() *cobra.Command {
	var request api.RunRequest
	cmd := &cobra.Command{
		Use:     "plan [selector...]",
		Short:   "Say what a run would do and why, and store that for apply",
		Example: "  rocky plan --env prod\n  rocky apply 3f9c01d2",
		GroupID: more,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.Plan(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.printPlan(result) })
		},
	}
	a.selectionFlags(cmd, &request.Selection)
	a.projectFlags(cmd)
	a.planFlags(cmd, &request)
	scopeFlags(cmd, &request)
	againFlags(cmd, &request.Execution)
	cmd.Flags().Bool("dag", false, "plan every pipeline, as is done unless --pipeline names one")
	cmd.MarkFlagsMutuallyExclusive("dag", "pipeline")
	cmd.AddCommand(a.promoteCommand("promote BRANCH", "Plan to put a branch's tables in place of the models' own", false))
	return cmd
}

func (a *app) printPlan(result *api.PlanResult) {
	var rows [][]string
	for _, step := range result.Steps {
		rows = append(rows, []string{step.Target, step.Strategy, step.Reason})
	}
	a.report(false, result.Diagnostics)
	if a.table([]string{"TARGET", "STRATEGY", "WHY"}, rows); result.Unchanged != nil {
		a.printf("\nUnchanged: %s\n", printable(someOf(result.Unchanged)))
	}
	switch verdict := result.Policy; {
	case verdict != nil && verdict.Effect == config.Deny:
		a.printf("\nThe plan cannot be applied: %s\n", printable(verdict.Reason))
		return
	case verdict != nil && verdict.Effect == config.RequireReview:
		a.printf("\nIt needs a human's approval first: rocky review %.12s", result.PlanID)
	}
	a.printf("\nTo take %s in %s: rocky apply %.12s\n", plural(len(rows), "step"), printable(result.Warehouse), result.PlanID)
}

func (a *app) applyCommand() *cobra.Command {
	var execution api.Execution
	cmd := &cobra.Command{
		Use: "apply PLAN", Short: "Run the SQL of a stored plan", GroupID: more, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.apply(cmd, args[0], &execution) },
	}
	parallelFlag(cmd, &execution)
	againFlags(cmd, &execution)
	supervisorFlags(cmd, &execution)
	cmd.Flags().Func("expect-spec-digest", "refuse the plan unless it builds the product whose spec has this `digest`", func(digest string) error {
		execution.ExpectSpecDigest = &digest
		return nil
	})
	return cmd
}

func (a *app) apply(cmd *cobra.Command, id string, execution *api.Execution) error {
	return a.build(cmd, execution, func() (*api.RunResult, any, error) {
		applied, err := api.Apply(cmd.Context(), a.options, id, *execution)
		if err != nil {
			return nil, nil, err
		}
		return applied.Result, applied, nil
	})
}

func (a *app) backfillCommand() *cobra.Command {
	var request api.BackfillRequest
	cmd := &cobra.Command{
		Use: "backfill [model...]", Short: "Plan to build models again, with all that reads them", GroupID: more, ValidArgsFunction: a.completeModels,
		Example: "  rocky backfill daily_revenue --from 2025-01-01 --to 2025-01-31\n  rocky backfill --from-last-run",
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Models = append(request.Models, args...)
			result, err := api.PlanBackfill(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				for _, warning := range result.Warnings {
					a.printf("%s\n", printable(warning))
				}
				a.printPlan(result.PlanResult)
			})
		},
	}
	cmd.Flags().StringArrayVar(&request.Models, "model", nil, "the `name` of a model to build again; repeatable")
	cmd.Flags().BoolVar(&request.FromLastRun, "from-last-run", false, "take the models that the last run failed on")
	cmd.Flags().BoolVar(&request.NoDownstream, "no-downstream", false, "leave out the models that read them")
	cmd.Flags().BoolVar(&request.FullRefresh, "full-refresh", false, "discard the rows that incremental models have gathered")
	partitionFlags(cmd, &request.Partitions)
	a.projectFlags(cmd)
	return cmd
}

func (a *app) orphansCommand() *cobra.Command {
	var drop bool
	cmd := &cobra.Command{
		Use: "orphans", Short: "List the tables that rocky built and that nothing builds now", GroupID: more, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.FindOrphans(cmd.Context(), a.options, drop)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				var rows [][]string
				for _, orphan := range result.Orphans {
					rows = append(rows, []string{orphan.Table, orphan.Kind, orphan.BuiltBy, orDash(orphan.ReadBy)})
				}
				if rows == nil {
					a.printf("%s has no orphans\n", printable(result.Warehouse))
				} else if a.table([]string{"TABLE", "KIND", "BUILT BY", "STILL READ BY"}, rows); result.Plan != nil {
					a.printf("\nTo drop %s: rocky apply %.12s\n", plural(len(result.Plan.Steps), "orphan"), result.Plan.PlanID)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&drop, "drop", false, "store a plan that drops those which no model reads")
	a.varFlag(cmd)
	return cmd
}
