package api

import (
	"path/filepath"
	"slices"

	"rocky/artifacts/diag"
	"rocky/typecheck/lineage"
)

// Outline is the whole graph in few bytes: models, then sources, then exposures.
type Outline struct {
	// Project is the name of its folder.
	Project   string        `json:"project"`
	Nodes     []OutlineNode `json:"nodes"`
	Exposures []Exposure    `json:"exposures"`
}

// OutlineNode is a model, a source or an exposure.
type OutlineNode struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Strategy string `json:"strategy,omitempty"`
	// Parents are indexes into the nodes.
	Parents  []int `json:"parents,omitempty"`
	Errors   int   `json:"errors,omitempty"`
	Warnings int   `json:"warnings,omitempty"`
}

// The kinds of node.
const (
	ModelNode    = "model"
	SourceNode   = "source"
	ExposureNode = "exposure"
)

// Outline loads no model.
func (v *View) Outline() (*Outline, error) {
	b, t := v.build, v.tracer()
	outline := &Outline{Project: filepath.Base(b.Root), Nodes: make([]OutlineNode, 0, len(b.Models)+len(b.Graph.Sources)), Exposures: v.Exposures()}
	indexOf := func(r lineage.Relation) int {
		if r.IsSource {
			return len(b.Models) + int(r.Index)
		}
		return int(r.Index)
	}
	for model, m := range b.Models {
		node := OutlineNode{Name: m.Name, Kind: ModelNode, Strategy: m.Strategy, Parents: mapAll(t.Inputs(int32(model)), indexOf)}
		found := v.findings()[m.Name]
		node.Errors, node.Warnings = found.Count(diag.Error), found.Count(diag.Warning)
		outline.Nodes = append(outline.Nodes, node)
	}
	for i := range b.Graph.Sources {
		outline.Nodes = append(outline.Nodes, OutlineNode{Name: b.Graph.Sources[i].Written, Kind: SourceNode})
	}
	for _, exposure := range outline.Exposures {
		node := OutlineNode{Name: exposure.Name, Kind: ExposureNode}
		for _, name := range exposure.DependsOn {
			if read, err := t.Find(name); err == nil {
				node.Parents = append(node.Parents, indexOf(read.Relation))
			}
		}
		outline.Nodes = append(outline.Nodes, node)
	}
	return outline, nil
}

// Exposures lists them by name.
func (v *View) Exposures() []Exposure { return exposuresOf(v.build.Config) }

// exposuresOn names those that read a model or a source directly.
func (v *View) exposuresOn(name string) []string {
	names := []string{}
	for _, exposure := range v.Exposures() {
		if slices.Contains(exposure.DependsOn, name) {
			names = append(names, exposure.Name)
		}
	}
	return names
}
