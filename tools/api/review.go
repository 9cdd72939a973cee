package api

import (
	"cmp"
	"slices"
	"time"

	"rocky/exec/policy"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// Review is the document of `rocky review PLAN`.
type Review struct {
	Envelope
	PlanID string `json:"plan_id"`
	// Base is the warehouse, whose tables the plan is compared with.
	Base     string          `json:"base_ref"`
	Approved bool            `json:"approved"`
	Recorded bool            `json:"marker_written"`
	Message  string          `json:"message"`
	Changes  []ReviewFinding `json:"breaking_changes"`
	policy.Verdict
	Decisions []policy.Decision `json:"decisions"`

	// Plan is for showing it as text. [ShowPlan] gives it as a document.
	Plan *PlanResult `json:"-"`
}

// ReviewFinding is one change to a table's shape.
type ReviewFinding struct {
	Severity string `json:"severity"`
	// Change has kind and model, and then the fields of its kind.
	Change map[string]any `json:"change"`
}

// reviewed is a stored plan as the gate sees it.
type reviewed struct {
	*gate
	saved     *driver.SavedPlan
	decisions []policy.Decision
	verdict   policy.Verdict
}

func (g *gate) review(id string) (*reviewed, error) {
	saved, err := driver.ReadPlan(g.project.Root, id)
	if err != nil {
		return nil, NotFound{"plan", err}
	}
	r := &reviewed{gate: g, saved: saved, decisions: []policy.Decision{}}
	if proposal, err := g.proposalOf(saved); err != nil {
		r.verdict = policy.Verdict{Effect: config.Deny, Reason: err.Error()}
	} else {
		r.decisions = g.Weigh(proposal, g.actor)
		r.verdict = policy.Strictest(r.decisions).Verdict
	}
	return r, nil
}

func (r *reviewed) findings() []ReviewFinding {
	findings := []ReviewFinding{}
	for i := range r.saved.Steps {
		step := &r.saved.Steps[i]
		note := func(breaks bool, kind string, fields map[string]any) {
			fields["kind"], fields["model"] = kind, step.Query.Main.Model
			findings = append(findings, ReviewFinding{map[bool]string{true: "breaking", false: "info"}[breaks], fields})
		}
		if step.Drop {
			note(true, "model_removed", map[string]any{})
		} else if step.Existing == plan.Nothing && step.Kind != plan.Nothing {
			note(false, "model_added", map[string]any{})
		}
		for _, c := range step.Reshapes {
			switch breaks := r.project.Breaks(c); c.Kind {
			case plan.Added:
				note(breaks, "column_added", map[string]any{"column": c.Name, "data_type": c.To, "nullable": true})
			case plan.Removed:
				note(breaks, "column_dropped", map[string]any{"column": c.Name, "data_type": c.From})
			case plan.Retyped:
				note(breaks, "column_type_changed", map[string]any{"column": c.Name, "old_type": c.From, "new_type": c.To, "narrowing": breaks})
			}
		}
	}
	return findings
}

// ReviewPlan shows what a stored plan changes and what the policy says of it. With approve it also records a human's consent.
func ReviewPlan(options Options, id string, approve bool) (*Review, error) {
	return withGate(options, func(g *gate) (*Review, error) {
		r, err := g.review(id)
		if err != nil {
			return nil, err
		}
		result := &Review{Envelope: envelope("review"), PlanID: r.saved.ID(), Base: r.saved.Warehouse, Changes: r.findings(), Verdict: r.verdict, Decisions: r.decisions, Plan: describePlan(r.saved, nil)}
		if _, result.Approved = g.Approvals[result.PlanID]; approve {
			if err := r.approve(); err != nil {
				return nil, err
			}
			result.Recorded, result.Approved = !result.Approved, true
		}
		switch {
		case result.Effect == config.Deny:
			result.Message = "The plan is denied: " + result.Reason
		case result.Approved:
			result.Message = "The plan is approved. To run it: rocky apply " + result.PlanID[:12]
		case result.Effect == config.RequireReview:
			result.Message = "The plan needs review. To approve it: " + approveCommand(result.PlanID)
		default:
			result.Message = "The plan needs no review."
		}
		return result, nil
	})
}

func (r *reviewed) approve() error {
	if err := r.needHuman("approve a plan"); err != nil {
		return err
	}
	if r.verdict.Effect == config.Deny {
		_, unjudged := r.proposalOf(r.saved)
		return cmp.Or(unjudged, refusal(r.decisions, ""))
	}
	if _, approved := r.Approvals[r.saved.ID()]; approved {
		return nil
	}
	return r.record(policy.Entry{Kind: policy.Approved, Verb: verbOf(r.saved.Kind), Plan: r.saved.ID()})
}

// ReviewStatus is the document of `rocky review PLAN --status`.
type ReviewStatus struct {
	Envelope
	PlanID     string           `json:"plan_id"`
	Kind       driver.PlanKind  `json:"kind"`
	Reviewed   bool             `json:"reviewed"`
	ReviewedAt time.Time        `json:"reviewed_at,omitzero"`
	Approver   *policy.Identity `json:"approver,omitempty"`
	Breaking   int              `json:"breaking_change_count"`
	// ProductID and SpecDigest are set if the plan builds exactly one product.
	ProductID  string `json:"product_id,omitempty"`
	SpecDigest string `json:"spec_digest,omitempty"`
	// Verdict is the policy's, whether or not the plan is approved.
	policy.Verdict
}

// ShowReview says whether a plan is approved, and whether it has to be. It writes nothing.
func ShowReview(options Options, id string) (*ReviewStatus, error) {
	return withGate(options, func(g *gate) (*ReviewStatus, error) {
		r, err := g.review(id)
		if err != nil {
			return nil, err
		}
		status := &ReviewStatus{Envelope: envelope("review_status"), PlanID: r.saved.ID(), Kind: r.saved.Kind, Verdict: r.verdict}
		status.Breaking = len(slices.DeleteFunc(r.findings(), func(f ReviewFinding) bool { return f.Severity != "breaking" }))
		if approval, approved := g.Approvals[status.PlanID]; approved {
			status.Reviewed, status.ReviewedAt, status.Approver = true, approval.At, &approval.By
		}
		if proposal := r.saved.Proposal; proposal != nil && len(proposal.Specs) == 1 {
			for name, digest := range proposal.Specs {
				status.ProductID, status.SpecDigest = productID(name), digest
			}
		}
		return status, nil
	})
}
