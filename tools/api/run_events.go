package api

import (
	"encoding/json"
	"io"
)

// RunEvent is one line of `rocky run --events`.
type RunEvent struct {
	// Event is started, built or failed.
	Event string `json:"event"`
	// RunID and Models come with started. Models is the number that the run is to build.
	RunID  string `json:"run_id,omitempty"`
	Models int    `json:"models,omitempty"`
	Model  string `json:"model,omitempty"`
}

// Narrate has a run write its events as lines of JSON.
func (e *Execution) Narrate(to io.Writer) {
	tell := func(event RunEvent) { _ = json.NewEncoder(to).Encode(event) } // a run outlives its listener
	e.Started = func(result *RunResult, models int) {
		tell(RunEvent{Event: "started", RunID: result.RunID, Models: models})
	}
	e.Done = func(outcome ModelOutcome) {
		if outcome.Failed != nil {
			tell(RunEvent{Event: "failed", Model: outcome.Failed.Model})
		} else {
			tell(RunEvent{Event: "built", Model: outcome.Built.Model})
		}
	}
}
