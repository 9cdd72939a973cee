package api

import (
	"context"
	"fmt"
	"slices"

	"rocky/artifacts/diag"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/policy"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// This file takes plans and runs through the gate.

func verbOf(kind driver.PlanKind) config.Capability {
	return map[driver.PlanKind]config.Capability{
		driver.RunPlan: config.MayApply, driver.BackfillPlan: config.MayBackfill, driver.PromotePlan: config.MayPromote, driver.OrphansPlan: config.MayCollect,
	}[kind]
}

// proposePlan gives a plan that is about to be stored its proposal, unless nothing could ask for one.
func (g *gate) proposePlan(ctx context.Context, build *driver.Build, warehouse adapter.Warehouse, steps []plan.Step, saved *driver.SavedPlan) (err error) {
	specs := specsBuiltBy(g.project, steps)
	if g.isIdle() && g.actor == config.Human && len(specs) == 0 {
		return nil
	}
	if saved.Proposal, err = g.propose(ctx, build, warehouse, verbOf(saved.Kind), steps, saved.Sources.Names); err != nil {
		return err
	}
	saved.Proposal.Specs = specs
	asking := *saved.Proposal
	if asking.Verb = config.MayPropose; policy.Strictest(g.Weigh(&asking, g.actor)).Effect == config.Deny {
		return g.admit(&asking, "", "")
	}
	return nil
}

// foresee says what awaits a plan that was just stored, and queues it if that is a review.
func (g *gate) foresee(saved *driver.SavedPlan) (*policy.Verdict, error) {
	if g.isIdle() {
		return nil, nil
	}
	decisions := g.Weigh(saved.Proposal, g.actor)
	verdict := policy.Strictest(decisions).Verdict
	if verdict.Effect != config.RequireReview {
		return &verdict, nil
	}
	return &verdict, g.record(policy.Entry{Kind: policy.Proposed, Verb: saved.Proposal.Verb, Plan: saved.ID(), Decisions: decisions})
}

// proposalOf returns that of a stored plan. One that has none can only be judged by the names of its models.
func (g *gate) proposalOf(saved *driver.SavedPlan) (*policy.Proposal, error) {
	if saved.Proposal != nil {
		return saved.Proposal, nil
	}
	if g.Policy != nil || slices.ContainsFunc(g.Freezes, func(f policy.Freeze) bool { return f.Principal == g.actor && !f.GoesByName() }) {
		return nil, Refused{"policy_denied", fmt.Errorf("the plan %.12s was made before the policy or the freeze, which cannot judge it; make it again", saved.ID())}
	}
	names := mapAll(saved.Steps, func(step driver.SavedStep) string { return step.Query.Main.Model })
	return &policy.Proposal{Author: config.Human, Verb: verbOf(saved.Kind), Subjects: byName(append(names, saved.Sources.Names...), "")}, nil
}

// admitted is a write that the gate has let through.
type admitted struct {
	*gate
	proposal *policy.Proposal
	planID   string
}

// admitPlan does not touch the warehouse.
func (r *run) admitPlan(saved *driver.SavedPlan) error {
	g, err := newGate(r.build.Project)
	if err != nil {
		return err
	}
	proposal, err := g.proposalOf(saved)
	if err != nil {
		return err
	}
	if err := expectSpec(g.project, proposal, r.ExpectSpecDigest); err != nil {
		return err
	}
	r.admitted = &admitted{g, proposal, saved.ID()}
	return g.admit(proposal, saved.ID(), r.result.RunID)
}

// admitRun reads the warehouse's columns, to tell the kind of each change.
func (r *run) admitRun(ctx context.Context, selected plan.Selection) error {
	g, err := newGate(r.build.Project)
	if err != nil || g.isIdle() {
		return err
	}
	r.admitted = &admitted{gate: g}
	err = r.build.WithWarehouse(ctx, driver.Read, func(warehouse adapter.Warehouse) (err error) {
		r.admitted.proposal, err = g.propose(ctx, r.build, warehouse, config.MayApply, r.build.Building(selected), r.around.Sources.Names)
		return err
	})
	if err != nil {
		return err
	}
	if r.build.Options.WithSeed {
		r.admitted.proposal.Subjects = append(r.admitted.proposal.Subjects, byName([]string{anyTable}, config.BreakingChange)...)
	}
	return g.admit(r.admitted.proposal, "", r.result.RunID)
}

// verifyAfter fails the run unless each model that it wrote has passed the checks that its rules name.
func (r *run) verifyAfter(outcomes []exec.Outcome) error {
	a := r.admitted
	if a == nil || a.Policy == nil {
		return nil
	}
	entry := policy.Entry{Kind: policy.Verified, Principal: a.actor, Verb: a.proposal.Verb, Plan: a.planID, Run: r.result.RunID}
	if a.proposal.Author == config.Agent {
		entry.Principal = config.Agent
	}
	steps, tried := r.emitted.Plan.Steps, map[string]int{}
	for i := range outcomes {
		if status := outcomes[i].Status; status == exec.Built || status == exec.Failed {
			tried[steps[i].Query.Main.Model] = i
		}
	}
	for _, subject := range a.proposal.Subjects {
		i, ran := tried[subject.Model]
		if !ran {
			continue
		}
		for _, check := range a.ChecksAfter(policy.Request{Principal: entry.Principal, Verb: entry.Verb, Subject: subject}) {
			if !slices.Contains(entry.Checks, check) {
				entry.Checks = append(entry.Checks, check)
			}
			if passed(&steps[i], &outcomes[i], check) {
				continue
			}
			if entry.Failed = append(entry.Failed, policy.FailedCheck{Check: check, Subject: subject}); outcomes[i].Status == exec.Built {
				at := r.build.Config.Locate("policy", "rules", "verify_after")
				r.result.fail(diag.New(diag.TestFailed, at, "%q was written, but the check %q of verify_after failed or did not run", subject.Model, check), "unknown")
			}
		}
	}
	if entry.Checks == nil {
		return nil
	}
	return a.record(entry)
}

// passed needs a test with that name or type, and that none such failed.
func passed(step *plan.Step, outcome *exec.Outcome, check string) bool {
	named := func(test plan.Test) bool { return test.Name == check || test.Type == check }
	return outcome.Status == exec.Built && slices.ContainsFunc(step.Tests, named) &&
		!slices.ContainsFunc(outcome.Verdicts, func(v exec.Verdict) bool { return !v.Holds && named(*v.Test) })
}
