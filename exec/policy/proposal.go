package policy

import (
	"slices"

	"rocky/parse/config"
)

// Proposal is what a write means to do. A stored plan holds its own, so that it is judged as it was planned.
type Proposal struct {
	Author   config.Principal  `json:"author"`
	Verb     config.Capability `json:"verb"`
	Subjects []Subject         `json:"subjects"`
	// Specs holds the digests of the products that it builds, by their names.
	Specs map[string]string `json:"specs,omitempty"`
}

// Decision is a verdict on one subject of a proposal.
type Decision struct {
	Model      string            `json:"model"`
	Principal  config.Principal  `json:"principal"`
	Capability config.Capability `json:"capability"`
	Verdict
	Reachable *int `json:"reachable_downstreams,omitempty"`
}

// Weigh decides each subject for both the author and the one who acts, and keeps the stricter verdict.
func (j *Judge) Weigh(p *Proposal, actor config.Principal) []Decision {
	decisions := make([]Decision, len(p.Subjects))
	for i, subject := range p.Subjects {
		decide := func(principal config.Principal) Decision {
			r := Request{principal, p.Verb, subject}
			return Decision{subject.Model, principal, r.Capability(), j.Decide(r), subject.Reachable}
		}
		if decisions[i] = decide(actor); p.Author != actor {
			decisions[i] = Strictest([]Decision{decisions[i], decide(p.Author)})
		}
	}
	return decisions
}

// Strictest returns the first of those that hold the most back.
func Strictest(decisions []Decision) Decision {
	if len(decisions) == 0 {
		return Decision{Verdict: Verdict{Effect: config.Allow, Reason: "nothing is written"}}
	}
	return slices.MaxFunc(decisions, func(a, b Decision) int { return Strictness(a.Effect) - Strictness(b.Effect) })
}

// ChecksAfter returns the names of those that the rules ask of a subject once it is written.
func (j *Judge) ChecksAfter(r Request) (names []string) {
	for _, n := range j.Matching(r) {
		names = append(names, j.Policy.Rules[n].VerifyAfter...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
