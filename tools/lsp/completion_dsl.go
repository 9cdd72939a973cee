package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse/sql"
	"rocky/tools/navigate"
	"rocky/typecheck"
)

// The words that start a step, and those inside one.
const (
	dslSteps    = "where derive select group sort take distinct join left_join right_join full_join cross_join from let replicate"
	dslKeywords = "and or not is null true false match over partition asc desc as on keep"
)

// pipeline is what the DSL's tokens before the cursor say. A step that is half written does not parse,
// so its columns are those of the text before it.
type pipeline struct {
	// start and step are where the last pipeline and its last step begin.
	start, step uint32
	stepWord    string
	name        string // that let gives it
	lets        []string
	// relations has what it reads, as written, by the name that it is known by. joined is the last.
	relations map[string]string
	joined    string
	// bound has the names that the last step has given so far.
	bound []string
}

func (c *completer) readPipeline(tokens []sql.Token) (p pipeline) {
	word := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return tokens[i].Span.In(c.text)
	}
	depth := 0
	for i, token := range tokens {
		text := word(i)
		depth += token.BracketStep()
		if depth > 0 && strings.HasPrefix(word(i+1), ":") && token.Kind == sql.Word {
			p.bound = append(p.bound, text)
		}
		if depth > 0 || !slices.Contains(strings.Fields(dslSteps), text) {
			continue
		}
		p.step, p.stepWord, p.bound = token.Span.Start, text, nil
		if slices.Contains([]string{"left", "right", "full", "cross"}, word(i-1)) {
			p.step = tokens[i-1].Span.Start
		}
		if text == "let" || text == "from" && word(i-1) != "=" {
			if p.name != "" {
				p.lets = append(p.lets, p.name)
			}
			if p.start, p.name, p.relations = token.Span.Start, "", map[string]string{}; text == "let" {
				p.name = word(i + 1)
			}
		}
		if (text == "from" || strings.HasSuffix(text, "join")) && p.relations != nil {
			written, end := word(i+1), i+1
			for ; word(end+1) == "."; end += 2 {
				written += "." + word(end+2)
			}
			if p.joined = word(end); word(end+1) == "as" {
				p.joined = word(end + 2)
			}
			p.relations[p.joined] = written
		}
	}
	return p
}

func (c *completer) inDSL(start uint32) {
	before, qualifier, ok := c.tokensBefore(start, false)
	if !ok {
		return
	}
	p, last := c.readPipeline(before), ""
	if len(before) > 0 {
		last = before[len(before)-1].Span.In(c.text)
	}
	columnsOf := func(text string) []typecheck.Visible {
		return visibleOf(&c.build.Draft(diag.File{Path: c.file.Path, Text: text}).Checked.Schema)
	}
	relation := func(name string) []typecheck.Visible {
		return columnsOf(c.text[:p.start] + "from " + p.relations[name])
	}
	switch isJoin := strings.HasSuffix(p.stepWord, "join"); {
	case last == "from" || isJoin && last == p.stepWord:
		if qualifier == nil {
			c.offerWords(protocol.CompletionItemKindInterface, p.lets...)
		}
		c.offerRelations(qualifier)
		return
	case qualifier != nil:
		c.offerColumns(relation(qualifier[0]))
		return
	case last == "as" || last == "let":
		return
	case isJoin && last != p.joined:
		c.offerColumns(relation(p.joined))
	}
	endsValue := last != "" && !slices.Contains(strings.Fields(dslSteps+" and or not on keep partition"), last) && !strings.ContainsAny(last[len(last)-1:], "{(,:=<>+-*/%")
	if !endsValue && last != "distinct" && last != "" {
		c.offerColumns(columnsOf(navigate.PipelineUpTo(c.file, p.step).Text))
		c.offerWords(protocol.CompletionItemKindField, p.bound...)
		c.offerFunctions()
	} else {
		c.offerWords(protocol.CompletionItemKindKeyword, strings.Fields(dslSteps)...)
	}
	c.offerWords(protocol.CompletionItemKindKeyword, strings.Fields(dslKeywords)...)
}
