package lsp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/tools/navigate"
	"rocky/typecheck"
)

// maxItems bounds a list. The editor asks again as the name grows.
const maxItems = 150

// completer gathers the names that fit what has been typed, in the order in which they are offered.
type completer struct {
	*request
	// word is what an item replaces, and typed is the part of the name before the cursor, in lower case.
	word  diag.Span
	typed string
	// starting has the items that start with what is typed, and others those that only have its letters in order.
	starting, others []item
	seen             map[string]bool
	incomplete       bool
	// quote writes a stored name as the file needs it.
	quote func(string) string
}

type item struct {
	label, detail, insert string
	kind                  protocol.CompletionItemKind
}

func complete(r *request, _ *protocol.CompletionParams) (any, error) {
	c := &completer{request: r, seen: map[string]bool{}, quote: strings.Clone}
	c.setWord(navigate.WordAt(r.text, r.at))
	switch document, inConfig := parse.ConfigIn(r.file); {
	case inConfig && document.Span.Start <= r.at && r.at <= document.Span.End:
		c.inConfig(document)
	case strings.HasSuffix(r.text[:c.word.Start], sql.VariableOpener):
		for _, name := range slices.Sorted(r.build.Variables()) {
			c.offer(item{label: name, kind: protocol.CompletionItemKindVariable})
		}
	case parse.IsDSL(r.file.Path):
		c.inDSL(document.Span.End)
	default:
		c.inSQL(document.Span.End)
	}
	items := append(c.starting, c.others...)
	list := &protocol.CompletionList{IsIncomplete: c.incomplete || len(items) > maxItems, Items: make([]protocol.CompletionItem, min(len(items), maxItems))}
	replaced, quoted := r.rangeOf(c.word), c.word.End > c.word.Start && !navigate.InName([]rune(c.word.In(r.text))[0])
	for i := range list.Items {
		it := &items[i]
		list.Items[i] = protocol.CompletionItem{
			Label: it.label, Kind: it.kind, SortText: protocol.NewOptional(fmt.Sprintf("%03d", i)),
			TextEdit: &protocol.TextEdit{Range: replaced, NewText: cmp.Or(it.insert, it.label)},
		}
		if it.detail != "" {
			list.Items[i].Detail = protocol.NewOptional(it.detail)
		}
		if quoted { // the editor matches what is typed, quote and all
			list.Items[i].FilterText = protocol.NewOptional(c.word.In(r.text)[:1] + it.label)
		}
	}
	return list, nil
}

func (c *completer) setWord(word diag.Span) {
	c.word, c.typed = word, ident.Lower(strings.TrimLeft(c.text[word.Start:c.at], "\"`["))
}

// hasInOrder reports whether a name has the bytes of a lower-case pattern in that order, case aside.
func hasInOrder(name, pattern string) bool {
	for i := 0; i < len(name) && pattern != ""; i++ {
		if name[i] == pattern[0] || name[i]|0x20 == pattern[0] && name[i] >= 'A' && name[i] <= 'Z' {
			pattern = pattern[1:]
		}
	}
	return pattern == ""
}

// listFor returns where a name would go, or nil. It spares the work of making an item that would not be shown.
func (c *completer) listFor(name string) *[]item {
	list := &c.others
	if len(name) >= len(c.typed) && ident.EqualFold(name[:len(c.typed)], c.typed) {
		list = &c.starting
	} else if !hasInOrder(name, c.typed) {
		return nil
	}
	if len(*list) > maxItems || name == "" {
		return nil
	}
	return list
}

func (c *completer) offer(it item) {
	if list := c.listFor(it.label); list != nil && !c.seen[it.label] {
		c.seen[it.label], *list = true, append(*list, it)
	}
}

func (c *completer) offerWords(kind protocol.CompletionItemKind, words ...string) {
	for _, word := range words {
		c.offer(item{label: word, kind: kind})
	}
}

func (c *completer) offerColumns(columns []typecheck.Visible) {
	for _, column := range columns {
		if c.listFor(column.Name) != nil {
			c.offer(item{column.Name, c.columnDetail(column), c.quote(column.Name), protocol.CompletionItemKindField})
		}
	}
}

func (c *completer) columnDetail(column typecheck.Visible) string {
	if column.Table == "" {
		return c.typeOf(column.Value)
	}
	return strings.TrimSpace(c.typeOf(column.Value) + " (" + column.Table + ")")
}

