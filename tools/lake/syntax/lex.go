package syntax

import (
	"iter"
	"strconv"
	"strings"

	"rocky/tools/lake/pgerr"
)

// TokenKind sorts tokens.
type TokenKind uint8

// The kinds of token.
const (
	End TokenKind = iota
	Word
	QuotedName
	String
	Number
	Parameter
	Symbol
)

// A Token has a text without quotes and escapes, and in lower case for a word.
type Token struct {
	Kind       TokenKind
	Text       string
	Start, End int
}

type lexer struct {
	source string
	Token  // the current one
}

// Tokens splits text, as far as it is well formed.
func Tokens(source string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		defer catch(new(error))
		l := lexer{source: source}
		for l.next(); l.Kind != End && yield(l.Token); {
			l.next()
		}
	}
}

// A refusal is the panic that ends a parse.
type refusal struct{ error }

func refuse(code pgerr.Code, format string, args ...any) {
	panic(refusal{pgerr.New(code, format, args...)})
}

func catch(err *error) {
	if cause := recover(); cause != nil {
		r, ok := cause.(refusal)
		if !ok {
			panic(cause)
		}
		*err = r.error
	}
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' || c >= 0x80 }

func (l *lexer) at(i int) byte {
	if i < len(l.source) {
		return l.source[i]
	}
	return 0
}

func (l *lexer) digits(i int) int {
	for isDigit(l.at(i)) {
		i++
	}
	return i
}

func (l *lexer) next() {
	start := l.skipBlanks(l.End)
	kind, end, text := Symbol, start+1, ""
	switch c := l.at(start); {
	case start == len(l.source):
		kind, end = End, start
	case c == '\'':
		kind = String
		text, end = l.quoted(start)
	case c == '"':
		kind = QuotedName
		text, end = l.quoted(start)
	case c|0x20 == 'e' && l.at(end) == '\'':
		kind = String
		text, end = l.escaped(end + 1)
	case isLetter(c):
		for isLetter(l.at(end)) || isDigit(l.at(end)) || l.at(end) == '$' {
			end++
		}
		kind, text = Word, fold(l.source[start:end])
	case isDigit(c) || c == '.' && isDigit(l.at(end)):
		if end = l.digits(start); l.at(end) == '.' {
			end = l.digits(end + 1)
		}
		if sign := l.at(end + 1); l.at(end)|0x20 == 'e' && (isDigit(sign) || sign == '-' || sign == '+') {
			end = l.digits(end + 2)
		}
		kind, text = Number, l.source[start:end]
	case c == '$' && isDigit(l.at(end)):
		end = l.digits(end)
		kind, text = Parameter, l.source[start+1:end]
	case c == '$':
		kind = String
		text, end = l.dollarQuoted(start)
	default:
		switch l.source[start:min(start+2, len(l.source))] {
		case "::", "<=", ">=", "<>", "!=", "||":
			end++
		}
		text = l.source[start:end]
	}
	l.Token = Token{kind, text, start, end}
}

// fold lowers ASCII letters only, as PostgreSQL does.
func fold(word string) string {
	if word == "NULL" { // most words of a commit
		return "null"
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, word)
}

func (l *lexer) skipBlanks(i int) int {
	for depth := 0; i < len(l.source); i++ {
		switch c, following := l.source[i], l.at(i+1); {
		case c == '/' && following == '*':
			depth, i = depth+1, i+1
		case depth > 0 && c == '*' && following == '/':
			depth, i = depth-1, i+1
		case depth > 0 || c == ' ' || c-'\t' < 5:
		case c == '-' && following == '-':
			for i < len(l.source) && l.source[i] != '\n' && l.source[i] != '\r' {
				i++
			}
		default:
			return i
		}
		if depth > 0 && i+1 >= len(l.source) {
			refuse(pgerr.SyntaxError, "unterminated comment")
		}
	}
	return len(l.source)
}

func (l *lexer) find(from int, closer string) int {
	i := strings.Index(l.source[from:], closer)
	if i < 0 {
		refuse(pgerr.SyntaxError, "unterminated quoted text")
	}
	return from + i
}

func (l *lexer) quoted(start int) (text string, end int) {
	quote := l.source[start : start+1]
	if end = l.find(start+1, quote); l.at(end+1) != quote[0] {
		return l.source[start+1 : end], end + 1
	}
	for l.at(end+1) == quote[0] {
		end = l.find(end+2, quote)
	}
	return strings.ReplaceAll(l.source[start+1:end], quote+quote, quote), end + 1
}

func (l *lexer) dollarQuoted(start int) (text string, end int) {
	body := l.find(start+1, "$") + 1
	end = l.find(body, l.source[start:body])
	return l.source[body:end], end + body - start
}

func (l *lexer) escaped(body int) (text string, end int) {
	var raw strings.Builder
	for end = body; l.at(end) != '\'' || l.at(end+1) == '\''; end++ {
		if c := l.at(end); end >= len(l.source) {
			refuse(pgerr.SyntaxError, "unterminated quoted text")
		} else if c == '\'' || c == '\\' {
			raw.WriteByte('\\')
			if end++; l.at(end)|0x20 == 'u' {
				refuse(pgerr.FeatureNotSupported, "Unicode escapes are not supported")
			}
		}
		raw.WriteByte(l.at(end))
	}
	return Unescape(raw.String()), end + 1
}

// Unescape reads the backslashes of an E'...' string or of COPY's text format.
func Unescape(text string) string {
	var out []byte
	for {
		plain, rest, _ := strings.Cut(text, `\`)
		if out = append(out, plain...); rest == "" {
			return string(out)
		}
		c, used := rest[0], 1
		if i := strings.IndexByte("bfnrtv", c); i >= 0 {
			c = "\b\f\n\r\t\v"[i]
		}
		for size := 1; size <= min(3, len(rest)); size++ {
			if n, err := strconv.ParseUint(rest[:size], 8, 9); err == nil {
				c, used = byte(n), size
			} else if n, err := strconv.ParseUint(rest[1:size], 16, 8); err == nil && rest[0] == 'x' {
				c, used = byte(n), size
			}
		}
		out, text = append(out, c), rest[used:]
	}
}

// QuoteName spells any text as a name.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteString spells any text as a literal.
func QuoteString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
