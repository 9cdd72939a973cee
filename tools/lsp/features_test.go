package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"rocky/tools/lsp/lsptest"
)

type completionList struct {
	Items []struct {
		Label, Detail string
		TextEdit      textEdit
	}
}

// complete returns what each item would write.
func (e *editor) complete(path, marked string) (texts []string) {
	for _, item := range ask[completionList](e, "completion", e.At(path, e.set(path, marked))).Items {
		texts = append(texts, item.TextEdit.NewText)
	}
	return texts
}

func TestCompletion(t *testing.T) {
	e := start(t, "shop.txtar")
	// Each list starts with what is wanted. One that ends in "." has nothing else.
	for _, test := range [][3]string{
		{"models/x.sql", "select | from orders", "id customer_id amount address orders"},
		{"models/x.sql", "select o.| from orders o", "id customer_id amount address ."},
		{"models/x.sql", "select o.address.| from orders o", "city zip ."},
		{"models/x.sql", "select id, am|\nfrom orders", "amount"},
		{"models/x.sql", "select coalesce(id, round(am| from orders", "amount"},
		{"models/x.sql", "select case when am| from orders", "amount"},
		{"models/x.sql", "with t as (select id from orders where am|", "amount"},
		{"models/x.sql", "with unread as (select am| from orders) select 1", "amount"},
		{"models/x.sql", "select 1 from orders where id in (select 1 from customers where am|)", "amount"},
		{"models/x.sql", "select cust| from orders o join customers c on true", "o.customer_id c.customer_id"},
		{"models/x.sql", "select 1 from orders o join customers c on c.|", `customer_id name "order" .`},
		{"models/x.sql", "select 1 from orders join customers using (|)", "customer_id ."},
		{"models/x.sql", `select "or|" from customers`, `"order"`},
		{"models/x.sql", "select amount * 2 as twice from orders order by tw|", "twice"},
		{"models/x.sql", "select list_transform([1], lambda item: ite|)", "item"},
		{"models/x.sql", "select * exclude (am|) from orders", "amount"},
		{"models/x.sql", "with recent as (select 1) select * from re|", "recent report"},
		{"models/x.sql", "select * from orders join raw.|", "people sales ."},
		{"models/x.sql", "select * from raw.s| where", "sales"},
		{"models/x.sql", "select gro| from orders", "gross"},
		{"models/x.sql", "SELECT COALE| FROM orders", "COALESCE"},
		{"models/x.sql", "select cast(id as dec|) from orders", "decimal"},
		{"models/x.sql", "select id from orders wh|", "where when"},
		{"models/x.sql", "select @var(|", "floor ."},
		{"models/x.sql", "select 'am|' from orders", "."},
		{"models/x.sql", "select id from orders -- am|", "."},
		{"models/events.sql", "select 1 as id from customers\n@later_runs\nselect am| from orders", "amount"},
		{"models/x.sql", "---toml\nstrategy.type = \"mer|\"\n---\nselect 1", "merge"},
		{"models/x.sql", "---toml\ntests = [{ type = \"unique\", column = | }]\n---\nselect 1 as one", `"one" .`},
		{"models/x.sql", "---toml\nintent = \"\"\n---\nselect am| from orders", "amount"},
		{"models/y.rocky", "from cu|", "customers"},
		{"models/y.rocky", "from orders\nderive { twice: amount * 2 }\nwhere tw|", "twice"},
		{"models/y.rocky", "from orders\nderive { twice: amount * 2, more: tw|", "twice"},
		{"models/y.rocky", "from orders\ngroup id { n: count() }\nsort |", "id n"},
		{"models/y.rocky", "let a = from orders select { id }\nlet b = from a where |", "id"},
		{"models/y.rocky", "from orders\nleft join customers as c on customer_id { keep c.|", "customer_id name order ."},
		{"models/y.rocky", "from orders\nder|", "derive"},
		{"models/orders.toml", "[strategy]\nuni|", "unique_key"},
		{"models/orders.toml", "[stra|", "strategy ."},
		{"models/orders.toml", "[strategy]\nunique_key = [\n  \"id\",\n  \"am|", "amount ."},
		{"models/orders.toml", "[columns.cu|", "customer_id ."},
		{"models/orders.toml", "depends_on = [\"cust|\"]", "customers ."},
		{"models/orders.toml", "[[tests]]\nto_table = \"customers\"\nto_column = \"na|\"", "name ."},
		{"models/orders.contract.toml", "[[columns]]\nnullable = |", "true false ."},
		{"models/x_notes.toml", "|", "."},
		{"rocky.toml", "[adapter]\ntype = \"duck|\"", "duckdb ."},
		{"rocky.toml", "[pipeline.main.execution]\nconc|", "concurrency ."},
	} {
		path, saved := test[0], e.Texts[test[0]]
		if !strings.HasPrefix(path, "models/x") && !strings.HasPrefix(path, "models/y") {
			saved = e.text(path)
		}
		if got := strings.Join(append(e.complete(path, test[1]), "."), " "); !strings.HasPrefix(got+" ", test[2]+" ") {
			t.Errorf("%q gives %.200s\nwant %s", test[1], got, test[2])
		}
		e.set(path, saved)
	}
	first := ask[completionList](e, "completion", e.At("models/x.sql", e.set("models/x.sql", "select o.| from orders o"))).Items[0]
	if first.Detail != "INTEGER NOT NULL (o)" {
		t.Errorf("%s is shown as %q", first.Label, first.Detail)
	}
}

