package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) runCommand() *cobra.Command {
	var request api.RunRequest
	var dag, watch bool
	cmd := &cobra.Command{
		Use:     "run [selector...]",
		Short:   "Check the models, then build them in the warehouse",
		Example: "  rocky run\n  rocky run +revenue_summary\n  rocky run --env prod --var day=2025-01-31",
		GroupID: everyday,
		RunE: func(cmd *cobra.Command, _ []string) error {
			run := func() error {
				return a.build(cmd, &request.Execution, func() (*api.RunResult, any, error) {
					result, err := api.Run(cmd.Context(), a.options, request)
					return result, result, err
				})
			}
			switch {
			case watch && request.Again != (api.Execution{}).Again:
				return errors.New("--watch runs again on each change, so it cannot take --resume or an idempotency key")
			case watch:
				return a.watch(cmd, run)
			case dag:
				return a.runDAG(cmd, &request)
			}
			return run()
		},
	}
	a.selectionFlags(cmd, &request.Selection)
	a.projectFlags(cmd)
	a.seedFlag(cmd, "load data/seed.sql into the warehouse first")
	a.planFlags(cmd, &request)
	scopeFlags(cmd, &request)
	parallelFlag(cmd, &request.Execution)
	againFlags(cmd, &request.Execution)
	supervisorFlags(cmd, &request.Execution)
	cmd.Flags().BoolVar(&dag, "dag", false, "run each pipeline on its own, in the order of their depends_on")
	cmd.Flags().BoolVar(&watch, "watch", false, "run again whenever a file of the project changes")
	cmd.MarkFlagsMutuallyExclusive("dag", "watch")
	return cmd
}

func (a *app) runDAG(cmd *cobra.Command, request *api.RunRequest) error {
	if err := a.prepareRun(cmd, &request.Execution); err != nil {
		return err
	}
	result, err := api.RunDAG(cmd.Context(), a.options, *request, func(node *api.DAGRunNode) {
		switch {
		case a.wantsJSON(cmd):
		case node.Result != nil:
			a.progress.above(func() { a.runSummary(node.Result) })
			a.live("\n")
		default:
			a.live("Pipeline %s %s: %s\n\n", printable(node.Label), node.Status, printable(node.Error))
		}
	})
	if err != nil {
		return err
	}
	if a.failIf(result.Completed < result.Total); a.exit != exitOK && result.Completed > 0 {
		a.exit = exitPartial
	}
	return a.show(cmd, result, func() {
		a.printf("%s: %d completed, %d failed, %d skipped\n", plural(result.Total, "pipeline"), result.Completed, result.Failed, result.Skipped)
	})
}

func (a *app) prepareRun(cmd *cobra.Command, execution *api.Execution) error {
	if cmd.Flags().Changed("parallel") && execution.Parallel < 1 {
		return errors.New("--parallel takes a number from 1")
	}
	if events, _ := cmd.Flags().GetBool("events"); events { // not every command that runs has the flag
		execution.Narrate(a.stderr)
	} else if !a.wantsJSON(cmd) {
		execution.Started, execution.Done = a.runStarted, a.modelDone
	}
	return a.enterProject()
}

// build shows a run while it goes on, and then its result.
func (a *app) build(cmd *cobra.Command, execution *api.Execution, run func() (result *api.RunResult, document any, err error)) error {
	if err := a.prepareRun(cmd, execution); err != nil {
		return err
	}
	result, document, err := run()
	if err != nil {
		return err
	}
	if a.exit = runExit(result); a.wantsJSON(cmd) {
		a.report(true, result.Diagnostics)
	}
	return a.show(cmd, document, func() { a.runSummary(result) })
}

// enterProject moves to the project's root. DuckDB looks for a relative file in the working
// directory first, and a model must mean the same from any folder. The flags keep their meaning.
func (a *app) enterProject() error {
	root, err := a.options.Root()
	if err != nil {
		return err
	}
	return os.Chdir(root)
}

func runExit(result *api.RunResult) int {
	switch {
	case result.Interrupted:
		return exitInterrupted
	case result.Status == api.PartialFailure:
		return exitPartial
	case result.Status == api.Failed:
		return exitFailed
	}
	return exitOK
}
