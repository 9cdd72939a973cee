package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"rocky/parse/config"
)

// DAGRun is the document of `rocky run --dag`.
type DAGRun struct {
	Envelope
	Total      int          `json:"total_nodes"`
	Layers     int          `json:"total_layers"`
	Completed  int          `json:"completed"`
	Failed     int          `json:"failed"`
	Skipped    int          `json:"skipped"`
	DurationMS int64        `json:"duration_ms"`
	Nodes      []DAGRunNode `json:"nodes"`
}

// DAGRunNode is one pipeline.
type DAGRunNode struct {
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Label      string `json:"label"`
	Layer      int    `json:"layer"`
	Status     string `json:"status"`
	DurationMS int64  `json:"duration_ms"`
	Error      string `json:"error,omitempty"`
	// Result is nil if it did not run, or could not.
	Result *RunResult `json:"result,omitempty"`
}

// The values of [DAGRunNode.Status].
const (
	NodeCompleted = "completed"
	NodeFailed    = "failed"
	NodeSkipped   = "skipped"
)

// RunDAG runs each pipeline on its own, in whichever warehouse it writes, after those that it depends on.
// One that fails stops only those that depend on it. ended is told of each.
func RunDAG(ctx context.Context, options Options, request RunRequest, ended func(*DAGRunNode)) (*DAGRun, error) {
	started := time.Now()
	project, err := readConfig(options)
	if err != nil {
		return nil, err
	}
	if options.Pipeline+options.Models+request.Model+request.Resume != "" || len(request.Select)+len(request.Exclude) > 0 || request.Defer || request.All || request.Aside != (Aside{}) {
		return nil, errors.New("--dag runs every pipeline whole and in place; without it, `rocky run` takes selectors, --pipeline, --models, --resume, --defer, --shadow and --branch")
	}
	pipelines, _ := project.InOrder() // a cycle fails the config
	result := &DAGRun{Envelope: envelope("run --dag"), Total: len(pipelines)}
	for _, p := range pipelines {
		node := DAGRunNode{ID: p.Type + ":" + p.Name(), Kind: p.Type, Label: p.Name(), Status: NodeCompleted}
		for _, before := range result.Nodes {
			if slices.Contains(p.DependsOn, before.Label) {
				if node.Layer = max(node.Layer, before.Layer+1); before.Status != NodeCompleted {
					node.Status, node.Error = NodeSkipped, "it waits for "+before.Label
				}
			}
		}
		if ctx.Err() != nil {
			node.Status, node.Error = NodeSkipped, "the run was interrupted"
		}
		if node.Status == NodeCompleted {
			node.run(ctx, options, request, p)
		}
		ended(&node)
		*map[string]*int{NodeCompleted: &result.Completed, NodeFailed: &result.Failed, NodeSkipped: &result.Skipped}[node.Status]++
		result.Nodes, result.Layers = append(result.Nodes, node), max(result.Layers, node.Layer+1)
	}
	result.DurationMS = time.Since(started).Milliseconds()
	return result, nil
}

func (n *DAGRunNode) run(ctx context.Context, options Options, request RunRequest, p *config.Pipeline) {
	started := time.Now()
	if options.Pipeline = p.Name(); p.Type != config.Replication {
		request.Filter = ""
	}
	result, err := Run(ctx, options, request)
	n.Result, n.DurationMS = result, time.Since(started).Milliseconds()
	if err = cmp.Or(err, result.failure()); err != nil {
		n.Status, n.Error = NodeFailed, err.Error()
	}
}
