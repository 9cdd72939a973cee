//go:build unix

package ducklake_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rocky/tools/lake/client"
	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/laketest"
	"rocky/tools/lake/store"
	"rocky/tools/pgtest"
)

const allTypes = `SELECT row_number() OVER () id, * EXCLUDE (bignum, bit, small_enum, medium_enum, large_enum, "union", fixed_int_array,
	fixed_varchar_array, fixed_nested_int_array, fixed_nested_varchar_array, fixed_struct_array, struct_of_fixed_array,
	fixed_array_of_int_list, list_of_fixed_int_array, hugeint, uhugeint, interval, time_tz, time_ns, geometry) FROM test_all_types()`

func TestExportLosesNothing(t *testing.T) {
	f := start(t)
	f.Do(`CREATE SCHEMA lake."it's"`, `CREATE TABLE lake."it's".types AS `+allTypes,
		`CREATE TABLE lake.odd AS SELECT 1 id, 'nan'::DOUBLE a, -0.0::FLOAT b, INTERVAL '-1 month 3 microseconds' c, '01:02:03+04:05'::TIMETZ d, E'\\ \n '' "' e`,
		"CREATE TABLE lake.t AS SELECT range id FROM range(100)", "DELETE FROM lake.t WHERE id = 5", "DELETE FROM lake.t WHERE id > 70", "CREATE VIEW lake.v AS SELECT 1 id")
	f.pin("kept")
	export, err := f.export(ducklake.Latest)
	laketest.Must(t, err)
	want := f.contents("lake")
	check := func(name string) {
		if got := f.contents(name); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
		f.Want("SELECT count(*) FROM "+name+".t AT (VERSION => 4)", "100")
	}

	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.ReplaceAll(export, []byte("\n"), []byte("\r\n")))
	laketest.Must(t, err)
	imported, _, err := ducklake.Import("", bytes.NewReader(saved))
	laketest.Must(t, err)
	if again, err := f.installed("copy", imported).export(ducklake.Latest); err != nil || !bytes.Equal(again, export) {
		t.Errorf("the copy exports otherwise: %v", err)
	}
	check("copy")

	last := bytes.LastIndexByte(export[:len(export)-1], '\n')
	for problem, bad := range map[string]string{
		"cut short":          string(export[:last]),
		"is empty":           "\n",
		"line 1:":            "[1]",
		"its last line says": strings.Replace(string(export), `{"table":"ducklake_metadata","data":{"key":"encrypted","value":"false","scope":null,"scope_id":null}}`, "", 1),
		`no column "name"`:   strings.Replace(string(export), `"schema_name":"main"`, `"name":"main"`, 1),
		"has format 2":       strings.Replace(string(export), `"format":1`, `"format":2`, 1),
	} {
		if _, _, err := ducklake.Import("", strings.NewReader(bad)); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want %s", err, problem)
		}
	}

	postgres := pgtest.Start(t)
	conn := postgres.Connect(t)
	var script strings.Builder
	laketest.Must(t, imported.WriteSQL(&script))
	laketest.Must(t, conn.PgConn().Exec(t.Context(), script.String()+"ALTER ROLE rocky PASSWORD 'plain'").Close())
	f.Do(client.Attach("moved", "host=127.0.0.1 user=rocky password=plain dbname=postgres port="+postgres.Port, f.data))
	check("moved")

	// And back, by the query in the manual.
	var rows []string
	for name := range strings.Lines(f.Text("FROM postgres_query('__ducklake_metadata_moved', $$SELECT tablename::text FROM pg_tables WHERE tablename LIKE 'ducklake%'$$)")) {
		var lines string
		laketest.Must(t, conn.QueryRow(t.Context(), "SELECT coalesce(string_agg(json_build_object('table', tableoid::regclass, 'data', t)::text, E'\\n'), '') FROM "+name+" t").Scan(&lines))
		rows = append(rows, lines)
	}
	returned, _, err := ducklake.Import("", strings.NewReader(strings.Join(rows, "\n")))
	laketest.Must(t, err)
	f.installed("returned", returned)
	check("returned")
}

func TestRebuildReadsTheSameRows(t *testing.T) {
	f := start(t)
	f.Do("CALL lake.set_option('data_inlining_row_limit', 0)", "CREATE SCHEMA lake.s", "CREATE TABLE lake.s.types AS "+allTypes,
		"CREATE TABLE lake.t (id INT, old VARCHAR, p INT, dropped INT)", "ALTER TABLE lake.t SET PARTITIONED BY (p)",
		"INSERT INTO lake.t SELECT range, 'v' || range, range % 2, 9 FROM range(100)", "DELETE FROM lake.t WHERE id < 10", "DELETE FROM lake.t WHERE id = 50",
		"ALTER TABLE lake.t DROP dropped", "ALTER TABLE lake.t RENAME old TO new", "ALTER TABLE lake.t ALTER id TYPE BIGINT",
		"UPDATE lake.t SET new = 'changed' WHERE id > 95", "CREATE TABLE lake.grown AS SELECT 1 id", "ALTER TABLE lake.grown ADD n INT", "INSERT INTO lake.grown VALUES (2, 2)")
	rebuild := func() (*ducklake.Lake, error) { return ducklake.Rebuild(t.Context(), new(store.Files), f.data, "") }
	rebuilt, err := rebuild()
	laketest.Must(t, err)
	f.installed("rebuilt", rebuilt)
	if got, want := f.contents("rebuilt"), f.contents("lake"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	f.Want("SELECT id FROM rebuilt.grown WHERE n IS NULL", "1")
	f.Want("SELECT min_value, max_value FROM __ducklake_metadata_rebuilt.ducklake_file_column_stats WHERE value_count = 50 AND column_id = 1 ORDER BY 1", "0|98\n1|99")

	// Files that another program wrote have no field ids.
	f.Do("COPY (SELECT 1 id, [{'x': 1}] l, MAP {'k': 2} m, 'a' part) TO '"+f.data+"events' (FORMAT parquet, PARTITION_BY part)",
		"COPY (SELECT 'new' extra, 2::BIGINT id) TO '"+f.data+"events/later.parquet'")
	rebuilt, err = rebuild()
	laketest.Must(t, err)
	f.installed("plain", rebuilt)
	f.Want("SELECT id, l, m, part, extra FROM plain.events ORDER BY id", "1|[{'x': 1}]|{k=2}|a|NULL\n2|NULL|NULL|NULL|new")

	f.Do("ALTER TABLE rebuilt.t ADD fresh INT", "INSERT INTO rebuilt.t (id) VALUES (-5)")
	f.Want("SELECT count(fresh), min(id), count(*) = count(DISTINCT rowid) FROM rebuilt.t", "0|-5|true")

	laketest.Must(t, os.WriteFile(f.data+"broken.parquet", []byte("not one"), 0o600))
	if _, err := rebuild(); err == nil || errors.Is(err, store.ErrMissing) || !strings.Contains(err.Error(), "broken.parquet") {
		t.Errorf("got %v", err)
	}
}
