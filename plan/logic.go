package plan

import (
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
)

// hashed is text on its way to a hash that warehouses keep, and that so must not depend on the version of the tool.
type hashed []byte

func (h *hashed) add(words ...string) {
	for _, word := range words {
		*h = append(append(*h, word...), 0)
	}
	*h = append(*h, 0)
}

// addValue is for a hash whose change costs no more than one build.
func (h *hashed) addValue(v artifacts.Value) { *h = artifacts.Append(*h, v) }

func (h *hashed) sum() string { return artifacts.Sum(*h).String()[:32] }

// logic returns a hash of what decides a model's rows: its tokens, those of the models inlined in it, and the keys of its strategy.
func (p *planner) logic(model int32) string {
	var h hashed
	if s := p.Models[model].Options; s != nil {
		h.add(s.Type, s.TimestampColumn, s.FilterColumn, s.TimeColumn, s.Granularity, s.UpdatedAt)
		for _, columns := range [][]string{s.UniqueKey, s.UpdateColumns, s.PartitionBy, s.CheckColumns} {
			h.add(columns...)
		}
	}
	addQuery := func(model int32) { h.add(slices.Collect(p.Body(model).Meaning(p.Settings.Dialect))...) }
	p.walkReads(model, func(parent int32) bool { return p.Models[parent].IsEphemeral() }, addQuery)
	addQuery(model)
	return h.sum()
}

// wholeRecord returns what to record of a table without partitions. Its oldest rows keep their logic
// until it starts anew. A snapshot never does, so it takes on the new logic.
func wholeRecord(old []Record, record Record, fresh bool) []Record {
	i := slices.IndexFunc(old, func(r Record) bool { return r.Partition == "" })
	switch {
	case fresh || i < 0:
		return []Record{record}
	case record.Strategy != config.Snapshot:
		record.Logic = old[i].Logic
	}
	if record == old[i] {
		return nil
	}
	return []Record{record}
}

// compareLogic warns if rows that another logic built will outlast the step.
func (p *planner) compareLogic(m *parse.Model, old []Record, logic string, step *Step) {
	rebuilt := map[string]bool{}
	for _, record := range step.Records {
		rebuilt[record.Partition] = record.Partition != ""
	}
	help := "pass --full-refresh to build all its rows again"
	if m.Strategy == config.Snapshot {
		help = "its history stays, and each row that now differs gets a new version"
	}
	switch {
	case len(old) == 0:
		p.warn(m, diag.LogicChanged, help, "the warehouse has no record of the logic that built the rows of %q", m.Name)
	case slices.ContainsFunc(old, func(r Record) bool { return r.Logic != logic && !rebuilt[r.Partition] }):
		step.Reason += "; its logic changed since its rows were built"
		p.warn(m, diag.LogicChanged, help, "the logic of %q changed since its rows were built", m.Name)
	}
}
