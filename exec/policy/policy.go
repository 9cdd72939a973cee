// Package policy decides who may write which model, and keeps the ledger of what was decided.
//
// A decision is a pure function of the rules, of what the ledger says stands now, and of a request.
// The ledger can only tighten the rules, except that an approval satisfies a call for review.
package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rocky/parse/config"
)

// Attributes is all that a rule can ask about a model.
type Attributes struct {
	Tags            map[string]string `json:"tags"`
	Classifications []string          `json:"classifications"`
	Contracted      bool              `json:"contracted"`
	Layer           string            `json:"layer,omitempty"`
	Downstreams     int               `json:"downstreams"`
	// Reachable counts the models downstream at any distance. It is nil if that is not known.
	Reachable *int `json:"reachable_downstreams,omitempty"`
}

// Subject is a model that is to be written.
type Subject struct {
	Model string `json:"model"`
	// Change is the kind of change to its table, if it is known.
	Change config.Capability `json:"change,omitempty"`
	Attributes
}

// Request asks whether a principal may do something to a subject.
type Request struct {
	Principal config.Principal
	// Verb is empty where only the kind of change is given. The rules of both apply and promote then hold.
	Verb config.Capability
	Subject
}

// Ask makes a request of one capability, which is a verb or a kind of change.
func Ask(principal config.Principal, capability config.Capability, model string, attributes Attributes) Request {
	if capability.IsChange() {
		return Request{principal, "", Subject{model, capability, attributes}}
	}
	return Request{principal, capability, Subject{model, "", attributes}}
}

// Capability returns the most telling one.
func (r *Request) Capability() config.Capability {
	if r.Verb == config.MayApply || r.Verb == "" {
		return cmp.Or(r.Change, r.Verb)
	}
	return r.Verb
}

// Verdict is the answer to a request.
type Verdict struct {
	Effect config.Effect `json:"effect"`
	// Rule counts from 0. It is nil if no rule decided.
	Rule   *int   `json:"matched_rule,omitempty"`
	Reason string `json:"reason"`
}

// Strictness orders effects, from 0 for allow.
func Strictness(effect config.Effect) int { return slices.Index(config.Effects, effect) }

// Judge decides requests.
type Judge struct {
	// Policy is nil where the project has none. Only a freeze then holds anything back.
	Policy *config.Policy
	Standing
}

// Decide gives a denial if any freeze or rule denies, and else the effect of the most specific rule.
func (j *Judge) Decide(r Request) Verdict {
	if r.Verb == config.MayRead {
		return Verdict{Effect: config.Allow, Reason: "a read is always allowed"}
	}
	for _, freeze := range j.Freezes {
		if r.Verb != config.MayPropose && freeze.covers(&r) {
			return Verdict{Effect: config.Deny, Reason: freeze.String()}
		}
	}
	if j.Policy == nil {
		return Verdict{Effect: config.Allow, Reason: "the project has no [policy]"}
	}
	matched := j.Matching(r)
	if matched == nil && r.Principal == config.Agent {
		return Verdict{Effect: cmp.Or(j.Policy.AgentDefault, config.RequireReview), Reason: "no rule matches, so default_agent_effect holds"}
	} else if matched == nil {
		return Verdict{Effect: config.Allow, Reason: "no rule matches, and only a rule holds a human back"}
	}
	var verdicts []Verdict
	for _, n := range matched {
		rule := &j.Policy.Rules[n]
		if limit := j.limit(n, &r); limit != "" && rule.Effect == config.Allow { // a more specific rule does not lift a limit
			verdicts = append(verdicts, Verdict{config.RequireReview, &n, fmt.Sprintf("rule %d allows it, but %s", n, limit)})
		} else if rule.Effect == config.Deny || !slices.ContainsFunc(matched, func(other int) bool { return narrower(&j.Policy.Rules[other], rule) }) {
			verdicts = append(verdicts, Verdict{rule.Effect, &n, fmt.Sprintf("%s by rule %d", rule.Effect, n)})
		}
	}
	return slices.MaxFunc(verdicts, func(a, b Verdict) int { return Strictness(a.Effect) - Strictness(b.Effect) })
}

// Matching returns the numbers of the rules that cover a request.
func (j *Judge) Matching(r Request) (rules []int) {
	for n := 0; j.Policy != nil && n < len(j.Policy.Rules); n++ {
		if rule := &j.Policy.Rules[n]; rule.Principal == r.Principal && governs(rule, &r) && inScope(&rule.Scope, &r.Subject) {
			rules = append(rules, n)
		}
	}
	return rules
}

// limit says why a rule that allows cannot do so here, if there is a reason.
func (j *Judge) limit(n int, r *Request) string {
	rule := &j.Policy.Rules[n]
	switch ceiling := rule.Scope.MaxDownstreams; {
	case ceiling != nil && r.Reachable == nil:
		return "the models downstream cannot be counted"
	case ceiling != nil && *r.Reachable > *ceiling:
		return fmt.Sprintf("%d models are downstream and max_downstreams is %d", *r.Reachable, *ceiling)
	case j.Spent(n):
		return fmt.Sprintf("its autonomy_budget of %d in %s is spent", rule.Budget.Failures, rule.Budget.Window)
	}
	return ""
}

// Spent reports whether the checks after a rule's writes have failed as often as its budget lets them.
func (j *Judge) Spent(rule int) bool {
	budget := j.Policy.Rules[rule].Budget
	return budget != nil && j.Failures[rule] >= budget.Failures
}

// governs lets a rule that holds a write back cover every command that could make the same write.
func governs(rule *config.PolicyRule, r *Request) bool {
	named := rule.Capability
	switch r.Verb {
	case named:
		return true
	case "":
		return named == r.Change || named == config.MayApply || named == config.MayPromote
	case config.MayApply, config.MayPromote:
		return named == r.Change || named == config.MayApply && rule.Effect == config.Deny
	case config.MayBackfill, config.MayCollect:
		return named == r.Change && rule.Effect != config.Allow || named == config.MayApply && rule.Effect == config.Deny
	}
	return false
}

func inScope(scope *config.PolicyScope, s *Subject) bool {
	classified := func(as string) bool { return slices.Contains(s.Classifications, as) }
	for key, value := range scope.Tags {
		if has, tagged := s.Tags[key]; !tagged || has != value {
			return false
		}
	}
	return (len(scope.Models) == 0 || slices.ContainsFunc(scope.Models, s.isNamed)) &&
		(len(scope.Classifications) == 0 || slices.ContainsFunc(scope.Classifications, classified)) &&
		!slices.ContainsFunc(scope.Without, classified) &&
		(scope.Contracted == nil || *scope.Contracted == s.Contracted) &&
		(scope.Layer == "" || scope.Layer == s.Layer)
}

// isNamed ignores case, as the names of models do.
func (s *Subject) isNamed(pattern string) bool {
	matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(s.Model)) // the pattern was checked when it was read
	return matches
}

// narrower reports whether a asks about all that b does, and about more.
func narrower(a, b *config.PolicyRule) bool {
	asks := func(rule *config.PolicyRule) uint {
		if rule.Capability.IsChange() {
			return rule.Scope.Keys()<<1 | 1
		}
		return rule.Scope.Keys() << 1
	}
	return asks(a) != asks(b) && asks(a)&asks(b) == asks(b)
}
