package sql

import (
	"strings"
	"unicode/utf8"

	"rocky/artifacts/diag"
	"rocky/parse/dialect"
)

// Lexer splits SQL into tokens, comments included. It accepts any bytes.
type Lexer struct {
	src          string
	pos          int
	features     dialect.Feature
	keywords     *dialect.Keywords
	placeholders bool
}

// NewLexer starts at the beginning of src.
func NewLexer(src string, options Options) Lexer {
	return Lexer{src: src, features: options.Dialect.Features(), keywords: options.Dialect.Keywords(), placeholders: options.Placeholders}
}

// Seek continues from an offset that lies between tokens.
func (l *Lexer) Seek(offset int) { l.pos = offset }

const (
	classSpace = 1 << iota
	classDigit
	classLetter // starts a word
	classInWord
	classOperator
	classPostgresOperator
)

var classes = func() (table [256]uint8) {
	for class, members := range map[uint8]string{
		classSpace:                " \t\n\r\f",
		classDigit | classInWord:  "0123456789",
		classLetter | classInWord: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_",
		classInWord:               "$",
		classPostgresOperator:     "#?",
		classOperator:             "~!@^&|`+-*/%<>=",
	} {
		for _, c := range members {
			table[c] = class
		}
	}
	return table
}()

// Next returns the next token, and EOF from the end on.
func (l *Lexer) Next() (t Token) {
	l.scan(&t)
	return t
}

func (l *Lexer) scan(t *Token) {
	l.skip(classSpace)
	for l.peek(0) >= utf8.RuneSelf && l.skipWideSpace() {
		l.skip(classSpace)
	}
	start, c := l.pos, l.peek(0)
	switch class := classes[c]; {
	case start == len(l.src):
		t.Kind = EOF
	case class&classLetter != 0 || c >= utf8.RuneSelf:
		l.word(t)
	case l.has(dialect.Open) && l.extension(t):
	case class&classDigit != 0 || c == '.' && l.is(1, classDigit):
		l.number(t)
	case class&classOperator != 0:
		l.operator(t)
	case c == '\'':
		l.text(t)
	case c == '"':
		l.quotedName(t, `"`)
	case c == '$':
		l.dollar(t)
	case c == '?':
		l.pos++
		l.skip(classDigit)
		t.Kind = Parameter
	default:
		l.symbol(t)
	}
	t.Span = diag.SpanOf(start, l.pos)
}

func (l *Lexer) has(features dialect.Feature) bool { return l.features&features != 0 }

func (l *Lexer) peek(ahead int) byte {
	if l.pos+ahead < len(l.src) {
		return l.src[l.pos+ahead]
	}
	return 0
}

func (l *Lexer) is(ahead int, class uint8) bool { return classes[l.peek(ahead)]&class != 0 }

func (l *Lexer) skip(class uint8) {
	src, pos := l.src, l.pos
	for pos < len(src) && classes[src[pos]]&class != 0 {
		pos++
	}
	l.pos = pos
}

// isWideSpace covers the spaces that come with text pasted from a web page or a chat.
func isWideSpace(r rune) bool {
	return r == 0xA0 || 0x2000 <= r && r <= 0x200F || r == 0x202F || r == 0x205F || r == 0x2060 || r == 0x3000 || r == 0xFEFF
}

func (l *Lexer) skipWideSpace() bool {
	r, size := utf8.DecodeRuneInString(l.src[l.pos:])
	if isWideSpace(r) {
		l.pos += size
	}
	return isWideSpace(r)
}

func (l *Lexer) word(t *Token) {
	start := l.pos
	if l.skip(classInWord); !l.is(0, classSpace) && l.unusualWord(t, start) {
		return
	}
	keyword := l.keywords.Find(l.src[start:l.pos])
	t.Kind, t.Word, t.barred = Word, keyword.Word, keyword.Barred
}

// unusualWord goes on from the first byte that no plain word holds. It reports whether the word was a string's prefix.
func (l *Lexer) unusualWord(t *Token, start int) bool {
	switch c := l.peek(0); {
	case c == '\'' || c == '"' || c == '&':
		return l.prefixedText(t, start)
	case c == '#' || c >= utf8.RuneSelf:
		for l.skipWord(); l.has(dialect.HashNames) && l.peek(0) == '#'; l.skipWord() {
			l.pos++
		}
	}
	return false
}

