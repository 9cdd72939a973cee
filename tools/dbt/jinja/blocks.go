package jinja

import (
	"slices"
	"strings"
)

// Block is one {% kind name ... %} of a file that holds definitions, up to its end tag.
type Block struct {
	Kind, Name string
	Line       int
	// Header is what follows the name in the opening tag, and Body what stands between the tags.
	Header, Body string
	source       string
}

// Blocks finds the definitions of some kinds without parsing them, so that a mistake in one spoils no other.
// With a mistake outside them, it returns those before it.
func Blocks(file, source string, kinds ...string) (blocks []Block, err error) {
	l, run := lexer{source: source, line: 1}, new(Run)
	err = run.Try(func() {
		for {
			at := nextTag(source[l.pos:])
			if at < 0 {
				return
			}
			l.take(at)
			start := l.pos
			kind, rest := tagWord(source[start:])
			if run.at = (place{file, l.line}); !slices.Contains(kinds, kind) {
				if source[start+1] == '#' || kind == "raw" {
					l.next()
				} else {
					l.take(2)
				}
				continue
			}
			rest = strings.TrimLeft(rest, spaces)
			name := rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(c rune) bool { return nameLength("_"+string(c)) > 1 }))]
			block := Block{Kind: kind, Name: name, Line: l.line}
			for l.next(); l.closer != ""; {
				l.next()
			}
			block.Header = strings.TrimRight(source[len(source)-len(rest)+len(name):l.pos], "-+%}"+spaces)
			block.Body = l.blockBody(kind)
			block.source = source[start:l.pos]
			blocks = append(blocks, block)
		}
	})
	return blocks, err
}

// blockBody steps over comments, raw text and inner blocks of the same kind.
func (l *lexer) blockBody(kind string) string {
	start := l.pos
	for depth := 1; ; {
		at := nextTag(l.source[l.pos:])
		if at < 0 {
			Fail("{%% end%s %%} is missing", kind)
		}
		l.take(at)
		rest := l.source[l.pos:]
		switch word, _ := tagWord(rest); {
		case rest[1] == '#' && strings.Contains(rest, "#}") && !l.inQuotes(), word == "raw":
			l.next()
			continue
		case word == kind:
			depth++
		case bareTag(rest, "end"+kind) > 0:
			if depth--; depth == 0 {
				body := trimBefore(l.source[start:l.pos], rest)
				l.takeBareTag(word)
				return body
			}
		}
		l.take(2)
	}
}

// inQuotes reports whether the {# at hand is the text of a string, as in '{#'.
func (l *lexer) inQuotes() bool {
	before := l.source[l.pos-1]
	return (before == '\'' || before == '"') && l.source[l.pos+2] == before
}

// Macro parses a macro or a test.
func (b Block) Macro(file string) (*Macro, error) {
	t, err := Parse(file, b.Line, b.source)
	if err != nil {
		return nil, err
	}
	return t.Macro(), nil
}