func (e *editor) hover(at lsptest.Object) string {
	return ask[struct{ Contents struct{ Value string } }](e, "hover", at).Contents.Value
}

func TestHover(t *testing.T) {
	e := start(t, "shop.txtar")
	for _, test := range [][]string{
		{"models/report.sql", "large.am|ount,", "amount DECIMAL(10,2) -- nullable", "In euros, before tax.", "Column `orders.amount`, from `raw.sales.cents`"},
		{"models/report.sql", "SELECT i|d", "id INTEGER NOT NULL"},
		{"models/report.sql", "FROM ord|ers", "Model `orders`, full_refresh", "One row for each sale.", "customer_id INTEGER"},
		{"models/report.sql", "FROM la|rge", "CTE `large`", "amount DECIMAL(10,2)"},
		{"models/report.sql", "SELECT c|.name", "`customers AS c`", `"order" INTEGER`},
		{"models/report.sql", "gro|ss(", "CREATE MACRO gross(net, rate := 1.2) AS net * rate"},
		{"models/report.sql", "gross(large.am|ount", "DECIMAL(10,2)"},
		{"models/report.sql", "up|per(", "upper(VARCHAR)", "Here it gives `VARCHAR`"},
		{"models/report.sql", `column = "am|ount"`, "DECIMAL(10,2)", "In euros"},
		{"models/orders.sql", "raw.sa|les", "Source `raw.sales`", "cents BIGINT"},
		{"models/totals.rocky", "where dou|bled", "doubled DECIMAL"},
		{"models/totals.rocky", "tot|al:", "total DECIMAL(38,2)", "from `raw.sales.cents`"},
		{"models/orders.toml", `"amo|unt >=`, "DECIMAL(10,2)"},
		{"tests/positive.sql", "amo|unt", "In euros"},
	} {
		got := e.hover(e.find(test[0], test[1]))
		for _, want := range test[2:] {
			if !strings.Contains(got, want) {
				t.Errorf("%s gives\n%s\nwant %q in it", test[1], got, want)
			}
		}
	}
}

func TestSignatureHelp(t *testing.T) {
	e := start(t, "shop.txtar")
	for marked, want := range map[string]string{
		"select gross(1, |":                    "gross(net, rate := 1.2) 1",
		"select upper(|) from orders":          "upper(VARCHAR) 0",
		"select coalesce(1, f(2, 3), (4 + |":   "coalesce(value...) 0",
		"select lag(id, [1, 2], |) over ()":    "lag(value, offset, default) 2",
		"select upper(name), | from customers": "",
	} {
		help := ask[struct {
			Signatures                       []struct{ Label string }
			ActiveSignature, ActiveParameter int
		}](e, "signatureHelp", e.At("models/x.sql", e.set("models/x.sql", marked)))
		got := ""
		if help.Signatures != nil {
			got = fmt.Sprint(help.Signatures[help.ActiveSignature].Label, " ", help.ActiveParameter)
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", marked, got, want)
		}
	}
}

// places writes each as file:line:text, without the folder of models.
func (e *editor) places(locations []location) string {
	var shown []string
	for _, l := range locations {
		path := e.Path(l.URI)
		shown = append(shown, fmt.Sprintf("%s:%d:%s", strings.TrimPrefix(path, "models/"), l.Range.Start.Line+1, e.marked(path, l.Range)))
	}
	return strings.Join(shown, " ")
}

