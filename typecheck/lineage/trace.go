package lineage

import "slices"

// Trace is a part of the lineage.
type Trace struct {
	// Edges carry values, nearest to the start first.
	Edges []Edge
	// Conditions decide rows. They are not followed further.
	Conditions []Edge
	// Gaps holds each relation once. With none, the trace is complete.
	Gaps []Gap
}

// walk is a breadth-first search over columns.
type walk struct {
	*Graph
	Trace
	queue   []Column
	queued  map[Column]bool
	entered map[Relation]bool
	doubted map[Relation]bool
}

func (g *Graph) newWalk(start []Column) *walk {
	w := &walk{Graph: g, queued: map[Column]bool{}, entered: map[Relation]bool{}, doubted: map[Relation]bool{}}
	for _, column := range start {
		w.push(column)
	}
	return w
}

func (w *walk) push(c Column) {
	if key := w.key(c); !w.queued[key] {
		w.queued[key], w.queue = true, append(w.queue, c)
	}
}

// enter reports whether this is the walk's first visit to a relation.
func (w *walk) enter(r Relation) bool {
	first := !w.entered[r]
	w.entered[r] = true
	return first
}

func (w *walk) doubt(r Relation, reason Reason) {
	if reason != Whole && !w.doubted[r] {
		w.doubted[r], w.Gaps = true, append(w.Gaps, Gap{r, reason})
	}
}

func (w *walk) add(edges ...Edge) {
	w.Trace.Edges = slices.Grow(w.Trace.Edges, len(edges))
	for _, edge := range edges {
		if edge.IsCondition() {
			w.Conditions = append(w.Conditions, edge)
		} else {
			w.Trace.Edges = append(w.Trace.Edges, edge)
		}
	}
}

// Upstream returns where the values of some columns come from, and the conditions of the models on the way.
func (g *Graph) Upstream(start ...Column) Trace {
	w := g.newWalk(start)
	for i := 0; i < len(w.queue); i++ {
		column := w.queue[i]
		if !g.has(column) {
			w.doubt(column.Relation, g.Doubt(column.Relation))
		}
		if column.IsSource {
			continue
		}
		if w.enter(column.Relation) {
			g.Edges(column.Index)
			w.add(g.into(Column{Relation: column.Relation})...)
			w.doubt(column.Relation, g.fault(column.Relation))
		}
		for _, edge := range g.feeding(column) {
			w.add(edge)
			w.push(edge.From)
		}
	}
	return w.Trace
}

// feeding returns the edges into a column of a model.
func (g *Graph) feeding(c Column) (edges []Edge) {
	if g.Edges(c.Index); !g.mayBeStarred(c) {
		return g.into(c)
	}
	for _, input := range g.openInputs(c.Index) {
		if from := (Column{input, c.Name}); !g.has(from) {
			edges = append(edges, Edge{From: from, To: c, Certainty: Guessed})
		}
	}
	return edges
}

// mayBeStarred reports whether a column that a model is not known to have may come through a * over unknown columns.
func (g *Graph) mayBeStarred(c Column) bool {
	checked := g.Checked(c.Index)
	return checked.HasStar && checked.Schema.Open && !g.has(c)
}

func (g *Graph) openInputs(model int32) (inputs []Relation) {
	seen := map[Relation]bool{Model(model): true}
	for read := range int32(len(g.Graph.Nodes[model].Links)) {
		if input, linked := g.relation(model, read); linked && !seen[input] && g.ReadSchema(model, read).Open {
			seen[input], inputs = true, append(inputs, input)
		}
	}
	return inputs
}

// Downstream returns the columns that take their values from some columns, and the conditions that use any of them.
func (g *Graph) Downstream(start ...Column) Trace {
	w := g.newWalk(start)
	for i := 0; i < len(w.queue); i++ {
		w.stepDown(w.queue[i])
	}
	return w.Trace
}

// Uses is the first step of [Graph.Downstream].
func (g *Graph) Uses(column Column) Trace {
	w := g.newWalk(nil)
	w.stepDown(column)
	return w.Trace
}

func (w *walk) stepDown(column Column) {
	if w.enter(column.Relation) {
		w.loadReaders(column.Relation)
	}
	edges := w.outOf(column)
	if !w.has(column) {
		w.doubt(column.Relation, w.Doubt(column.Relation))
		edges = slices.Concat(edges, w.guessReaders(column))
	}
	for _, edge := range edges {
		if w.add(edge); !edge.IsCondition() {
			w.push(edge.To)
		}
	}
}

// loadReaders indexes every edge out of a relation. A reader with columns that are not known may use any of the relation's.
func (w *walk) loadReaders(r Relation) {
	if !r.IsSource {
		w.Graph.Edges(r.Index) // it may read its own target
	}
	for _, reader := range w.Readers(r) {
		w.Graph.Edges(reader)
		if reason := w.Doubt(Model(reader)); reason != OpenSchema || !w.Checked(reader).HasStar {
			w.doubt(Model(reader), reason)
		}
	}
}

func (g *Graph) guessReaders(c Column) (edges []Edge) {
	for _, reader := range g.Readers(c.Relation) {
		if to := (Column{Model(reader), c.Name}); g.mayBeStarred(to) && slices.Contains(g.openInputs(reader), c.Relation) {
			edges = append(edges, Edge{From: c, To: to, Certainty: Guessed})
		}
	}
	return edges
}

// Around returns the edges into a relation and out of it, one step each way.
func (g *Graph) Around(r Relation) Trace {
	w := g.newWalk(nil)
	if w.doubt(r, g.Doubt(r)); !r.IsSource {
		w.addModel(r.Index)
	}
	w.loadReaders(r)
	w.add(g.edgesOutOf(r)...)
	return w.Trace
}

func (g *Graph) edgesOutOf(r Relation) (edges []Edge) {
	most := 0
	for _, reader := range g.Readers(r) {
		most += len(g.Edges(reader))
	}
	edges = slices.Grow(edges, most)
	for _, reader := range g.Readers(r) {
		for _, edge := range g.Edges(reader) {
			if edge.From.Relation == r {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}

// Into returns the edges that lead into some models.
func (g *Graph) Into(models []int32) Trace {
	w := g.newWalk(nil)
	for _, model := range models {
		w.addModel(model)
	}
	return w.Trace
}

func (w *walk) addModel(model int32) {
	w.doubt(Model(model), w.Doubt(Model(model)))
	for _, edge := range w.Graph.Edges(model) {
		if w.add(edge); edge.Certainty == Assumed {
			w.doubt(edge.From.Relation, w.Doubt(edge.From.Relation))
		}
	}
}

// Columns returns those that a relation is known to have, then those that its readers take it to have.
func (g *Graph) Columns(r Relation) (columns []Column) {
	schema := g.Schema(r)
	for _, column := range schema.Columns {
		columns = append(columns, Column{r, column.Name})
	}
	if !schema.Open {
		return columns
	}
	w := g.newWalk(columns)
	for _, edge := range g.edgesOutOf(r) {
		w.push(edge.From)
	}
	return w.queue
}

// Targets returns the columns that a trace's edges lead to, each once.
func (t Trace) Targets() (columns []Column) {
	seen := map[Column]bool{}
	for _, edge := range t.Edges {
		if !seen[edge.To] {
			seen[edge.To], columns = true, append(columns, edge.To)
		}
	}
	return columns
}
