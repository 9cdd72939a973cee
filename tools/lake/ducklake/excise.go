package ducklake

import (
	"encoding/json"
	"slices"
	"strings"
)

// Excision is what [Lake.Excise] did.
type Excision struct {
	RetainFrom       int64
	Tables           map[string]int64 // rows deleted from each
	Rows, Bytes      int64
	Files, FileBytes int64 // scheduled for deletion
}

// Excise deletes the rows that ended at or before the horizon and that no snapshot can see, with all that belongs to
// them, and schedules their files for deletion. As DuckLake's own expiry does, it keeps a table's old names, columns and
// partitionings until the whole table goes: older files and inlined rows are read through them.
func (l *Lake) Excise(who string) (Excision, error) {
	e := Excision{RetainFrom: l.retention().int("retain_from"), Tables: map[string]int64{}}
	paths, unseen := l.paths(), l.unseen(e.RetainFrom)
	remove := func(name string, doomed func(row) bool) (rows []row) {
		for _, r := range l.where(name, doomed) {
			if l.tx.Table(r.Name).Row(r.id) != "" {
				l.delete(r)
				e.Tables[name]++
				e.Rows, e.Bytes, rows = e.Rows+1, e.Bytes+int64(len(r.data)), append(rows, r)
			}
		}
		return rows
	}
	among := func(column string, set ids) func(row) bool {
		return func(r row) bool { return r.get(column).Valid && set[r.int(column)] }
	}
	// gone returns the ids of which every version is unseen.
	gone := func(name, key string) ids {
		set := l.ids(name, key)
		for _, r := range l.where(name, func(r row) bool { return !unseen(r) }) {
			delete(set, r.int(key))
		}
		return set
	}

	tables, macros := gone("ducklake_table", "table_id"), gone("ducklake_macro", "macro_id")
	ofDeadTable := among("table_id", tables)
	files := remove("ducklake_data_file", func(r row) bool { return unseen(r) || ofDeadTable(r) })
	dataFiles := idsOf(files, "data_file_id")
	ofDeadFile := among("data_file_id", dataFiles)
	files = append(files, remove("ducklake_delete_file", func(r row) bool { return unseen(r) || ofDeadTable(r) || ofDeadFile(r) })...)
	for _, name := range fileDetails {
		remove(name, ofDeadFile)
	}
	for listed := range l.rows("ducklake_inlined_data_tables") {
		if remove(listed.text("table_name"), func(r row) bool { return unseen(r) || ofDeadTable(listed) }); ofDeadTable(listed) {
			l.tx.Drop(l.name(listed.text("table_name")))
		}
	}
	for id := range l.ids("ducklake_table", "table_id") {
		if remove(inlinedDeletes(id), among("file_id", dataFiles)); tables[id] {
			l.tx.Drop(l.name(inlinedDeletes(id)))
		}
	}
	remove("ducklake_name_mapping", among("mapping_id", idsOf(l.where("ducklake_column_mapping", ofDeadTable), "mapping_id")))
	remove("ducklake_tag", among("object_id", tables))
	remove("ducklake_metadata", func(r row) bool { return r.text("scope") == "table" && tables[r.int("scope_id")] })
	for _, name := range ducklakeTables() {
		remove(name, func(r row) bool { return ofDeadTable(r) || among("macro_id", macros)(r) })
	}
	for _, name := range []string{"ducklake_view", "ducklake_macro", "ducklake_tag", "ducklake_column_tag"} {
		remove(name, unseen)
	}
	l.settle()
	inhabited := l.ids("ducklake_table", "schema_id")
	remove("ducklake_schema", func(r row) bool { return unseen(r) && !inhabited[r.int("schema_id")] })
	remove("ducklake_snapshot_changes", among("snapshot_id", l.ids("rocklake_retired_snapshot", "snapshot_id")))
	remove("rocklake_retired_snapshot", func(row) bool { return true })

	if e.Rows > 0 {
		l.schedule(files, paths, &e)
		counts, _ := json.Marshal(e.Tables)
		l.insert("rocklake_excised", fields{"excised_at": l.now, "excised_by": who, "retain_from": e.RetainFrom, "row_count": e.Rows, "tables": string(counts)})
		l.record(fields{})
	}
	return e, l.err
}

func idsOf(rows []row, column string) ids {
	set := ids{}
	for _, r := range rows {
		set[r.int(column)] = true
	}
	return set
}

func (l *Lake) unseen(horizon int64) func(row) bool {
	var retained []int64
	for _, s := range l.snapshots() {
		retained = append(retained, s.int("snapshot_id"))
	}
	return func(r row) bool {
		end := r.get("end_snapshot")
		if !end.Valid || end.Int() > horizon {
			return false
		}
		first, _ := slices.BinarySearch(retained, r.int("begin_snapshot"))
		return first == len(retained) || retained[first] >= end.Int()
	}
}

// schedule leaves the deleting to DuckLake's cleanup, and leaves out a file that another entry still lists.
func (l *Lake) schedule(files []row, paths paths, e *Excision) {
	spared := l.pathsInUse(paths)
	for _, file := range files {
		if path := paths.of(file); !spared[path] {
			spared[path] = true
			id := file.get("data_file_id")
			if file.get("delete_file_id").Valid {
				id = file.get("delete_file_id")
			}
			path, relative := strings.CutPrefix(path, paths.root)
			l.insert("ducklake_files_scheduled_for_deletion", fields{"data_file_id": id, "path": path, "path_is_relative": relative, "schedule_start": l.now})
			e.Files, e.FileBytes = e.Files+1, e.FileBytes+file.int("file_size_bytes")
		}
	}
}
