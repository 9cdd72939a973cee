package api

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"

	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/tools/driver"
)

// Orphans is the document of `rocky orphans`.
type Orphans struct {
	Envelope
	Warehouse string   `json:"warehouse"`
	Orphans   []Orphan `json:"orphans"`
	// Plan would drop those that no model reads. It is nil unless it was asked for, and there are some.
	Plan *PlanResult `json:"plan,omitempty"`
}

// Orphan is a table or a view that a run built, and that nothing in the project writes now.
type Orphan struct {
	Table   string `json:"table"`
	Kind    string `json:"kind"`
	BuiltBy string `json:"built_by"`
	ReadBy  string `json:"read_by,omitempty"`
}

// FindOrphans lists those of the chosen environment. It drops nothing: with drop, it stores a plan that would.
func FindOrphans(ctx context.Context, options Options, drop bool) (*Orphans, error) {
	if options.Pipeline != "" || options.Models != "" {
		return nil, errors.New("orphans can be told only from the whole project")
	}
	root, err := options.Root()
	if err != nil {
		return nil, err
	}
	_, absent := os.Stat(filepath.Join(root, path.Dir(config.DefaultModels)))
	request := &RunRequest{All: absent == nil} // models that no pipeline names may still have been run
	return withPlanning(ctx, options, request, func(p *planning, warehouse adapter.Warehouse) (*Orphans, error) {
		found, emitted, err := p.build.Orphans(ctx, warehouse)
		if err != nil {
			return nil, err
		}
		result := &Orphans{Envelope: envelope("orphans"), Warehouse: p.build.Destination(), Orphans: []Orphan{}}
		for _, orphan := range found {
			result.Orphans = append(result.Orphans, Orphan{orphan.Name.String(), orphan.Kind.String(), orphan.Claim.Model, orphan.Reader})
		}
		if drop && len(emitted.Scripts) > 0 {
			result.Plan, err = p.store(ctx, warehouse, emitted, request, driver.OrphansPlan)
		}
		return result, err
	})
}
