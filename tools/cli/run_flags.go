package cli

import (
	"os"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func parallelFlag(cmd *cobra.Command, execution *api.Execution) {
	cmd.Flags().IntVar(&execution.Parallel, "parallel", 0, "build at most `n` models at once (default: the pipeline's concurrency, or 4)")
}

// supervisorFlags adds those for a program that starts runs.
func supervisorFlags(cmd *cobra.Command, execution *api.Execution) {
	cmd.Flags().Bool("events", false, "write a line of JSON to stderr as the run starts, and as each model ends")
	cmd.Flags().StringVar(&execution.Trigger, "trigger", "", "the `name` that the history gives for what started the run (default: Manual)")
}

func consentFlags(cmd *cobra.Command, request *api.RunRequest) {
	flags := cmd.Flags()
	flags.BoolVar(&request.Adopt, "adopt", false, "let models replace tables that rocky did not build")
	flags.BoolVar(&request.SkipTests, "skip-tests", false, "publish models without running their tests")
	flags.BoolVar(&request.FullRefresh, "full-refresh", false, "discard the rows that incremental models have gathered, and build them again")
}

// planFlags adds those that decide what a plan does with each model.
func (a *app) planFlags(cmd *cobra.Command, request *api.RunRequest) {
	consentFlags(cmd, request)
	partitionFlags(cmd, &request.Partitions)
}

func pipelineFlags(cmd *cobra.Command, request *api.RunRequest) {
	cmd.Flags().StringVar(&request.Filter, "filter", "", "replicate only the sources with a component of the schema pattern, as `key=value`")
	cmd.Flags().BoolVar(&request.All, "all", false, "take the models folder too, though no pipeline names it")
}

func shadowFlags(cmd *cobra.Command, aside *api.Aside) {
	cmd.Flags().StringVar(&aside.ShadowSuffix, "shadow-suffix", "", "the `suffix` of shadow tables (default: "+api.ShadowSuffix+")")
	cmd.Flags().StringVar(&aside.ShadowSchema, "shadow-schema", "", "the `schema` of shadow tables, in place of a suffix")
}

// scopeFlags adds those that say what is built, and where.
func scopeFlags(cmd *cobra.Command, request *api.RunRequest) {
	flags := cmd.Flags()
	pipelineFlags(cmd, request)
	flags.BoolVar(&request.SkipUnchanged, "skip-unchanged", false, "leave alone the models whose logic and inputs are those of their last such build")
	flags.BoolVar(&request.ForceRebuild, "force-rebuild", false, "build every model, whatever --skip-unchanged or [run] says")
	flags.BoolVar(&request.Shadow, "shadow", false, "build beside the models' own tables, and leave those alone")
	shadowFlags(cmd, &request.Aside)
	flags.StringVar(&request.Branch, "branch", "", "build in the schema of the branch of this `name`")
	flags.BoolVar(&request.Defer, "defer", false, "read the models that are not selected in the schemas that they declare")
	flags.StringVar(&request.DeferTo, "defer-to", "", "with --defer, read them all in this `schema`")
}

// againFlags adds the ways to leave out what an earlier run has done.
func againFlags(cmd *cobra.Command, execution *api.Execution) {
	flags := cmd.Flags()
	flags.StringVar(&execution.Resume, "resume", "", "build only what the failed run with this `id` left undone")
	flags.BoolFunc("resume-latest", "the same, for the last run", func(string) error {
		execution.Resume = "latest"
		return nil
	})
	flags.StringVar(&execution.IdempotencyKey, "idempotency-key", os.Getenv("ROCKY_IDEMPOTENCY_KEY"), "write each table once over all runs with this `key`")
	flags.Lookup("idempotency-key").DefValue = "$ROCKY_IDEMPOTENCY_KEY"
	cmd.MarkFlagsMutuallyExclusive("resume", "resume-latest")
}
