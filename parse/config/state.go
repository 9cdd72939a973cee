package config

import "rocky/artifacts/diag"

// State says where run history is kept.
type State struct {
	Backend     string      `toml:"backend"`
	Idempotency Idempotency `toml:"idempotency"`
}

func (p *Project) checkState() (problems diag.List) {
	if backend := p.State.Backend; backend != "" && backend != "local" {
		problems = append(problems, diag.New(diag.Unsupported, p.Locate("state", "backend"), "the state backend %q is not supported yet", backend))
	}
	return problems
}
