package config

import "rocky/artifacts/diag"

// Operations holds the settings of the scheduler and of review.
type Operations struct{}

// Scheduled holds those of one pipeline.
type Scheduled struct{}

func (p *Project) checkOperations() diag.List { return nil }
