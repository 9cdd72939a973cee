package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"rocky/parse/config"
	"rocky/plan"
)

// findOverlaps adds a model for each name that several of the pipeline's tables share. Its rows are the keys that are in more than one.
func (e *expander) findOverlaps() {
	checks, syntax := e.Pipeline.Checks, e.Settings.Dialect
	if !checks.IsOn() || checks.Overlap == nil {
		return
	}
	overlap := checks.Overlap
	keys := syntax.QuoteAllWritten(overlap.Keys)
	items, present := strings.Join(keys, ", "), strings.Join(keys, " IS NOT NULL AND ")
	if overlap.KeyExpr != "" {
		keys, present = []string{"overlap_key"}, "("+overlap.KeyExpr+"\n)"
		items = present + " AS overlap_key"
	}
	groups := map[string][]*Model{}
	for _, m := range e.Models {
		if (m.Role == Copy || m.Role == Watch) && !slices.ContainsFunc(overlap.Keys, func(key string) bool { return !m.Table.has(key) }) {
			groups[m.Table.Name.Name] = append(groups[m.Table.Name.Name], m)
		}
	}
	for _, first := range slices.Clone(e.Models) {
		group := groups[first.Table.Name.Name]
		if len(group) < 2 || group[0] != first {
			continue
		}
		var arms, siblings []string
		for i, m := range group {
			arms = append(arms, fmt.Sprintf("SELECT %s, %d AS __rocky_source FROM %s WHERE %s IS NOT NULL", items, i, syntax.QuoteTable(m.Table.Name), present))
			siblings = append(siblings, m.Table.Name.String())
		}
		list := strings.Join(keys, ", ")
		m := e.add(Overlap, first.Table, config.Strategy{Type: config.Ephemeral},
			fmt.Sprintf("SELECT %[1]s FROM (%[2]s) AS siblings GROUP BY %[1]s HAVING COUNT(DISTINCT __rocky_source) > 1", list, strings.Join(arms, " UNION ALL ")))
		test := plan.Test{
			Test: config.Test{Type: config.OverlapCheck, Severity: overlap.Severity, Max: number(overlap.Max)},
			Name: config.OverlapCheck + ":" + first.AssetKey[0] + "." + first.Table.Name.Name, At: e.locate("checks", config.OverlapCheck),
		}
		m.Config.Name, m.AssetKey, m.Siblings, m.Checks = "overlap of "+m.Config.Name, first.AssetKey, siblings, []plan.Test{soften(test, checks)}
	}
}
