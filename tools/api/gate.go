package api

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strings"
	"time"

	"rocky/exec/adapter"
	"rocky/exec/policy"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// PrincipalVariable says who acts. It is human unless it is set.
const PrincipalVariable = "ROCKY_PRINCIPAL"

// Refused is the error of something that the policy does not let happen.
type Refused struct {
	// Code is policy_denied, review_required, human_required or spec_mismatch.
	Code string
	error
}

// gate stands before every write to a warehouse.
type gate struct {
	*policy.Judge
	project *driver.Project
	actor   config.Principal
}

func newGate(project *driver.Project) (_ *gate, err error) {
	named, _ := project.Options.LookupEnv()(PrincipalVariable)
	g := &gate{project: project, actor: cmp.Or(config.Principal(named), config.Human)}
	if err := config.Choose(PrincipalVariable, g.actor, config.Principals); err != nil {
		return nil, err
	}
	g.Judge, err = project.Ledger().Judge(project.Config.Policy, time.Now())
	return g, err
}

// withGate lends the gate of a project that is not compiled. It has one ledger, however many warehouses it writes.
func withGate[T any](options Options, use func(*gate) (*T, error)) (*T, error) {
	if project, err := readConfig(options); err == nil && len(project.Adapters) > 1 && options.Pipeline == "" {
		names := project.PipelineNames()
		options.Pipeline = names[max(0, slices.IndexFunc(names, func(name string) bool { return project.Pipelines[name].Type == config.Transformation }))]
	}
	return withSettings(options, func(project *driver.Project) (*T, error) {
		g, err := newGate(project)
		if err != nil {
			return nil, err
		}
		return use(g)
	})
}

// isIdle reports that there is nothing to judge by, so that a write costs no more and leaves no entry.
func (g *gate) isIdle() bool { return g.Policy == nil && len(g.Freezes) == 0 }

func (g *gate) record(entry policy.Entry) error {
	defer g.project.HideStore()
	entry.At, entry.Principal, entry.By = cmp.Or(entry.At, time.Now()), cmp.Or(entry.Principal, g.actor), identity(g.project.Root)
	return g.project.Ledger().Append(entry)
}

// identity is git's, or else the system's.
func identity(root string) policy.Identity {
	git := func(key string) string {
		value, _ := exec.Command("git", "-C", root, "config", key).Output() // it may not be set, or installed
		return strings.TrimSpace(string(value))
	}
	who := policy.Identity{Name: git("user.name"), Email: git("user.email"), Source: "local"}
	who.Host, _ = os.Hostname()
	if account, err := user.Current(); err == nil {
		who.Email = cmp.Or(who.Email, account.Username+"@"+who.Host)
	}
	return who
}

func (g *gate) needHuman(to string) error {
	if g.actor != config.Human {
		return Refused{"human_required", fmt.Errorf("only a human can %s, and the principal is %s", to, g.actor)}
	}
	return nil
}

// admit records the decision on a write, and refuses one that may not happen or cannot be recorded.
// planID is empty for a write that has no stored plan, which nobody can approve.
func (g *gate) admit(proposal *policy.Proposal, planID, runID string) error {
	if g.isIdle() || len(proposal.Subjects) == 0 {
		return nil
	}
	decisions := g.Weigh(proposal, g.actor)
	if approval, approved := g.Approvals[planID]; approved {
		for i := range decisions {
			if d := &decisions[i]; d.Effect == config.RequireReview {
				d.Effect, d.Reason = config.Allow, d.Reason+"; approved by "+approval.By.Email
			}
		}
	}
	if err := g.record(policy.Entry{Kind: policy.Decided, Verb: proposal.Verb, Plan: planID, Run: runID, Decisions: decisions}); err != nil {
		return err
	}
	return refusal(decisions, planID)
}

func refusal(decisions []policy.Decision, planID string) error {
	worst := policy.Strictest(decisions)
	what := fmt.Sprintf("%s of %q by %s", worst.Capability, worst.Model, map[config.Principal]string{config.Human: "a human", config.Agent: "an agent"}[worst.Principal])
	if alike := len(slices.DeleteFunc(slices.Clone(decisions), func(d policy.Decision) bool { return d.Effect != worst.Effect })); alike > 1 {
		what += fmt.Sprintf(", and %d more,", alike-1)
	}
	switch {
	case worst.Effect == config.Deny:
		return Refused{"policy_denied", fmt.Errorf("%s is denied (%s)", what, worst.Reason)}
	case worst.Effect == config.RequireReview && planID != "":
		return Refused{"review_required", fmt.Errorf("%s needs review (%s); have a human run `%s`", what, worst.Reason, approveCommand(planID))}
	case worst.Effect == config.RequireReview:
		return Refused{"review_required", fmt.Errorf("%s needs review (%s), and only a stored plan can be approved; see `rocky plan`", what, worst.Reason)}
	}
	return nil
}

func approveCommand(planID string) string { return fmt.Sprintf("rocky review %.12s --approve", planID) }

// propose describes some steps, and the tables that are loaded from files before them.
func (g *gate) propose(ctx context.Context, build *driver.Build, warehouse adapter.Warehouse, verb config.Capability, steps []plan.Step, loaded []string) (*policy.Proposal, error) {
	subjects, err := build.Subjects(ctx, warehouse, steps)
	subjects = append(subjects, byName(loaded, config.ValueChange)...)
	if len(subjects) == 0 && slices.ContainsFunc(build.Running(), func(p *config.Pipeline) bool { return len(p.Hooks.Before)+len(p.Hooks.After) > 0 }) {
		subjects = byName([]string{anyTable}, config.ValueChange)
	}
	return &policy.Proposal{Author: g.actor, Verb: verb, Subjects: subjects}, err
}

// anyTable names what SQL of the user's own may write.
const anyTable = "*"

// byName describes tables of which nothing else is known.
func byName(names []string, change config.Capability) []policy.Subject {
	return mapAll(names, func(name string) policy.Subject { return policy.Subject{Model: name, Change: change} })
}

// admitTables gates a command that writes tables with no plan, and may give them any columns.
func admitTables(project *driver.Project, names []string) error {
	g, err := newGate(project)
	if err != nil {
		return err
	}
	return g.admit(&policy.Proposal{Author: g.actor, Verb: config.MayApply, Subjects: byName(names, config.BreakingChange)}, "", "")
}

// admitAnything gates SQL that could write any model's table, or any other.
func admitAnything(ctx context.Context, project *driver.Project) error {
	g, err := newGate(project)
	if err != nil || g.isIdle() {
		return err
	}
	_, err = withProject(ctx, project, graphAndSeeds, func(build *driver.Build) (*gate, error) {
		attributes, subjects := build.Attributes(), byName([]string{anyTable}, config.BreakingChange)
		for model, m := range build.Models {
			subjects = append(subjects, policy.Subject{Model: m.Name, Change: config.BreakingChange, Attributes: attributes(int32(model))})
		}
		return nil, g.admit(&policy.Proposal{Author: g.actor, Verb: config.MayApply, Subjects: subjects}, "", "")
	})
	return err
}
