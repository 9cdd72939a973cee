package jinja

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	percentField = lazyRegexp(`%(?:\(([^)]*)\))?([-+0 ]*)(\d*)(\.\d+)?(.?)`)
	braceField   = lazyRegexp(`\{\{|\}\}|\{([^{}!:.\[]*)([^{}!:]*)(?:!([rs]))?(?::([^{}]*))?\}`)
	formatSpec   = lazyRegexp(`^(?:(.)?([<>^=]))?([-+ ])?(0)?(\d*)([,_])?(?:\.(\d+))?([sdfFeEgGxXob%])?$`)
)

// substitute replaces each match with a value, given the match's groups.
func substitute(pattern *regexp.Regexp, text string, value func(groups []string) any) any {
	var b Builder
	copied := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		groups := make([]string, len(match)/2)
		for i := range groups {
			groups[i] = text[max(0, match[2*i]):max(0, match[2*i+1])]
		}
		b.Write(text[copied:match[0]], value(groups))
		copied = match[1]
	}
	b.Write(text[copied:])
	return b.Value()
}

// percentFormat is text % values.
func percentFormat(text string, values any) any {
	list, isTuple := values.(Tuple)
	if !isTuple {
		list = Tuple{values}
	}
	named, isDict := values.(*Dict)
	result := substitute(percentField(), text, func(g []string) (v any) {
		key, flags, width, precision, verb := g[1], g[2], g[3], g[4], g[5]
		switch {
		case verb == "%":
			return "%"
		case key != "" && named.Has(key):
			v = named.Get(key)
		case key != "" || len(list) == 0 || verb == "":
			Fail("the format %q has no value for %s", text, g[0])
		default:
			v, list = list[0], list[1:]
		}
		align, sign, zero := ">", "", ""
		switch verb {
		case "r":
			v, verb = Repr(v), "s"
		case "s":
			v = Concat(v)
		case "d", "i":
			if x, ok := Plain(v).(float64); ok {
				v = int(x)
			}
			verb, precision = "d", ""
		}
		if strings.Contains(flags, "+") && verb != "s" {
			sign = "+"
		}
		if strings.Contains(flags, "-") {
			align = "<"
		} else if strings.Contains(flags, "0") && verb != "s" {
			align, zero = "", "0"
		}
		if g[0] == "%s" {
			return v
		}
		return formatValue(v, align+sign+zero+width+precision+verb)
	})
	if len(list) > 0 && !isDict && TypeName(values) != "list" {
		Fail("the format %q leaves values unused", text)
	}
	return result
}

// braceFormat is text.format(...).
func (r *Run) braceFormat(text string, a Args) any {
	next := 0
	return substitute(braceField(), text, func(g []string) any {
		if g[0] == "{{" || g[0] == "}}" {
			return g[0][:1]
		}
		position, err := strconv.Atoi(g[1])
		if g[1] == "" {
			position, next = next, next+1
		} else if err != nil || position < 0 {
			position = len(a.Values)
		}
		v := a.Need(position, cmp.Or(g[1], strconv.Itoa(position)))
		if v = r.path(v, strings.Trim(strings.NewReplacer("[", ".", "]", "").Replace(g[2]), ".")); g[3] == "r" {
			v = Repr(v)
		}
		if g[4] == "" {
			return v
		}
		return formatValue(v, g[4])
	})
}

// formatValue is Python's format(v, spec).
func formatValue(v any, spec string) string {
	if t, ok := Plain(v).(Time); ok {
		return t.strftime(spec)
	}
	g := formatSpec().FindStringSubmatch(spec)
	if g == nil {
		Fail("%q is not a format", spec)
	}
	fill, align, sign, grouping, verb := g[1], g[2], strings.Trim(g[3], "-"), g[6], g[8]
	width, _ := strconv.Atoi(g[5])
	precision, err := strconv.Atoi(g[7])
	checkSize(precision, MaxItems)
	x, isNumber := asFloat(Plain(v))
	n, isInt := asInt(Plain(v))
	text := Str(v)
	switch base := map[string]int{"d": 10, "x": 16, "X": 16, "o": 8, "b": 2}[verb]; {
	case !isNumber && (verb == "" || verb == "s"):
		if chars := []rune(text); err == nil && precision < len(chars) {
			text = string(chars[:precision])
		}
		return pad(text, width, cmp.Or(fill, g[4], " "), cmp.Or(align, "<"))
	case !isNumber || verb == "s" || base > 0 && !isInt:
		Fail("the format %q does not apply to %s", spec, TypeName(v))
	case base > 0:
		text = strconv.FormatInt(int64(n), base)
	case verb != "" || err == nil:
		if err != nil {
			precision = 6
		}
		if text = strconv.FormatFloat(x, cmp.Or(strings.ToLower(verb), "g")[0], precision, 64); verb == "%" {
			text = strconv.FormatFloat(x*100, 'f', precision, 64) + "%"
		}
	}
	if verb != strings.ToLower(verb) {
		text = strings.ToUpper(text)
	}
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		sign, text = "-", digits
	}
	for at := len(text) - len(strings.TrimLeft(text, "0123456789")) - 3; at > 0 && grouping != ""; at -= 3 {
		text = text[:at] + grouping + text[at:]
	}
	if align == "=" || align == "" && g[4] != "" {
		return sign + pad(text, width-len(sign), cmp.Or(fill, g[4], " "), ">")
	}
	return pad(sign+text, width, cmp.Or(fill, g[4], " "), cmp.Or(align, ">"))
}

func pad(text string, width int, fill, align string) string {
	missing := max(0, width-utf8.RuneCountInString(text))
	left := map[string]int{">": missing, "^": missing / 2, "center": missing/2 + missing&width&1}[align]
	return Str(repeat(fill, left)) + text + Str(repeat(fill, missing-left))
}
