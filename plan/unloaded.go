package plan

import (
	"slices"
	"strings"

	"rocky/artifacts/diag"
)

// needSources refuses a step that would read a table which only a seed describes.
func (p *planner) needSources(model int32) {
	for source := range p.Graph.SourcesOf(model) {
		seed := source.Relation.Seed
		if seed == "" || slices.ContainsFunc(p.Route.Moved, func(m Move) bool { return m.From == source.Relation.Name }) || p.existing[p.fold.TableKey(source.Relation.Name)].Kind != Nothing {
			continue
		}
		help := "load it first with `rocky seed`"
		if source.Relation.LoadedByRun {
			if !p.reading {
				continue
			}
			help = "load it first with `rocky run`"
		} else if strings.HasSuffix(seed, ".sql") {
			help = "pass --with-seed to run " + seed + " first"
		}
		m := p.Models[model]
		p.refuse(m, diag.UnknownRelation, help, "%q reads %s, which %s describes, but which is not loaded", m.Name, source.Written, seed)
	}
}
