package api

import (
	"context"
	"slices"
	"strings"

	"rocky/parse"
	"rocky/parse/config"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// DAG is the document of `rocky dag`.
type DAG struct {
	Envelope
	SchemaVersion string     `json:"schema_version"`
	Nodes         []DAGNode  `json:"nodes"`
	Edges         []DAGEdge  `json:"edges"`
	Layers        [][]string `json:"execution_layers"`
	Summary       DAGSummary `json:"summary"`
	*DAGLineage
	Findings
}

// DAGLineage is the column lineage of a [DAG], where that is asked for.
type DAGLineage struct {
	ColumnLineage []ColumnEdge `json:"column_lineage"`
	Conditions    []Condition  `json:"conditions"`
	// Unavailable is set if the lineage is partial: to Rocky's clients, its absence means that the list is complete.
	Unavailable string `json:"column_lineage_unavailable,omitempty"`
	Coverage
}

// DAGNode is one model.
type DAGNode struct {
	ID        string            `json:"id"`
	Kind      string            `json:"kind"`
	Label     string            `json:"label"`
	Pipeline  string            `json:"pipeline,omitempty"`
	Target    Target            `json:"target"`
	Strategy  *config.Strategy  `json:"strategy"`
	Freshness *config.Freshness `json:"freshness,omitempty"`
	Partition *PartitionShape   `json:"partition_shape,omitempty"`
	DependsOn []string          `json:"depends_on,omitempty"`
}

// PartitionShape is how a model's rows are split in time.
type PartitionShape struct {
	Granularity    string `json:"granularity"`
	FirstPartition string `json:"first_partition,omitempty"`
}

// DAGEdge says that one node is built before another.
type DAGEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"edge_type"`
}

// DAGSummary counts the parts of a [DAG].
type DAGSummary struct {
	Nodes  int            `json:"total_nodes"`
	Edges  int            `json:"total_edges"`
	Layers int            `json:"execution_layers"`
	ByKind map[string]int `json:"counts_by_kind"`
}

// Graph returns the selected models in the order of their layers, and the edges between them.
func Graph(ctx context.Context, options Options, selection Selection, withColumns bool) (*DAG, error) {
	request := graphOnly
	if withColumns {
		request = fullCompile
	}
	return withBuild(ctx, options, request, func(build *driver.Build) (*DAG, error) {
		return graph(build, selection, withColumns)
	})
}

func graph(build *driver.Build, selection Selection, withColumns bool) (*DAG, error) {
	selected, err := selection.apply(build)
	if err != nil {
		return nil, err
	}
	dag := &DAG{Envelope: envelope("dag"), SchemaVersion: "1", Nodes: []DAGNode{}, Edges: []DAGEdge{}, Layers: [][]string{}, Findings: graphErrors(build)}
	plain := map[string]*config.Strategy{}
	for _, layer := range build.Graph.Layers {
		var ids []string
		for _, model := range layer {
			if selected[model] {
				ids = append(ids, dag.add(build, model, selected, plain))
			}
		}
		if ids != nil {
			dag.Layers = append(dag.Layers, ids)
		}
	}
	dag.Summary = DAGSummary{len(dag.Nodes), len(dag.Edges), len(dag.Layers), map[string]int{config.Transformation: len(dag.Nodes)}}
	if withColumns {
		dag.DAGLineage = newTracer(build).dagLineage(slices.Collect(selected.All()))
	}
	return dag, nil
}

// add returns the id of the model's node.
func (dag *DAG) add(build *driver.Build, model int32, selected []bool, plain map[string]*config.Strategy) string {
	id := func(model int32) string { return config.Transformation + ":" + build.Models[model].Name }
	detail := modelDetail(build, model, plain)
	node := DAGNode{
		ID: id(model), Kind: config.Transformation, Label: detail.Name, Pipeline: pipelineOf(build, build.Models[model]),
		Target: detail.Target, Strategy: detail.Strategy, Freshness: detail.Freshness,
	}
	if granularity := detail.Strategy.Granularity; granularity != "" {
		node.Partition = &PartitionShape{granularity, detail.Strategy.FirstPartition}
	}
	for _, parent := range build.Graph.Parents(model) {
		if selected[parent] {
			node.DependsOn, dag.Edges = append(node.DependsOn, id(parent)), append(dag.Edges, DAGEdge{id(parent), node.ID, "data"})
		}
	}
	dag.Nodes = append(dag.Nodes, node)
	return node.ID
}

func pipelineOf(build *driver.Build, m *parse.Model) string {
	for _, pipeline := range build.Pipelines {
		if len(build.Pipelines) == 1 || workspace.Matches([]string{pipeline.Models}, m.Path) {
			return pipeline.Name()
		}
	}
	return ""
}

func (t tracer) dagLineage(models []int32) *DAGLineage {
	const shown = 5
	trace := t.Into(models)
	result := &DAGLineage{ColumnLineage: t.edges(trace.Edges), Conditions: t.conditions(trace.Conditions), Coverage: t.coverage(trace.Gaps)}
	if result.Partial {
		result.Unavailable = "the lineage is partial; " + strings.Join(mapAll(result.Gaps[:min(shown, len(result.Gaps))], Gap.String), "; ")
	}
	return result
}
