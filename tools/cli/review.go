package cli

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"rocky/exec/policy"
	"rocky/tools/api"
)

func (a *app) reviewCommand() *cobra.Command {
	var queue, approve, status bool
	cmd := &cobra.Command{
		Use: "review [PLAN]", Short: "Look at a stored plan and approve it, or list those that wait", GroupID: more, Args: cobra.MaximumNArgs(1),
		Example: "  rocky review --queue\n  rocky review 3f9c01d2\n  rocky review 3f9c01d2 --approve",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case queue && len(args) > 0:
				return errors.New("--queue lists every plan that waits, so it takes none")
			case (approve || status) && len(args) == 0:
				return errors.New("name the plan; `rocky review --queue` lists those that wait")
			case len(args) == 0:
				return showing(a, func(*cobra.Command, []string) (*api.ReviewQueue, error) { return api.ListReviews(a.options) }, a.printQueue)(cmd, args)
			case status:
				return showing(a, func(*cobra.Command, []string) (*api.ReviewStatus, error) { return api.ShowReview(a.options, args[0]) }, a.printReviewStatus)(cmd, args)
			}
			return showing(a, func(*cobra.Command, []string) (*api.Review, error) {
				return api.ReviewPlan(a.options, args[0], approve)
			}, func(review *api.Review) {
				if !approve {
					a.printReview(review)
				}
				a.printf("%s\n", printable(review.Message))
			})(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&queue, "queue", false, "list what waits for review, the most pressing first")
	cmd.Flags().BoolVar(&approve, "approve", false, "record your consent, which lets the plan be applied")
	cmd.Flags().BoolVar(&status, "status", false, "say only whether the plan is approved, and whether it has to be")
	cmd.MarkFlagsMutuallyExclusive("queue", "approve", "status")
	return cmd
}

func (a *app) printQueue(queue *api.ReviewQueue) {
	tableOf(a, queue.Pending, "Nothing waits for review.", "PLAN|MODEL|CHANGE|BY|DOWNSTREAM|WAITING|WHY", func(p api.PendingReview) []string {
		return []string{p.PlanID[:12], p.Model, string(p.Capability), string(p.Principal), countOrDash(p.BlastRadius), (time.Duration(p.Staleness) * time.Second).String(), p.Reason}
	})
}

func (a *app) printReview(review *api.Review) {
	for _, statement := range review.Plan.Statements {
		a.printf("-- %s: %s\n%s\n\n", statement.Purpose, printable(statement.Target), printable(statement.SQL))
	}
	tableOf(a, review.Changes, "No table is known to change its columns.", "MODEL|CHANGE|COLUMN|SEVERITY", func(f api.ReviewFinding) []string {
		column, _ := f.Change["column"].(string)
		return []string{fmt.Sprint(f.Change["model"]), fmt.Sprint(f.Change["kind"]), orDash(column), f.Severity}
	})
	a.printf("\n")
	tableOf(a, review.Decisions, "No model was judged.", "MODEL|CAPABILITY|PRINCIPAL|EFFECT|WHY", func(d policy.Decision) []string {
		return []string{d.Model, string(d.Capability), string(d.Principal), string(d.Effect), d.Reason}
	})
	a.printf("\n")
}

func (a *app) printReviewStatus(status *api.ReviewStatus) {
	if a.printf("%.12s: %s (%s)\n", status.PlanID, status.Effect, printable(status.Reason)); status.Reviewed {
		a.printf("Approved by %s at %s\n", printable(status.Approver.Email), status.ReviewedAt.Format(time.RFC3339))
	} else {
		a.printf("Not approved\n")
	}
}

func (a *app) auditCommand() *cobra.Command {
	var subject, by, window string
	var scorecard bool
	cmd := &cobra.Command{
		Use: "audit", Short: "List what the policy decided, or trace a table's custody", GroupID: more, Args: cobra.NoArgs,
		Example: "  rocky audit --window 7d\n  rocky audit --for orders\n  rocky audit --scorecard --by rule",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.Flags().Changed("for"):
				return showing(a, func(*cobra.Command, []string) (*api.Custody, error) {
					return api.TraceCustody(cmd.Context(), a.options, subject)
				}, a.printCustody)(cmd, args)
			case scorecard:
				return showing(a, func(*cobra.Command, []string) (*api.Scorecard, error) {
					return api.ScoreDecisions(a.options, by, window)
				}, a.printScorecard)(cmd, args)
			case by != "":
				return errors.New("--by groups a scorecard; add --scorecard")
			}
			return showing(a, func(*cobra.Command, []string) (*api.Audit, error) { return api.ListDecisions(a.options, window) },
				func(audit *api.Audit) { a.printLedger(audit.Decisions) })(cmd, args)
		},
	}
	cmd.Flags().StringVar(&subject, "for", "", "trace the custody of a `subject`: a model, a table, a run or a plan")
	cmd.Flags().BoolVar(&scorecard, "scorecard", false, "count the decisions in place of listing them")
	cmd.Flags().StringVar(&by, "by", "", "group the scorecard by `principal`, rule or scope (default: principal)")
	cmd.Flags().StringVar(&window, "window", "all", "only this last `span`, such as 12h or 30d")
	for _, other := range []string{"scorecard", "by", "window"} {
		cmd.MarkFlagsMutuallyExclusive("for", other)
	}
	a.projectFlags(cmd)
	return cmd
}

func (a *app) printLedger(entries []api.LedgerEntry) {
	tableOf(a, entries, "The ledger has no decisions.", "WHEN (UTC)|PLAN|KIND|PRINCIPAL|BY|CAPABILITY|MODEL|EFFECT|WHY", func(e api.LedgerEntry) []string {
		if e.Kind == policy.Frozen || e.Kind == policy.Unfrozen {
			e.PlanID = ""
		}
		return []string{e.At.Format(time.DateTime), orDash(fmt.Sprintf("%.12s", e.PlanID)), string(e.Kind), string(e.Principal), e.By, string(e.Capability), e.Model, string(e.Effect), e.Reason}
	})
}

func (a *app) printScorecard(card *api.Scorecard) {
	tableOf(a, card.Groups, "The ledger has no decisions.", "GROUP|DECISIONS|ALLOWED|FOR REVIEW|DENIED", func(g api.ScorecardGroup) []string {
		percent := func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
		return []string{g.Key, strconv.Itoa(g.Total), percent(g.AcceptanceRate), percent(g.ReviewRate), percent(g.DenialRate)}
	})
	if v := card.Verified; v != nil {
		a.printf("\nverify_after: %d passed, %d failed\n", v.Passed, v.Failed)
	}
}

func (a *app) printCustody(c *api.Custody) {
	if !c.Resolved {
		a.printf("No model, table, run or plan is known as %s.\n", printable(c.Subject))
		return
	}
	a.printLedger(c.Decisions.Entries)
	a.printf("\n")
	tableOf(a, c.Runs.Runs, "No run has written it.", "RUN|STATUS|TRIGGER|BY", func(run api.CustodyRun) []string {
		return []string{run.RunID, run.Status, run.Trigger, orDash(run.By)}
	})
	for _, v := range c.Verified.Entries {
		a.printf("After %s: %s\n", v.RunID, printable(v.Reason))
	}
	if c.Plan.ID != "" {
		a.printf("\nLast plan: %.12s\n", c.Plan.ID)
	}
	if c.Reach.Total > 0 {
		a.printf("\nDownstream: %s\n", printable(someOf(c.Reach.Transitive)))
	}
}
