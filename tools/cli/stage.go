package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"rocky/tools/api"
	"rocky/tools/driver"
)

func (a *app) stageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stage",
		Short: "Run one stage, from a file to a file, for a build system",
		Example: "  rocky stage parse --out build/parsed\n  rocky stage observe --out build/observed\n" +
			"  rocky stage resolve --in build/parsed --catalog build/observed --out build/resolved",
		GroupID: more,
	}
	var request api.StageRequest
	step := func(stage driver.Stage) func(context.Context, api.Options, api.StageRequest) (*api.StageResult, error) {
		return func(ctx context.Context, options api.Options, request api.StageRequest) (*api.StageResult, error) {
			return api.Stage(ctx, options, stage, request)
		}
	}
	parse := a.fileStage("parse", "Read the project into one file", &request, api.StageParse)
	a.projectFlags(parse)
	a.seedFlag(parse, "take the sources' columns from data/seed.sql, and have exec load it")
	a.targetDialectFlag(parse)

	observe := a.fileStage("observe", "Write down the warehouse's catalog and state", &request, api.StageObserve)
	observe.Flags().StringVar(&a.options.Pipeline, "pipeline", "", "the warehouse of the pipeline of this `name`")

	resolve := a.fileStage("resolve", "Link the models to each other and to the sources", &request, step(driver.Resolve))
	resolve.Flags().StringVar(&request.Catalog, "catalog", "", "the `file` that observe wrote (default: the sources last seen, from .rocky)")

	plan := a.fileStage("plan", "Decide what to build, where and why", &request, step(driver.Plan))
	a.selectionFlags(plan, &request.Run.Selection)
	a.planFlags(plan, &request.Run)
	plan.Flags().StringVar(&request.State, "state", "", "the `file` that observe wrote (default: exec completes the plan)")
	plan.Flags().TimeVar(&request.Run.Now, "now", time.Time{}, []string{time.RFC3339}, "the `time` that snapshots and partitions go by, as 2025-01-31T06:00:00Z")

	chained := []*cobra.Command{
		resolve,
		a.fileStage("typecheck", "Find each column's type and lineage, and check the contracts", &request, step(driver.Typecheck)),
		a.fileStage("lint", "Run the lints", &request, step(driver.Lint)),
		plan,
		a.fileStage("emit", "Write the plan's SQL", &request, step(driver.Emit)),
		a.execStage(&request),
	}
	for _, stage := range chained {
		stage.Flags().StringVar(&request.In, "in", "", "the `file` that the stage before wrote")
		must(stage.MarkFlagRequired("in"))
	}
	cmd.AddCommand(append([]*cobra.Command{parse, observe}, chained...)...)
	return refuseOthers(cmd)
}

// refuseOthers makes an unknown subcommand an error. Cobra would print the help and succeed.
func refuseOthers(cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

func stageFileFlags(cmd *cobra.Command, request *api.StageRequest, out string) {
	cmd.Flags().StringVar(&request.Out, "out", "", out)
	cmd.Flags().StringVar(&request.Depfile, "depfile", "", "list what the output was made from in this `file`, for Make or Ninja")
}

func (a *app) fileStage(name, short string, request *api.StageRequest, run func(context.Context, api.Options, api.StageRequest) (*api.StageResult, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs, Annotations: textByDefault,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := run(cmd.Context(), a.options, *request)
			if err != nil {
				return err
			}
			a.failIf(result.HasErrors)
			a.printDiagnostics(a.stderr, paletteFor(os.Stderr), result.Diagnostics)
			return a.show(cmd, result, func() {})
		},
	}
	stageFileFlags(cmd, request, "the `file` to write")
	must(cmd.MarkFlagRequired("out"))
	return cmd
}

func (a *app) execStage(request *api.StageRequest) *cobra.Command {
	cmd := &cobra.Command{
		Use: "exec", Short: "Build what emit wrote, in the warehouse", Args: cobra.NoArgs, Annotations: textByDefault,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := driver.CheckOutput(request.Out, `{"version":`); err != nil {
				return err
			}
			fromRoot := *request
			if !filepath.IsAbs(request.In) {
				fromRoot.In = filepath.Join(a.options.Dir, request.In)
			}
			var result *api.RunResult
			err := a.build(cmd, &fromRoot.Run.Execution, func() (_ *api.RunResult, _ any, err error) {
				result, err = api.StageExec(cmd.Context(), a.options, fromRoot)
				return result, result, err
			})
			if err != nil || a.exit != exitOK || request.Out == "" {
				return err
			}
			return a.recordRun(request, result)
		},
	}
	stageFileFlags(cmd, request, "the `file` in which to leave the JSON of a run that succeeds")
	parallelFlag(cmd, &request.Run.Execution)
	cmd.Flags().StringVar(&a.options.Pipeline, "pipeline", "", "the warehouse of the pipeline of this `name`")
	return cmd
}

func (a *app) recordRun(request *api.StageRequest, result *api.RunResult) error {
	if err := os.Chdir(a.options.Dir); err != nil {
		return err
	}
	if err := request.WriteDepfile(func() []string { return []string{request.In} }); err != nil {
		return err
	}
	record, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return os.WriteFile(request.Out, append(record, '\n'), 0o666)
}

func (a *app) artifactCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "artifact", Short: "Look into a stage's file, or into the cache", GroupID: more}
	cmd.AddCommand(&cobra.Command{
		Use: "show FILE|KEY", Short: "Print an artifact as JSON", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			shown, err := api.ShowArtifact(a.options, args[0])
			if err != nil {
				return err
			}
			return a.printJSON(shown)
		},
	}, &cobra.Command{
		Use: "diff FILE|KEY FILE|KEY", Short: "List where two artifacts differ; exits with 1 if they do", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := api.DiffArtifacts(a.options, args[0], args[1])
			if err != nil {
				return err
			}
			a.failIf(len(result.Changes) > 0)
			return a.show(cmd, result, func() {
				for _, change := range result.Changes {
					before, _ := json.Marshal(change.Before) // a view is plain data
					after, _ := json.Marshal(change.After)
					a.printf("%s\n  - %s\n  + %s\n", printable(change.Path), printable(string(before)), printable(string(after)))
				}
			})
		},
	})
	return refuseOthers(cmd)
}
