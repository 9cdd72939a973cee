package ducklake_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rocky/tools/lake/client"
	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/laketest"
	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

// A fixture is a served lake, attached as "lake", with a second journal on its folder as a command would have.
type fixture struct {
	laketest.Client
	t      *testing.T
	server laketest.Server
	admin  *journal.Journal
	data   string
}

func start(t *testing.T) *fixture {
	f := beside(t, laketest.NewClient(t), t.TempDir()+"/")
	f.attach("lake")
	return f
}

func beside(t *testing.T, duck laketest.Client, data string) *fixture {
	f := &fixture{Client: duck, t: t, server: laketest.Start(t), data: data}
	folder, err := store.Open(t.Context(), f.server.Catalog, store.Options{})
	laketest.Must(t, err)
	f.admin, err = journal.Open(t.Context(), folder)
	laketest.Must(t, err)
	t.Cleanup(func() { laketest.Must(t, f.admin.Close()) })
	return f
}

func (f *fixture) attach(name string) { f.Do(client.Attach(name, f.server.DSN(), f.data)) }

// installed attaches a copy of a lake, on a server of its own.
func (f *fixture) installed(name string, lake *ducklake.Lake) *fixture {
	other := beside(f.t, f.Client, f.data)
	tx := other.admin.Begin(f.t.Context())
	laketest.Must(f.t, lake.CopyTo(tx))
	laketest.Must(f.t, other.admin.Commit(f.t.Context(), tx, nil))
	other.attach(name)
	other.verify()
	return other
}

func (f *fixture) open() (*ducklake.Lake, *table.Tx) {
	tx := f.admin.Begin(f.t.Context())
	lake, err := ducklake.Open(tx, "")
	laketest.Must(f.t, err)
	return lake, tx
}

func (f *fixture) change(work func(*ducklake.Lake) error) error {
	lake, tx := f.open()
	if err := work(lake); err != nil {
		return err
	}
	return f.admin.Commit(f.t.Context(), tx, nil)
}

func (f *fixture) pin(name string) (snapshot int64) {
	laketest.Must(f.t, f.change(func(lake *ducklake.Lake) (err error) {
		snapshot, err = lake.Pin(name, "", ducklake.Latest)
		return err
	}))
	return snapshot
}

func (f *fixture) restore(name string) error {
	return f.change(func(lake *ducklake.Lake) error {
		_, _, err := lake.Restore(f.t.Context(), new(store.Files), name)
		return err
	})
}

// shrink keeps only the latest and the pinned snapshots, and deletes all else for good.
func (f *fixture) shrink() {
	laketest.Must(f.t, f.change(func(lake *ducklake.Lake) error {
		_, err := lake.Collect(lake.RetainSnapshots(1))
		if err == nil {
			_, err = lake.Excise("a test")
		}
		return err
	}))
	laketest.Must(f.t, f.admin.Purge(f.t.Context()))
	f.Do("CALL ducklake_cleanup_old_files('lake', cleanup_all => true)")
}

func (f *fixture) verify() {
	f.t.Helper()
	lake, _ := f.open()
	_, _, missing, err := lake.VerifyFiles(f.t.Context(), new(store.Files), 0)
	if found := append(missing, lake.Repair()...); err != nil || len(found) > 0 {
		f.t.Fatalf("verify: %v, %v", found, err)
	}
}

func (f *fixture) export(snapshot int64) ([]byte, error) {
	var out bytes.Buffer
	lake, _ := f.open()
	_, err := lake.Export(f.t.Context(), new(store.Files), &out, snapshot)
	return out.Bytes(), err
}

// contents spells out every table and view of an attached lake, and asks what DuckLake answers from statistics.
func (f *fixture) contents(lake string) string {
	f.t.Helper()
	var out strings.Builder
	for name := range strings.Lines(f.Text(`SELECT format('"{}"."{}"', table_schema, table_name) FROM information_schema.tables WHERE table_catalog = '` + lake + `' ORDER BY 1`)) {
		from := " FROM " + lake + "." + name
		fmt.Fprintln(&out, name, f.Text("SELECT list(t::VARCHAR ORDER BY t::VARCHAR)"+from+" t"), f.Text("SELECT count(*)"+from),
			f.Text("SELECT min(id), max(id)"+from), f.Text("SELECT count(*)"+from+" WHERE id BETWEEN 20 AND 90"))
	}
	return out.String()
}

func (f *fixture) fails(sql, want string) {
	f.t.Helper()
	if _, err := f.Exec(sql); err == nil || !strings.Contains(err.Error(), want) {
		f.t.Errorf("%s: got %v, want %s", sql, err, want)
	}
}

func holds(t *testing.T, dir, text string) (found bool) {
	laketest.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		found = found || !entry.IsDir() && bytes.Contains(data, []byte(text))
		return err
	}))
	return found
}

