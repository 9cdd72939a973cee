package ducklake

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rocky/tools/lake/footer"
)

// A shape is the columns of a rebuilt table. Files that DuckLake wrote carry their columns' ids, and the newest says
// what the columns are now. Other files are matched by name, and the table has the columns of all of them.
type shape struct {
	*builder
	tableID  int64
	byName   bool
	root     column
	lastID   int64
	mappings map[string]int64
}

type column struct {
	id        int64
	name, typ string
	children  []*column
}

// ownFields returns a file's columns without DuckLake's. If they go by name, key=value folders add to them.
func (s *shape) ownFields(file surveyed) []*footer.Field {
	own := slices.DeleteFunc(slices.Clone(file.Fields), func(f *footer.Field) bool { return f.Name == footer.RowIDColumn || f.Name == footer.SnapshotColumn })
	for folder := range strings.SplitSeq(path.Dir(file.Name), "/") {
		key, _, partition := strings.Cut(folder, "=")
		if s.byName && partition && !slices.ContainsFunc(own, func(f *footer.Field) bool { return strings.EqualFold(f.Name, key) }) {
			own = append(own, &footer.Field{Name: key, Type: "varchar"})
		}
	}
	return own
}

func (b *builder) addColumns(tableID int64, files []surveyed) *shape {
	s := &shape{builder: b, tableID: tableID, mappings: map[string]int64{}}
	s.byName = slices.ContainsFunc(files, func(file surveyed) bool { return !file.Fields[0].ID.Valid })
	for _, file := range slices.Backward(files) {
		if s.merge(&s.root, s.ownFields(file), file.Name); !s.byName {
			break
		}
	}
	s.insertColumns(&s.root, nil)
	if !s.byName {
		s.retireDropped(files)
	}
	return s
}

// retireDropped takes the highest id that any file has, so that no later column shows a dropped one's values.
func (s *shape) retireDropped(files []surveyed) {
	var highest func(fields []*footer.Field) int64
	highest = func(fields []*footer.Field) (id int64) {
		for _, f := range fields {
			id = max(id, f.ID.Int64, highest(f.Children))
		}
		return id
	}
	dropped := s.lastID
	for _, file := range files {
		dropped = max(dropped, highest(s.ownFields(file)))
	}
	if dropped > s.lastID {
		s.insert("ducklake_column", fields{
			"column_id": dropped, "column_order": dropped, "table_id": s.tableID, "begin_snapshot": s.snapshot, "end_snapshot": s.snapshot,
			"column_name": "dropped", "column_type": "varchar", "nulls_allowed": true,
		})
	}
}

func (s *shape) find(parent *column, f *footer.Field) *column {
	for _, c := range parent.children {
		if s.byName && (strings.EqualFold(c.name, f.Name) || parent.typ == "list") || !s.byName && c.id == f.ID.Int64 {
			return c
		}
	}
	return nil
}

// Within each of these lists, a type holds all the values of those before it.
var widenings = [][]string{{"int8", "int16", "int32", "int64"}, {"uint8", "uint16", "uint32", "uint64"}, {"float32", "float64"}}

func (s *shape) merge(parent *column, fields []*footer.Field, file string) {
	for _, f := range fields {
		c := s.find(parent, f)
		if c == nil {
			if c = (&column{id: f.ID.Int64, name: f.Name, typ: f.Type}); s.byName {
				c.id = s.lastID + 1
			}
			s.lastID, parent.children = max(s.lastID, c.id), append(parent.children, c)
		}
		family := slices.IndexFunc(widenings, func(types []string) bool { return slices.Contains(types, c.typ) && slices.Contains(types, f.Type) })
		if family >= 0 {
			c.typ = widenings[family][max(slices.Index(widenings[family], c.typ), slices.Index(widenings[family], f.Type))]
		} else if c.typ != f.Type {
			s.check(fmt.Errorf("%s: the column %s is %s, but %s in a newer file", file, f.Name, f.Type, c.typ))
		}
		s.merge(c, f.Children, file)
	}
}

func (s *shape) insertColumns(parent *column, parentID any) {
	for _, c := range parent.children {
		s.insert("ducklake_column", fields{
			"column_id": c.id, "column_order": c.id, "table_id": s.tableID, "begin_snapshot": s.snapshot, "column_name": c.name,
			"column_type": c.typ, "nulls_allowed": true, "parent_column": parentID, "default_value_type": "literal",
		})
		s.insertColumns(c, c.id)
	}
}

// match visits each of a file's fields that the table has, parents first.
func (s *shape) match(parent *column, fields []*footer.Field, visit func(f *footer.Field, c, parent *column)) {
	for _, f := range fields {
		if c := s.find(parent, f); c != nil {
			visit(f, c, parent)
			s.match(c, f.Children, visit)
		}
	}
}

// mapping returns the id of the mapping from a file's names to the table's columns, or nil if it needs none.
func (s *shape) mapping(file surveyed) any {
	if !s.byName {
		return nil
	}
	var entries []fields
	s.match(&s.root, s.ownFields(file), func(f *footer.Field, c, parent *column) {
		entry := fields{"column_id": c.id, "source_name": f.Name, "target_field_id": c.id, "is_partition": parent == &s.root && !slices.Contains(file.Fields, f)}
		if parent != &s.root {
			entry["parent_column"] = parent.id
		}
		if parent.typ == "list" {
			entry["source_name"] = "list" // DuckLake's name for any list's element
		}
		entries = append(entries, entry)
	})
	key := fmt.Sprint(entries)
	if _, known := s.mappings[key]; !known {
		s.mappings[key] = s.nextFileID
		s.insert("ducklake_column_mapping", fields{"mapping_id": s.nextFileID, "table_id": s.tableID, "type": "map_by_name"})
		for _, entry := range entries {
			entry["mapping_id"] = s.nextFileID
			s.insert("ducklake_name_mapping", entry)
		}
		s.nextFileID++
	}
	return s.mappings[key]
}

func (s *shape) addStatistics(fileID any, file surveyed) {
	s.match(&s.root, s.ownFields(file), func(f *footer.Field, c, _ *column) {
		if f.Children == nil {
			s.insert("ducklake_file_column_stats", fields{
				"data_file_id": fileID, "table_id": s.tableID, "column_id": c.id, "column_size_bytes": nullable(f.Bytes),
				"value_count": nullable(f.Values), "null_count": nullable(f.Nulls), "min_value": nullable(f.Min), "max_value": nullable(f.Max),
			})
		}
	})
}
