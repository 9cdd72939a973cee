// Package lineage follows columns across models, from the edges that the typecheck stage found in each.
//
// It is pure, asks for a model only when a trace reaches it, and visits each column once however
// many paths lead there. What it cannot know it reports as a [Gap].
package lineage

import (
	"slices"
	"sync/atomic"

	"rocky/parse"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/typecheck"
)

// Artifacts lends what the stages made of each model.
type Artifacts interface {
	Checked(model int32) *typecheck.Model
	ReadSchema(model, read int32) *typecheck.Schema
	Notes(model int32) *parse.Notes
}

// Project is a compiled project.
type Project struct {
	Artifacts
	Models []*parse.Model
	Graph  *resolve.Graph
	Case   ident.Case
}

// Relation is a model or a source.
type Relation struct {
	IsSource bool
	Index    int32 // into the project's models, or its graph's sources
}

// Model returns the relation that a model builds.
func Model(index int32) Relation { return Relation{Index: index} }

// Column is a column of a relation. With no name it stands for the relation's rows.
type Column struct {
	Relation
	Name string
}

// Edge says that a column feeds another, or decides which rows a model has.
type Edge struct {
	From, To  Column
	Role      typecheck.Role
	Certainty Certainty
}

// IsCondition reports whether the edge decides rows: it is part of a filter, a join, a grouping or a sort.
func (e Edge) IsCondition() bool { return e.Role >= typecheck.Filtered }

// Certainty says how an edge is known.
type Certainty uint8

// The degrees of certainty.
const (
	Named   Certainty = iota // the query names the column
	Starred                  // a * passes it on
	Assumed                  // the query names it, and the relation, whose columns are not all known, is taken to have it
	Guessed                  // a * over such a relation may pass it on
)

// Graph answers questions about one project. It remembers what it has loaded, and is not safe for concurrent use.
type Graph struct {
	Project
	edges map[int32][]Edge // by the model that they lead into
	// loaded has the same lists in the order of their loading, and byTarget and bySource index them.
	loaded             [][]Edge
	byTarget, bySource edgeIndex
	// sourceReads has, for each source, where the models read it.
	sourceReads [][]read
	models      map[string]int32             // by exact name, in a fork
	known       map[Relation]map[string]bool // the keys of a schema's names
	notes       map[Column]Notes
	noted       []atomic.Uint32 // by model, and shared with forks
}

type read struct{ model, index int32 }

// New loads nothing yet.
func New(project Project) *Graph {
	return newGraph(project, make([]atomic.Uint32, len(project.Models)))
}

func newGraph(project Project, noted []atomic.Uint32) *Graph {
	return &Graph{
		Project: project, noted: noted, edges: map[int32][]Edge{},
		known: map[Relation]map[string]bool{}, notes: map[Column]Notes{},
	}
}

// Fork returns a graph that has loaded nothing, and shares this one's indexes of the project.
// The first call builds them. After it, any number of goroutines may fork a graph that nothing else uses.
func (g *Graph) Fork() *Graph {
	if g.indexSources(); g.models == nil {
		g.models = make(map[string]int32, len(g.Models))
		for i, m := range slices.Backward(g.Models) {
			g.models[m.Name] = int32(i)
		}
	}
	fork := newGraph(g.Project, g.noted)
	fork.sourceReads, fork.models = g.sourceReads, g.models
	return fork
}

func (g *Graph) key(c Column) Column { return Column{c.Relation, g.Case.Key(c.Name)} }

// Name returns a model's name, or a source's as the models write it.
func (g *Graph) Name(r Relation) string {
	if r.IsSource {
		return g.Graph.Sources[r.Index].Written
	}
	return g.Models[r.Index].Name
}

// Schema returns a relation's columns.
func (g *Graph) Schema(r Relation) *typecheck.Schema {
	if r.IsSource {
		first := g.readsOf(r.Index)[0]
		return g.ReadSchema(first.model, first.index)
	}
	return &g.Checked(r.Index).Schema
}

// has reports whether a column is one of those that its relation is known to have.
func (g *Graph) has(c Column) bool {
	if g.known[c.Relation] == nil {
		g.known[c.Relation] = map[string]bool{}
		for _, column := range g.Schema(c.Relation).Columns {
			g.known[c.Relation][g.Case.Key(column.Name)] = true
		}
	}
	return g.known[c.Relation][g.Case.Key(c.Name)]
}

