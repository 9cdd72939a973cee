package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rocky/tools/lake/syntax"
)

func TestAnyWordsParseOrAreRefused(t *testing.T) {
	words := strings.Fields(`select from where copy insert into values update set with as cast create table alter drop not in is null
		and ( ( ) ) , ; . :: = - 1 1e x "x" "" 'x' ' e'\ $ $1 $a$ /* */ -- limit to stdout format numeric primary key default`)
	rapid.Check(t, func(t *rapid.T) {
		statements, err := syntax.Parse(strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 30).Draw(t, "words"), " "))
		if err == nil && slices.Contains(statements, nil) {
			t.Error("a statement is nil")
		}
	})
}

func TestQuotedTextIsOneToken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune(`'"\;$-/*e é`+"\n"))).Draw(t, "text")
		tokens := slices.Collect(syntax.Tokens(syntax.QuoteName(text) + " " + syntax.QuoteString(text)))
		if len(tokens) != 2 || tokens[0].Text != text || tokens[1].Text != text {
			t.Errorf("got %v", tokens)
		}
	})
}
