package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) pipelineFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.options.Pipeline, "pipeline", "", "only the pipeline of this `name`")
}

func (a *app) discoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "discover", Short: "List the sources of a replication pipeline", GroupID: more, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.Discover(cmd.Context(), a.options)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				var rows [][]string
				for _, source := range result.Sources {
					var components []string
					for _, name := range slices.Sorted(maps.Keys(source.Components)) {
						components = append(components, fmt.Sprint(name, "=", source.Components[name]))
					}
					rows = append(rows, []string{source.ID, orDash(components...), strconv.Itoa(len(source.Tables))})
				}
				a.table([]string{"SOURCE", "COMPONENTS", "TABLES"}, rows, false, false, true)
				for _, failed := range result.Failed {
					a.printf("Left out: %s\n", printable(failed.Message))
				}
				if result.New != nil {
					a.printf("New: %s\n", printable(orDash(result.New...)))
				}
			})
		},
	}
	a.pipelineFlag(cmd)
	cmd.Flags().Bool("with-schemas", false, "remember the sources' columns for the compiler, as is always done")
	return cmd
}

func (a *app) driftCommand() *cobra.Command {
	var request api.RunRequest
	cmd := &cobra.Command{
		Use: "drift [selector...]", Short: "Show which tables no longer have the columns of their source or model", GroupID: more,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.FindDrift(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				var rows [][]string
				for _, action := range result.Drift.Actions {
					rows = append(rows, []string{action.Table, action.Reason})
				}
				if rows != nil {
					a.table([]string{"TABLE", "CHANGE"}, rows)
				}
				a.printf("%d of %s drifted\n", result.Drift.Drifted, plural(result.Drift.Checked, "table"))
			})
		},
	}
	a.selectionFlags(cmd, &request.Selection)
	a.projectFlags(cmd)
	pipelineFlags(cmd, &request)
	return cmd
}

func (a *app) snapshotCommand() *cobra.Command {
	var request api.RunRequest
	var dryRun bool
	cmd := &cobra.Command{
		Use: "snapshot", Short: "Run a snapshot pipeline", GroupID: more, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !dryRun {
				return a.build(cmd, &request.Execution, func() (*api.RunResult, any, error) {
					result, err := api.Snapshot(cmd.Context(), a.options, request)
					return result, result, err
				})
			}
			result, err := api.PlanSnapshot(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.printPlan(result) })
		},
	}
	a.pipelineFlag(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only plan it")
	cmd.Flags().BoolVar(&request.Adopt, "adopt", false, "take over a table that rocky did not build")
	return cmd
}