func (g *Graph) readsOf(source int32) []read {
	g.indexSources()
	return g.sourceReads[source]
}

func (g *Graph) indexSources() {
	if g.sourceReads == nil {
		g.sourceReads = make([][]read, len(g.Graph.Sources))
		for model := range g.Graph.Nodes {
			for i, link := range g.Graph.Nodes[model].Links {
				if link.Kind == resolve.ToSource {
					g.sourceReads[link.Index] = append(g.sourceReads[link.Index], read{int32(model), int32(i)})
				}
			}
		}
	}
}

// Readers returns the models that come straight after a relation, in index order.
func (g *Graph) Readers(r Relation) (models []int32) {
	if !r.IsSource {
		return g.Graph.Children(r.Index)
	}
	for _, read := range g.readsOf(r.Index) {
		models = append(models, read.model)
	}
	return slices.Compact(models)
}

// Inputs returns the models and the sources that come straight before a model.
func (g *Graph) Inputs(model int32) (inputs []Relation) {
	for _, parent := range g.Graph.Parents(model) {
		inputs = append(inputs, Model(parent))
	}
	seen := map[int32]bool{}
	for _, link := range g.Graph.Nodes[model].Links {
		if link.Kind == resolve.ToSource && !seen[link.Index] {
			seen[link.Index], inputs = true, append(inputs, Relation{true, link.Index})
		}
	}
	return inputs
}

// relation returns what one of a model's reads stands for, unless that was cut out of a cycle.
func (g *Graph) relation(model, read int32) (Relation, bool) {
	link := g.Graph.Nodes[model].Links[read]
	if link.Kind == resolve.ToOwnTarget {
		return Model(model), true
	}
	return Relation{link.Kind == resolve.ToSource, link.Index}, link.Kind != resolve.ToNothing
}

// Edges returns those that lead into a model: to its columns in their order, then to its rows.
func (g *Graph) Edges(model int32) []Edge {
	if edges, loaded := g.edges[model]; loaded {
		return edges
	}
	checked := g.Checked(model)
	edges := make([]Edge, 0, len(checked.Lineage))
	for _, local := range checked.Lineage {
		from, linked := g.relation(model, local.Read)
		if !linked {
			continue
		}
		use, schema := &checked.Uses[local.Read], g.ReadSchema(model, local.Read)
		edge := Edge{From: Column{from, use.ColumnName(schema, local.Column)}, To: Column{Relation: Model(model)}, Role: local.Role}
		if local.Output >= 0 {
			edge.To.Name = checked.Schema.Columns[local.Output].Name
		}
		if _, named := slices.BinarySearch(use.Named, local.Column); !named && checked.HasStar && edge.Role == typecheck.Direct {
			edge.Certainty = Starred
		} else if int(local.Column) >= len(schema.Columns) {
			edge.Certainty = Assumed
		}
		edges = append(edges, edge)
	}
	g.edges[model], g.loaded = edges, append(g.loaded, edges)
	return edges
}

// edgeIndex has edges by the key of one end. It is filled when it is asked, as many traces never do.
type edgeIndex struct {
	at map[Column][]Edge
	// covers counts the loaded lists that are in it.
	covers int
}

func (g *Graph) lookUp(x *edgeIndex, end func(*Edge) Column, c Column) []Edge {
	if x.at == nil {
		x.at = map[Column][]Edge{}
	}
	for ; x.covers < len(g.loaded); x.covers++ {
		for i := range g.loaded[x.covers] {
			edge := &g.loaded[x.covers][i]
			key := g.key(end(edge))
			x.at[key] = append(x.at[key], *edge)
		}
	}
	return x.at[g.key(c)]
}

// into and outOf return those of the edges that are loaded.
func (g *Graph) into(c Column) []Edge {
	return g.lookUp(&g.byTarget, func(e *Edge) Column { return e.To }, c)
}
func (g *Graph) outOf(c Column) []Edge {
	return g.lookUp(&g.bySource, func(e *Edge) Column { return e.From }, c)
}