func TestDefinition(t *testing.T) {
	e := start(t, "shop.txtar")
	for _, test := range [][3]string{
		{"models/report.sql", "FROM ord|ers", "orders.sql:1:"},
		{"models/report.sql", `["ord|ers"]`, "orders.sql:1:"},
		{"models/report.sql", "FROM lar|ge", "report.sql:5:large"},
		{"models/report.sql", "large.amo|unt", "report.sql:6:amount"},
		{"models/report.sql", "amo|unt FROM", "orders.sql:1:amount"},
		{"models/report.sql", "|c.name", "report.sql:10:c"},
		{"models/report.sql", "gr|oss", "functions/money.sql:1:gross"},
		{"models/orders.sql", "cen|ts", "data/seed.sql:2:cents"},
		{"models/totals.rocky", "amo|unt", "orders.sql:1:amount"},
		{"models/totals.rocky", "sum(dou|bled)", "totals.rocky:2:doubled"},
		{"models/events.sql", "orders.am|ount", "orders.sql:1:amount"},
		{"models/orders.contract.toml", `"amo|unt"`, "orders.sql:1:amount"},
	} {
		if got := e.places(ask[[]location](e, "definition", e.find(test[0], test[1]))); got != test[2] {
			t.Errorf("%s leads to %q, want %q", test[1], got, test[2])
		}
	}
}

func TestReferences(t *testing.T) {
	e := start(t, "shop.txtar")
	for _, test := range [][3]string{
		{"models/report.sql", "WITH lar|ge", "report.sql:5:large report.sql:8:large report.sql:8:large report.sql:9:large"},
		{"models/report.sql", "gr|oss", "functions/money.sql:1:gross report.sql:8:gross"},
		{"models/totals.rocky", "from ord|ers", `events.sql:1:orders events.sql:3:orders events.sql:3:orders orders.sql:1: report.sql:2:orders
			report.sql:6:orders totals.rocky:1:orders tests/positive.sql:1:orders`},
		{"models/report.sql", "large.amo|unt", `events.sql:1:amount events.sql:3:amount orders.contract.toml:2:amount orders.sql:1:amount orders.toml:3:amount
			orders.toml:8:amount report.sql:3:amount report.sql:6:amount report.sql:6:amount report.sql:8:amount report.sql:8:amount
			totals.rocky:2:amount tests/positive.sql:1:amount`},
	} {
		at := e.find(test[0], test[1])
		at["context"] = lsptest.Object{"includeDeclaration": true}
		if got, want := e.places(ask[[]location](e, "references", at)), strings.Join(strings.Fields(test[2]), " "); got != want {
			t.Errorf("%s is used at\n%s\nwant\n%s", test[1], got, want)
		}
	}
}

