package seed_test

import (
	"testing"

	"rocky/parse/config"
	"rocky/parse/seed"
)

func TestStandardize(t *testing.T) {
	german := config.Writing{DecimalMark: ",", DateFormat: "%d.%m.%Y"}
	for _, c := range []struct {
		writing    config.Writing
		text, want string
	}{
		{german, "n;d\n-1.234,50;31.12.2026\n7;\n", "n;d\n-1234.50;2026-12-31\n7;\n"},
		{german, "code;mixed\n007;1,5\n010;n/a\n", "code;mixed\n007;1,5\n010;n/a\n"},
		{german, "version;day\n1.5;31.02.2026\n", "version;day\n1.5;31.02.2026\n"},
		{config.Writing{DecimalMark: "."}, "a,b\n\"1,234.5\",\"x\ny\"\n\n2,z\n", "a,b\n1234.5,\"x\ny\"\n\n2,z\n"},
		{config.Writing{DateFormat: "%m/%d/%Y %H:%M", SkipLines: 2}, "Report\n\nat,n\n01/02/2026 13:05,1\n", "\n\nat,n\n2026-01-02 13:05:00,1\n"},
	} {
		if got, err := seed.Standardize(c.text, c.writing); got != c.want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}
