package jinja

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	dataToken
	commentToken
	openPrint
	openTag
	closeTag // of either kind
	nameToken
	literalToken
	symbolToken
)

type token struct {
	kind  tokenKind
	text  string
	value any // of a literal
}

type lexer struct {
	source string
	pos    int
	line   int
	closer string // of the tag that is open
	depth  int    // of brackets in it
}

func nextTag(text string) int {
	for at := 0; ; at++ {
		i := strings.IndexByte(text[at:], '{')
		if at += i; i < 0 || at+1 == len(text) {
			return -1
		}
		if c := text[at+1]; c == '{' || c == '%' || c == '#' {
			return at
		}
	}
}

func (l *lexer) take(n int) string {
	text := l.source[l.pos : l.pos+n]
	l.pos, l.line = l.pos+n, l.line+strings.Count(text, "\n")
	return text
}

func (l *lexer) skipSpace() {
	rest := l.source[l.pos:]
	l.take(len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace)))
}

func (l *lexer) next() token {
	if l.closer != "" {
		return l.inTag()
	}
	rest := l.source[l.pos:]
	switch at := nextTag(rest); {
	case rest == "":
		return token{}
	case at < 0:
		return token{kind: dataToken, text: l.take(len(rest))}
	case at > 0:
		return token{kind: dataToken, text: trimBefore(l.take(at), rest[at:])}
	case rest[1] == '#':
		end := strings.Index(rest[2:], "#}")
		if end < 0 {
			Fail("the comment has no end")
		}
		if l.take(end + 4); end > 0 && rest[end+1] == '-' {
			l.skipSpace()
		}
		return token{kind: commentToken, text: strings.Trim(rest[2:end+2], "-"+spaces)}
	case bareTag(rest, "raw") > 0:
		return l.raw()
	}
	if l.take(2); len(rest) > 2 && (rest[2] == '-' || rest[2] == '+') {
		l.take(1)
	}
	if l.closer, l.depth = "%}", 0; rest[1] == '%' {
		return token{kind: openTag}
	}
	l.closer = "}}"
	return token{kind: openPrint}
}

// trimBefore drops the space that a tag such as {%- asks to.
func trimBefore(text, tag string) string {
	if len(tag) > 2 && tag[2] == '-' {
		return strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

// tagWord returns the first word of the {% %} that text starts with, and what follows it.
func tagWord(text string) (word, rest string) {
	rest, isTag := strings.CutPrefix(text, "{%")
	if !isTag {
		return "", text
	}
	rest = strings.TrimLeft(rest, "-+"+spaces)
	n := nameLength(rest)
	return rest[:n], rest[n:]
}

// bareTag returns the length of the {% word %} that text starts with, or 0.
func bareTag(text, word string) int {
	found, rest := tagWord(text)
	if rest, closed := strings.CutPrefix(strings.TrimLeft(rest, "-+"+spaces), "%}"); closed && found == word {
		return len(text) - len(rest)
	}
	return 0
}

func (l *lexer) takeBareTag(word string) {
	if strings.HasSuffix(l.take(bareTag(l.source[l.pos:], word)), "-%}") {
		l.skipSpace()
	}
}

// upTo takes the text before the next {% word %}, and then that tag.
func (l *lexer) upTo(word string) string {
	rest := l.source[l.pos:]
	for at := 0; ; at += 2 {
		i := strings.Index(rest[at:], "{%")
		if at += i; i < 0 {
			Fail("{%% %s %%} is missing", word)
		}
		if bareTag(rest[at:], word) > 0 {
			text := trimBefore(l.take(at), rest[at:])
			l.takeBareTag(word)
			return text
		}
	}
}

func (l *lexer) raw() token {
	l.takeBareTag("raw")
	return token{kind: dataToken, text: l.upTo("endraw")}
}

func nameLength(text string) int {
	for i, c := range text {
		if c != '_' && !unicode.IsLetter(c) && (i == 0 || !unicode.IsDigit(c)) {
			return i
		}
	}
	return len(text)
}

func (l *lexer) inTag() token {
	l.skipSpace()
	rest := l.source[l.pos:]
	if rest == "" {
		Fail("%s is missing", l.closer)
	}
	if trims := rest[0] == '-'; l.depth == 0 {
		sign := 0
		if trims || rest[0] == '+' && l.closer == "%}" {
			sign = 1
		}
		if strings.HasPrefix(rest[sign:], l.closer) {
			if l.take(sign + 2); trims {
				l.skipSpace()
			}
			l.closer = ""
			return token{kind: closeTag, text: "the end of the tag"}
		}
	}
	switch c := rest[0]; {
	case c == '"' || c == '\'':
		return l.quoted(rest)
	case isDigit(c):
		return l.number(rest)
	case nameLength(rest) > 0:
		return token{kind: nameToken, text: l.take(nameLength(rest))}
	case len(rest) > 1 && (rest[1] == '=' && strings.IndexByte("=!<>", c) >= 0 || rest[:2] == "//" || rest[:2] == "**"):
		return token{kind: symbolToken, text: l.take(2)}
	case strings.IndexByte("([{", c) >= 0:
		l.depth++
	case strings.IndexByte(")]}", c) >= 0:
		l.depth = max(0, l.depth-1)
	}
	_, size := utf8.DecodeRuneInString(rest)
	return token{kind: symbolToken, text: l.take(size)}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (l *lexer) number(rest string) token {
	digits := func(at int) int {
		for at < len(rest) && (isDigit(rest[at]) || rest[at] == '_') {
			at++
		}
		return at
	}
	whole := digits(0)
	if rest[:whole] == "0" && len(rest) > 2 && strings.IndexByte("xXoObB", rest[1]) >= 0 {
		whole += nameLength(rest[1:])
	}
	end := whole
	if l.source[l.pos-1] != '.' { // row.0.1 is two items
		if end+1 < len(rest) && rest[end] == '.' && isDigit(rest[end+1]) {
			end = digits(end + 1)
		}
		if end+1 < len(rest) && rest[end]|0x20 == 'e' {
			if after := strings.TrimLeft(rest[end+1:], "+-"); after != "" && isDigit(after[0]) {
				end = digits(len(rest) - len(after))
			}
		}
	}
	t := token{kind: literalToken, text: l.take(end)}
	var err error
	if end > whole {
		t.value, err = strconv.ParseFloat(strings.ReplaceAll(t.text, "_", ""), 64)
	} else {
		var n int64
		n, err = strconv.ParseInt(t.text, 0, 64)
		t.value = int(n)
	}
	if err != nil {
		Fail("%s is not a number of 64 bits", t.text)
	}
	return t
}

func (l *lexer) quoted(rest string) token {
	end := 1
	for ; end < len(rest) && rest[end] != rest[0]; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	if end >= len(rest) {
		Fail("the string has no end")
	}
	return token{kind: literalToken, text: l.take(end + 1), value: unescape(rest[1:end])}
}

// unescape keeps the backslash of an escape that Python does not know.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if out.WriteString(before); !found {
			return out.String()
		}
		octal := min(3, len(after)-len(strings.TrimLeft(after, "01234567")))
		char, _, tail, err := strconv.UnquoteChar(text[len(before):], 0)
		switch {
		case after[0] == '\n':
			text = after[1:]
		case after[0] == '\'' || after[0] == '"':
			out.WriteByte(after[0])
			text = after[1:]
		case octal > 0:
			code, _ := strconv.ParseInt(after[:octal], 8, 32)
			out.WriteRune(rune(code))
			text = after[octal:]
		case err == nil:
			out.WriteRune(char)
			text = tail
		default:
			out.WriteByte('\\')
			text = after
		}
	}
}
