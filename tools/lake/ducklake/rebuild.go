package ducklake

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"rocky/tools/lake/footer"
	"rocky/tools/lake/store"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

// A survey is the Parquet files under a data path, oldest first.
type survey struct {
	root  string
	files []surveyed
}

type surveyed struct {
	store.File
	*footer.Footer
}

func takeSurvey(ctx context.Context, files *store.Files, root string) (*survey, error) {
	listed, err := files.List(ctx, root)
	if err != nil {
		return nil, err
	}
	s := &survey{root: root}
	for _, file := range listed {
		if strings.HasSuffix(file.Name, ".puffin") {
			return nil, fmt.Errorf("%s%s: deletion vectors cannot be rebuilt, and their rows would come back", root, file.Name)
		} else if hidden := strings.Contains("/"+file.Name, "/."); !hidden && strings.EqualFold(path.Ext(file.Name), ".parquet") {
			s.files = append(s.files, surveyed{File: file})
		}
	}
	if s.files == nil {
		return nil, fmt.Errorf("there is no Parquet file under %s", root)
	}
	slices.SortFunc(s.files, func(a, b surveyed) int {
		x, y := path.Base(a.Name), path.Base(b.Name)
		if strings.HasPrefix(x, "ducklake-") && strings.HasPrefix(y, "ducklake-") {
			return cmp.Compare(x, y) // these names start with the time, which survives a copy
		}
		return cmp.Or(a.Modified.Compare(b.Modified), cmp.Compare(x, y))
	})
	reader, err := footer.NewReader(files)
	if err != nil {
		return nil, err
	}
	defer reader.Close() //nolint:errcheck // only temporary files are left
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(4 * runtime.GOMAXPROCS(0))
	for i, file := range s.files {
		calls.Go(func() (err error) {
			if s.files[i].Footer, err = reader.Read(ctx, root+file.Name, file.File.Size); err != nil {
				return fmt.Errorf("%s%s: %w", root, file.Name, err)
			}
			return nil
		})
	}
	return s, calls.Wait()
}

// A place is a table and its folder.
type place struct{ schema, table, folder string }

// placeOf reads schema/table/key=value/file, table/file or file.
func placeOf(name string) place {
	folders := strings.Split(name, "/")
	folders = folders[:len(folders)-1]
	if i := slices.IndexFunc(folders, func(f string) bool { return strings.Contains(f, "=") }); i >= 0 {
		folders = folders[:i]
	}
	switch folder := strings.Join(folders, "/") + "/"; len(folders) {
	case 0:
		if strings.Contains(name, "/") {
			name = "data"
		}
		return place{"main", strings.TrimSuffix(name, path.Ext(name)), ""}
	case 1:
		return place{"main", folders[0], folder}
	default:
		return place{folders[0], strings.Join(folders[1:], "_"), folder}
	}
}

// highest returns the greatest value of one of DuckLake's own columns, or -1.
func highest(files []surveyed, column string) int64 {
	n := int64(-1)
	for _, file := range files {
		for _, field := range file.Fields {
			if value, err := strconv.ParseInt(field.Max.String, 10, 64); field.Name == column && err == nil {
				n = max(n, value)
			}
		}
	}
	return n
}

type builder struct {
	*Lake
	snapshot, nextFileID int64
}

