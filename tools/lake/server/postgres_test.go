//go:build unix

package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"rocky/tools/lake/laketest"
	"rocky/tools/pgtest"
)

// outcome is what a statement did, in a form that does not depend on the order of rows or the wording of errors.
func outcome(t *testing.T, conn *pgx.Conn, sql string) string {
	var lines []string
	var err error
	if strings.HasPrefix(sql, "COPY") {
		var data bytes.Buffer
		_, err = conn.PgConn().CopyTo(t.Context(), &data, sql)
		lines = append(lines, fmt.Sprintf("%q", &data))
	} else {
		var results []*pgconn.Result
		results, err = conn.PgConn().Exec(t.Context(), sql).ReadAll()
		for _, result := range results {
			for _, row := range result.Rows {
				lines = append(lines, fmt.Sprintf("%q", row))
			}
			lines = append(lines, result.CommandTag.String())
		}
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		class := failure.Code
		if class[:2] == "22" { // any bad value
			class = "22"
		}
		lines = []string{"error " + class}
	} else {
		laketest.Must(t, err)
	}
	slices.Sort(lines)
	return fmt.Sprintf("%s, then %c", strings.Join(lines, " "), conn.PgConn().TxStatus())
}

var literals = map[string][]string{
	"smallint":       {"-32768", "32768", "' 7 '", "'x'"},
	"bigint":         {"-9223372036854775808", "9223372036854775807", "9223372036854775808"},
	"real":           {"0.1", "-3.4028235e+38", "1e39", "CAST('-0.0' AS REAL)", "CAST('-inf' AS REAL)", "16777217"},
	"float8":         {"0.1", "1.7976931348623157e+308", "5e-324", "CAST('inf' AS DOUBLE PRECISION)", "-12"},
	"numeric(4,1)":   {"0", "-999.9", "999.95", "0.05", "-0.04", "1e2"},
	"numeric(38,10)": {"9999999999999999999999999999.9999999999", "10000", "0.0000000001", "-12345.00006789", ".5"},
	"numeric":        {"1.500", "1e-5", "100000000"},
	"boolean":        {"true", "'f'", "'maybe'"},
	"varchar":        {"''", "'it''s \\ é'", "340282366920938463463374607431768211455", "true", `E'a\tb\'\x41\101'`, "$q$ $$ ' $q$"},
	"bytea":          {`'\x00ff'`, `'a\\b\001'`, `'\xf'`, "''"},
	"uuid":           {"'01a2d690-220c-7104-96af-f63692160113'", "'nope'"},
	"time":           {"'00:00:00'", "'24:00:00'", "'12:34:56.000001'", "'25:00:00'"},
	"timetz":         {"'00:00:00+15:59:59'", "'24:00:00-15:59:59'", "'01:02:03.5+05:30'"},
	"date":           {"'1999-12-31'", "'0044-03-15 BC'", "'infinity'", "'2023-02-30'"},
	"timestamp":      {"'1969-07-20 20:17:40.25'", "'-infinity'"},
	"timestamptz":    {"'2027-01-02 13:21:40.844692+00'", "'1900-01-01T00:00:00-03:30'", "'12345-01-01 00:00:00+00'"},
	"interval":       {"'0 months 1 days 0 microseconds'", "'-999 months 999 days -999999999 microseconds'", "'1 year 2 mons -00:00:01.5'"},
}

var script = strings.Split(`CREATE TABLE t (id BIGINT PRIMARY KEY, table_id BIGINT, name VARCHAR NOT NULL DEFAULT 'x')
CREATE TABLE t (id BIGINT)
CREATE TABLE IF NOT EXISTS"t"(id BIGINT)
CREATE TABLE nowhere.t (id BIGINT)
CREATE TABLE u (a INT, a INT)
INSERT INTO t VALUES (1, 1, 'a'), (2, NULL, 'b'); INSERT INTO t (table_id, id) VALUES (0, 3)
INSERT INTO t VALUES (4, 1, 'a'); INSERT INTO t VALUES (1, 1, 'again')
INSERT INTO t VALUES (5, 1, NULL)
INSERT INTO t VALUES (5, 1, 'a', 'b')
INSERT INTO t (nope) VALUES (5)
SELECT * FROM t /* a /* nested */ comment */ -- and another
SELECT id FROM t WHERE table_id = 0
SELECT id FROM t WHERE table_id NOT IN (1, NULL) OR name = 'b' COLLATE "C"
SELECT id FROM t WHERE id IN ('1', 1, 3) AND id NOT BETWEEN 2 AND 2
SELECT id FROM t WHERE id > 1.5
SELECT id FROM t LIMIT 1 OFFSET 1
SELECT id FROM t LIMIT 0
SELECT "id" FROM (SELECT id, name FROM public.t WHERE id = (SELECT MAX(id) FROM t)) AS __unnamed_subquery
SELECT id FROM t WHERE id = (SELECT id FROM t)
SELECT count(*), sum(id), 7 / 2 FROM t a JOIN t b USING (id)
SELECT * FROM missing
WITH v(i, n, f) AS (VALUES (1, 'one', NULL), (2, NULL, 3)) UPDATE t SET table_id = CAST(f AS BIGINT) FROM v WHERE id = i AND t.name != 'z'
UPDATE t SET id = 1 WHERE id = 2
BEGIN; DELETE FROM t WHERE id = 1
SELECT * FROM missing
SELECT 1
COMMIT
BEGIN TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; DELETE FROM t
ROLLBACK
BEGIN; CREATE LOCAL TEMPORARY TABLE "new"(n VARCHAR, i VARCHAR) ON COMMIT DROP; INSERT INTO "new" VALUES ('set', '2')
UPDATE t SET name = "new".n FROM "new" WHERE t.id = i::BIGINT; COMMIT
SELECT * FROM "new"
ALTER TABLE t ADD COLUMN flag BOOLEAN DEFAULT true; ALTER TABLE t DROP COLUMN table_id; ALTER TABLE t RENAME COLUMN name TO label
ALTER TABLE t ADD COLUMN flag BOOLEAN
ALTER TABLE IF EXISTS t RENAME TO renamed; SELECT id, label, flag FROM renamed
INSERT INTO renamed VALUES (1)
COPY (SELECT id, flag, NULL FROM renamed WHERE id = 2) TO STDOUT (FORMAT text, NULL 'none')
CREATE SCHEMA s; CREATE TABLE s.t (a INT); DROP SCHEMA s
CREATE SCHEMA s; CREATE TABLE s.t (a INT); DROP Schema "s"CASCADE; DROP Table IF EXISTS s.t
SELECT 'unterminated`, "\n")

