package jinja

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Str is Python's str(v).
func Str(v any) string {
	switch v := Plain(v).(type) {
	case string:
		return v
	case Undefined:
		return ""
	case Decimal:
		return string(v)
	case Printer:
		var b Builder
		v.Print(&b)
		return Str(b.Value())
	case fmt.Stringer:
		return v.String()
	default:
		return Repr(v)
	}
}

// Repr is Python's repr(v).
func Repr(v any) string {
	p := printer{scalar: scalarRepr}
	p.print(v, 0)
	return p.String()
}

func scalarRepr(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		return map[bool]string{true: "True", false: "False"}[v]
	case int:
		return strconv.Itoa(v)
	case float64:
		return floatRepr(v)
	case string:
		return quote(v)
	case Undefined:
		return "Undefined"
	case Decimal:
		return "Decimal('" + string(v) + "')"
	case Printer, fmt.Stringer:
		return Str(v)
	}
	return "<" + TypeName(v) + ">"
}

func floatRepr(x float64) string {
	if size := math.Abs(x); math.IsNaN(x) || size >= 1e16 || size < 1e-4 && x != 0 {
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(x, 'e', -1, 64)), "+")
	}
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func quote(text string) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	out := []rune{mark}
	for _, c := range text {
		switch {
		case c == mark || c == '\\':
			out = append(out, '\\', c)
		case unicode.IsPrint(c):
			out = append(out, c)
		case c < 0x100 && !strings.ContainsRune("\n\r\t", c):
			out = append(out, []rune(fmt.Sprintf(`\x%02x`, c))...)
		default:
			out = append(out, []rune(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))...)
		}
	}
	return string(append(out, mark))
}

// printer writes lists and dicts, as Python or as JSON.
type printer struct {
	strings.Builder
	scalar         func(any) string
	json, sortKeys bool
	indent         string
}

func (p *printer) print(v any, depth int) {
	if checkSize(p.Len(), MaxOutput); depth > MaxDepth {
		Fail("the value nests more than %d levels deep", MaxDepth)
	}
	switch v := Plain(v).(type) {
	case *List:
		p.items("[", "]", v.Items, nil, depth)
	case Tuple:
		if p.json {
			p.items("[", "]", v, nil, depth)
		} else if len(v) == 1 {
			p.items("(", ",)", v, nil, depth)
		} else {
			p.items("(", ")", v, nil, depth)
		}
	case *Set:
		p.items("{", "}", v.Items(), nil, depth)
	case *Dict:
		keys := Items(v)
		if p.sortKeys {
			keys = sorted(keys, Plain, false).Items
		}
		p.items("{", "}", keys, v, depth)
	default:
		p.WriteString(p.scalar(v))
	}
}

func (p *printer) items(opener, closer string, items []any, values *Dict, depth int) {
	p.WriteString(opener)
	for i, item := range items {
		if i > 0 {
			p.WriteByte(',')
		}
		if p.indent != "" {
			p.WriteString("\n" + strings.Repeat(p.indent, depth+1))
		} else if i > 0 {
			p.WriteByte(' ')
		}
		if values != nil {
			key := item
			if p.json && !isText(key) {
				key = p.scalar(key)
			}
			p.print(key, depth+1)
			p.WriteString(": ")
			item, _ = values.Lookup(item)
		}
		p.print(item, depth+1)
	}
	if p.indent != "" && len(items) > 0 {
		p.WriteString("\n" + strings.Repeat(p.indent, depth))
	}
	p.WriteString(closer)
}

// JSON is Python's json.dumps.
func JSON(v any, sortKeys bool, indent int) string {
	p := printer{scalar: scalarJSON, json: true, sortKeys: sortKeys, indent: Str(repeat(" ", max(0, indent)))}
	p.print(v, 0)
	return p.String()
}

func scalarJSON(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case int, float64, Decimal:
		return Str(v)
	case string:
		out := []byte{'"'}
		for _, unit := range utf16.Encode([]rune(v)) {
			if i := strings.IndexRune("\"\\\n\r\t\b\f", rune(unit)); i >= 0 {
				out = append(out, '\\', `"\nrtbf`[i])
			} else if unit < ' ' || unit > 0x7f {
				out = fmt.Appendf(out, `\u%04x`, unit)
			} else {
				out = append(out, byte(unit))
			}
		}
		return string(append(out, '"'))
	}
	Fail("%s cannot be written as JSON", TypeName(v))
	return ""
}
