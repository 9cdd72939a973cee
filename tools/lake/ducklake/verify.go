package ducklake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"rocky/tools/lake/store"
)

// A Finding is something wrong with a lake.
type Finding struct {
	Problem    string
	Repairable bool
}

// references lists the rows that mean nothing without another: their table, the column of both, and the other's table.
func (l *Lake) references() (all [][3]string) {
	holdRows := []string{"ducklake_table", "ducklake_data_file", "ducklake_delete_file", "ducklake_inlined_data_tables"}
	for _, name := range ducklakeTables() {
		if definition(l.name(name)).Column("table_id") >= 0 && !slices.Contains(holdRows, name) {
			all = append(all, [3]string{name, "table_id", "ducklake_table"})
		}
	}
	for _, name := range fileDetails {
		all = append(all, [3]string{name, "data_file_id", "ducklake_data_file"})
	}
	return append(all, [][3]string{
		{"ducklake_partition_column", "partition_id", "ducklake_partition_info"},
		{"ducklake_sort_expression", "sort_id", "ducklake_sort_info"},
		{"ducklake_name_mapping", "mapping_id", "ducklake_column_mapping"},
		{"ducklake_macro_impl", "macro_id", "ducklake_macro"},
		{"ducklake_macro_parameters", "macro_id", "ducklake_macro"},
	}...)
}

type report []Finding

func (r *report) add(repairable bool, format string, args ...any) {
	*r = append(*r, Finding{fmt.Sprintf(format, args...), repairable})
}

func (r *report) rows(repairable bool, rows []row, problem string) {
	if len(rows) > 0 {
		r.add(repairable, "%s: %d row(s) %s, the first with the key %s/%d", rows[0].Table, len(rows), problem, rows[0].Table, rows[0].id)
	}
}

// Repair checks the lake, and mends what it can without losing a table's row.
func (l *Lake) Repair() []Finding {
	var found report
	drop := func(rows []row, problem string) {
		found.rows(true, rows, problem)
		for _, r := range rows {
			l.delete(r)
		}
		l.settle()
	}
	for _, reference := range l.references() {
		drop(l.dangling(reference[0], reference[1], reference[2]), "without an entry in "+reference[2])
	}
	drop(l.scheduledInUse(), "for a file that is still in use")
	l.repairCounters(&found)

	latest, versioned := l.latest().int("snapshot_id"), ducklakeTables()
	for listed := range l.rows("ducklake_inlined_data_tables") {
		if versioned = append(versioned, listed.text("table_name")); l.seen.Table(l.name(listed.text("table_name"))) == nil {
			found.add(false, "the table of inlined rows %s is missing", listed.text("table_name"))
		}
	}
	for _, name := range versioned {
		found.rows(false, l.where(name, func(r row) bool {
			return r.get("end_snapshot").Valid && r.int("end_snapshot") < r.int("begin_snapshot")
		}), "with an end_snapshot before the begin_snapshot")
		found.rows(false, l.where(name, func(r row) bool { return max(r.int("begin_snapshot"), r.int("end_snapshot")) > latest }), "from after the latest snapshot")
	}
	found.rows(false, l.dangling("ducklake_data_file", "table_id", "ducklake_table"), "without an entry in ducklake_table")
	found.rows(false, l.dangling("ducklake_delete_file", "data_file_id", "ducklake_data_file"), "without an entry in ducklake_data_file")
	found.rows(false, l.dangling("rocklake_checkpoint", "snapshot_id", "ducklake_snapshot"), "without an entry in ducklake_snapshot")

	schemas, described := idsOf(l.visible("ducklake_schema", latest), "schema_id"), idsOf(l.visible("ducklake_column", latest), "table_id")
	found.rows(false, slices.DeleteFunc(l.visible("ducklake_table", latest), func(t row) bool { return schemas[t.int("schema_id")] && described[t.int("table_id")] }), "without a current schema or columns")
	for _, key := range [][3]string{
		{"ducklake_table", "table_id"}, {"ducklake_table", "schema_id", "table_name"}, {"ducklake_column", "table_id", "column_id"}, {"ducklake_delete_file", "data_file_id"},
	} {
		seen := map[[2]string]int{}
		found.rows(false, slices.DeleteFunc(l.visible(key[0], latest), func(r row) bool {
			value := [2]string{r.text(key[1]), r.text(key[2])}
			seen[value]++
			return seen[value] == 1
		}), "current at the same time as another of the same "+max(key[1], key[2]))
	}
	return found
}

