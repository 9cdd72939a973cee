package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rocky/exec/policy"
	"rocky/parse/config"
	"rocky/tools/driver"
)

// Invalid is the error of a request that could never be met.
type Invalid struct{ error }

func invalid(errs ...error) error {
	if err := cmp.Or(errs...); err != nil {
		return Invalid{err}
	}
	return nil
}

// PolicyCheck is the document of `rocky policy check`.
type PolicyCheck struct {
	Envelope
	Principal  config.Principal  `json:"principal"`
	Capability config.Capability `json:"capability"`
	Model      string            `json:"model"`
	policy.Verdict
	Attributes policy.Attributes `json:"model_attributes"`
}

// CheckPolicy says what the gate would decide now, and records nothing.
func CheckPolicy(ctx context.Context, options Options, principal config.Principal, capability config.Capability, name string) (*PolicyCheck, error) {
	if err := invalid(config.Choose("the principal", principal, config.Principals), config.Choose("the capability", capability, config.Capabilities)); err != nil {
		return nil, err
	}
	return withGate(options, func(g *gate) (*PolicyCheck, error) {
		return withProject(ctx, g.project, graphAndSeeds, func(build *driver.Build) (*PolicyCheck, error) {
			model, err := build.Find(name)
			if err != nil {
				return nil, NotFound{"model", err}
			}
			request := policy.Ask(principal, capability, build.Models[model].Name, build.Attributes()(model))
			return &PolicyCheck{envelope("policy_check"), principal, capability, request.Model, g.Decide(request), request.Attributes}, nil
		})
	})
}

// PolicyTests is the document of `rocky policy test`.
type PolicyTests struct {
	Envelope
	Total   int          `json:"total"`
	Passed  int          `json:"passed"`
	Failed  int          `json:"failed"`
	Results []PolicyTest `json:"results"`
}

// PolicyTest is how one scenario came out.
type PolicyTest struct {
	Name       string            `json:"name"`
	Passed     bool              `json:"passed"`
	Principal  config.Principal  `json:"principal"`
	Capability config.Capability `json:"capability"`
	Model      string            `json:"model"`
	Expected   config.Effect     `json:"expected"`
	Actual     config.Effect     `json:"actual"`
	Rule       *int              `json:"matched_rule,omitempty"`
	Reason     string            `json:"reason"`
}

// TestPolicy puts each scenario to the rules alone: no freeze or spent budget counts.
func TestPolicy(options Options) (*PolicyTests, error) {
	project, err := readConfig(options)
	if err != nil {
		return nil, err
	}
	if project.Policy == nil || len(project.Policy.Tests) == 0 {
		return nil, NotFound{"policy_tests", errors.New("rocky.toml has no [[policy.tests]], so nothing was tested")}
	}
	result, judge := &PolicyTests{Envelope: envelope("policy_test"), Total: len(project.Policy.Tests)}, policy.Judge{Policy: project.Policy}
	for i, s := range project.Policy.Tests {
		attributes := policy.Attributes{Tags: s.Tags, Classifications: s.Classifications, Contracted: s.Contracted, Layer: cmp.Or(s.Layer, s.Tags["layer"]), Downstreams: s.Downstreams, Reachable: s.Reachable}
		verdict := judge.Decide(policy.Ask(s.Principal, s.Capability, s.Model, attributes))
		test := PolicyTest{cmp.Or(s.Name, fmt.Sprintf("scenario %d", i)), verdict.Effect == s.Expect, s.Principal, s.Capability, s.Model, s.Expect, verdict.Effect, verdict.Rule, verdict.Reason}
		if result.Results = append(result.Results, test); test.Passed {
			result.Passed++
		}
	}
	result.Failed = result.Total - result.Passed
	return result, nil
}

// FreezeRequest says whose writes to stop, or to let go on. It is everyone's, of every model, unless it is narrowed.
type FreezeRequest struct {
	Principal config.Principal `json:"principal,omitempty"`
	Scope     string           `json:"scope,omitempty"`
	Reason    string           `json:"reason,omitempty"`
}

// Frozen is the document of `rocky policy freeze` and `unfreeze`.
type Frozen struct {
	Envelope
	Lifted     bool          `json:"lifted"`
	Scope      string        `json:"scope"`
	RecordedAt time.Time     `json:"recorded_at"`
	Entries    []LedgerEntry `json:"entries"`
}

// Freeze denies writes until the same request is made with lift. Anyone may freeze, and only a human may lift.
func Freeze(options Options, request FreezeRequest, lift bool) (*Frozen, error) {
	principals, scope := config.Principals, cmp.Or(request.Scope, policy.AnyModel)
	if request.Principal != "" {
		principals = []config.Principal{request.Principal}
	}
	_, badScope := policy.ParseScope(scope)
	if err := invalid(badScope, config.Choose("the principal", principals[0], config.Principals)); err != nil {
		return nil, err
	}
	return withGate(options, func(g *gate) (*Frozen, error) {
		result, kind := &Frozen{Envelope: envelope("policy_freeze"), Lifted: lift, Scope: scope, RecordedAt: time.Now().UTC()}, policy.Frozen
		if lift {
			result.Command, kind = "policy_unfreeze", policy.Unfrozen
			principals = slices.DeleteFunc(slices.Clone(principals), func(p config.Principal) bool {
				return !slices.ContainsFunc(g.Freezes, func(f policy.Freeze) bool { return f.Principal == p && f.Scope == scope })
			})
			if err := g.needHuman("lift a freeze"); err != nil {
				return nil, err
			} else if len(principals) == 0 {
				return nil, NotFound{"freeze", fmt.Errorf("no such freeze of %s holds; `rocky brief` lists those that do", scope)}
			}
		}
		for _, principal := range principals {
			id := fmt.Sprintf("%s:%s:%s", kind, principal, result.RecordedAt.Format(time.RFC3339Nano))
			entry := policy.Entry{Kind: kind, At: result.RecordedAt, Principal: principal, Plan: id, Scope: scope, Reason: request.Reason}
			if err := g.record(entry); err != nil {
				return nil, err
			}
			result.Entries = append(result.Entries, ledgerRows(entry)...)
		}
		return result, nil
	})
}
