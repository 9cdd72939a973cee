package ducklake_test

import (
	"os"
	"strings"
	"testing"

	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/exec/warehouse/ducklake"
	"rocky/tools/lake/laketest"
)

func TestANewCatalogReadsAsEmptyAndARefusalHidesThePassword(t *testing.T) {
	laketest.NewClient(t) // it skips without the extensions
	server := laketest.Start(t)
	open := func(password, sslmode string) error {
		settings := adapter.Config{"host": "127.0.0.1", "port": server.Port, "password": password, "sslmode": sslmode, "extensions": os.Getenv("DUCKDB_EXTENSIONS")}
		w, err := ducklake.Open(t.Context(), settings, duckdb.Options{Catalog: "lake", ReadOnly: true}, false)
		if err != nil {
			return err
		}
		return w.Close()
	}
	if err := open("", ""); err != nil {
		t.Error(err)
	}
	for _, password := range []string{`Zq'x\ "y`, "Zq\nline", "Zq'", "Zq"} {
		if err := open(password, "require"); err == nil || strings.Contains(err.Error(), "Zq") { // the server has no TLS
			t.Errorf("with %q: %v", password, err)
		}
	}
}
