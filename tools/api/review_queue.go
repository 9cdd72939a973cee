package api

import (
	"cmp"
	"slices"
	"time"

	"rocky/exec/policy"
	"rocky/parse/config"
	"rocky/tools/driver"
)

// ReviewQueue is the document of `rocky review --queue`.
type ReviewQueue struct {
	Envelope
	Ranking string `json:"ranking"`
	Total   int    `json:"total"`
	// Excluded counts the calls for review that have no stored plan to approve.
	Excluded int             `json:"excluded_non_plan_rows"`
	Pending  []PendingReview `json:"pending"`
}

// PendingReview is one model of a plan that waits.
type PendingReview struct {
	LedgerEntry
	BlastRadius    *int    `json:"blast_radius,omitempty"`
	Weight         int     `json:"classification_weight"`
	Staleness      int64   `json:"staleness_seconds"`
	Score          float64 `json:"score"`
	ApproveCommand string  `json:"approve_command"`
}

const queueRanking = "(1 + blast_radius) × classification_weight × (1 + whole hours waited)"

// ListReviews returns what waits for a human, the most pressing first.
func ListReviews(options Options) (*ReviewQueue, error) {
	return withLedger(options, func(g *gate, entries []policy.Entry) (*ReviewQueue, error) { return g.queue(entries, time.Now()), nil })
}

func (g *gate) queue(entries []policy.Entry, now time.Time) *ReviewQueue {
	queue := &ReviewQueue{Envelope: envelope("review_queue"), Ranking: queueRanking, Pending: []PendingReview{}}
	stored, waiting := map[string]bool{}, map[string]policy.Entry{}
	for _, file := range driver.ListPlans(g.project.Root) {
		stored[file.ID] = true
	}
	for _, entry := range entries {
		_, approved := g.Approvals[entry.Plan]
		_, known := waiting[entry.Plan]
		switch effect := policy.Strictest(entry.Decisions).Effect; {
		case entry.Decisions == nil || approved:
		case effect == config.Allow:
			delete(waiting, entry.Plan)
		case effect == config.RequireReview && !stored[entry.Plan]:
			queue.Excluded++
		case effect == config.RequireReview && !known:
			waiting[entry.Plan] = entry
		}
	}
	for _, entry := range waiting {
		waited := now.Sub(entry.At)
		for i, row := range ledgerRows(entry) {
			if row.Effect != config.RequireReview {
				continue
			}
			weight := cmp.Or(map[config.Capability]int{config.ValueChange: 2, config.AdditiveChange: 1}[row.Capability], 3)
			reach := entry.Decisions[i].Reachable
			score := (1 + *cmp.Or(reach, new(0))) * weight * (1 + int(waited.Hours()))
			queue.Pending = append(queue.Pending, PendingReview{row, reach, weight, int64(waited.Seconds()), float64(score), approveCommand(entry.Plan)})
		}
	}
	slices.SortFunc(queue.Pending, func(a, b PendingReview) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Ref, b.Ref)) })
	queue.Total = len(queue.Pending)
	return queue
}
