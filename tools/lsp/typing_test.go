package lsp_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"pgregory.net/rapid"

	"rocky/tools/lsp/lsptest"
)

var requests = strings.Fields(`completion hover signatureHelp definition documentHighlight references prepareRename rename codeAction
	inlayHint documentSymbol semanticTokens/full formatting`)

// askAll makes every request at one place. A refusal is an answer, and any other error is a failure.
func (e *editor) askAll(path string, offset int) {
	at := e.At(path, offset)
	at["range"], at["context"], at["newName"] = lsptest.Range{End: lsptest.PositionOf(e.Texts[path], offset)}, lsptest.Object{}, "renamed"
	for _, method := range requests {
		_, err := e.Call(e.ctx, "textDocument/"+method, at, new(json.RawMessage))
		if failure, _ := errors.AsType[*jsonrpc2.Error](err); err != nil && (failure == nil || failure.Code != jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed)) {
			e.t.Fatalf("%s at %d of\n%s\ngave %v\n%s", method, offset, e.Texts[path], err, e.Messages())
		}
	}
}

// TestTypingOneCharacterAtATime asks everything after each keystroke, and ends with no finding.
func TestTypingOneCharacterAtATime(t *testing.T) {
	e := start(t, "shop.txtar")
	e.write("models/cohorts.sql", cohorts)
	for _, path := range []string{"models/cohorts.sql", "models/report.sql", "models/events.sql", "models/totals.rocky", "models/orders.toml", "functions/money.sql", "rocky.toml"} {
		text := e.text(path)
		e.set(path, "")
		for at, r := range text {
			e.must(e.Replace(e.ctx, path, at, at, string(r)))
			e.askAll(path, at+utf8.RuneLen(r))
			found, err := e.Await(e.ctx, path, nil)
			if e.must(err); len(found) > 0 && strings.Contains(found[0].Message, "rocky failed") {
				t.Fatalf("%s\ngave %v", e.Texts[path], found)
			}
		}
		e.expect(path)
	}
}

// TestRandomEdits cuts and pastes within whole files, which breaks them in other ways than typing does.
func TestRandomEdits(t *testing.T) {
	e := start(t, "shop.txtar")
	texts := map[string]string{"models/cohorts.sql": cohorts}
	paths := []string{"models/cohorts.sql", "models/report.sql", "models/totals.rocky", "models/orders.toml", "models/orders.sql"}
	for _, path := range paths[1:] {
		texts[path] = e.text(path)
	}
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.SampledFrom(paths).Draw(t, "file")
		text := []rune(texts[path])
		offset := rapid.IntRange(0, len(text))
		from, to := offset.Draw(t, "from"), offset.Draw(t, "to")
		head := string(text[:to]) + string(text[from:min(len(text), from+rapid.IntRange(0, 20).Draw(t, "pasted"))])
		e.askAll(path, e.set(path, head+"|"+string(text[min(len(text), to+rapid.IntRange(0, 20).Draw(t, "cut")):])))
		e.set(path, texts[path])
	})
}

const cohorts = `-- Spend by cohort, with each customer's größte order.
WITH RECURSIVE months(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM months WHERE n < 11),
ranked AS (
    SELECT o.* EXCLUDE (address) REPLACE (coalesce(amount, 0) AS amount), o.address.city AS "City",
        row_number() OVER w AS place,
        sum(amount) FILTER (WHERE amount BETWEEN 1 AND 1e3) OVER (w ROWS UNBOUNDED PRECEDING) AS running
    FROM orders AS o
    WINDOW w AS (PARTITION BY customer_id ORDER BY amount DESC NULLS LAST)
    QUALIFY place <= 3
),
wide AS (PIVOT ranked ON place IN (1, 2, 3) USING max(amount) GROUP BY customer_id)
SELECT c.name, m.n, w."1" AS best,
    CASE WHEN count(DISTINCT r.id) > 1 THEN 'repeat' WHEN c.name ILIKE '%test%' THEN NULL ELSE 'once' END AS kind,
    list_transform(list(r.amount ORDER BY r.id), lambda x: gross(x, rate := 1.1))[1:2] AS firsts,
    {'low': min(r.amount), 'high': max(r.amount)::DOUBLE} AS spread,
    (SELECT avg(amount) FROM orders WHERE customer_id = c.customer_id) AS usual, /* correlated */
    DATE '2025-01-01' + INTERVAL (m.n) MONTH AS month
FROM customers c
LEFT JOIN ranked r USING (customer_id)
JOIN wide w ON w.customer_id = c.customer_id AND NOT EXISTS (FROM totals t WHERE t.total < @var(floor))
CROSS JOIN months m, LATERAL (VALUES (c."order" % 12)) AS v(slot), unnest([1, 2]) u(copy)
WHERE v.slot IS NOT DISTINCT FROM m.n AND c.customer_id IN (SELECT customer_id FROM orders EXCEPT SELECT 0)
GROUP BY c.name, c.customer_id, m.n, best
HAVING sum(r.amount) > 0
ORDER BY 1, month DESC
LIMIT 100;
`