func TestRenameWithinAQuery(t *testing.T) {
	e := start(t, "shop.txtar")
	for _, test := range [][3]string{
		{"with |t as (select 1 as n) select t.n from t", "u", "with u as (select 1 as n) select u.n from u"},
		{"select |o.id, o.* from orders o", "select", `select "select".id, "select".* from orders "select"`},
		{"with t as (select 1 as |n) select n + 1 as m from t order by n", "k", "with t as (select 1 as k) select k + 1 as m from t order by k"},
		{"from orders derive { |a: id + 1 } where a > 0 group customer_id { n: sum(a) }", "b", "from orders derive { b: id + 1 } where b > 0 group customer_id { n: sum(b) }"},
		{"with |t as (select 1 as n) select n from t, orders", "orders", "cannot rename"},
		{"select 1 as one from raw.sales where |cents > 0", "pence", "the warehouse gives this name"},
		{"select 1 as |one", "a b", "use letters, digits and _"},
	} {
		path := "models/x.sql"
		if strings.HasPrefix(test[0], "from") {
			path = "models/y.rocky"
		}
		at := e.At(path, e.set(path, test[0]))
		at["newName"] = test[1]
		var result struct{ DocumentChanges []struct{ Edits []textEdit } }
		_, err := e.Call(e.ctx, "textDocument/rename", at, &result)
		got := fmt.Sprint(err)
		if err == nil {
			got = apply(e.Texts[path], result.DocumentChanges[0].Edits)
		}
		if !strings.Contains(got, test[2]) {
			t.Errorf("%s to %s gives %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func TestQuickFixes(t *testing.T) {
	e := start(t, "shop.txtar")
	e.set("models/reader.sql", "select id from x")
	e.set("rocky.toml", "portability.target_dialect = \"bigquery\"\n"+e.text("rocky.toml"))
	for _, test := range [][3]string{
		{"models/x.sql", "select id, o.amo|ut from orders o", "select id, o.amount from orders o"},
		{"models/x.sql", "select 1 as id, ordr| from customers", `select 1 as id, "order" from customers`},
		{"models/x.sql", "select id from ord|rs", "select id from orders"},
		{"models/x.sql", "select id from raw.sa|le", "select id from raw.sales"},
		{"models/x.sql", "select 1 as id, upp|r('a')", "select 1 as id, upper('a')"},
		{"models/x.sql", "select |* from orders", "select id, customer_id, amount, address from orders"},
		{"models/x.sql", "SELECT\r\n  |* EXCLUDE (address, amount) REPLACE (-id AS id)\r\nFROM orders", "SELECT\r\n  -id AS id,\r\n  customer_id\r\nFROM orders"},
		{"models/x.sql", "select |* exclude (address, amount) from orders o join customers c using (customer_id)",
			`select o.id, customer_id, c.name, c."order" from orders o join customers c using (customer_id)`},
		{"models/x.sql", "|from orders", "select id, customer_id, amount, address from orders"},
		{"models/x.sql", "select l|en('a') as id", "select length('a') as id"},
		{"models/x.sql", "SELECT name NOT IL|IKE 'a%' AS id FROM customers", "SELECT LOWER(name) NOT LIKE LOWER('a%') AS id FROM customers"},
		{"models/y.rocky", "from orders\nselect { amo|ut }", "from orders\nselect { amount }"},
		{"models/orders.toml", "[strategy]\ntype = \"ve|iw\"", "[strategy]\ntype = \"view\""},
		{"models/orders.toml", "depends_on = [\"cust|mers\"]", "depends_on = [\"customers\"]"},
		{"models/orders.toml", "int|nt = \"\"", "intent = \"\""},
	} {
		path := test[0]
		at := e.At(path, e.set(path, test[1]))
		at["range"], at["context"] = lsptest.Object{"start": at["position"], "end": at["position"]}, lsptest.Object{"diagnostics": []int{}, "only": []string{"quickfix"}}
		actions := ask[[]struct {
			Edit struct{ Changes map[uri.URI][]textEdit }
		}](e, "codeAction", at)
		if len(actions) != 1 {
			t.Errorf("%q has %d fixes", test[1], len(actions))
		} else if got := apply(e.Texts[path], actions[0].Edit.Changes[e.URI(path)]); got != test[2] {
			t.Errorf("%q becomes %q, want %q", test[1], got, test[2])
		}
	}
}

func TestHintsSymbolsAndTokens(t *testing.T) {
	e := start(t, "shop.txtar")
	const path = "models/x.sql"
	at := e.At(path, e.set(path, "with t as (select id, 'é😀' as s, 1::int as n from orders) -- note\nselect upper(t.s) as u from t"))
	at["range"] = lsptest.Range{End: lsptest.Position{Line: 9}}

	var hints []textEdit
	for _, hint := range ask[[]struct {
		Position lsptest.Position
		Label    string
	}](e, "inlayHint", at) {
		hints = append(hints, textEdit{lsptest.Range{Start: hint.Position, End: hint.Position}, hint.Label})
	}
	if got := apply(e.Texts[path], hints); got != "with t as (select id: INTEGER, 'é😀' as s: VARCHAR, 1::int as n from orders) -- note\nselect upper(t.s) as u: VARCHAR from t" {
		t.Errorf("the hints give %s", got)
	}

	type symbol struct {
		Name     string
		Children []symbol
	}
	if got := fmt.Sprint(ask[[]symbol](e, "documentSymbol", at)); got != "[{x [{t [{id []} {s []} {n []}]} {u []}]}]" {
		t.Errorf("the symbols are %s", got)
	}
	for query, want := range map[string]string{"ords": "[{orders []}]", "gross": "[{gross []}]", "totals.tot": "[{totals.total []}]"} {
		var found []symbol
		_, err := e.Call(e.ctx, "workspace/symbol", lsptest.Object{"query": query}, &found)
		if e.must(err); fmt.Sprint(found) != want {
			t.Errorf("%s finds %v", query, found)
		}
	}

	var tokens []string
	var last lsptest.Position
	legend := strings.Fields("keyword comment string number operator parameter type macro class struct variable property function")
	for token := range slices.Chunk(ask[struct{ Data []int }](e, "semanticTokens/full", at).Data, 5) {
		if token[0] > 0 {
			last = lsptest.Position{Line: last.Line + token[0]}
		}
		if last.Character += token[1]; legend[token[3]] != "keyword" && legend[token[3]] != "operator" {
			tokens = append(tokens, e.marked(path, lsptest.Range{Start: last, End: lsptest.Position{Line: last.Line, Character: last.Character + token[2]}})+"="+legend[token[3]])
		}
	}
	if got := strings.Join(tokens, " "); got != "t=struct id=property 'é😀'=string s=property 1=number int=type n=property orders=class -- note=comment "+
		"upper=function t=struct s=property u=property t=struct" {
		t.Errorf("the tokens are %s", got)
	}
}
