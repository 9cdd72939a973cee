package ducklake

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rocky/tools/lake/store"
	"rocky/tools/lake/syntax"
)

// A restoration appends the snapshot next, which shows what target did: it ends the rows that are newer, and inserts
// copies of those that have ended.
type restoration struct {
	*Lake
	target, next              int64
	nextCatalogID, nextFileID int64
	changed                   ids             // tables
	newIDs                    map[int64]int64 // for revived schemas, partitionings and sort orders
	changes                   map[string]bool // for ducklake_snapshot_changes
}

// Restore appends a snapshot with the contents of a checkpoint's, and returns both ids.
func (l *Lake) Restore(ctx context.Context, files *store.Files, name string) (target, next int64, err error) {
	pin, err := l.checkpoint(name)
	if err != nil {
		return 0, 0, err
	}
	latest := l.latest()
	r := restoration{
		Lake: l, target: pin.int("snapshot_id"), next: latest.int("snapshot_id") + 1,
		nextCatalogID: latest.int("next_catalog_id"), nextFileID: latest.int("next_file_id"),
		changed: ids{}, newIDs: map[int64]int64{}, changes: map[string]bool{},
	}
	separation, err := l.separate(ctx, files, r.target)
	if err != nil {
		return 0, 0, err
	}
	r.restoreDefinitions()
	r.restoreFiles(separation)
	for listed := range l.rows("ducklake_inlined_data_tables") {
		r.turnBack(listed.text("table_name"), func(row, bool) fields {
			r.changed[listed.int("table_id")] = true
			return fields{}
		})
	}
	version := latest.int("schema_version") + 1
	r.announce(version)

	// Clients cache the schema by its version, and statistics by the next file's id.
	l.insert("ducklake_snapshot", fields{"snapshot_id": r.next, "snapshot_time": l.now, "schema_version": version, "next_catalog_id": r.nextCatalogID, "next_file_id": r.nextFileID + 1})
	l.insert("ducklake_snapshot_changes", fields{
		"snapshot_id": r.next, "changes_made": strings.Join(slices.Sorted(maps.Keys(r.changes)), ","),
		"author": "rocklake", "commit_message": fmt.Sprintf("Restore checkpoint %s (snapshot %d)", name, r.target),
	})
	l.record(fields{"restores": l.retention().int("restores") + 1})
	l.recount(r.changed, r.next)
	return r.target, r.next, l.err
}

// turnBack ends or revives the rows of a table that differ. It asks how a revived row differs from its original.
func (r *restoration) turnBack(name string, differs func(old row, revived bool) fields) {
	for old := range r.rows(name) {
		if then, now := old.visibleAt(r.target), old.visibleAt(r.next); now && !then {
			differs(old, false)
			r.end(old)
		} else if then && !now {
			r.revive(old, differs(old, true))
		}
	}
}

func (r *restoration) end(old row) { r.update(old, fields{"end_snapshot": r.next}) }

func (r *restoration) revive(old row, changes fields) {
	changes["begin_snapshot"], changes["end_snapshot"] = r.next, nil
	r.copy(old, changes)
}

// copyDetails copies the rows that refer to something which has a new id.
func (r *restoration) copyDetails(name, column string, newIDs map[int64]int64) {
	for detail := range r.rows(name) {
		if id, ok := newIDs[detail.int(column)]; ok && detail.get(column).Valid {
			r.copy(detail, fields{column: id})
		}
	}
}

func (r *restoration) restoreDefinitions() {
	renumbered := map[string]string{"ducklake_schema": "schema_id", "ducklake_partition_info": "partition_id", "ducklake_sort_info": "sort_id"}
	for _, name := range []string{
		"ducklake_schema", "ducklake_table", "ducklake_view", "ducklake_macro", "ducklake_column", "ducklake_tag",
		"ducklake_column_tag", "ducklake_partition_info", "ducklake_sort_info",
	} {
		r.turnBack(name, func(old row, revived bool) fields {
			if id := old.get("table_id"); id.Valid {
				r.changed[id.Int()] = true
			}
			if key := renumbered[name]; key != "" && revived {
				r.newIDs[old.int(key)] = r.nextCatalogID
				r.nextCatalogID++
			}
			changes := fields{}
			for _, column := range []string{"schema_id", "object_id", "partition_id", "sort_id"} {
				if id, ok := r.newIDs[old.int(column)]; ok && old.get(column).Valid {
					changes[column] = id
				}
			}
			return changes
		})
	}
	r.copyDetails("ducklake_partition_column", "partition_id", r.newIDs)
	r.copyDetails("ducklake_sort_expression", "sort_id", r.newIDs)
	r.copyDetails("ducklake_metadata", "scope_id", r.newIDs)
}

