package lsp_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"rocky/tools/lsp/lsptest"
)

const chain = `
-- rocky.toml --
-- models/a.sql --
select 1 as id, 2 as n
-- models/b.sql --
select n from a
`

func TestAnEditReachesTheModelsDownstream(t *testing.T) {
	e := start(t, chain)
	e.set("models/a.sql", "select 1 as id")
	e.expect("models/b.sql", "E001 n")
	e.expect("models/a.sql")
	e.must(e.CloseFile(e.ctx, "models/a.sql")) // unsaved, so the file on disk holds again
	e.expect("models/b.sql")
}

func TestAnEditReachesMoreModelsThanOneCompileTakes(t *testing.T) {
	var readers strings.Builder
	for i := range 500 {
		readers.WriteString("-- models/r" + strconv.Itoa(i) + ".sql --\nselect n from a\n")
	}
	e := start(t, chain+readers.String())
	e.set("models/a.sql", "select 1 as id")
	for i := range 500 {
		e.expect("models/r"+strconv.Itoa(i)+".sql", "E001 n")
	}
}

func TestPositionsAreUTF16WithAnyLineEnds(t *testing.T) {
	e := start(t, chain)
	e.set("models/b.sql", "\uFEFFselect '😀é' as s, nope as x,\r\n  '😀' as t, n\r\nfrom a")
	e.expect("models/b.sql", "E001 nope")
	at := strings.Index(e.Texts["models/b.sql"], "n\r\nfrom")
	e.must(e.Replace(e.ctx, "models/b.sql", at, at+3, "größe\r\n\r\n"))
	e.expect("models/b.sql", "E001 nope", "E001 größe")
}

func TestEveryKindOfFileIsCheckedUnsaved(t *testing.T) {
	e := start(t, "shop.txtar")
	for _, edit := range [][4]string{
		{"models/orders.toml", "intent", "intnt", "E103 intnt"},
		{"models/totals.rocky", "amount", "amout", "E001 amout"},
		{"models/report.sql", "c.name,", "c.nam,", "E001 nam"},
		{"models/report.sql", "depends_on", "needs", "E103 needs"},
		{"models/events.sql", "orders.amount", "orders.cents", "E001 cents"},
		{"models/orders.contract.toml", "required", "requird", "E103 requird"},
		{"functions/money.sql", "net * rate", "net * * rate", "E100 rate"},
		{"rocky.toml", "[vars]", "[varz]", "E103 varz"},
	} {
		path, text := edit[0], e.text(edit[0])
		e.set(path, strings.Replace(text, edit[1], edit[2], 1))
		e.expect(path, edit[3])
		e.set(path, text)
		e.expect(path)
	}
	e.set("models/new.sql", "select nope from orders") // it is not on disk
	e.expect("models/new.sql", "E001 nope")
}

func TestFilesChangeOutsideTheEditor(t *testing.T) {
	e := start(t, chain)
	e.set("models/b.sql", "select m from c")
	e.expect("models/b.sql", "W110 c")
	e.write("models/deep/c.sql", "select 1 as other")
	e.expect("models/b.sql", "E001 m")
	e.write("models/deep/c.sql", "select 1 as m")
	e.expect("models/b.sql")
	e.must(os.RemoveAll(filepath.Join(e.Root, "models/deep")))
	e.expect("models/b.sql", "W110 c")
}

func TestTheWarehouseIsFollowedAndNeverHeld(t *testing.T) {
	e := start(t, "-- rocky.toml --\nadapter = { type = \"duckdb\", path = \"w.duckdb\" }\n-- models/a.sql --\nselect 1\n")
	load := func(statement string) { // a database that the server held could not be opened to write
		db, err := sql.Open("duckdb", filepath.Join(e.Root, "w.duckdb"))
		e.must(err)
		_, err = db.Exec(statement)
		e.must(errors.Join(err, db.Close()))
	}
	load("create schema raw; create table raw.t (id int)")
	e.set("models/a.sql", "select n from raw.t")
	e.expect("models/a.sql", "E001 n")
	load("alter table raw.t add n int")
	e.expect("models/a.sql")
}

