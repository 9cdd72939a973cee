package api

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"rocky/exec"
	"rocky/exec/policy"
	"rocky/exec/state"
	"rocky/parse/config"
)

// Brief is the document of `rocky brief`: what happened in a window, and what waits for a human.
type Brief struct {
	Envelope
	Generated   time.Time `json:"generated_at"`
	Mode        string    `json:"since_mode"`
	Since       time.Time `json:"since_timestamp,omitzero"`
	Escalations struct {
		Section
		Total   int             `json:"total"`
		Ranking string          `json:"ranking"`
		Pending []PendingReview `json:"pending"`
	} `json:"escalations"`
	Activity struct {
		Section
		EffectCounts
		ByPrincipal []PrincipalActivity `json:"by_principal"`
		Decisions   []LedgerEntry       `json:"decisions"`
	} `json:"agent_activity"`
	Autonomy struct {
		Section
		Freezes  []policy.Freeze `json:"active_freezes"`
		Degraded []SpentRule     `json:"degraded_rules"`
	} `json:"autonomy"`
	Runs      BriefRuns      `json:"runs"`
	Scheduler BriefScheduler `json:"scheduler"`
	Quality   struct {
		Section
		Models []RowCount `json:"models"`
	} `json:"quality"`
	Cost struct {
		Section
		Runs       int       `json:"run_count"`
		DurationMS int64     `json:"total_duration_ms"`
		PerRun     []RunCost `json:"per_run"`
	} `json:"cost"`
	Drift struct {
		Section
		Events []struct{} `json:"events"`
	} `json:"drift"`
	Freshness struct {
		Section
		Models []struct{} `json:"models"`
	} `json:"freshness"`
}

// PrincipalActivity counts the decisions on one principal.
type PrincipalActivity struct {
	Principal config.Principal `json:"principal"`
	EffectCounts
}

// SpentRule is one that asks for review, as its autonomy_budget is spent.
type SpentRule struct {
	Rule     int    `json:"rule_id"`
	Failures int    `json:"failures"`
	Limit    int    `json:"limit"`
	Window   string `json:"window"`
}

// BriefRuns counts runs, and lists those that did not succeed.
type BriefRuns struct {
	Section
	Total     int           `json:"total"`
	Succeeded int           `json:"succeeded"`
	Partial   int           `json:"partial_failure"`
	Failed    int           `json:"failed"`
	Attention []TroubledRun `json:"attention"`
}

// TroubledRun is one that failed, in whole or in part.
type TroubledRun struct {
	CustodyRun
	Models []PastModel `json:"failed_models"`
}

// RowCount is the last that a check took of a model.
type RowCount struct {
	Model    string    `json:"model_name"`
	Rows     int64     `json:"row_count"`
	RunID    string    `json:"run_id"`
	Observed time.Time `json:"observed_at"`
}

// RunCost is how long a run took.
type RunCost struct {
	RunID      string `json:"run_id"`
	DurationMS int64  `json:"duration_ms"`
}

// BriefScheduler is how the schedules stand.
type BriefScheduler struct {
	Section
	Scheduled int             `json:"scheduled_pipelines"`
	Paused    []string        `json:"paused"`
	Failing   []FailureStreak `json:"consecutive_failures"`
	Runs      int             `json:"runs_in_window"`
	Failed    int             `json:"failed_in_window"`
	Incidents int             `json:"incident_count"`
	Latest    string          `json:"latest_incident,omitempty"`
}

// FailureStreak is a pipeline whose last runs failed.
type FailureStreak struct {
	Pipeline string `json:"pipeline"`
	Failures int    `json:"consecutive_failures"`
}

// WriteBrief covers the last 24h or 7d, or else the time since the last brief that was marked as read.
func WriteBrief(ctx context.Context, options Options, since string, markRead bool) (*Brief, error) {
	b := &Brief{Envelope: envelope("brief"), Generated: time.Now().UTC(), Mode: cmp.Or(since, "last")}
	if err := invalid(config.Choose("since", b.Mode, []string{"last", "24h", "7d"})); err != nil {
		return nil, err
	}
	return withLedger(options, func(g *gate, entries []policy.Entry) (*Brief, error) {
		if b.Since = g.project.Ledger().LastBrief(); b.Mode != "last" {
			b.Since, _ = windowStart(b.Mode) // it is one of the choices
		}
		runs, err := pastRuns(options, time.Time{})
		runs = only(runs, func(run state.Run) bool {
			return run.Status != state.Running && !cmp.Or(run.Finished, run.Started).Before(b.Since)
		})
		b.addLedger(g, entries)
		if b.addRuns(runs); err != nil {
			b.Runs.Section = unavailable(err.Error())
		}
		b.Scheduler = briefScheduler(ctx, newScheduler(options, g.project.Root, g.project.Config), runs)
		b.Drift.Section, b.Drift.Events = unavailable("drift is not recorded; `rocky drift` measures it"), []struct{}{}
		b.Freshness.Section, b.Freshness.Models = unavailable("ages are not recorded; `rocky freshness` measures them"), []struct{}{}
		if markRead && b.Mode == "last" {
			defer g.project.HideStore()
			return b, g.project.Ledger().MarkBrief(b.Generated)
		}
		return b, nil
	})
}

