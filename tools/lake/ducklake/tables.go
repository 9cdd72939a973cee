package ducklake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/table"
)

const (
	specVersion = "1.0"
	ownPrefix   = "rocklake_"

	lifetime = " begin_snapshot end_snapshot "
	location = " path$ path_is_relative? "
	summary  = " column_size_bytes value_count null_count min_value$ max_value$ contains_nan? extra_stats$"
	counters = " snapshot_time@ schema_version next_catalog_id next_file_id"
)

// shapes lists the tables, parents first. A column is a bigint unless its name ends in a sign from columnSigns.
// A star before it marks the primary key.
var shapes = [][2]string{
	{"ducklake_metadata", "key$ value$ scope$ scope_id"},
	{"ducklake_snapshot", "*snapshot_id" + counters},
	{"ducklake_snapshot_changes", "*snapshot_id changes_made$ author$ commit_message$ commit_extra_info$"},
	{"ducklake_schema", "*schema_id schema_uuid#" + lifetime + "schema_name$" + location},
	{"ducklake_table", "table_id table_uuid#" + lifetime + "schema_id table_name$" + location},
	{"ducklake_view", "view_id view_uuid#" + lifetime + "schema_id view_name$ dialect$ sql$ column_aliases$"},
	{"ducklake_macro", "schema_id macro_id macro_name$" + lifetime},
	{"ducklake_macro_impl", "macro_id impl_id dialect$ sql$ type$"},
	{"ducklake_macro_parameters", "macro_id impl_id column_id parameter_name$ parameter_type$ default_value$ default_value_type$"},
	{"ducklake_column", "column_id" + lifetime + "table_id column_order column_name$ column_type$ initial_default$ default_value$ nulls_allowed? parent_column default_value_type$ default_value_dialect$"},
	{"ducklake_tag", "object_id" + lifetime + "key$ value$"},
	{"ducklake_column_tag", "table_id column_id" + lifetime + "key$ value$"},
	{"ducklake_schema_versions", "begin_snapshot schema_version table_id"},
	{"ducklake_partition_info", "partition_id table_id" + lifetime},
	{"ducklake_partition_column", "partition_id table_id partition_key_index column_id transform$"},
	{"ducklake_sort_info", "sort_id table_id" + lifetime},
	{"ducklake_sort_expression", "sort_id table_id sort_key_index expression$ dialect$ sort_direction$ null_order$"},
	{"ducklake_column_mapping", "mapping_id table_id type$"},
	{"ducklake_name_mapping", "mapping_id column_id source_name$ target_field_id parent_column is_partition?"},
	{"ducklake_table_stats", "table_id record_count next_row_id file_size_bytes"},
	{"ducklake_table_column_stats", "table_id column_id contains_null? contains_nan? min_value$ max_value$ extra_stats$"},
	{"ducklake_data_file", "*data_file_id table_id" + lifetime + "file_order" + location + "file_format$ record_count file_size_bytes footer_size row_id_start partition_id encryption_key$ mapping_id partial_max"},
	{"ducklake_delete_file", "*delete_file_id table_id" + lifetime + "data_file_id" + location + "format$ delete_count file_size_bytes footer_size encryption_key$ partial_max"},
	{"ducklake_file_column_stats", "data_file_id table_id column_id" + summary},
	{"ducklake_file_variant_stats", "data_file_id table_id column_id variant_path$ shredded_type$" + summary},
	{"ducklake_file_partition_value", "data_file_id table_id partition_key_index partition_value$"},
	{"ducklake_files_scheduled_for_deletion", "data_file_id" + location + "schedule_start@"},
	{"ducklake_inlined_data_tables", "table_id table_name$ schema_version"},

	{"rocklake_retention", "*one retain_from revision restores"},
	{"rocklake_retired_snapshot", "*snapshot_id" + counters},
	{"rocklake_checkpoint", "*name$ snapshot_id created@ description$"},
	{"rocklake_excised", "excised_at@ excised_by$ retain_from row_count tables$"},
}

var columnSigns = map[byte]cell.Type{'$': cell.Varchar, '?': cell.Bool, '@': cell.Timestamptz, '#': cell.UUID}