func randomCondition(random *rand.Rand, depth int) string {
	column, n := []string{"id", "table_id", "column_id", "data_file_id"}[random.IntN(4)], random.IntN(6)
	switch pick := random.IntN(8); {
	case depth > 0 && pick < 4:
		return "(" + randomCondition(random, depth-1) + []string{" AND ", " AND ", " OR ", " AND NOT "}[pick] + randomCondition(random, depth-1) + ")"
	case pick == 4:
		return column + []string{" IS NULL", " IS NOT NULL"}[n%2]
	case pick == 5:
		return fmt.Sprintf("%s IN (%d, '%d', %s)", column, n, random.IntN(40), randomValue(random))
	}
	return fmt.Sprintf("%s %s %s", column, []string{"=", "=", "=", "<>", "<=", ">"}[n], randomValue(random))
}

func randomValue(random *rand.Rand) string {
	return []string{"NULL", "-1", "0", "'1'", "2", "3"}[random.IntN(6)]
}

func randomStatement(random *rand.Rand) string {
	v := func() string { return randomValue(random) }
	switch where := randomCondition(random, 2); random.IntN(12) {
	case 0:
		return []string{"BEGIN", "COMMIT", "COMMIT", "ROLLBACK"}[random.IntN(4)]
	case 1:
		return "DELETE FROM r WHERE " + where + " AND " + randomCondition(random, 0)
	case 2:
		return fmt.Sprintf("UPDATE r SET table_id = %s, column_id = data_file_id WHERE %s", v(), where)
	case 3:
		column := []string{"id", "table_id", "data_file_id"}[random.IntN(3)]
		return fmt.Sprintf("WITH v(k, n) AS (VALUES (0, 1), (2, 3), (NULL, 0)) UPDATE r SET column_id = n FROM v WHERE %s = k AND %s", column, where)
	case 4, 5, 6, 7:
		return fmt.Sprintf("INSERT INTO r VALUES (%d, %s, %s, %s)", random.IntN(200), v(), v(), v())
	default:
		return "SELECT * FROM r WHERE " + where
	}
}

func TestStatementsDoWhatTheyDoInPostgreSQL(t *testing.T) {
	theirs, ours := pgtest.Start(t).Connect(t), connect(t, laketest.Start(t).DSN())
	same := func(sql string) {
		if got, want := outcome(t, ours, sql), outcome(t, theirs, sql); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", sql, got, want)
		}
	}
	for typ, values := range literals {
		for _, value := range values {
			same(fmt.Sprintf("DROP TABLE IF EXISTS v; CREATE TABLE v (x %s, y %[1]s)", typ))
			same("INSERT INTO v VALUES (" + value + ")")
			same("COPY v TO STDOUT (FORMAT binary)")
			// Our text must mean the same to both.
			if text := ours.PgConn().ExecParams(t.Context(), "SELECT x FROM v", nil, nil, nil, nil).Read().Rows; text != nil {
				same(fmt.Sprintf("UPDATE v SET y = $t$%s$t$ WHERE x = $t$%[1]s$t$", text[0][0]))
				same("COPY (SELECT x, y FROM v WHERE x >= y) TO STDOUT (FORMAT binary)")
			}
		}
	}
	for _, sql := range script {
		same(sql)
	}
	random := rand.New(rand.NewPCG(1, 2))
	same("CREATE TABLE r (id BIGINT PRIMARY KEY, table_id BIGINT, column_id INT, data_file_id BIGINT)")
	for i := 0; i < 3000 && !t.Failed(); i++ {
		same(randomStatement(random))
	}
}
