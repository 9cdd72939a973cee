package ducklake

import (
	"context"

	"rocky/tools/lake/store"
)

// rewind undoes all that came after a snapshot.
func (l *Lake) rewind(ctx context.Context, files *store.Files, snapshot int64) error {
	target, err := l.snapshot(snapshot)
	if snapshot = target.int("snapshot_id"); err != nil || snapshot == l.latest().int("snapshot_id") {
		return err
	}
	separation, err := l.separate(ctx, files, snapshot)
	if err != nil {
		return err
	}
	changed, owners := ids{}, map[string]int64{}
	for _, file := range l.where("ducklake_data_file", func(r row) bool { return separation.mixed[r.int("data_file_id")] }) {
		if changed[file.int("table_id")] = true; separation.holds(file) {
			l.update(file, fields{"partial_max": snapshot})
		}
		for _, change := range separation.deletes[file.int("data_file_id")] {
			l.deleteInline(file.int("table_id"), file.int("data_file_id"), change.Position, change.Snapshot)
		}
	}
	for listed := range l.rows("ducklake_inlined_data_tables") {
		owners[listed.text("table_name")] = listed.int("table_id")
	}
	for _, t := range l.tables() {
		owner, inlined := owners[t.Table]
		if !inlined && definition(t.Name) == nil {
			continue
		}
		for r := range rowsOf(t) {
			separated := t.Table == "ducklake_delete_file" && r.visibleAt(snapshot) && separation.holds(r) && separation.mixed[r.int("data_file_id")]
			if r.int("begin_snapshot") > snapshot || !inlined && r.int("snapshot_id") > snapshot || separated {
				l.delete(r)
			} else if r.int("end_snapshot") > snapshot {
				l.update(r, fields{"end_snapshot": nil})
			} else {
				continue
			}
			if inlined {
				changed[owner] = true
			} else if r.get("table_id").Valid {
				changed[r.int("table_id")] = true
			}
		}
	}
	for _, listed := range l.where("ducklake_inlined_data_tables", func(r row) bool { return r.int("schema_version") > target.int("schema_version") }) {
		l.delete(listed)
		l.tx.Drop(l.name(listed.text("table_name")))
	}
	if r := l.retention(); r.int("retain_from") > snapshot {
		l.update(r, fields{"retain_from": snapshot})
	}
	l.recount(changed, snapshot)
	// The deletes of a restored file can be dated before it.
	for _, r := range l.dangling("ducklake_delete_file", "data_file_id", "ducklake_data_file") {
		l.delete(r)
	}
	l.settle()
	l.Repair() // for what belonged to the deleted rows, and for files that were written later but dated back
	return l.err
}