func (b *Brief) addLedger(g *gate, entries []policy.Entry) {
	queue, waiting := g.queue(entries, b.Generated), &b.Escalations
	waiting.Section, waiting.Total, waiting.Ranking, waiting.Pending = section(queue.Total, "nothing waits for review"), queue.Total, queue.Ranking, queue.Pending

	rows, activity := decisionsIn(entriesSince(entries, b.Since)), &b.Activity
	activity.Section, activity.EffectCounts = section(len(rows), "no decision was made"), countEffects(rows)
	activity.ByPrincipal = mapAll(groupDecisions(rows, "principal"), func(group ScorecardGroup) PrincipalActivity {
		return PrincipalActivity{config.Principal(group.Key), group.EffectCounts}
	})
	activity.Decisions = only(rows, func(row LedgerEntry) bool { return row.Principal == config.Agent || row.Effect != config.Allow })

	autonomy := &b.Autonomy
	autonomy.Freezes, autonomy.Degraded = append([]policy.Freeze{}, g.Freezes...), []SpentRule{}
	for n := 0; g.Policy != nil && n < len(g.Policy.Rules); n++ {
		if budget := g.Policy.Rules[n].Budget; g.Spent(n) {
			autonomy.Degraded = append(autonomy.Degraded, SpentRule{n, g.Failures[n], budget.Failures, budget.Window})
		}
	}
	autonomy.Section = section(len(autonomy.Freezes)+len(autonomy.Degraded), "no freeze holds, and no budget is spent")
}

// addRuns takes the newest first.
func (b *Brief) addRuns(runs []state.Run) {
	b.Runs = BriefRuns{Section: section(len(runs), "nothing ran"), Total: len(runs), Attention: []TroubledRun{}}
	b.Cost.Section, b.Cost.Runs, b.Cost.PerRun, b.Quality.Models = b.Runs.Section, len(runs), []RunCost{}, []RowCount{}
	counted := map[string]bool{}
	for _, run := range runs {
		*cmp.Or(map[string]*int{Success: &b.Runs.Succeeded, PartialFailure: &b.Runs.Partial}[run.Status], &b.Runs.Failed)++
		if run.Status != Success {
			failed := only(run.Models, func(m state.Model) bool { return m.Status == exec.Failed.String() })
			b.Runs.Attention = append(b.Runs.Attention, TroubledRun{custodyRun(run, ""), mapAll(failed, pastModel)})
		}
		took := max(0, run.Finished.Sub(run.Started).Milliseconds())
		b.Cost.DurationMS, b.Cost.PerRun = b.Cost.DurationMS+took, append(b.Cost.PerRun, RunCost{run.ID, took})
		for _, m := range run.Models {
			if m.Total != nil && !counted[m.Name] {
				counted[m.Name], b.Quality.Models = true, append(b.Quality.Models, RowCount{m.Name, *m.Total, run.ID, run.Finished})
			}
		}
	}
	b.Quality.Section = section(len(counted), "no check counted rows")
}

func briefScheduler(ctx context.Context, s *scheduler, runs []state.Run) BriefScheduler {
	runs = only(runs, func(run state.Run) bool { return isScheduled(run.Trigger) })
	b := BriefScheduler{Paused: []string{}, Failing: []FailureStreak{}, Runs: len(runs), Failed: len(only(runs, func(run state.Run) bool { return run.Status != Success }))}
	status, unread := s.status(ctx)
	incidents, err := s.store.Incidents()
	if err := cmp.Or(unread, err); err != nil {
		b.Section = unavailable(err.Error())
		return b
	}
	b.Section, b.Scheduled, b.Incidents = section(len(status.Pipelines)+len(runs), "no pipeline has a schedule"), status.Counts.Scheduled, len(incidents)
	for _, p := range status.Pipelines {
		if p.Paused {
			b.Paused = append(b.Paused, p.Pipeline)
		}
		if p.Failures > 0 {
			b.Failing = append(b.Failing, FailureStreak{p.Pipeline, p.Failures})
		}
	}
	if len(incidents) > 0 {
		latest, _ := filepath.Rel(s.root, slices.Max(incidents)) // it is under the root
		b.Latest = filepath.ToSlash(latest)
	}
	return b
}