// Rebuild makes a lake of one snapshot in memory, from the Parquet files under a path that ends in a slash.
func Rebuild(ctx context.Context, files *store.Files, root, schema string) (*Lake, error) {
	survey, err := takeSurvey(ctx, files, root)
	if err != nil {
		return nil, err
	}
	// Files that name snapshots must not seem to come from the future.
	b := builder{Lake: at(table.Begin(table.Empty), schema), snapshot: max(0, highest(survey.files, footer.SnapshotColumn))}
	if err := b.claim(ducklakeTables()); err != nil {
		return nil, err
	}
	for _, option := range [][2]string{{"version", specVersion}, {"created_by", "rocklake rebuild"}, {"data_path", survey.root}, {"encrypted", "false"}} {
		b.insert("ducklake_metadata", fields{"key": option[0], "value": option[1]})
	}
	tables := map[place][]surveyed{}
	for _, file := range survey.files {
		tables[placeOf(file.Name)] = append(tables[placeOf(file.Name)], file)
	}
	schemas, taken, nextID, changes := map[string]int64{}, map[string]string{}, int64(0), []string{}
	addSchema := func(name string) {
		if _, ok := schemas[name]; !ok {
			b.insert("ducklake_schema", fields{"schema_id": nextID, "schema_uuid": uuid.New(), "begin_snapshot": b.snapshot, "schema_name": name, "path": name + "/", "path_is_relative": true})
			schemas[name], nextID, changes = nextID, nextID+1, append(changes, "created_schema:"+syntax.QuoteName(name))
		}
	}
	addSchema("main")
	for _, p := range slices.SortedFunc(maps.Keys(tables), func(a, b place) int { return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(a.table, b.table)) }) {
		name := syntax.QuoteName(p.schema) + "." + syntax.QuoteName(p.table)
		if other, clash := taken[strings.ToLower(name)]; clash {
			return nil, fmt.Errorf("both %s and %s would belong to a table %s", other, tables[p][0].Name, name)
		}
		addSchema(p.schema)
		folder, relative := strings.CutPrefix(p.folder, p.schema+"/")
		if !relative {
			folder = survey.root + p.folder
		}
		b.insert("ducklake_table", fields{"table_id": nextID, "table_uuid": uuid.New(), "begin_snapshot": b.snapshot, "schema_id": schemas[p.schema], "table_name": p.table, "path": folder, "path_is_relative": relative})
		b.addTable(nextID, p.folder, tables[p])
		taken[strings.ToLower(name)], nextID, changes = tables[p][0].Name, nextID+1, append(changes, "created_table:"+name)
	}
	b.insert("ducklake_snapshot", fields{"snapshot_id": b.snapshot, "snapshot_time": b.now, "schema_version": 1, "next_catalog_id": nextID, "next_file_id": b.nextFileID})
	b.insert("ducklake_snapshot_changes", fields{"snapshot_id": b.snapshot, "changes_made": strings.Join(changes, ","), "author": "rocklake", "commit_message": "Rebuild from Parquet files"})
	b.settle()
	return b.Lake, b.err
}

func (b *builder) addTable(id int64, folder string, files []surveyed) {
	deletes := map[string]surveyed{} // each file of deletes holds all that went before, so the longest counts
	files = slices.DeleteFunc(slices.Clone(files), func(file surveyed) bool {
		if from := path.Base(file.DeletesFrom); file.DeletesFrom != "" && (deletes[from].Footer == nil || file.Rows >= deletes[from].Rows) {
			deletes[from] = file
		}
		return file.DeletesFrom != ""
	})
	if len(files) == 0 {
		b.check(fmt.Errorf("%s holds deletes, but no data file", folder))
		return
	}
	shape := b.addColumns(id, files)
	entry := func(key string, file surveyed) fields {
		b.nextFileID++
		return fields{
			key: b.nextFileID - 1, "table_id": id, "begin_snapshot": b.snapshot, "path": strings.TrimPrefix(file.Name, folder),
			"path_is_relative": true, "file_size_bytes": file.File.Size, "footer_size": file.Footer.Size,
		}
	}
	firstRow := highest(files, footer.RowIDColumn) + 1
	nextRow, size := firstRow, int64(0)
	for _, file := range files {
		data := entry("data_file_id", file)
		maps.Copy(data, fields{"file_format": "parquet", "record_count": file.Rows, "row_id_start": nextRow, "mapping_id": shape.mapping(file)})
		b.insert("ducklake_data_file", data)
		shape.addStatistics(data["data_file_id"], file)
		if deleted, ok := deletes[path.Base(file.Name)]; ok {
			e := entry("delete_file_id", deleted)
			maps.Copy(e, fields{"data_file_id": data["data_file_id"], "format": "parquet", "delete_count": deleted.Rows})
			b.insert("ducklake_delete_file", e)
		}
		nextRow, size = nextRow+file.Rows, size+file.File.Size
	}
	b.insert("ducklake_table_stats", fields{"table_id": id, "record_count": nextRow - firstRow, "next_row_id": nextRow, "file_size_bytes": size})
	b.insert("ducklake_schema_versions", fields{"begin_snapshot": b.snapshot, "schema_version": 1, "table_id": id})
}

// nullable unwraps a sql.NullInt64 or sql.NullString.
func nullable(v driver.Valuer) any {
	value, _ := v.Value()
	return value
}
