package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"rocky/exec/policy"
	"rocky/parse/config"
)

// Audit is the document of `rocky audit`.
type Audit struct {
	Envelope
	Decisions []LedgerEntry `json:"decisions"`
}

// LedgerEntry is a decision on one model, an approval, a freeze or a verification.
type LedgerEntry struct {
	Ref        string            `json:"decision_ref"`
	Kind       policy.Kind       `json:"kind"`
	At         time.Time         `json:"timestamp"`
	PlanID     string            `json:"plan_id"`
	RunID      string            `json:"run_id,omitempty"`
	Principal  config.Principal  `json:"principal"`
	By         string            `json:"by,omitempty"`
	Capability config.Capability `json:"capability"`
	// Model is * for an entry about a whole plan, and the scope for a freeze.
	Model  string        `json:"model"`
	Effect config.Effect `json:"effect"`
	Rule   *int          `json:"rule_id,omitempty"`
	Reason string        `json:"reason"`
}

func ledgerRows(entries ...policy.Entry) []LedgerEntry {
	rows := []LedgerEntry{}
	for _, e := range entries {
		add := func(d policy.Decision) {
			ref := e.At.Format(time.RFC3339Nano) + "|" + cmp.Or(e.Plan, e.Run) + "|" + d.Model
			rows = append(rows, LedgerEntry{ref, e.Kind, e.At, e.Plan, e.Run, d.Principal, e.By.Email, d.Capability, d.Model, d.Effect, d.Rule, d.Reason})
		}
		for _, decision := range e.Decisions {
			add(decision)
		}
		if e.Decisions == nil {
			add(policy.Decision{Model: cmp.Or(e.Scope, "*"), Principal: e.Principal, Capability: cmp.Or(e.Verb, config.MayApply), Verdict: verdictOfAct(&e)})
		}
	}
	return rows
}

func verdictOfAct(e *policy.Entry) policy.Verdict {
	switch {
	case e.Kind == policy.Frozen:
		return policy.Verdict{Effect: config.Deny, Reason: cmp.Or(e.Reason, "frozen")}
	case e.Failed != nil:
		failed := mapAll(e.Failed, func(f policy.FailedCheck) string { return f.Check + " of " + f.Subject.Model })
		return policy.Verdict{Effect: config.Deny, Reason: "verify_after failed: " + strings.Join(failed, ", ")}
	}
	return policy.Verdict{Effect: config.Allow, Reason: cmp.Or(e.Reason, string(e.Kind))}
}

func withLedger[T any](options Options, use func(*gate, []policy.Entry) (*T, error)) (*T, error) {
	return withGate(options, func(g *gate) (*T, error) {
		entries, err := g.project.Ledger().Entries()
		if err != nil {
			return nil, err
		}
		return use(g, entries)
	})
}

// ListDecisions returns the ledger over a window such as 30d, or all of it, the oldest first.
func ListDecisions(options Options, window string) (*Audit, error) {
	start, err := windowStart(window)
	if err != nil {
		return nil, err
	}
	return withLedger(options, func(_ *gate, entries []policy.Entry) (*Audit, error) {
		return &Audit{envelope("audit"), ledgerRows(entriesSince(entries, start)...)}, nil
	})
}

func windowStart(window string) (time.Time, error) {
	if window == "" || window == "all" {
		return time.Time{}, nil
	}
	length, err := config.ParseWindow(window)
	return time.Now().UTC().Add(-length).Truncate(time.Second), invalid(err)
}

func entriesSince(entries []policy.Entry, start time.Time) []policy.Entry {
	return only(entries, func(e policy.Entry) bool { return !e.At.Before(start) })
}

// only never returns nil, so that JSON has a list.
func only[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return !wanted(item) })
}

// Section starts a part of a report, and says whether there was anything to put in it.
type Section struct {
	// Availability is available, no_data, or unavailable for what is not recorded.
	Availability string `json:"availability"`
	Note         string `json:"note,omitempty"`
}

func section(items int, ifNone string) Section {
	if items == 0 {
		return Section{"no_data", ifNone}
	}
	return Section{Availability: "available"}
}

