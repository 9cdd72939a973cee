package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"rocky/exec"
	"rocky/exec/policy"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/driver"
)

// Custody is the document of `rocky audit --for`: who proposed and approved a change, which runs made it, and what reads it.
type Custody struct {
	Envelope
	Subject string `json:"subject"`
	// Kind is model, run or plan.
	Kind      string `json:"subject_kind"`
	Resolved  bool   `json:"resolved"`
	Decisions struct {
		Section
		Total   int           `json:"total"`
		Entries []LedgerEntry `json:"entries"`
	} `json:"decisions"`
	Plan CustodyPlan `json:"plan"`
	Runs struct {
		Section
		Total int          `json:"total"`
		Runs  []CustodyRun `json:"runs"`
	} `json:"runs"`
	Verified struct {
		Section
		Total   int              `json:"total"`
		Entries []ChecksAfterRun `json:"entries"`
	} `json:"verify_after"`
	Reach struct {
		Section
		Model      string   `json:"model,omitempty"`
		Total      int      `json:"total"`
		Direct     []string `json:"direct"`
		Transitive []string `json:"transitive"`
	} `json:"blast_radius"`
}

// CustodyPlan is the last stored plan that the subject was part of.
type CustodyPlan struct {
	Section
	ID        string           `json:"plan_id,omitempty"`
	Kind      driver.PlanKind  `json:"kind,omitempty"`
	Author    config.Principal `json:"principal,omitempty"`
	HasDetail bool             `json:"diff_available"`
	Changes   []PlannedChange  `json:"changes"`
}

// PlannedChange is the kind of change that a plan makes to a model.
type PlannedChange struct {
	Model      string            `json:"model"`
	Capability config.Capability `json:"capability"`
}

// CustodyRun is one that wrote the subject, or tried to.
type CustodyRun struct {
	RunID    string    `json:"run_id"`
	Status   string    `json:"status"`
	Trigger  string    `json:"trigger"`
	Started  time.Time `json:"started_at"`
	Finished time.Time `json:"finished_at"`
	By       string    `json:"triggering_identity,omitempty"`
}

// ChecksAfterRun is how the checks of verify_after came out for one run.
type ChecksAfterRun struct {
	At     time.Time `json:"timestamp"`
	PlanID string    `json:"plan_id"`
	RunID  string    `json:"run_id"`
	Checks []string  `json:"checks"`
	Passed bool      `json:"passed"`
	Reason string    `json:"reason"`
}

// TraceCustody takes a model, its table, a run's ID or a plan's.
func TraceCustody(ctx context.Context, options Options, subject string) (*Custody, error) {
	return withLedger(options, func(g *gate, entries []policy.Entry) (*Custody, error) {
		runs, err := pastRuns(options, time.Time{})
		if err != nil {
			return nil, err
		}
		c := &Custody{Envelope: envelope("audit"), Subject: subject, Kind: "model"}
		c.Reach.Section, c.Reach.Direct, c.Reach.Transitive = section(0, "the subject is no model of the project"), []string{}, []string{}
		var planID string
		var isRow func(LedgerEntry) bool
		if saved, err := driver.ReadPlan(g.project.Root, subject); err == nil {
			c.Kind, planID, isRow = "plan", saved.ID(), func(row LedgerEntry) bool { return row.PlanID == saved.ID() }
			runs = only(runs, func(run state.Run) bool { return run.Plan == planID })
		} else if i := slices.IndexFunc(runs, func(run state.Run) bool { return run.ID == subject }); i >= 0 {
			c.Kind, runs, isRow = "run", runs[i:i+1], func(row LedgerEntry) bool { return row.RunID == subject }
		} else {
			name := c.findModel(ctx, g.project, runs)
			isRow = func(row LedgerEntry) bool {
				return ident.EqualFold(row.Model, name) || row.PlanID == subject || row.RunID == subject
			}
			runs = only(runs, func(run state.Run) bool {
				return slices.ContainsFunc(run.Models, func(m state.Model) bool {
					return ident.EqualFold(m.Name, name) && (m.Status == exec.Built.String() || m.Status == exec.Failed.String())
				})
			})
		}
		c.gather(entries, isRow, runs)
		plans := mapAll(runs, func(run state.Run) string { return run.Plan })
		for _, row := range c.Decisions.Entries {
			planID = cmp.Or(row.PlanID, planID)
		}
		c.Plan = custodyPlan(g.project.Root, append([]string{planID}, plans...))
		c.Resolved = c.Kind != "model" || c.Reach.Model != "" || c.Decisions.Total+c.Runs.Total > 0
		return c, ctx.Err()
	})
}

