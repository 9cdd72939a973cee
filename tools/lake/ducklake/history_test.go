package ducklake_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rocky/tools/lake/client"
	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/laketest"
)

var histories = flag.Uint64("histories", 2, "how many random histories to try")

// randomChange may well be one that the lake refuses. It steers round two faults that DuckLake has with any catalog:
// a flush after a rewrite doubles rows in earlier snapshots, and compaction fails if a sort key has changed its type.
func randomChange(random *rand.Rand, step int) string {
	name, low := []string{"lake.main.a", "lake.main.a", "lake.s.b"}[random.IntN(3)], 10*step
	choices := []string{
		"CREATE SCHEMA IF NOT EXISTS lake.s; CREATE TABLE IF NOT EXISTS @ (id INT, note VARCHAR)",
		"CREATE SCHEMA IF NOT EXISTS lake.s; CREATE TABLE IF NOT EXISTS @ (id INT, note VARCHAR)",
		fmt.Sprintf("INSERT INTO @ (id) FROM range(%d, %d)", low, low+30),
		fmt.Sprintf("INSERT INTO @ (id) FROM range(%d, %d)", -low, -low+30),
		fmt.Sprintf("INSERT INTO @ (id, note) VALUES (%d, 'inlined')", low),
		fmt.Sprintf("INSERT INTO @ (id) VALUES (%d)", low+1),
		fmt.Sprintf("DELETE FROM @ WHERE id %% 2 = %d AND id > %d", step%2, low-100),
		fmt.Sprintf("DELETE FROM @ WHERE id %% 29 = %d", random.IntN(29)),
		fmt.Sprintf("UPDATE @ SET note = 'n%d' WHERE id %% %d = 0", step, 2+random.IntN(20)),
		[]string{
			"ALTER TABLE @ ADD COLUMN extra DECIMAL(5,1) DEFAULT 7", "ALTER TABLE @ DROP COLUMN extra", "ALTER TABLE @ ALTER id TYPE BIGINT",
			"ALTER TABLE @ SET PARTITIONED BY (note)", "ALTER TABLE @ SET SORTED BY (note DESC)", "COMMENT ON TABLE @ IS 'x'",
		}[random.IntN(6)],
		[]string{
			"DROP TABLE @", "DROP SCHEMA lake.s CASCADE", "ALTER TABLE @ RENAME TO c", "DELETE FROM @",
			fmt.Sprintf("CREATE OR REPLACE VIEW lake.main.v AS SELECT %d id", step), fmt.Sprintf("CREATE OR REPLACE MACRO lake.main.m() AS %d", step),
		}[random.IntN(6)],
		[]string{
			"CALL ducklake_flush_inlined_data('lake')", "CALL ducklake_merge_adjacent_files('lake')",
			"CALL ducklake_flush_inlined_data('lake'); COMMIT; BEGIN; CALL ducklake_rewrite_data_files('lake', delete_threshold => 0)",
		}[random.IntN(3)],
		"CALL ducklake_flush_inlined_data('lake')",
	}
	return strings.ReplaceAll(choices[random.IntN(len(choices))], "@", name)
}

// Whatever has happened since, a restore or an export shows what the checkpoint showed. Neither an
// excision, a compaction nor DuckLake's own expiry takes what it needs.
func TestRandomHistories(t *testing.T) {
	for seed := range *histories {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f, random := start(t), rand.New(rand.NewPCG(seed, 7))
			type pin struct {
				name, contents string
				snapshot       int64
			}
			var pins []pin
			same := func(lake, want, when string) {
				if got := f.contents(lake); got != want {
					t.Fatalf("%s:\ngot  %s\nwant %s", when, got, want)
				}
			}
			f.Do("CREATE TABLE lake.a (id INT, note VARCHAR)")
			for step := range 70 {
				change := randomChange(random, step)
				_, err := f.Exec("BEGIN; " + change + "; COMMIT")
				if t.Log(change, err != nil); err != nil {
					if _, _ = f.Exec("ROLLBACK"); !strings.Contains(err.Error(), "Catalog Error") && !strings.Contains(err.Error(), "Binder Error") {
						t.Fatal(err)
					}
				}
				switch {
				case step%7 == 3:
					pins = append(pins, pin{fmt.Sprint(step), f.contents("lake"), f.pin(fmt.Sprint(step))})
				case step%14 == 13:
					p := pins[max(0, len(pins)-1-random.IntN(3))]
					export, err := f.export(p.snapshot)
					laketest.Must(t, err)
					imported, _, err := ducklake.Import("", bytes.NewReader(export))
					laketest.Must(t, err)
					f.installed("copy", imported)
					// Later snapshots must not bring back what the export left out.
					f.Do("INSERT INTO __ducklake_metadata_copy.ducklake_snapshot SELECT * REPLACE (1000 AS snapshot_id) FROM __ducklake_metadata_copy.ducklake_snapshot ORDER BY ducklake_snapshot.snapshot_id DESC LIMIT 1")
					same("copy", p.contents, "export at "+p.name)
					f.Do("DETACH copy")
					t.Log("restoring", p.name)
					laketest.Must(t, f.restore(p.name))
					same("lake", p.contents, "restore of "+p.name)
					f.verify()
				case step%21 == 15:
					before := f.contents("lake")
					f.shrink()
					same("lake", before, "excision")
					f.verify()
				}
			}
			before := f.contents("lake")
			for _, p := range pins {
				f.Do(client.Attach("past", f.server.DSN(), f.data, fmt.Sprint("SNAPSHOT_VERSION ", p.snapshot)))
				same("past", p.contents, "travel to "+p.name)
				f.Do("DETACH past")
				laketest.Must(t, f.change(func(lake *ducklake.Lake) error { return lake.Unpin(p.name) }))
			}
			f.Do("CALL ducklake_expire_snapshots('lake', older_than => now()); CALL ducklake_cleanup_old_files('lake', cleanup_all => true)")
			same("lake", before, "expiry")
			f.Do("BEGIN; CALL ducklake_flush_inlined_data('lake'); COMMIT; BEGIN; CALL ducklake_merge_adjacent_files('lake'); COMMIT")
			same("lake", before, "compaction")
			f.verify()
		})
	}
}
