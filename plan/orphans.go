package plan

import (
	"slices"

	"rocky/parse/ident"
	"rocky/resolve"
)

// Orphan is a relation that a run in this environment built, and that nothing in the project writes now.
type Orphan struct {
	Existing
	// Reader is a model that still reads it, if there is one.
	Reader string
}

// Orphans finds them. kept says which of the other relations are still written, as by a seed or on a branch.
func Orphans(in *Inputs, kept func(Existing) bool) (orphans []Orphan) {
	p := newPlanner(in)
	written, readers := map[ident.Table]bool{}, map[ident.Table]string{}
	for i, m := range p.Models {
		written[p.fold.TableKey(m.Target)] = written[p.fold.TableKey(m.Target)] || !m.IsEphemeral()
		for source := range p.Graph.SourcesOf(int32(i)) {
			readers[p.fold.TableKey(source.Relation.Name)] = m.Name
		}
	}
	for _, relation := range p.State.Relations {
		key := p.fold.TableKey(relation.Name)
		if relation.Kind != Nothing && relation.Owned && relation.Claim.Environment == p.Environment && !written[key] && !kept(relation) {
			orphans = append(orphans, Orphan{relation, readers[key]})
		}
	}
	return orphans
}

// Drop plans the removal of the orphans that no model reads. A view goes before what it reads.
func Drop(orphans []Orphan, catalog *resolve.Catalog, fold ident.Case) *Plan {
	orphans = slices.DeleteFunc(slices.Clone(orphans), func(o Orphan) bool { return o.Reader != "" })
	readers := map[string][]ident.Table{}
	for _, view := range catalog.Relations {
		for _, read := range view.Reads {
			name := fold.Key(fold.Stored(read.Last()))
			readers[name] = append(readers[name], view.Name)
		}
	}
	dropping := &Plan{}
	var drop func(ident.Table)
	drop = func(name ident.Table) {
		i := slices.IndexFunc(orphans, func(o Orphan) bool { return o.Name == name })
		if i < 0 {
			return
		}
		orphan := orphans[i]
		orphans = slices.Delete(orphans, i, i+1)
		for _, view := range readers[fold.Key(name.Name)] {
			drop(view)
		}
		dropping.Steps = append(dropping.Steps, Step{Strategy: DropStrategy, Reason: "nothing builds it now", Work: Work{
			Query: Query{Main: Part{Model: orphan.Claim.Model}}, Target: name, Existing: orphan.Kind, Drop: true, Forget: orphan.Records != nil,
		}})
		if last := len(dropping.Steps) - 1; last > 0 {
			dropping.Steps[last].After = []int32{int32(last - 1)}
		}
	}
	for len(orphans) > 0 {
		drop(orphans[0].Name)
	}
	return dropping
}

// DropStrategy is that of a step which removes its target.
const DropStrategy = "drop"
