package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec/hooks"
	"rocky/parse/config"
	"rocky/tools/driver"
)

// HookList is the document of `rocky hooks list`.
type HookList struct {
	Envelope
	Hooks []HookEntry `json:"hooks"`
	Total int         `json:"total"`
}

// HookEntry is one hook. A webhook's Command is its preset and never its URL, which is often a secret.
type HookEntry struct {
	Event     string   `json:"event"`
	Command   string   `json:"command"`
	TimeoutMS uint32   `json:"timeout_ms"`
	OnFailure string   `json:"on_failure"`
	EnvKeys   []string `json:"env_keys"`
}

// ListHooks returns the project's hooks, in the order of their events.
func ListHooks(options Options) (*HookList, error) {
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	list := &HookList{Envelope: envelope("hooks list"), Hooks: []HookEntry{}}
	for _, event := range config.HookEvents {
		for _, h := range project.Config.Hooks[event] {
			keys := append([]string{}, slices.Sorted(maps.Keys(h.Env))...)
			list.Hooks = append(list.Hooks, HookEntry{event, h.Command, cmp.Or(h.TimeoutMS, hooks.CommandTimeoutMS), cmp.Or(h.OnFailure, config.Warn), keys})
		}
		for _, w := range project.Config.Webhooks[event] {
			what := strings.TrimSpace(w.Preset + " webhook")
			list.Hooks = append(list.Hooks, HookEntry{event, what, cmp.Or(w.TimeoutMS, hooks.WebhookTimeoutMS), cmp.Or(w.OnFailure, config.Warn), []string{}})
		}
	}
	list.Total = len(list.Hooks)
	return list, nil
}

// HookTest is the document of `rocky hooks test`.
type HookTest struct {
	Envelope
	Event string `json:"event"`
	// Status is no_hooks, continue or abort.
	Status      string       `json:"status"`
	Context     hooks.Event  `json:"context"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// TestHooks fires a made-up event at the hooks that stand under its key.
func TestHooks(ctx context.Context, options Options, key string) (*HookTest, error) {
	if !slices.Contains(config.HookEvents, key) {
		return nil, fmt.Errorf("there is no event named %q; %s", key, diag.Choices(key, slices.Values(config.HookEvents)))
	}
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	event := hooks.Event{Name: strings.TrimPrefix(key, "on_"), RunID: "test", Pipeline: pipelineNames(project), Model: "test", Table: "test.test.test", DurationMS: new(int64(0))}
	if strings.HasSuffix(key, "_error") {
		event.Error = "this is a test"
	}
	runner := hookRunner(project)
	result := &HookTest{Envelope: envelope("hooks test"), Event: key, Status: "continue", Context: event.Stamped()}
	abort := runner.Fire(ctx, result.Context)
	if abort != nil {
		result.Status = config.Abort
	} else if project.Config.Hooks[key] == nil && project.Config.Webhooks[key] == nil {
		result.Status = "no_hooks"
	}
	result.Diagnostics = diagnostics(append(runner.Wait(), abort...))
	return result, nil
}

func hookRunner(project *driver.Project) *hooks.Runner {
	return &hooks.Runner{Config: project.Config, Env: project.Options.Env, Dir: project.Root, Output: os.Stderr}
}

func pipelineNames(project *driver.Project) string {
	var names []string
	for _, pipeline := range project.Running() {
		names = append(names, pipeline.Name())
	}
	return strings.Join(names, ",")
}
