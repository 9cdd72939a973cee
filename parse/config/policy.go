package config

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"rocky/artifacts/diag"
)

// Principal is who acts.
type Principal string

// The principals.
const (
	Human Principal = "human"
	Agent Principal = "agent"
)

// Effect is what a rule decides.
type Effect string

// The effects.
const (
	Allow         Effect = "allow"
	RequireReview Effect = "require_review"
	Deny          Effect = "deny"
)

// Capability is what a principal does, or the kind of change that it makes.
type Capability string

// The capabilities that rocky's commands use.
const (
	MayRead     Capability = "read"
	MayPropose  Capability = "propose"
	MayApply    Capability = "apply"
	MayPromote  Capability = "promote"
	MayBackfill Capability = "backfill"
	MayCollect  Capability = "gc"

	AdditiveChange Capability = "schema_change.additive"
	BreakingChange Capability = "schema_change.breaking"
	ValueChange    Capability = "value_change"
)

// IsChange tells the kinds of change from the verbs.
func (c Capability) IsChange() bool {
	return c == AdditiveChange || c == BreakingChange || c == ValueChange
}

// The values that each type takes. Effects go from the mildest to the strictest.
var (
	Principals   = []Principal{Human, Agent}
	Effects      = []Effect{Allow, RequireReview, Deny}
	Capabilities = []Capability{MayRead, MayPropose, MayApply, MayPromote, MayBackfill, MayCollect, "restore", "retry", "quarantine", AdditiveChange, BreakingChange, ValueChange}
)

// Choose returns an error unless a value is one of the choices.
func Choose[T ~string](what string, value T, choices []T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("%s cannot be %q; %s", what, value, diag.Choices(string(value), slices.Values(names)))
}

// Policy is [policy].
type Policy struct {
	Version      int              `toml:"version"`
	AgentDefault Effect           `toml:"default_agent_effect"`
	Rules        []PolicyRule     `toml:"rules"`
	Tests        []PolicyScenario `toml:"tests"`
}

// PolicyRule is one of [[policy.rules]].
type PolicyRule struct {
	Principal  Principal   `toml:"principal"`
	Capability Capability  `toml:"capability"`
	Effect     Effect      `toml:"effect"`
	Scope      PolicyScope `toml:"scope"`
	// VerifyAfter names the checks that must have passed once a model is written.
	VerifyAfter []string `toml:"verify_after"`
	// Budget is how often those may fail before the rule stops allowing.
	Budget *struct {
		Failures int    `toml:"failures"`
		Window   string `toml:"window"`
	} `toml:"autonomy_budget"`
	Conditions map[string]any `toml:"conditions"`
}

// PolicyScope holds the models that satisfy every key that is set.
type PolicyScope struct {
	Any             bool              `toml:"any"`
	Models          []string          `toml:"models"`
	Tags            map[string]string `toml:"tags"`
	Classifications []string          `toml:"classifications"`
	Without         []string          `toml:"exclude_classifications"`
	Contracted      *bool             `toml:"contracted"`
	Layer           string            `toml:"layer"`
	// MaxDownstreams chooses no models: past it, a rule that allows asks for review.
	MaxDownstreams *int `toml:"max_downstreams"`
}

// Keys returns a bit for each key that chooses models and is set.
func (s *PolicyScope) Keys() (bits uint) {
	for i, set := range []bool{len(s.Models) > 0, len(s.Tags) > 0, len(s.Classifications) > 0, len(s.Without) > 0, s.Contracted != nil, s.Layer != ""} {
		if set {
			bits |= 1 << i
		}
	}
	return bits
}

// PolicyScenario is one of [[policy.tests]].
type PolicyScenario struct {
	Name            string            `toml:"name"`
	Principal       Principal         `toml:"principal"`
	Capability      Capability        `toml:"capability"`
	Expect          Effect            `toml:"expect"`
	Model           string            `toml:"model"`
	Tags            map[string]string `toml:"tags"`
	Classifications []string          `toml:"classifications"`
	Contracted      bool              `toml:"contracted"`
	Layer           string            `toml:"layer"`
	Downstreams     int               `toml:"downstreams"`
	Reachable       *int              `toml:"reachable_downstreams"`
}

