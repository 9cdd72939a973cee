package lsp

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/navigate"
	"rocky/tools/workspace"
	"rocky/typecheck"
)

// tomlPlace is where some TOML breaks off.
type tomlPlace struct {
	// path is the key of the value that is being written, or what comes before the part of a key.
	path                                   []string
	inValue, inHeader, inString, inComment bool
	// other is the relation that the nearest to_table or ref names.
	other string
}

// placeAfter reads text that need not parse.
func placeAfter(text string) (p tomlPlace) {
	type bracket struct {
		path    []string
		isArray bool
	}
	var table []string
	var open []bracket
	for text != "" {
		size := 1
		switch c := text[0]; {
		case c == '#':
			if size = strings.IndexByte(text, '\n'); size < 0 {
				return tomlPlace{inComment: true}
			}
		case c == '"' || c == '\'':
			if size = stringSize(text); size < 0 {
				p.inString = true
				return p
			}
			if value := strings.Trim(text[:size], `"'`); !p.inValue {
				p.path = append(slices.Clip(p.path), value)
			} else if slices.Contains(p.path, "to_table") || slices.Contains(p.path, "ref") {
				p.other = value
			}
		case c == '=':
			p.inValue = true
		case c == '[' && !p.inValue:
			p.path, p.inHeader = nil, true
		case c == '[' || c == '{':
			open, p.inValue = append(open, bracket{p.path, c == '['}), c == '['
		case c == ']' && p.inHeader:
			table, p.inHeader = p.path, false
		case (c == ']' || c == '}' || c == ',') && len(open) > 0:
			inner := open[len(open)-1]
			if p.path, p.inValue = inner.path, inner.isArray || c != ','; c != ',' {
				open = open[:len(open)-1]
			}
		case c == '\n' && len(open) == 0:
			p.path, p.inValue, p.inHeader = table, false, false
		case !p.inValue && navigate.InName(rune(c)):
			size = max(1, len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return navigate.InName(r) || r == '-' })))
			p.path = append(slices.Clip(p.path), text[:size])
		}
		text = text[size:]
	}
	return p
}

// stringSize returns that of the string that a text starts with, or -1 if it goes on past the text's end.
func stringSize(text string) int {
	quote := text[:1]
	if strings.HasPrefix(text, strings.Repeat(quote, 3)) {
		quote = text[:3]
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote[0] == '"':
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return -1
}

func (c *completer) inConfig(document config.Document) {
	place := placeAfter(c.text[min(document.Span.Start, c.word.Start):c.word.Start])
	model, owned := c.build.Owner(c.file.Path)
	schema, entry := config.SchemaOf(c.file.Path), navigate.Entry{Path: place.path, IsKey: !place.inValue}
	if c.file.Path == filepath.Base(c.build.Options.Config) {
		schema = config.SchemaOf(workspace.ConfigFile)
	}
	isForeign := navigate.IsConfig(c.file.Path) && !owned && schema.IsSidecar() // such as a pyproject.toml
	if place.inComment || isForeign {
		return
	}
	if c.quote = strings.Clone; place.inValue && !place.inString {
		c.quote = strconv.Quote
	} else if !place.inString {
		c.quote = quoteKey
	}
	if entry.IsKey {
		entry.Path = append(slices.Clip(entry.Path), "")
		for _, key := range schema.Keys(place.path) {
			if key.IsTable || !place.inHeader {
				c.offer(item{label: key.Name, detail: key.Takes, kind: protocol.CompletionItemKindProperty})
			}
		}
	} else {
		for _, value := range schema.Values(place.path) {
			c.offer(item{label: value, insert: c.quote(value), kind: protocol.CompletionItemKindEnumMember})
		}
		if schema.IsFlag(place.path) && !place.inString {
			c.offerWords(protocol.CompletionItemKindKeyword, "true", "false")
		}
	}
	switch role := entry.Role(workspace.ContractName(c.file.Path) != ""); {
	case role == navigate.OtherName:
		c.offerOthers(entry.Is("depends_on"))
	case role == navigate.OtherColumn:
		if other, found := navigate.RelationNamed(c.build, place.other); found {
			c.offerColumns(visibleOf(navigate.SchemaOf(c.build, other)))
		}
	case owned && (role == navigate.OwnColumn || role == navigate.OwnSQL):
		c.offerColumns(c.columnsOf(model))
	}
}

// columnsOf returns a model's. While its front matter is being written, the query is taken by itself.
func (c *completer) columnsOf(model int32) []typecheck.Visible {
	if !navigate.IsConfig(c.file.Path) {
		front, _ := parse.ConfigIn(c.file)
		_, query, _ := strings.Cut(c.text[front.Span.End:], "\n")
		return visibleOf(&c.build.Draft(diag.File{Path: c.file.Path, Text: query}).Checked.Schema)
	}
	return visibleOf(&c.build.Draft(c.build.Body(model).File).Checked.Schema)
}

func (c *completer) offerOthers(onlyModels bool) {
	for _, m := range c.build.Models {
		if c.listFor(m.Name) != nil {
			c.offer(item{m.Name, "model, " + m.Strategy, c.quote(m.Name), protocol.CompletionItemKindClass})
		}
	}
	for i := 0; !onlyModels && i < len(c.build.Graph.Sources); i++ {
		name := c.build.Graph.Sources[i].Written
		c.offer(item{name, "source", c.quote(name), protocol.CompletionItemKindStruct})
	}
}

func quoteKey(name string) string {
	if ident.IsPlain(name) {
		return name
	}
	return strconv.Quote(name)
}