func unavailable(why string) Section { return Section{"unavailable", why} }

// EffectCounts counts decisions.
type EffectCounts struct {
	Total  int `json:"total"`
	Allow  int `json:"allow"`
	Review int `json:"require_review"`
	Deny   int `json:"deny"`
}

func countEffects(rows []LedgerEntry) (c EffectCounts) {
	for _, row := range rows {
		*[]*int{&c.Allow, &c.Review, &c.Deny}[max(0, policy.Strictness(row.Effect))]++
	}
	c.Total = len(rows)
	return c
}

// decisionsIn counts a plan's call for review once, however often it was made.
func decisionsIn(entries []policy.Entry) []LedgerEntry {
	asked := map[[2]string]bool{}
	return only(ledgerRows(entries...), func(row LedgerEntry) bool {
		if key := [2]string{row.PlanID, row.Model}; row.Effect == config.RequireReview && row.PlanID != "" {
			defer func() { asked[key] = true }()
			return !asked[key]
		}
		return row.Kind == policy.Decided
	})
}

// Scorecard is the document of `rocky audit --scorecard`.
type Scorecard struct {
	Envelope
	Section
	By          string             `json:"by"`
	Window      string             `json:"window"`
	WindowStart time.Time          `json:"window_start,omitzero"`
	Total       int                `json:"total_decisions"`
	Groups      []ScorecardGroup   `json:"groups"`
	Verified    *VerificationCount `json:"verify_after,omitempty"`
	Unavailable []struct{}         `json:"unavailable_metrics"`
}

// ScorecardGroup is the decisions that share a principal, a rule or a model.
type ScorecardGroup struct {
	Key string `json:"key"`
	EffectCounts
	AcceptanceRate float64  `json:"acceptance_rate"`
	ReviewRate     float64  `json:"review_rate"`
	DenialRate     float64  `json:"denial_rate"`
	Refs           []string `json:"decision_refs"`
}

// VerificationCount is how the checks after writes came out.
type VerificationCount struct {
	Total    int     `json:"total"`
	Passed   int     `json:"passed"`
	Failed   int     `json:"failed"`
	PassRate float64 `json:"pass_rate"`
}

// ScoreDecisions groups the ledger by principal, rule or scope.
func ScoreDecisions(options Options, by, window string) (*Scorecard, error) {
	by, window = cmp.Or(by, "principal"), cmp.Or(window, "all")
	start, err := windowStart(window)
	if err := cmp.Or(err, invalid(config.Choose("by", by, []string{"principal", "rule", "scope"}))); err != nil {
		return nil, err
	}
	return withLedger(options, func(_ *gate, entries []policy.Entry) (*Scorecard, error) {
		entries = entriesSince(entries, start)
		rows := decisionsIn(entries)
		card := &Scorecard{envelope("audit"), section(len(rows), fmt.Sprintf("no decision was made in the window %q", window)), by, window, start, len(rows), groupDecisions(rows, by), nil, []struct{}{}}
		if all := only(entries, func(e policy.Entry) bool { return e.Kind == policy.Verified }); len(all) > 0 {
			passed := len(only(all, func(e policy.Entry) bool { return e.Failed == nil }))
			card.Verified = &VerificationCount{len(all), passed, len(all) - passed, float64(passed) / float64(len(all))}
		}
		return card, nil
	})
}

func groupDecisions(rows []LedgerEntry, by string) []ScorecardGroup {
	grouped := map[string][]LedgerEntry{}
	for _, row := range rows {
		key := map[string]string{"principal": string(row.Principal), "scope": row.Model, "rule": "default"}[by]
		if by == "rule" && row.Rule != nil {
			key = strconv.Itoa(*row.Rule)
		}
		grouped[key] = append(grouped[key], row)
	}
	return mapAll(slices.Sorted(maps.Keys(grouped)), func(key string) ScorecardGroup {
		c := countEffects(grouped[key])
		share := func(part int) float64 { return float64(part) / float64(c.Total) }
		return ScorecardGroup{key, c, share(c.Allow), share(c.Review), share(c.Deny), mapAll(grouped[key], func(row LedgerEntry) string { return row.Ref })}
	})
}
