package intake_test

import (
	"strings"
	"testing"

	"rocky/exec/intake"
	"rocky/parse/dialect"
)

// TestRespellLosesNothing holds the types that a file's columns get to ones that keep each value, and keep a number a number.
func TestRespellLosesNothing(t *testing.T) {
	for to, want := range map[*dialect.Dialect]string{
		dialect.Trino:     "bigint; decimal(38,0); decimal(9,4); real; double; boolean; date; timestamp(6); timestamp(6) with time zone; varchar; varchar",
		dialect.Spark:     "bigint; decimal(38,0); decimal(9,4); float; double; boolean; date; timestamp_ntz; timestamp; string; string",
		dialect.Snowflake: "NUMBER(38,0); NUMBER(38,0); NUMBER(9,4); FLOAT; FLOAT; BOOLEAN; DATE; TIMESTAMP_NTZ; TIMESTAMP_TZ; VARCHAR; VARCHAR",
		dialect.ClickHouse: "Nullable(Int64); Nullable(UInt64); Nullable(Decimal(9, 4)); Nullable(Float32); Nullable(Float64); Nullable(Bool); Nullable(Date32); " +
			"Nullable(DateTime64(6)); Nullable(DateTime64(6)); Nullable(String); Nullable(String)",
	} {
		var got []string
		for name := range strings.SplitSeq("BIGINT;UBIGINT;DECIMAL(9,4);FLOAT;DOUBLE;BOOLEAN;DATE;TIMESTAMP;TIMESTAMP WITH TIME ZONE;VARCHAR;INTEGER[]", ";") {
			got = append(got, intake.Respell(name, to))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: %s", to.Name, strings.Join(got, "; "))
		}
	}
}
