package config

import (
	"maps"
	"slices"
	"strings"

	"rocky/artifacts/diag"
)

// HookEvents are the keys that a hook can stand under.
var HookEvents = strings.Fields(`
	on_pipeline_start on_discover_complete on_compile_complete on_pipeline_complete on_pipeline_error
	on_before_materialize on_after_materialize on_materialize_error on_before_model_run on_after_model_run on_model_error
	on_before_checks on_check_result on_after_checks on_drift_detected on_anomaly_detected on_state_synced on_budget_breach on_stale_data`)

// Hook is a shell command to run on an event. The shell expands its ${VAR}, so that no value becomes code.
type Hook struct {
	Command   string            `toml:"command"`
	Env       map[string]string `toml:"env"`
	TimeoutMS uint32            `toml:"timeout_ms"`
	OnFailure string            `toml:"on_failure"`
}

// Webhook is an HTTP request to send on an event.
type Webhook struct {
	URL          string            `toml:"url"`
	Method       string            `toml:"method"`
	Headers      map[string]string `toml:"headers"`
	Preset       string            `toml:"preset"`
	BodyTemplate string            `toml:"body_template"`
	Secret       string            `toml:"secret"`
	RoutingKey   string            `toml:"routing_key"`
	Async        bool              `toml:"async"`
	TimeoutMS    uint32            `toml:"timeout_ms"`
	Retries      uint8             `toml:"retry_count"`
	RetryDelayMS *uint32           `toml:"retry_delay_ms"`
	OnFailure    string            `toml:"on_failure"`
}

// What a hook's failure does.
const (
	Abort  = "abort"
	Warn   = "warn"
	Ignore = "ignore"
)

const webhooksKey = "hook.webhooks"

// normalizeHooks moves the webhooks out from among the events, and makes a list of each lone hook.
func normalizeHooks(tables map[string]any) {
	hooks, _ := tables["hook"].(map[string]any)
	if webhooks, set := hooks["webhooks"]; set {
		tables[webhooksKey] = webhooks
		delete(hooks, "webhooks")
	}
	for _, section := range []string{"hook", webhooksKey} {
		events, _ := tables[section].(map[string]any)
		for event, hook := range events {
			if _, isLone := hook.(map[string]any); isLone {
				events[event] = []any{hook}
			}
		}
	}
}

func (p *Project) checkHooks() (problems diag.List) {
	check := func(key []string, onFailure, required, value string) {
		if event := key[len(key)-1]; !slices.Contains(HookEvents, event) {
			problems = append(problems, p.problem(key, "there is no event named %q", event).WithHelp(diag.Choices(event, slices.Values(HookEvents))))
		}
		if value == "" {
			problems = append(problems, p.problem(key, "%s needs a %s", strings.Join(key, "."), required))
		}
		problems = append(problems, p.document.oneOf(onFailure, append(key, "on_failure"), Abort, Warn, Ignore)...)
	}
	for event, hooks := range p.Hooks {
		for _, hook := range hooks {
			check([]string{"hook", event}, hook.OnFailure, "command", hook.Command)
		}
	}
	for event, webhooks := range p.Webhooks {
		for _, webhook := range webhooks {
			key := []string{"hook", "webhooks", event}
			check(key, webhook.OnFailure, "url", webhook.URL)
			problems = append(problems, p.document.oneOf(webhook.Preset, append(key, "preset"), "slack", "pagerduty", "datadog", "teams", "generic")...)
			if webhook.Async && webhook.OnFailure == Abort {
				problems = append(problems, p.problem(append(key, "async"), "a webhook that nothing waits for cannot abort the run"))
			}
		}
	}
	return problems
}

// Expanded returns the hook with the ${VAR} in its env expanded.
func (h Hook) Expanded(p *Project, env Lookup) (Hook, diag.List) {
	h.Env = maps.Clone(h.Env)
	return h, p.document.Expand(&h.Env, env)
}

// Expanded returns the webhook with each ${VAR} expanded. It may then hold secrets.
func (w Webhook) Expanded(p *Project, env Lookup) (Webhook, diag.List) {
	w.Headers = maps.Clone(w.Headers)
	unset := p.document.Expand(&w, env)
	return w, unset
}
