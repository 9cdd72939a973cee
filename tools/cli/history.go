package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) historyCommand() *cobra.Command {
	var model string
	var since time.Time
	cmd := &cobra.Command{
		Use: "history", Short: "List past runs, the newest first", GroupID: more, Args: cobra.NoArgs,
		Example: "  rocky history --since 2025-01-31\n  rocky history --model revenue_summary",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("model") {
				return a.modelHistory(cmd, model, since)
			}
			history, err := api.ListRuns(a.options, since)
			if err != nil {
				return err
			}
			return a.show(cmd, history, func() {
				var rows [][]string
				for _, run := range history.Runs {
					if run.Interrupted {
						run.Status += ", interrupted"
					}
					rows = append(rows, []string{run.RunID, run.StartedAt.Format(time.DateTime), run.Status, strconv.Itoa(run.Executed), duration(run.DurationMS), run.Warehouse})
				}
				a.table([]string{"RUN", "STARTED (UTC)", "STATUS", "MODELS", "TOOK", "WAREHOUSE"}, rows, false, false, false, true, true)
			})
		},
	}
	cmd.Flags().StringVar(&model, "model", "", "what each run did with the model of this `name`")
	cmd.Flags().TimeVar(&since, "since", time.Time{}, []string{time.DateOnly, time.RFC3339}, "only the runs from this `date` (in UTC) or time on")
	must(cmd.RegisterFlagCompletionFunc("model", a.completeModels))
	return cmd
}

func (a *app) modelHistory(cmd *cobra.Command, model string, since time.Time) error {
	history, err := api.ListExecutions(a.options, model, since)
	if err != nil {
		return err
	}
	return a.show(cmd, history, func() {
		var rows [][]string
		for _, e := range history.Executions {
			rows = append(rows, []string{e.RunID, e.Status, strconv.FormatInt(e.Rows, 10), duration(e.DurationMS), e.SQLHash, orDash(e.Error)})
		}
		a.table([]string{"RUN", "STATUS", "ROWS", "TOOK", "SQL", "ERROR"}, rows, false, false, true, true)
	})
}

func (a *app) traceCommand() *cobra.Command {
	var model string
	cmd := &cobra.Command{
		Use: "trace [RUN]", Short: "Show a run as a timeline; the latest, unless one is named", GroupID: more, Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			trace, err := api.TraceRun(a.options, append(args, "latest")[0], model)
			if err != nil {
				return err
			}
			return a.show(cmd, trace, func() {
				const width = 40
				var rows [][]string
				for _, m := range trace.Models {
					whole := max(1, trace.DurationMS)
					start := min(width-1, int(width*m.OffsetMS/whole))
					bar := strings.Repeat(" ", start) + strings.Repeat("█", max(1, min(width-start, int(width*m.DurationMS/whole))))
					rows = append(rows, []string{m.Name, m.Status, duration(m.OffsetMS), duration(m.DurationMS), bar})
				}
				a.printf("%s: %s in %s\n\n", trace.RunID, trace.Status, duration(trace.DurationMS))
				a.table([]string{"MODEL", "STATUS", "START", "TOOK", "TIMELINE"}, rows, false, false, true, true)
			})
		},
	}
	cmd.Flags().StringVar(&model, "model", "", "only the model of this `name`")
	return cmd
}

func (a *app) stateCommand() *cobra.Command {
	show := func(cmd *cobra.Command, _ []string) error {
		result, err := api.ShowState(cmd.Context(), a.options)
		if err != nil {
			return err
		}
		return a.show(cmd, result, func() {
			var rows [][]string
			for _, w := range result.Watermarks {
				rows = append(rows, []string{w.Table, "up to " + w.Value, orDash(w.UpdatedAt)})
			}
			for _, p := range result.Partitions {
				rows = append(rows, []string{p.Table, fmt.Sprintf("%s from %s to %s; %d unfinished", plural(p.Built, "partition"), p.First, p.Last, len(p.Unfinished)), "-"})
			}
			a.table([]string{"TABLE", "LOADED", "LAST BUILT"}, rows)
		})
	}
	cmd := &cobra.Command{Use: "state", Short: "Show how far each incremental table is loaded", GroupID: more, Args: cobra.NoArgs, RunE: show}
	named := &cobra.Command{Use: "show", Short: "The same as rocky state", Args: cobra.NoArgs, RunE: show}
	a.projectFlags(cmd)
	a.projectFlags(named)
	cmd.AddCommand(named, a.scheduleCommand())
	return cmd
}