// ParseWindow reads a number of hours or days, such as 12h or 30d.
func ParseWindow(text string) (time.Duration, error) {
	last := max(0, len(text)-1)
	count, err := strconv.ParseUint(text[:last], 10, 16)
	unit := map[string]time.Duration{"h": time.Hour, "d": 24 * time.Hour}[text[last:]]
	if err != nil || count == 0 || unit == 0 {
		return 0, fmt.Errorf("%q is not a number of hours or days, such as 12h or 30d", text)
	}
	return time.Duration(count) * unit, nil
}

func (p *Project) checkPolicy() (problems diag.List) {
	policy := p.Policy
	if policy == nil {
		return nil
	}
	if policy.Version != 1 {
		problems = append(problems, p.problem([]string{"policy", "version"}, "[policy] needs version = 1"))
	}
	note := func(table string, n int, mistakes map[string]error) {
		for key, err := range mistakes {
			if err != nil {
				problems = append(problems, diag.New(diag.BadConfig, p.policyItem(table, n).Locate("policy", table, key), "policy.%s[%d]: %v", table, n, err))
			}
		}
	}
	for i := range policy.Rules {
		note("rules", i, policy.Rules[i].mistakes())
	}
	for i, test := range policy.Tests {
		note("tests", i, map[string]error{
			"principal": Choose("principal", test.Principal, Principals), "capability": Choose("capability", test.Capability, Capabilities), "expect": Choose("expect", test.Expect, Effects),
		})
	}
	if err := Choose("default_agent_effect", policy.AgentDefault, Effects); policy.AgentDefault != "" && err != nil {
		problems = append(problems, p.problem([]string{"policy", "default_agent_effect"}, "%v", err))
	}
	return problems
}

// policyItem returns the nth [[policy.TABLE]]. Rules and tests may stand in any order.
func (p *Project) policyItem(table string, n int) Document {
	for i := range len(p.Policy.Rules) + len(p.Policy.Tests) {
		item := p.document.Item("policy", i)
		if header, _, _ := strings.Cut(item.Text(), "]"); strings.Contains(header, table) {
			if n--; n < 0 {
				return item
			}
		}
	}
	return p.document
}

// mistakes returns an error or nil for each key.
func (r *PolicyRule) mistakes() map[string]error {
	found := map[string]error{
		"principal": Choose("principal", r.Principal, Principals), "capability": Choose("capability", r.Capability, Capabilities), "effect": Choose("effect", r.Effect, Effects),
	}
	refuse := func(when bool, key, format string, args ...any) {
		if when {
			found[key] = fmt.Errorf(format, args...)
		}
	}
	narrows := r.Scope.Keys() != 0 || r.Scope.MaxDownstreams != nil
	refuse(!r.Scope.Any && !narrows, "scope", "the scope chooses no models; for all of them, write scope = { any = true }")
	refuse(r.Scope.Any && narrows, "scope", "any = true takes no other key")
	refuse(r.Scope.MaxDownstreams != nil && *r.Scope.MaxDownstreams < 0, "scope", "max_downstreams takes a number from 0")
	for _, pattern := range r.Scope.Models {
		_, err := path.Match(pattern, "")
		refuse(err != nil, "scope", "%q is not a pattern of names", pattern)
	}
	refuse(r.Capability == MayRead && r.Effect != Allow, "capability", "no rule can hold back a read")
	refuse(len(r.Conditions) > 0, "conditions", "conditions are not supported yet, and the rule would hold without them")
	if r.Budget != nil {
		_, found["autonomy_budget"] = ParseWindow(r.Budget.Window)
		refuse(r.Budget.Failures < 1, "autonomy_budget", "failures takes a number from 1")
	}
	return found
}
