package sqllogic_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"rocky/tools/sqllogic"
)

func TestAFilePassesOnlyIfEveryRecordDoes(t *testing.T) {
	const setup = "statement ok\nCREATE TABLE t (i INT)\n\nconcurrentloop i 0 4\n\nskipif i>2\nstatement ok\nINSERT INTO t VALUES (${i})\n\nendloop\n\n"
	for script, want := range map[string]string{
		"query II rowsort\nSELECT i, i > 0 FROM t\n----\n0\t0\n1\ttrue\n2\t1": "<nil>",
		"query I\nSELECT count(*) FROM t\n----\n4":                            `line 12: got ["3"]`,
		"query I nosort a\nSELECT 1\n----\n\nquery I nosort a\nSELECT 2":      `got ["2"], want ["1"]`,
		"statement error\nFROM nowhere\n----\n<REGEX>:.*does not exist.*":     "<nil>",
		"statement error\nFROM nowhere\n----\nanother reason":                 "want the error",
		"statement error\nFROM t":                                             "no error",
		"require spatial":                                                     "skipped",
		"restart":                                                             "skipped",
	} {
		db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
		if err != nil {
			t.Fatal(err)
		}
		runner := sqllogic.Runner{DB: db, Require: func(string) error { return errors.New("not here") }}
		if got := fmt.Sprint(errors.Join(runner.Run(t.Context(), setup+script), db.Close())); !strings.Contains(got, want) {
			t.Errorf("%s:\ngot %s, want %s", script, got, want)
		}
	}
}
