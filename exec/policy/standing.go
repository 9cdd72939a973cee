package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"rocky/parse/config"
)

// Standing is what the ledger says holds now.
type Standing struct {
	Freezes []Freeze
	// Approvals holds the first of each plan, by its ID.
	Approvals map[string]Entry
	// Failures counts, by rule, the failed verifications in the window of its budget.
	Failures map[int]int
}

// Freeze denies a principal every write in a scope.
type Freeze struct {
	Principal config.Principal `json:"principal"`
	Scope     string           `json:"scope"`
	Since     time.Time        `json:"frozen_at"`
	ID        string           `json:"plan_id"`
	Reason    string           `json:"reason,omitempty"`
}

func (f Freeze) String() string {
	text := fmt.Sprintf("a freeze of %s holds for %ss since %s", f.Scope, f.Principal, f.Since.Format(time.RFC3339))
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	return text
}

// covers takes a scope that it cannot read to hold every model.
func (f Freeze) covers(r *Request) bool {
	scope, err := ParseScope(f.Scope)
	return f.Principal == r.Principal && (err != nil || inScope(scope, &r.Subject))
}

// AnyModel is the scope of a freeze that names none.
const AnyModel = "any"

// ParseScope reads that of a freeze.
func ParseScope(text string) (*config.PolicyScope, error) {
	key, value, _ := strings.Cut(text, "=")
	tag, tagValue, isPair := strings.Cut(value, "=")
	switch _, badPattern := path.Match(value, ""); {
	case text == AnyModel:
		return &config.PolicyScope{Any: true}, nil
	case value == "":
	case key == "model" && badPattern == nil:
		return &config.PolicyScope{Models: []string{value}}, nil
	case key == "layer":
		return &config.PolicyScope{Layer: value}, nil
	case key == "classification":
		return &config.PolicyScope{Classifications: []string{value}}, nil
	case key == "tag" && isPair:
		return &config.PolicyScope{Tags: map[string]string{tag: tagValue}}, nil
	}
	return nil, fmt.Errorf("%q is not a scope; write any, model=PATTERN, layer=NAME, classification=NAME or tag=KEY=VALUE", text)
}

// Judge returns one for a policy, which may be nil, as things stand at a time.
func (l Ledger) Judge(rules *config.Policy, now time.Time) (*Judge, error) {
	acts, err := l.read(actsFile)
	if err != nil {
		return nil, err
	}
	j := &Judge{rules, Standing{Approvals: map[string]Entry{}, Failures: map[int]int{}}}
	for _, act := range acts {
		switch act.Kind {
		case Approved:
			if _, earlier := j.Approvals[act.Plan]; !earlier {
				j.Approvals[act.Plan] = act
			}
		case Frozen, Unfrozen:
			j.Freezes = slices.DeleteFunc(j.Freezes, func(f Freeze) bool { return f.Principal == act.Principal && f.Scope == act.Scope })
			if act.Kind == Frozen {
				j.Freezes = append(j.Freezes, Freeze{act.Principal, act.Scope, act.At, act.Plan, act.Reason})
			}
		case Verified:
			j.charge(&act, now)
		}
	}
	return j, nil
}

// charge goes by the checks that failed and not by a rule's number, which changes when rules are added.
func (j *Judge) charge(verification *Entry, now time.Time) {
	for n := 0; j.Policy != nil && n < len(j.Policy.Rules); n++ {
		rule := &j.Policy.Rules[n]
		if rule.Budget == nil {
			continue
		}
		window, _ := config.ParseWindow(rule.Budget.Window) // the config is checked
		if now.Sub(verification.At) < window && slices.ContainsFunc(verification.Failed, func(f FailedCheck) bool {
			return slices.Contains(rule.VerifyAfter, f.Check) && slices.Contains(j.Matching(Request{verification.Principal, verification.Verb, f.Subject}), n)
		}) {
			j.Failures[n]++
		}
	}
}

// GoesByName reports whether a model's name is enough to tell if the freeze covers it.
func (f Freeze) GoesByName() bool { return f.Scope == AnyModel || strings.HasPrefix(f.Scope, "model=") }
