package seed_test

import (
	"fmt"
	"strings"
	"testing"

	"rocky/parse/seed"
)

func TestATypeHoldsEveryValue(t *testing.T) {
	for values, want := range map[string]string{
		"1|-20|":                           "BIGINT",
		"1|2.50":                           "DOUBLE",
		"true|FALSE":                       "BOOLEAN",
		"2024-02-29":                       "DATE",
		"2024-02-29|2024-03-01T10:00:00.5": "TIMESTAMP",
		"2024-03-01T10:00:00.5Z":           "TIMESTAMP",
		strings.Repeat("1|", 5000) + "n/a": "VARCHAR",
	} {
		expectType(t, values, want)
	}
	for _, values := range []string{
		"", "007", "12_034", "+1", "1e3", " 1", "00.5", "NaN", `1|"null"`, "1|true", "9007199254740993|0.5", "9223372036854775809",
		"2023-02-29", "01/02/2024", "2024-01-01 10:00:00+02:00", "2024-01-01 10:00:00.123456789",
	} {
		expectType(t, values, "VARCHAR")
	}
}

func expectType(t *testing.T, values, want string) {
	t.Helper()
	columns, err := seed.Columns("v,other\n" + strings.ReplaceAll(values, "|", ",x\n") + ",x\n")
	if err != nil || columns[0].Type != want {
		t.Errorf("%.40s: got %v, %v; want %s", values, columns, err, want)
	}
}

func TestLayout(t *testing.T) {
	for text, want := range map[string]string{
		"a;b\n1;2,5\n":            "[{a BIGINT false} {b VARCHAR false}] <nil>",
		"\"x;y;z\", b\n\"1\n\",2": "[{x;y;z VARCHAR false} {b BIGINT false}] <nil>",
		"":                        "[] it has no header",
		"a,A\n":                   `[] the header has "A" twice`,
		"a,b,\n1,2,\n  \n3,,\n":   "[{a BIGINT false} {b BIGINT false}] <nil>",
		"a,\n1,2":                 "[] line 2 has 2 values, but the header has 1; if line 1 is a title, remove it",
		"Title\n\na;b\n":          "[] line 3 has 2 values, but the header has 1; if line 1 is a title, remove it",
		";;\na;b\n1;x":            "[{a BIGINT false} {b VARCHAR false}] <nil>",
		"a,,b\n":                  "[] column 2 has no name in the header",
		"Title\na,b\n":            "[] line 2 has 2 values, but the header has 1; if line 1 is a title, remove it",
	} {
		if got := strings.TrimSpace(fmt.Sprintln(seed.Columns(text))); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