// offerRelations lists the models and the sources, or with a qualifier, the tables of that schema.
func (c *completer) offerRelations(qualifier []string) {
	self, _ := c.build.Owner(c.file.Path)
	inSchema := func(table ident.Table) bool {
		return qualifier != nil && ident.EqualFold(table.Schema, qualifier[len(qualifier)-1])
	}
	for i, m := range c.build.Models {
		name := m.Name
		if qualifier != nil {
			name = m.Target.Name
		}
		if c.listFor(name) != nil && (int32(i) != self || m.Path != c.file.Path) && (qualifier == nil || inSchema(m.Target) && !m.IsEphemeral()) {
			c.offer(item{name, "model, " + m.Strategy, c.quoteWritten(name), protocol.CompletionItemKindClass})
		}
	}
	for table := range c.build.SourceTables() {
		switch name := table.Name; {
		case inSchema(name):
			c.offer(item{name.Name, "table", c.quote(name.Name), protocol.CompletionItemKindStruct})
		case qualifier == nil && c.listFor(name.Schema+"."+name.Name) != nil && !c.seen[name.Name]: // else it is a model's table
			c.offer(item{name.Schema + "." + name.Name, "table", c.quote(name.Schema) + "." + c.quote(name.Name), protocol.CompletionItemKindStruct})
		}
	}
	for _, m := range c.build.Macros() {
		if m.IsTable && qualifier == nil {
			c.offer(item{label: m.Name, detail: "macro (" + strings.Join(m.Parameters, ", ") + ")", kind: protocol.CompletionItemKindFunction})
		}
	}
}

func (c *completer) quoteWritten(name string) string {
	stored := c.build.Project.Settings.Dialect.Case.Stored(ident.Of(name))
	if quoted := c.quote(stored); quoted != stored {
		return quoted
	}
	return name
}

// offerFunctions waits for a first letter before it lists the warehouse's own, which are many.
func (c *completer) offerFunctions() {
	for _, m := range c.build.Macros() {
		if !m.IsTable {
			c.offer(item{label: m.Name, detail: "macro (" + strings.Join(m.Parameters, ", ") + ")", kind: protocol.CompletionItemKindFunction})
		}
	}
	if c.typed == "" {
		c.incomplete = true
		return
	}
	var names []string
	for name := range typecheck.Functions(c.build.Project.Settings.Dialect).Names {
		if ident.IsPlain(name) && name[0] != '_' && name[0]|0x20 == c.typed[0] && hasInOrder(name, c.typed) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		c.offer(item{label: c.inTypedCase(name), detail: "function", kind: protocol.CompletionItemKindFunction})
	}
}

// inTypedCase returns a keyword or a function's name in the case that the author is using.
func (c *completer) inTypedCase(word string) string {
	if typed := c.text[c.word.Start:c.at]; typed != strings.ToLower(typed) || typed == "" && strings.Contains(c.text, "SELECT") {
		return strings.ToUpper(word)
	}
	return strings.ToLower(word)
}

// tokensBefore returns those from an offset up to the word, without comments, and the dotted name that ends them.
// It reports false for a cursor in a comment or a string. One in a quoted name has that for its word.
func (c *completer) tokensBefore(start uint32, quotesNames bool) (before []sql.Token, qualifier []string, ok bool) {
	d := c.build.Project.Settings.Dialect
	for _, token := range navigate.Tokens(c.text, diag.SpanOf(int(start), len(c.text)), d) {
		text := token.Span.In(c.text)
		inside := token.Span.Start < c.at && (c.at < token.Span.End || c.at == token.Span.End && (token.Kind == sql.Unclosed || strings.HasPrefix(text, "--")))
		switch {
		case inside && token.Kind == sql.QuotedName && quotesNames:
			c.setWord(token.Span)
		case inside && token.Kind == sql.Unclosed && quotesNames && token.Span.Start+1 == c.word.Start && strings.ContainsAny(text[:1], "\"`["):
			c.setWord(diag.Span{Start: token.Span.Start, End: c.word.End})
		case inside && slices.Contains([]sql.TokenKind{sql.Comment, sql.String, sql.QuotedName, sql.Unclosed, sql.Number}, token.Kind):
			return nil, nil, false
		case token.Span.End <= c.word.Start && token.Kind != sql.Comment:
			before = append(before, token)
		}
	}
	for n := len(before); n >= 2 && before[n-1].Word == "."; n = len(before) {
		qualifier, before = slices.Insert(qualifier, 0, d.Case.Stored(before[n-2].Ident(c.text))), before[:n-2]
	}
	return before, qualifier, true
}