// findModel fills in what reads the subject, and returns its name as a model.
func (c *Custody) findModel(ctx context.Context, project *driver.Project, runs []state.Run) string {
	name := c.Subject
	for _, run := range slices.Backward(runs) {
		if i := slices.IndexFunc(run.Models, func(m state.Model) bool { return namesTable(c.Subject, m.Target) }); i >= 0 {
			name = run.Models[i].Name
		}
	}
	_, err := withProject(ctx, project, graphAndSeeds, func(build *driver.Build) (*Custody, error) {
		model, found := build.Named(c.Subject)
		for i := 0; !found && i < len(build.Models); i++ {
			model, found = int32(i), namesTable(c.Subject, build.Models[i].Target.String())
		}
		if !found {
			return nil, nil
		}
		name, c.Reach.Direct = build.Models[model].Name, modelNames(build, build.Graph.Children(model))
		reach := &build.Downstream()[model]
		for other, m := range build.Models {
			if reach.Bit(other) == 1 {
				c.Reach.Transitive = append(c.Reach.Transitive, m.Name)
			}
		}
		c.Reach.Section, c.Reach.Model, c.Reach.Total = section(1, ""), name, len(c.Reach.Transitive)
		return nil, nil
	})
	if err != nil {
		c.Reach.Section = unavailable(err.Error())
	}
	return name
}

// namesTable reports whether a name is a table's, with or without its catalog and schema.
func namesTable(name, table string) bool {
	at := len(table) - len(name)
	return at >= 0 && (at == 0 || table[at-1] == '.') && ident.EqualFold(table[at:], name)
}

// gather takes the rows about the subject, with the approvals of their plans and the verifications of their runs.
func (c *Custody) gather(entries []policy.Entry, isRow func(LedgerEntry) bool, runs []state.Run) {
	rows, plans, startedBy := ledgerRows(entries...), map[string]bool{}, map[string]string{}
	for _, row := range only(rows, isRow) {
		plans[row.PlanID], startedBy[row.RunID] = true, row.By
	}
	c.Decisions.Entries = only(rows, func(row LedgerEntry) bool {
		return row.Kind != policy.Verified && isRow(row) || row.Kind == policy.Approved && plans[row.PlanID]
	})
	c.Verified.Entries = []ChecksAfterRun{}
	for _, e := range entries {
		if _, ours := startedBy[e.Run]; ours && e.Kind == policy.Verified {
			c.Verified.Entries = append(c.Verified.Entries, ChecksAfterRun{e.At, e.Plan, e.Run, e.Checks, e.Failed == nil, verdictOfAct(&e).Reason})
		}
	}
	c.Runs.Runs = mapAll(runs, func(run state.Run) CustodyRun { return custodyRun(run, startedBy[run.ID]) })
	c.Decisions.Total, c.Runs.Total, c.Verified.Total = len(c.Decisions.Entries), len(runs), len(c.Verified.Entries)
	c.Decisions.Section, c.Runs.Section = section(c.Decisions.Total, "the ledger has no decision on it"), section(len(runs), "no run has written it")
	c.Verified.Section = section(c.Verified.Total, "no rule has asked for checks after it was written")
}

func custodyRun(run state.Run, by string) CustodyRun {
	return CustodyRun{run.ID, run.Status, cmp.Or(run.Trigger, manual), run.Started, run.Finished, by}
}

// custodyPlan describes the first of some plans that is stored.
func custodyPlan(root string, ids []string) CustodyPlan {
	stored := driver.ListPlans(root)
	for _, id := range ids {
		if !slices.ContainsFunc(stored, func(file driver.PlanFile) bool { return file.ID == id }) {
			continue
		}
		found := CustodyPlan{Section: section(1, ""), ID: id, Changes: []PlannedChange{}}
		saved, err := driver.ReadPlan(root, id)
		if err != nil {
			found.Section = unavailable(err.Error())
		} else if found.Kind = saved.Kind; saved.Proposal != nil {
			found.Author, found.HasDetail = saved.Proposal.Author, true
			found.Changes = mapAll(saved.Proposal.Subjects, func(s policy.Subject) PlannedChange { return PlannedChange{s.Model, s.Change} })
		}
		return found
	}
	return CustodyPlan{Section: section(0, "it is part of no stored plan"), Changes: []PlannedChange{}}
}
