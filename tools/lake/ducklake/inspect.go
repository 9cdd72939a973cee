package ducklake

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Overview describes a lake at one snapshot.
type Overview struct {
	Snapshot    Snapshot         `json:"snapshot"`
	Latest      Snapshot         `json:"latest_snapshot"`
	RetainFrom  Snapshot         `json:"retain_from"`
	DataPath    string           `json:"data_path"`
	Schemas     []SchemaOverview `json:"schemas"`
	DataFiles   int              `json:"data_files"`
	Rows        int64            `json:"registered_rows"` // in data files, with those that are deleted
	InlinedRows int              `json:"inlined_rows"`
}

// SchemaOverview is one schema of an [Overview].
type SchemaOverview struct {
	ID     int64    `json:"id"`
	Name   string   `json:"name"`
	Tables []string `json:"tables"`
}

// Inspect describes the lake at a snapshot.
func (l *Lake) Inspect(snapshot int64) (Overview, error) {
	if _, err := l.snapshot(snapshot); err != nil {
		return Overview{}, err
	}
	o := Overview{Snapshot: l.described(snapshot), Latest: l.described(Latest), RetainFrom: l.described(l.retention().int("retain_from")), DataPath: l.option("data_path")}
	tables, names := l.visible("ducklake_table", o.Snapshot.ID), map[int64][]string{}
	for _, t := range tables {
		names[t.int("schema_id")] = append(names[t.int("schema_id")], t.text("table_name"))
	}
	for _, s := range l.visible("ducklake_schema", o.Snapshot.ID) {
		o.Schemas = append(o.Schemas, SchemaOverview{s.int("schema_id"), s.text("schema_name"), append([]string{}, slices.Sorted(slices.Values(names[s.int("schema_id")]))...)})
	}
	for _, file := range l.visible("ducklake_data_file", o.Snapshot.ID) {
		o.DataFiles, o.Rows = o.DataFiles+1, o.Rows+file.int("record_count")
	}
	current := idsOf(tables, "table_id")
	for _, listed := range l.where("ducklake_inlined_data_tables", func(r row) bool { return current[r.int("table_id")] }) {
		o.InlinedRows += len(l.visible(listed.text("table_name"), o.Snapshot.ID))
	}
	return o, nil
}

// Entries yields the rows whose keys start with a prefix. A key is a table's name, a slash and the row's id.
func (l *Lake) Entries(prefix string) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		for _, t := range l.tables() {
			if !strings.HasPrefix(t.Table, prefix) && !strings.HasPrefix(prefix, t.Table+"/") {
				continue
			}
			object := objectWriter(t.Def)
			for id, data := range t.All() {
				if key := fmt.Sprint(t.Table, "/", id); strings.HasPrefix(key, prefix) && !yield(key, object(nil, data)) {
					return
				}
			}
		}
	}
}
