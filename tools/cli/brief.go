package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) briefCommand() *cobra.Command {
	var since string
	cmd := &cobra.Command{
		Use: "brief", Short: "Sum up, in Markdown, what has happened and what waits for a human", GroupID: more, Args: cobra.NoArgs,
		RunE: showing(a, func(cmd *cobra.Command, _ []string) (*api.Brief, error) {
			return api.WriteBrief(cmd.Context(), a.options, since, true)
		}, a.printBrief),
	}
	cmd.Flags().StringVar(&since, "since", "last", "the `window`: 24h, 7d, or last for all since the last such brief")
	return cmd
}

// briefLines is the most lines of one part.
const briefLines = 20

func (a *app) printBrief(b *api.Brief) {
	if a.printf("# Brief"); !b.Since.IsZero() {
		a.printf(" since %s UTC", b.Since.Format(time.DateTime))
	}
	a.printf("\n")
	var lines []string
	say := func(format string, args ...any) {
		lines = append(lines, "- "+strings.Join(strings.Fields(printable(fmt.Sprintf(format, args...))), " "))
	}
	part := func(title string, section api.Section) {
		if len(lines) > briefLines {
			lines = append(lines[:briefLines], fmt.Sprintf("- and %d more", len(lines)-briefLines))
		} else if section.Note != "" {
			lines = []string{"- " + printable(section.Note)}
		}
		a.printf("\n## %s\n\n%s\n", title, strings.Join(lines, "\n"))
		lines = nil
	}

	for _, p := range b.Escalations.Pending {
		say("%s of `%s` (%s downstream): `%s`", p.Capability, p.Model, countOrDash(p.BlastRadius), p.ApproveCommand)
	}
	part("Waiting for review", b.Escalations.Section)
	for _, freeze := range b.Autonomy.Freezes {
		say("%s", freeze)
	}
	for _, rule := range b.Autonomy.Degraded {
		say("rule %d asks for review, after %s in %s", rule.Rule, plural(rule.Failures, "failure"), rule.Window)
	}
	part("Freezes and budgets", b.Autonomy.Section)
	for _, p := range b.Activity.ByPrincipal {
		say("%s: %d allowed, %d for review, %d denied", p.Principal, p.Allow, p.Review, p.Deny)
	}
	part("Decisions", b.Activity.Section)
	say("%d succeeded, %d failed in part and %d failed, in %s", b.Runs.Succeeded, b.Runs.Partial, b.Runs.Failed, duration(b.Cost.DurationMS))
	for _, run := range b.Runs.Attention {
		var failed []string
		for _, m := range run.Models {
			failed = append(failed, "`"+m.Name+"`")
		}
		say("%s: %s %s", run.RunID, run.Status, someOf(failed))
	}
	part("Runs", b.Runs.Section)
	s := &b.Scheduler
	say("%s; %s, of which %d failed", plural(s.Scheduled, "pipeline"), plural(s.Runs, "run"), s.Failed)
	for _, name := range s.Paused {
		say("`%s` is paused", name)
	}
	for _, streak := range s.Failing {
		say("`%s` has had %s in a row", streak.Pipeline, plural(streak.Failures, "failure"))
	}
	if s.Latest != "" {
		say("%s, the last in `%s`", plural(s.Incidents, "incident"), s.Latest)
	}
	part("Scheduler", s.Section)
}