// restoreFiles lists a file anew if it has ended or if its deletes have changed, since an inlined delete has no end.
// The deletes of a file that ends stay open: a flush would otherwise add a second set, and double the rows of the past.
func (r *restoration) restoreFiles(s separation) {
	deletesDiffer := idsOf(r.where("ducklake_delete_file", func(d row) bool { return d.visibleAt(r.target) != d.visibleAt(r.next) }), "data_file_id")
	tables := r.ids("ducklake_table", "table_id")
	for id := range tables {
		maps.Copy(deletesDiffer, idsOf(r.where(inlinedDeletes(id), func(d row) bool { return !d.visibleAt(r.target) }), "file_id"))
	}
	newIDs := map[int64]int64{}
	for file := range r.rows("ducklake_data_file") {
		id, then, now := file.int("data_file_id"), file.visibleAt(r.target), file.visibleAt(r.next)
		if then == now && (!now || !deletesDiffer[id] && !s.mixed[id]) {
			continue
		}
		if r.changed[file.int("table_id")] = true; now {
			r.end(file)
		}
		if then {
			newIDs[id] = r.newFileID()
			r.reviveFile(file, fields{"data_file_id": newIDs[id]})
			for _, change := range s.deletes[id] {
				r.deleteInline(file.int("table_id"), newIDs[id], change.Position, r.next)
			}
		}
	}
	for d := range r.rows("ducklake_delete_file") {
		if id, ok := newIDs[d.int("data_file_id")]; ok && d.visibleAt(r.target) && !s.holds(d) {
			r.reviveFile(d, fields{"delete_file_id": r.newFileID(), "data_file_id": id})
		}
	}
	for table := range tables {
		for _, d := range r.visible(inlinedDeletes(table), r.target) {
			if id, ok := newIDs[d.int("file_id")]; ok {
				r.deleteInline(table, id, d.int("row_id"), r.next)
			}
		}
	}
	for _, name := range fileDetails {
		r.copyDetails(name, "data_file_id", newIDs)
	}
}

func (r *restoration) reviveFile(old row, changes fields) {
	if old.get("partial_max").Valid {
		changes["partial_max"] = r.next
	}
	r.revive(old, changes)
}

func (r *restoration) newFileID() int64 {
	r.nextFileID++
	return r.nextFileID - 1
}

// announce says what changed, so that transactions that were under way on those objects fail. A table that changed
// also gets a table for its next inlined rows, and a schema version, which keeps revived files from being merged with
// older ones: the snapshots that they name would then show in the wrong place.
func (r *restoration) announce(version int64) {
	schemas, macros := by(r.rows("ducklake_schema"), "schema_id"), by(r.rows("ducklake_macro_impl"), "macro_id")
	for _, kind := range []string{"schema", "table", "view", "macro"} {
		then, now := by(slices.Values(r.visible("ducklake_"+kind, r.target)), kind+"_id"), by(slices.Values(r.visible("ducklake_"+kind, r.next)), kind+"_id")
		label := func(id int64) string {
			if kind == "macro" {
				return macros[id].text("type") + "_macro"
			}
			return kind
		}
		for id := range now {
			if then[id].Def == nil {
				r.changes[fmt.Sprintf("dropped_%s:%d", label(id), id)] = true
			}
		}
		for id, old := range then {
			name := syntax.QuoteName(old.text(kind + "_name"))
			if kind != "schema" {
				name = syntax.QuoteName(schemas[old.int("schema_id")].text("schema_name")) + "." + name
			}
			if now[id].id != old.id {
				r.changes[fmt.Sprintf("created_%s:%s", label(id), name)] = true
			}
		}
	}
	inlining := r.ids("ducklake_inlined_data_tables", "table_id")
	for _, t := range r.visible("ducklake_table", r.target) {
		id := t.int("table_id")
		if !r.changed[id] {
			continue
		}
		r.changes[fmt.Sprintf("altered_table:%[1]d,deleted_from_table:%[1]d,inlined_delete:%[1]d,inserted_into_table:%[1]d", id)] = true
		r.insert("ducklake_schema_versions", fields{"begin_snapshot": r.next, "schema_version": version, "table_id": id})
		// Create refuses a table with a column such as row_id. DuckLake does not inline one either.
		if name := fmt.Sprintf("ducklake_inlined_data_%d_%d", id, version); inlining[id] && r.tx.Create(r.inlinedDefinition(name, id, r.target)) == nil {
			r.insert("ducklake_inlined_data_tables", fields{"table_id": id, "table_name": name, "schema_version": version})
		}
	}
}

// recount sets tables' totals to those at a snapshot. It drops their columns' overall bounds, from which DuckLake would
// answer MIN and MAX. Each file keeps its own, so pruning goes on.
func (l *Lake) recount(tables ids, snapshot int64) {
	l.settle()
	records, sizes := map[int64]int64{}, map[int64]int64{}
	for _, file := range l.visible("ducklake_data_file", snapshot) {
		records[file.int("table_id")] += file.int("record_count")
		sizes[file.int("table_id")] += file.int("file_size_bytes")
	}
	for listed := range l.rows("ducklake_inlined_data_tables") {
		records[listed.int("table_id")] += int64(len(l.visible(listed.text("table_name"), snapshot)))
	}
	ofTables := func(r row) bool { return tables[r.int("table_id")] }
	for _, stats := range l.where("ducklake_table_stats", ofTables) {
		l.update(stats, fields{"record_count": records[stats.int("table_id")], "file_size_bytes": sizes[stats.int("table_id")]})
	}
	for _, stats := range l.where("ducklake_table_column_stats", ofTables) {
		l.delete(stats)
	}
	l.settle()
}