func (l *Lake) dangling(name, column, parent string) []row {
	parents := l.ids(parent, column)
	return l.where(name, func(r row) bool { return r.get(column).Valid && !parents[r.int(column)] })
}

// repairCounters raises those that would give out an id again.
func (l *Lake) repairCounters(found *report) {
	raise := func(r row, counter string, least int64) {
		if r.int(counter) < least {
			found.add(true, "%s/%d: %s is %d, and must be at least %d", r.Table, r.id, counter, r.int(counter), least)
			l.update(r, fields{counter: least})
		}
	}
	above := func(sources ...[2]string) (next int64) {
		for _, source := range sources {
			for r := range l.rows(source[0]) {
				next = max(next, r.int(source[1])+1)
			}
		}
		return next
	}
	latest := l.latest()
	raise(latest, "next_file_id", above(fileTables[0], fileTables[1], [2]string{"ducklake_column_mapping", "mapping_id"}))
	raise(latest, "next_catalog_id", above([][2]string{
		{"ducklake_schema", "schema_id"}, {"ducklake_table", "table_id"}, {"ducklake_view", "view_id"}, {"ducklake_macro", "macro_id"},
		{"ducklake_partition_info", "partition_id"}, {"ducklake_sort_info", "sort_id"},
	}...))
	raise(latest, "schema_version", above([2]string{"ducklake_schema_versions", "schema_version"})-1)

	nextRow := map[int64]int64{}
	for listed := range l.rows("ducklake_inlined_data_tables") {
		nextRow[listed.int("table_id")] = max(nextRow[listed.int("table_id")], above([2]string{listed.text("table_name"), "row_id"}))
	}
	for file := range l.rows("ducklake_data_file") {
		if !file.get("partial_max").Valid && file.get("row_id_start").Valid { // a flushed file can hold a row many times
			nextRow[file.int("table_id")] = max(nextRow[file.int("table_id")], file.int("row_id_start")+file.int("record_count"))
		}
	}
	for stats := range l.rows("ducklake_table_stats") {
		raise(stats, "next_row_id", nextRow[stats.int("table_id")])
	}
	l.settle()
}

// VerifyFiles looks for the files that a retained snapshot needs, or for a random sample of them if it is above 0.
func (l *Lake) VerifyFiles(ctx context.Context, files *store.Files, sample int) (checked, total int, findings []Finding, err error) {
	paths, unseen, sizes := l.paths(), l.unseen(l.latest().int("snapshot_id")), map[string]int64{}
	for _, kind := range fileTables {
		for _, file := range l.where(kind[0], func(r row) bool { return !unseen(r) }) {
			sizes[paths.of(file)] = file.int("file_size_bytes")
		}
	}
	chosen := slices.Sorted(maps.Keys(sizes))
	if sample > 0 && sample < len(chosen) {
		rand.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		chosen = chosen[:sample]
	}
	reports := make([]report, len(chosen))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(32)
	for i, path := range chosen {
		calls.Go(func() error {
			size, err := files.Size(ctx, path)
			if errors.Is(err, fs.ErrNotExist) {
				reports[i].add(false, "%s is missing", path)
				return nil
			} else if err == nil && size != sizes[path] {
				reports[i].add(false, "%s has %d bytes, and the catalog says %d", path, size, sizes[path])
			}
			return err
		})
	}
	err = calls.Wait()
	return len(chosen), len(sizes), slices.Concat(reports...), err
}
