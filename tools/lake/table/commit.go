package table

import (
	"slices"
	"strings"

	"rocky/tools/lake/pgerr"
)

func lostRace(what string) error {
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent update of %s", what)
}

// Changes returns what the transaction does to the latest state, or an error if another got in its way.
// New rows get their lasting ids here.
func (tx *Tx) Changes(latest *State) (*Changes, error) {
	changes, schemas := &Changes{}, latest.schemas
	if !slices.Equal(tx.schemas, tx.base.schemas) {
		if !slices.Equal(latest.schemas, tx.base.schemas) {
			return nil, lostRace("the schemas")
		}
		changes.Schemas, schemas = &tx.schemas, tx.schemas
		for _, t := range latest.tables.Scan {
			if !slices.Contains(schemas, t.Schema) && tx.touched[t.Name] == nil {
				return nil, lostRace(t.String())
			}
		}
	}
	for name, d := range tx.touched {
		if name.Schema == TempSchema || d.before == nil && d.after == nil {
			continue
		}
		if d.after != nil && !slices.Contains(schemas, name.Schema) {
			return nil, lostRace(name.String())
		}
		change, err := d.change(name, latest.Table(name))
		if err != nil {
			return nil, err
		}
		if change.Drop || change.Create != nil || change.Puts != nil {
			changes.Tables = append(changes.Tables, change)
		}
	}
	slices.SortFunc(changes.Tables, func(a, b Change) int { return strings.Compare(a.key(), b.key()) })
	return changes, nil
}

func (d *draft) change(name Name, now *Table) (Change, error) {
	change := Change{Name: name}
	switch kept := d.before != nil && d.after != nil && d.before.Def == d.after.Def; {
	case !kept && now != d.before, kept && (now == nil || now.Def != d.before.Def):
		return change, lostRace(name.String())
	case d.after == nil:
		return Change{Name: name, Drop: true}, nil
	case !kept:
		return d.after.creation(), nil
	}

	slices.Sort(d.rewritten)
	d.rewritten = slices.Compact(d.rewritten)
	for _, id := range d.rewritten {
		if now.Row(id) != d.before.Row(id) {
			return change, lostRace(name.String())
		}
		change.Puts = append(change.Puts, Put{id, d.after.Row(id)})
	}
	for id := d.before.nextID; id < d.after.nextID; id++ {
		if row := d.after.Row(id); row != "" {
			change.Puts = append(change.Puts, Put{id - d.before.nextID + now.nextID, row})
		}
	}
	if now == d.before {
		return change, nil
	}
	survives := func(id int64) bool {
		_, rewritten := slices.BinarySearch(d.rewritten, id)
		return !rewritten
	}
	for _, p := range change.Puts {
		if err := now.checkKey(p.Row, survives); err != nil {
			return change, err
		}
	}
	return change, nil
}
