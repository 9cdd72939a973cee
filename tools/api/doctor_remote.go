package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rocky/exec/state/objects"
	"rocky/tools/driver"
)

const reachBackend = "Check the settings under [state], and the credentials for its backend."

func examineStateAccess(ctx context.Context, p *patient) []HealthCheck {
	shared, err := p.options.SharedState(p.config)
	if shared == nil && err == nil {
		return []HealthCheck{{Status: Healthy, Message: "local state has no backend to reach"}}
	}
	if err == nil {
		ctx, stop := shared.Context(ctx)
		defer stop()
		for _, leg := range objects.Open(&shared.RemoteState) {
			_, failure := objects.Probe(ctx, leg)
			err = errors.Join(err, failure)
		}
	}
	if err != nil {
		return []HealthCheck{{Status: Critical, Message: err.Error(), suggestion: reachBackend}}
	}
	return []HealthCheck{{Status: Healthy, Message: "put, got and deleted a marker on the " + shared.Backend + " backend"}}
}

func examineStateConcurrency(ctx context.Context, p *patient) []HealthCheck {
	shared, _ := p.options.SharedState(p.config) // state_rw names a variable that is not set
	if shared == nil {
		return nil
	}
	ctx, stop := shared.Context(ctx)
	defer stop()
	swaps, err := objects.Probe(ctx, shared.Objects)
	marked, unread := shared.Marked(ctx)
	result, resolved, probed := HealthCheck{Status: Warning}, "off", "supported"
	if err = cmp.Or(err, unread); err != nil {
		probed = "inconclusive"
	} else if !swaps {
		probed = "unsupported"
	}
	if shared.Control == "cas" || shared.Control == "" && (swaps || marked) {
		resolved = "cas"
	}
	const useCAS = `Remove concurrency_control = "off" from [state].`
	switch {
	case shared.Control == "off" && marked:
		result.Message, result.suggestion = `concurrency_control is "off", and the cas-required marker exists, so uploads will be refused`, useCAS
	case shared.Control == "off":
		result.Message, result.suggestion = `concurrency_control is "off", so of two writers at once one can lose its record`, useCAS
	case err != nil:
		result.Message, result.suggestion = "the probe of conditional writes was inconclusive: "+err.Error(), reachBackend
	case swaps:
		result.Status, result.Message = Healthy, "every write commits by compare-and-swap"
	case resolved == "cas":
		result.Status, result.Message, result.suggestion = Critical, "compare-and-swap is required, and the store ignores conditional writes", "Use a store that honours If-Match."
	default:
		result.Message = `the store ignores conditional writes, so concurrency_control fell back to "off"`
	}
	result.Details = [][2]string{{"resolved", resolved}, {"cas_probe", probed}, {"cas_required_marker", strconv.FormatBool(marked)}}
	return []HealthCheck{result}
}

// examineFinders asks each adapter that only discovers for its sources.
func examineFinders(ctx context.Context, p *patient) (results []HealthCheck) {
	finders := map[string]Options{}
	for _, name := range p.config.PipelineNames() {
		pipeline, options := p.config.Pipelines[name], p.options
		if options.Pipeline = name; pipeline.Source != nil && p.config.Adapters[pipeline.Finder()] != nil && pipeline.Finder() != pipeline.Target.Adapter {
			finders[pipeline.Finder()] = options
		}
	}
	for _, name := range slices.Sorted(maps.Keys(finders)) {
		result := &HealthCheck{Name: "auth/" + name, Status: Healthy}
		if strings.Contains(p.only, "/") && p.only != result.Name {
			continue
		}
		_, err := withSettings(finders[name], func(project *driver.Project) (*HealthCheck, error) {
			found, err := project.Ask(ctx, project.Config.Pipelines[project.Options.Pipeline])
			result.Message = fmt.Sprintf("found %d sources", len(found))
			return result, err
		})
		if err != nil {
			result.Status, result.Message, result.suggestion = Critical, err.Error(), "Check the settings and credentials of adapter."+name+"."
		}
		results = append(results, *result)
	}
	return results
}