func (l *Lexer) skipWord() {
	for l.skip(classInWord); l.peek(0) >= utf8.RuneSelf; l.skip(classInWord) {
		r, size := utf8.DecodeRuneInString(l.src[l.pos:])
		if isWideSpace(r) {
			break
		}
		l.pos += size
	}
}

func (l *Lexer) number(t *Token) {
	t.Kind = Number
	l.digits()
	if l.peek(0) == '.' && l.peek(1) != '.' {
		l.pos++
		l.digits()
	}
	if l.peek(0)|0x20 == 'e' {
		sign := 0
		if l.peek(1) == '+' || l.peek(1) == '-' {
			sign = 1
		}
		if l.is(1+sign, classDigit) {
			l.pos += 1 + sign
			l.digits()
		}
	}
}

func (l *Lexer) digits() {
	for l.is(0, classDigit) {
		l.skip(classDigit)
		if l.peek(0) == '_' && l.is(1, classDigit) {
			l.pos++
		}
	}
}

func lineEnd(src string, pos int) int {
	if n := strings.IndexAny(src[pos:], "\r\n"); n >= 0 {
		return pos + n
	}
	return len(src)
}

func (l *Lexer) symbol(t *Token) {
	size := 1
	if l.peek(0) == ':' && (l.peek(1) == ':' || l.peek(1) == '=') {
		size = 2
	}
	t.Kind, t.Word = Symbol, l.src[l.pos:l.pos+size]
	if !strings.Contains(",().[]{};:#", t.Word[:1]) {
		t.Kind, t.Word = Invalid, ""
	}
	l.pos += size
}

func (l *Lexer) operator(t *Token) {
	if l.comment(t) {
		return
	}
	if name := l.placeholder(); name != "" {
		if t.Kind, t.Word, l.pos = Placeholder, name, l.pos+len(name); name == LaterRuns {
			t.Kind, t.Word = Symbol, ";" // it ends a query wherever a semicolon would
		}
		return
	}
	l.customOperator(t, classOperator)
}

// customOperator scans a run of signs by PostgreSQL's rule.
func (l *Lexer) customOperator(t *Token, signs uint8) {
	start := l.pos
	for l.pos++; l.is(0, signs) && !l.atComment() && l.placeholder() == "" && l.pos-start < longestOperator; {
		l.pos++
	}
	// "a<-1" compares with a negative number: an operator of ordinary signs never ends in + or -.
	if text := l.src[start:l.pos]; len(text) > 1 && !strings.ContainsAny(text, "~!@^&|`%#?") {
		l.pos = start + max(1, len(strings.TrimRight(text, "+-")))
	}
	t.Kind, t.Word = Operator, l.src[start:l.pos]
}

// longestOperator keeps a run of signs from being scanned once for each sign.
const longestOperator = 63

func (l *Lexer) placeholder() string {
	if l.peek(0) != '@' {
		return ""
	}
	for _, name := range [...]string{LaterRuns, "@start_date", "@end_date", "@incremental_filter", "@this"} {
		if (l.placeholders || name == LaterRuns) && strings.HasPrefix(l.src[l.pos:], name) && !l.is(len(name), classInWord) {
			return name
		}
	}
	return ""
}

func (l *Lexer) atComment() bool {
	return l.peek(0) == '-' && l.peek(1) == '-' || l.peek(0) == '/' && l.peek(1) == '*'
}

func (l *Lexer) comment(t *Token) bool {
	if !l.atComment() {
		return false
	}
	t.Kind = Comment
	if l.peek(0) == '-' {
		l.pos = lineEnd(l.src, l.pos)
		return true
	}
	for depth := 0; l.pos < len(l.src); {
		switch {
		case l.peek(0) == '/' && l.peek(1) == '*' && (depth == 0 || l.has(dialect.NestedComments)):
			depth, l.pos = depth+1, l.pos+2
		case l.peek(0) == '*' && l.peek(1) == '/':
			if depth, l.pos = depth-1, l.pos+2; depth == 0 {
				return true
			}
		default:
			l.pos++
		}
	}
	t.Kind = Unclosed
	return true
}
