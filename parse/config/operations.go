package config

import (
	"slices"

	"rocky/artifacts/diag"
)

// Operations holds the settings of the scheduler and of review.
type Operations struct {
	Scheduler Scheduler `toml:"schedule"`
	// Policy is nil where the project has none.
	Policy *Policy `toml:"policy"`
}

// Scheduled holds those of one pipeline.
type Scheduled struct {
	Schedule *Schedule `toml:"schedule"`
}

func (p *Project) checkOperations() diag.List {
	return slices.Concat(p.checkSchedules(), p.checkPolicy())
}
