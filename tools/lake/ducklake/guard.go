package ducklake

import (
	"slices"
	"strings"

	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/table"
)

// Guard refuses a client's commit that would reuse a snapshot's id, expire a pinned snapshot or write to rocklake's tables.
func Guard(latest *table.State, changes *table.Changes) error {
	for _, change := range changes.Tables {
		if strings.HasPrefix(change.Table, ownPrefix) && !dropsLake(changes, change.Schema) {
			return pgerr.New(pgerr.InsufficientPrivilege, "only rocklake's own commands may change %s", change.Name)
		}
		if change.Table == "ducklake_snapshot" {
			if err := guardSnapshots(latest, change); err != nil {
				return err
			}
		}
	}
	spareSchemas(latest, changes)
	return nil
}

// spareSchemas keeps a schema's entry from expiring while an old entry of a table refers to it. That arises when a
// restore gives a table's schema a new id, and DuckLake would then fail to read any older inlined rows.
func spareSchemas(latest *table.State, changes *table.Changes) {
	for i, change := range changes.Tables {
		if change.Table != "ducklake_schema" || !slices.ContainsFunc(change.Puts, func(p table.Put) bool { return p.Row == "" }) {
			continue
		}
		after, schemas := Lake{Schema: change.Schema, seen: latest.Apply(changes)}, latest.Table(change.Name)
		if inhabited := after.ids("ducklake_table", "schema_id"); after.retention().int("restores") > 0 {
			changes.Tables[i].Puts = slices.DeleteFunc(change.Puts, func(p table.Put) bool {
				return p.Row == "" && inhabited[row{schemas.Def, p.ID, schemas.Row(p.ID)}.int("schema_id")]
			})
		}
	}
}

func dropsLake(changes *table.Changes, schema string) bool {
	for _, change := range changes.Tables {
		if change.Drop && change.Name == (table.Name{Schema: schema, Table: "ducklake_snapshot"}) {
			return true
		}
	}
	return false
}

func guardSnapshots(latest *table.State, change table.Change) error {
	t := latest.Table(change.Name)
	if t == nil || t.Column("snapshot_id") < 0 {
		return nil
	}
	column, removed := t.Column("snapshot_id"), ids{}
	replaced, highest := change.Drop || change.Create != nil, t.Max(column)
	for _, put := range change.Puts {
		switch old := t.Row(put.ID); {
		case replaced:
		case old != "" && (put.Row == "" || put.Row.At(column) != old.At(column)):
			removed[old.At(column).Int()] = true
		case old == "" && highest.Valid && put.Row.At(column).Int() <= highest.Int():
			// The primary key misses this once the earlier snapshot of that id has expired.
			return pgerr.New(pgerr.SerializationFailure, "conflict: snapshot %d is not after the latest, %d", put.Row.At(column).Int(), highest.Int())
		}
	}
	if !replaced && len(removed) == 0 {
		return nil
	}
	for pin := range rowsOf(latest.Table(table.Name{Schema: change.Schema, Table: "rocklake_checkpoint"})) {
		if replaced || removed[pin.int("snapshot_id")] {
			return pgerr.New(pgerr.InsufficientPrivilege, "snapshot %d is pinned; see rocklake checkpoint list", pin.int("snapshot_id"))
		}
	}
	return nil
}

// SpareSharedFiles takes files that are still in use off the schedule for deletion, after an insert into it. A restore
// lists a file a second time, and DuckLake would delete it once the first entry expires.
func SpareSharedFiles(tx *table.Tx, inserted table.Name) {
	if inserted.Table != "ducklake_files_scheduled_for_deletion" {
		return
	}
	if l := at(tx, inserted.Schema); l.retention().int("restores") > 0 {
		for _, r := range l.scheduledInUse() {
			l.delete(r)
		}
	}
}

func (l *Lake) scheduledInUse() []row {
	paths := l.paths()
	used := l.pathsInUse(paths)
	return l.where("ducklake_files_scheduled_for_deletion", func(r row) bool { return used[resolve(paths.root, r)] })
}

func (l *Lake) pathsInUse(paths paths) map[string]bool {
	used := map[string]bool{}
	for _, files := range fileTables {
		for file := range l.rows(files[0]) {
			used[paths.of(file)] = true
		}
	}
	return used
}