// fileDetails are the tables whose rows belong to a data file.
var fileDetails = []string{"ducklake_file_column_stats", "ducklake_file_variant_stats", "ducklake_file_partition_value"}

// fileTables are the tables of files, with their keys.
var fileTables = [][2]string{{"ducklake_data_file", "data_file_id"}, {"ducklake_delete_file", "delete_file_id"}}

func ducklakeTables() (names []string) {
	for _, shape := range shapes {
		if !strings.HasPrefix(shape[0], ownPrefix) {
			names = append(names, shape[0])
		}
	}
	return names
}

func rank(name string) int {
	return slices.IndexFunc(shapes, func(shape [2]string) bool { return shape[0] == name })
}

// definition returns nil for a table that is neither in shapes nor one of inlined deletes.
func definition(name table.Name) *table.Def {
	if strings.HasPrefix(name.Table, inlinedDeletePrefix) {
		return shaped(name, "file_id row_id begin_snapshot")
	} else if i := rank(name.Table); i >= 0 {
		return shaped(name, shapes[i][1])
	}
	return nil
}

func shaped(name table.Name, shape string) *table.Def {
	def := &table.Def{Name: name}
	for i, word := range strings.Fields(shape) {
		if word[0] == '*' {
			def.Key = append(def.Key, i)
		}
		def.Columns = append(def.Columns, table.Column{Name: strings.Trim(word, "*$?@#"), Type: cmp.Or(columnSigns[word[len(word)-1]], cell.Int8)})
	}
	return def
}

const inlinedDeletePrefix = "ducklake_inlined_delete_"

func inlinedDeletes(tableID int64) string { return fmt.Sprint(inlinedDeletePrefix, tableID) }

// inlinedTypes says how DuckLake inlines a type in PostgreSQL. It keeps any other as text.
var inlinedTypes = map[string]cell.Type{
	"boolean": cell.Bool, "int8": cell.Int2, "int16": cell.Int2, "int32": cell.Int4, "int64": cell.Int8, "uint8": cell.Int4,
	"uint16": cell.Int4, "uint32": cell.Int8, "float32": cell.Float4, "float64": cell.Float8, "time": cell.Time,
	"timetz": cell.Timetz, "interval": cell.Interval, "uuid": cell.UUID, "varchar": cell.Bytea, "json": cell.Bytea, "blob": cell.Bytea,
}

// inlinedDefinition is the table that would hold a table's inlined rows, given its columns at a snapshot.
func (l *Lake) inlinedDefinition(name string, tableID, snapshot int64) *table.Def {
	def := shaped(l.name(name), "row_id"+lifetime)
	columns := l.where("ducklake_column", func(r row) bool {
		return r.int("table_id") == tableID && r.visibleAt(snapshot) && !r.get("parent_column").Valid
	})
	slices.SortFunc(columns, func(a, b row) int { return cmp.Compare(a.int("column_order"), b.int("column_order")) })
	for _, column := range columns {
		t := cell.Numeric
		if _, err := fmt.Sscanf(column.text("column_type"), "decimal(%d,%d)", &t.Precision, &t.Scale); err != nil {
			t = cmp.Or(inlinedTypes[column.text("column_type")], cell.Varchar)
		}
		def.Columns = append(def.Columns, table.Column{Name: column.text("column_name"), Type: t})
	}
	return def
}

// paths resolves files' paths, each of which may be relative to its table's, and so on up to the lake's.
type paths struct {
	root   string
	tables map[int64]string
}

func resolve(parent string, r row) string {
	if r.get("path_is_relative").True() || !r.get("path").Valid {
		return parent + r.text("path")
	}
	return r.text("path")
}

func (l *Lake) paths() paths {
	p, schemas := paths{l.option("data_path"), map[int64]string{}}, by(l.rows("ducklake_schema"), "schema_id")
	for t := range l.rows("ducklake_table") {
		p.tables[t.int("table_id")] = resolve(resolve(p.root, schemas[t.int("schema_id")]), t)
	}
	return p
}

func (p paths) of(file row) string { return resolve(p.tables[file.int("table_id")], file) }
