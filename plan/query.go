package plan

import (
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/resolve"
)

// Preview returns the query that gives a model's rows without writing anything.
// The ancestors that have not been built are inlined, as ephemeral models are.
// An incremental model reads as in its first build. The query is refused if it needs a seed that is not loaded.
func Preview(in *Inputs, model int32) (Query, diag.List) {
	p := newPlanner(in)
	p.reading = true
	inline := func(parent int32) bool { return p.Models[parent].IsEphemeral() || !p.isBuilt(parent) }
	p.walkReads(model, inline, p.needSources)
	p.needSources(model)
	q, next := p.query(model, inline), 0
	p.walkReads(model, inline, func(parent int32) {
		p.previewPart(parent, &q.Inlined[next])
		next++
	})
	p.previewPart(model, &q.Main)
	return q, p.plan.Refusals
}

func (p *planner) previewPart(model int32, part *Part) {
	if config.IsIncremental(p.Models[model].Strategy) {
		p.startEmpty(model, part, p.firstWindow(model))
	}
}

// FirstWindow returns the time that an incremental model's first build would cover.
func FirstWindow(in *Inputs, model int32) (Window, diag.List) {
	p := newPlanner(in)
	window := p.firstWindow(model)
	return window, p.plan.Refusals
}

func (p *planner) firstWindow(model int32) Window {
	windows, _ := p.windows(p.Models[model], nil, true)
	return Window{windows[0].Start, windows[len(windows)-1].End}
}

func (p *planner) query(model int32, inline func(parent int32) bool) (q Query) {
	p.walkReads(model, inline, func(parent int32) { q.Inlined = append(q.Inlined, p.part(parent, inline)) })
	q.Main = p.part(model, inline)
	return q
}

// walkReads asks enter about each model that the given one reads, once. Where it answers true,
// that model's own reads are walked, and then it is passed to leave.
func (p *planner) walkReads(model int32, enter func(parent int32) bool, leave func(parent int32)) {
	seen := map[int32]bool{}
	var walk func(model int32)
	walk = func(model int32) {
		for _, link := range p.Graph.Nodes[model].Links {
			if link.Kind != resolve.ToModel || seen[link.Index] {
				continue
			}
			if seen[link.Index] = true; enter(link.Index) {
				walk(link.Index)
				leave(link.Index)
			}
		}
	}
	walk(model)
}

func (p *planner) part(model int32, inline func(parent int32) bool) Part {
	links := p.Graph.Nodes[model].Links
	part := Part{Model: p.Models[model].Name, Body: p.Models[model].Body, Reads: make([]Read, len(links))}
	for i, link := range links {
		switch {
		case link.Kind == resolve.ToModel && inline(link.Index):
			part.Reads[i].Inlined = p.Models[link.Index].Name
		case link.Kind == resolve.ToModel || link.Kind == resolve.ToOwnTarget:
			part.Reads[i] = Read{Table: p.Models[link.Index].Target, Own: link.Kind == resolve.ToOwnTarget}
		case link.Kind == resolve.ToSource:
			if n := slices.IndexFunc(p.Route.Moved, func(m Move) bool { return m.From == p.Graph.Sources[link.Index].Relation.Name }); n >= 0 {
				part.Reads[i].Table = p.Route.Moved[n].To
			}
		}
	}
	return part
}