func TestExcisionErasesWhatNoSnapshotSees(t *testing.T) {
	f := start(t)
	f.Do("CREATE TABLE lake.t (id INT, s VARCHAR)", "INSERT INTO lake.t VALUES (1, 'PINNED'), (2, 'b')")
	pinned := f.pin("audit")
	f.Do("INSERT INTO lake.t VALUES (0, 'a'), (3, 'PERSONAL')", "DELETE FROM lake.t WHERE id IN (1, 3)", "INSERT INTO lake.t VALUES (4, 'A')",
		"CREATE TABLE lake.gone AS SELECT 'DROPPED' s FROM range(50)", "DROP TABLE lake.gone")
	if !holds(t, f.server.Catalog, "PERSONAL") || !holds(t, f.data, "DROPPED") {
		t.Fatal("the test cannot see the values")
	}
	f.fails(fmt.Sprintf("CALL ducklake_expire_snapshots('lake', versions => [%d])", pinned), "is pinned")
	f.shrink()
	if holds(t, f.server.Catalog, "PERSONAL") || holds(t, f.server.Catalog, "DROPPED") || holds(t, f.data, "DROPPED") {
		t.Error("a value outlived its excision")
	}
	f.Want("SELECT id FROM lake.t ORDER BY id", "0\n2\n4")
	f.Want(fmt.Sprintf("SELECT s FROM lake.t AT (VERSION => %d) ORDER BY id", pinned), "PINNED\nb")
	f.fails(fmt.Sprintf("FROM lake.t AT (VERSION => %d)", pinned+1), "No snapshot found")
	f.Want("SELECT excised_by FROM __ducklake_metadata_lake.rocklake_excised", "a test")
	f.verify()

	// A client that began before the expiry cannot take an id that has become free.
	f.fails(fmt.Sprintf("INSERT INTO __ducklake_metadata_lake.ducklake_snapshot (snapshot_id) VALUES (%d)", pinned+1), "conflict")
}

func TestRestoreFailsATransactionThatWasUnderWay(t *testing.T) {
	f := start(t)
	f.Do("CREATE TABLE lake.t AS SELECT range id FROM range(50)")
	f.pin("before")
	f.Do("ALTER TABLE lake.t ADD COLUMN extra INT", "BEGIN", "INSERT INTO lake.t VALUES (1, 2)")
	laketest.Must(t, f.restore("before"))
	f.fails("COMMIT", "conflict")
	f.Want("SELECT count(*) FROM lake.t", "50")
}

func TestRestoreSeparatesMixedFiles(t *testing.T) {
	f := start(t)
	f.Do("CREATE TABLE lake.deleted AS SELECT range id FROM range(100)", "DELETE FROM lake.deleted WHERE id < 20",
		"CREATE TABLE lake.merged AS SELECT range id FROM range(30)", "CREATE TABLE lake.flushed AS SELECT range id FROM range(3)", "DELETE FROM lake.flushed WHERE id = 0")
	want := f.contents("lake")
	f.pin("before")
	f.Do("DELETE FROM lake.deleted WHERE id > 70", "INSERT INTO lake.merged FROM range(50, 80)", "UPDATE lake.flushed SET id = 9 WHERE id = 2",
		"BEGIN; CALL ducklake_merge_adjacent_files('lake'); COMMIT", "CALL ducklake_flush_inlined_data('lake')", "CALL ducklake_cleanup_old_files('lake', cleanup_all => true)")
	laketest.Must(t, f.restore("before"))
	for _, then := range []string{"SELECT 1", "CALL ducklake_flush_inlined_data('lake')", "BEGIN; CALL ducklake_rewrite_data_files('lake', delete_threshold => 0); COMMIT"} {
		if f.Do(then); f.contents("lake") != want {
			t.Errorf("after %s:\ngot  %s\nwant %s", then, f.contents("lake"), want)
		}
		f.verify()
	}
}

func TestRepairMendsOrphansAndCounters(t *testing.T) {
	f := start(t)
	f.Do("CREATE TABLE lake.t AS SELECT range id FROM range(50)", "USE __ducklake_metadata_lake",
		"INSERT INTO ducklake_column (column_id, table_id, begin_snapshot) VALUES (1, 99, 1)",
		"INSERT INTO ducklake_file_column_stats (data_file_id, table_id) VALUES (99, 1)",
		"INSERT INTO ducklake_files_scheduled_for_deletion SELECT 0, 'main/t/' || path, true, now() FROM ducklake_data_file",
		"UPDATE ducklake_snapshot SET next_file_id = 0, next_catalog_id = 1", "UPDATE ducklake_table_stats SET next_row_id = 3", "USE memory")
	var found []ducklake.Finding
	laketest.Must(t, f.change(func(lake *ducklake.Lake) error {
		found = lake.Repair()
		return lake.Err()
	}))
	if len(found) != 6 {
		t.Errorf("found %v", found)
	}
	f.verify()
	f.Do("DETACH lake")
	f.attach("lake")
	f.Do("INSERT INTO lake.t FROM range(50)")
	f.Want("SELECT count(DISTINCT rowid) FROM lake.t", "100")

	laketest.Must(t, os.RemoveAll(f.data+"main"))
	lake, _ := f.open()
	if checked, total, missing, err := lake.VerifyFiles(t.Context(), new(store.Files), 1); err != nil || checked != 1 || total != 2 || len(missing) != 1 {
		t.Errorf("checked %d of %d: %v, %v", checked, total, missing, err)
	}
}
