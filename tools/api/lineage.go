package api

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rocky/tools/driver"
	"rocky/typecheck/lineage"
)

// Direction is the way in which lineage is followed.
type Direction string

// The directions.
const (
	Upstream   Direction = "upstream"
	Downstream Direction = "downstream"
)

// LineageRequest says what to trace.
type LineageRequest struct {
	// Target is a model or a source, with or without ".column" after it.
	Target string
	Column string
	// Direction is upstream for a column if it is empty. A model is then followed one step each way.
	Direction Direction
}

// LineageResult is the document of `rocky lineage`. It has one of its two parts.
type LineageResult struct {
	Envelope
	Model     string    `json:"model"`
	Direction Direction `json:"direction,omitempty"`
	*ModelLineage
	*ColumnLineage
	Conditions []Condition `json:"conditions"`
	// Exposures are those that it reaches, through any number of models.
	Exposures []string `json:"exposures,omitempty"`
	Coverage
}

// ModelLineage is the lineage of every column of a model.
type ModelLineage struct {
	Columns []DocumentedColumn `json:"columns"`
	// Upstream and Downstream are the models next to it, and Sources the other relations that it reads.
	Upstream   []string      `json:"upstream"`
	Downstream []string      `json:"downstream"`
	Sources    []string      `json:"sources"`
	Edges      []ColumnEdge  `json:"edges"`
	Nodes      []LineageNode `json:"nodes"`
}

// ColumnLineage is the lineage of one column.
type ColumnLineage struct {
	Column string `json:"column"`
	ColumnNotes
	Trace []ColumnEdge `json:"trace"`
	// Consumers are the columns that take their values from it, whichever the direction.
	Consumers []QualifiedColumn `json:"downstream_consumers,omitempty"`
	// ConsumersPartial is set if there may be others.
	ConsumersPartial bool `json:"downstream_consumers_partial,omitempty"`
}

// LineageNode is a model, with its schema, or a source.
type LineageNode struct {
	Model        string `json:"model"`
	TargetSchema string `json:"target_schema,omitempty"`
	SourceID     string `json:"source_id,omitempty"`
}

// Lineage traces a model or a column.
func Lineage(ctx context.Context, options Options, request LineageRequest) (*LineageResult, error) {
	return withBuild(ctx, options, fullCompile, func(build *driver.Build) (*LineageResult, error) {
		return newTracer(build).trace(request)
	})
}

func (t tracer) trace(request LineageRequest) (*LineageResult, error) {
	start, err := t.Find(request.Target)
	switch {
	case err != nil:
		return nil, NotFound{"model", err}
	case request.Column == "":
	case start.Name != "":
		return nil, errors.New("the column is given twice: use --column or model.column")
	default:
		if start, err = t.FindColumn(start.Relation, request.Column); err != nil {
			return nil, NotFound{"column", err}
		}
	}
	result := &LineageResult{Envelope: envelope("lineage"), Model: t.Name(start.Relation), Direction: request.Direction}
	var trace lineage.Trace
	if start.Name == "" {
		result.ModelLineage, trace = t.modelLineage(start.Relation, request.Direction)
	} else {
		result.Direction = cmp.Or(result.Direction, Upstream)
		result.ColumnLineage, trace = t.columnLineage(start, result.Direction)
	}
	result.Conditions, result.Coverage = t.conditions(trace.Conditions), t.coverage(trace.Gaps)
	result.Exposures = t.exposuresBelow(start)
	return result, nil
}

func (t tracer) columnLineage(column lineage.Column, direction Direction) (*ColumnLineage, lineage.Trace) {
	trace := t.Downstream(column)
	result := &ColumnLineage{Column: column.Name, ColumnNotes: t.notes(column), Consumers: t.consumers(trace), ConsumersPartial: trace.Gaps != nil}
	if direction == Upstream {
		trace = t.Upstream(column)
	}
	result.Trace = t.edges(trace.Edges)
	return result, trace
}

func (t tracer) modelLineage(r lineage.Relation, direction Direction) (*ModelLineage, lineage.Trace) {
	var trace lineage.Trace
	switch direction {
	case Upstream:
		trace = t.Upstream(t.Columns(r)...)
	case Downstream:
		trace = t.Downstream(t.Columns(r)...)
	default:
		trace = t.Around(r)
	}
	if gap := (lineage.Gap{Relation: r, Reason: t.Doubt(r)}); gap.Reason != lineage.Whole && !slices.Contains(trace.Gaps, gap) {
		trace.Gaps = append(trace.Gaps, gap)
	}
	result := &ModelLineage{Columns: t.columns(r), Edges: t.edges(trace.Edges)}
	result.Upstream, result.Sources, result.Downstream = t.neighbours(r)
	seen := map[lineage.Relation]bool{}
	addNode := func(r lineage.Relation) {
		if seen[r] {
			return
		}
		node := LineageNode{Model: t.Name(r)}
		if seen[r] = true; r.IsSource {
			node.SourceID = node.Model
		} else {
			node.TargetSchema = t.Models[r.Index].Target.Schema
		}
		result.Nodes = append(result.Nodes, node)
	}
	addNode(r)
	for _, edges := range [][]lineage.Edge{trace.Edges, trace.Conditions} {
		for _, edge := range edges {
			addNode(edge.From.Relation)
			addNode(edge.To.Relation)
		}
	}
	return result, trace
}

// ValueEdges returns the edges of whichever part the result has.
func (r *LineageResult) ValueEdges() []ColumnEdge {
	if r.ColumnLineage != nil {
		return r.Trace
	}
	return r.Edges
}