func TestTheFilesOfASourceAreFollowed(t *testing.T) {
	e := start(t, "-- rocky.toml --\n[source.payments]\npath = \"drop/*.csv\"\ndescription = \"From the bank.\"\n-- drop/1.csv --\nid\n1\n-- models/a.sql --\nselect n from payments\n")
	at := e.find("models/a.sql", "pay|ments")
	e.expect("models/a.sql", "E001 n")
	e.write("drop/1.csv", "id,n\n1,2\n")
	e.expect("models/a.sql")
	if got := e.places(ask[[]location](e, "definition", at)) + e.hover(at); !strings.HasPrefix(got, "rocky.toml:1:payments") || !strings.Contains(got, "From the bank.") {
		t.Errorf("its definition and hover are %q", got)
	}
}

func TestABrokenConfig(t *testing.T) {
	e := start(t, strings.Replace(chain, "-- rocky.toml --\n", "-- rocky.toml --\noops = 1\n", 1))
	e.expect("rocky.toml", "E103 oops")
	if got := e.complete("models/b.sql", "with t as (select 1 as one) select t.| from t"); !slices.Equal(got, []string{"one"}) {
		t.Errorf("with no project, completion gives %q", got)
	}
	e.set("models/b.sql", "select nope from a")
	e.write("rocky.toml", "")
	e.expect("models/b.sql", "E001 nope")
	e.expect("rocky.toml")
	e.set("rocky.toml", "[adapter\n") // the models go on under the last config that held
	e.set("models/b.sql", "select other from a")
	e.expect("models/b.sql", "E001 other")
}

func TestAMissingConfig(t *testing.T) {
	e := start(t, "-- bare/models/a.sql --\nselect 1 as id\n-- later/sql/a.sql --\nselect 1 as id\n")
	e.set("bare/models/b.sql", "select nope from a")
	e.expect("bare/models/b.sql", "E001 nope")
	e.set("later/sql/b.sql", "select nope from a")
	e.complete("later/sql/b.sql", "select nope| from a")
	if said := strings.Join(e.Messages(), "\n"); !strings.Contains(said, "b.sql is not checked: there is no rocky.toml") {
		t.Errorf("the server said %q", said)
	}
	e.write("later/rocky.toml", "[pipeline]\ntype = \"transformation\"\nmodels = \"sql/**\"\n")
	e.expect("later/sql/b.sql", "E001 nope")
}

func TestBadMessagesGetErrorsAndEndNothing(t *testing.T) {
	e := start(t, chain)
	e.set("models/b.sql", "select n from a")
	for method, want := range map[string]jsonrpc2.Code{"textDocument/hover": jsonrpc2.InvalidParams, "rocky/unknown": jsonrpc2.MethodNotFound} {
		_, err := e.Call(e.ctx, method, lsptest.Object{"position": "here"}, nil)
		if failure, _ := errors.AsType[*jsonrpc2.Error](err); failure == nil || failure.Code != want {
			t.Errorf("%s gave %v", method, err)
		}
	}
	e.must(e.Notify(e.ctx, "textDocument/didChange", lsptest.Object{"contentChanges": 1}))
	e.must(e.Notify(e.ctx, "$/cancelRequest", lsptest.Object{"id": 999}))
	half := `{"textDocument": {"uri": "` + e.URI("models/c.sql").String() + `", "version": 0, "text": "select '\ud83d' as s, nope from a"}}` // of a surrogate pair
	e.must(e.Notify(e.ctx, "textDocument/didOpen", json.RawMessage(half)))
	e.Texts["models/c.sql"] = "select '\uFFFD' as s, nope from a"
	e.expect("models/c.sql", "E001 nope")
	far := lsptest.Object{"textDocument": lsptest.Object{"uri": e.URI("models/b.sql")}, "position": lsptest.Position{Line: 99, Character: 99}}
	if text := e.hover(far); !strings.Contains(text, "Model `a`") {
		t.Errorf("a position past the end gave %q", text)
	}
}
