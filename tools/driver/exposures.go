package driver

import (
	"maps"
	"slices"

	"rocky/artifacts/diag"
	"rocky/plan"
)

// checkExposures reports each name in an exposure's depends_on that stands for nothing.
func (b *Build) checkExposures() {
	if b.Options.Models != "" { // the others may be in another folder
		return
	}
	for name, exposure := range b.Config.Exposures {
		for _, read := range exposure.DependsOn {
			if _, isModel := b.byName()[read]; isModel || b.Config.Sources[read] != nil {
				continue
			}
			problem := diag.New(diag.UnknownRelation, b.Config.Locate("exposure", name, "depends_on"), "the exposure %q depends on %q, which is not a model or a [source]", name, read)
			if problem = problem.WithHelp(diag.DidYouMean(read, b.Names())); !slices.Contains(b.Diagnostics, problem) {
				b.Diagnostics = append(b.Diagnostics, problem)
			}
		}
	}
}

// ExposuresOf names the exposures that read any of some models, directly.
func (b *Build) ExposuresOf(models plan.Selection) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(b.Config.Exposures)) {
		if slices.ContainsFunc(b.Config.Exposures[name].DependsOn, func(read string) bool {
			model, isModel := b.byName()[read]
			return isModel && models[model]
		}) {
			names = append(names, name)
		}
	}
	return names
}
