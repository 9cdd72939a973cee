package jinja

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// filter applies one by name. Those that only pass their input on keep it live.
func (r *Run) filter(name string, v any, a Args) any {
	r.spend(1 + weight(v))
	for _, group := range []func(string, any, Args) (any, bool){r.valueFilter, textFilter, r.listFilter} {
		if result, known := group(name, v, a); known {
			return r.made(result)
		}
	}
	Fail("the filter %q is not known", name)
	return nil
}

func (r *Run) valueFilter(name string, v any, a Args) (any, bool) {
	switch name {
	case "default", "d":
		if isUndefined(v) || a.Bool(1, "boolean", false) && !Truth(v) {
			v = a.Get(0, "default_value", "")
		}
		return v, true
	case "as_text", "as_bool", "as_number", "as_native":
		if r.native && name == "as_text" {
			return Concat(v), true
		} else if r.native && isText(v) {
			return literal(v), true
		}
		return v, true
	case "attr":
		if found, ok := r.attribute(Plain(v), a.Str(0, "name")); ok {
			return found, true
		}
		return Undefined{a.Str(0, "name"), TypeName(v)}, true
	case "int":
		if _, already := Peek(v).(int); already {
			return v, true
		}
		return toInt(Plain(v), a), true
	case "float":
		if x, ok := toFloat(Plain(v)); ok {
			return x, true
		}
		return a.Get(0, "default", 0.0), true
	case "abs":
		if Compare(v, 0) < 0 {
			return signed("-", Plain(v)), true
		}
		return v, true
	case "round":
		return round(Plain(v), a.Int(0, "precision", 0), Str(a.Get(1, "method", "common"))), true
	case "tojson":
		escape := strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)
		return escape.Replace(JSON(v, true, a.Int(0, "indent", 0))), true
	case "pprint":
		return Repr(v), true
	}
	return nil, false
}

// literal reads a text as a Python constant. A text that is none stays as it is.
func literal(v any) any {
	text := strings.TrimSpace(Str(Peek(v)))
	if t, err := Parse("", 1, "{{ "+text+" }}"); err == nil {
		named := false
		run := Run{Globals: func(string) (any, bool) { named = true; return nil, true }}
		if value, err := run.Value(t); err == nil && !named {
			if l, live := v.(*Live); live && Str(value) == Str(l.value) {
				return &Live{value, l.marks}
			}
			Plain(v)
			return value
		}
	}
	return v
}

func toFloat(v any) (float64, bool) {
	if u, undefined := v.(Undefined); undefined {
		u.fail()
	}
	text, ok := v.(string)
	if !ok {
		return asFloat(v)
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 64)
	return x, err == nil
}

func toInt(v any, a Args) any {
	if text, ok := v.(string); ok {
		if n, err := strconv.ParseInt(strings.TrimSpace(text), a.Int(1, "base", 10), 64); err == nil {
			return int(n)
		}
	}
	if x, ok := toFloat(v); ok && math.Abs(x) < 1<<63 {
		return int(x)
	} else if ok && !math.IsNaN(x) {
		Fail("%s does not fit in 64 bits", Str(v))
	}
	return a.Get(0, "default", 0)
}

func round(v any, precision int, method string) any {
	x, ok := asFloat(v)
	if !ok {
		mismatch("round", v, precision)
	}
	switch scale := math.Pow10(precision); {
	case method == "ceil":
		return math.Ceil(x*scale)/scale + 0
	case method == "floor":
		return math.Floor(x*scale)/scale + 0
	case precision < 0:
		x = math.RoundToEven(x/math.Pow10(-precision)) * math.Pow10(-precision)
	default:
		x, _ = toFloat(strconv.FormatFloat(x, 'f', min(precision, 340), 64))
	}
	if _, whole := asInt(v); whole {
		return int(x)
	}
	return x
}

func textFilter(name string, v any, a Args) (any, bool) {
	switch name {
	case "string", "safe":
		return Concat(v), true
	case "trim":
		return trim(v, a), true
	case "lower", "upper", "capitalize":
		return caseMethod(name)(Str(v)), true
	case "title":
		return titled(Str(v), func(c rune) bool { return strings.ContainsRune(spaces+"-([{<", c) }), true
	case "replace":
		return replace(Str(v), a), true
	case "center":
		return pad(Str(v), a.Int(0, "width", 80), " ", "center"), true
	case "format":
		if a.Named.Len() > 0 {
			return percentFormat(Str(v), a.Named), true
		}
		return percentFormat(Str(v), Tuple(a.Values)), true
	case "indent":
		return indent(TextOf(v), a), true
	case "truncate":
		return truncate([]rune(Str(v)), a), true
	case "wordcount":
		return len(strings.FieldsFunc(Str(v), func(c rune) bool { return nameLength("_"+string(c)) == 1 })), true
	case "escape", "e", "forceescape":
		return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;").Replace(Str(v)), true
	case "urlencode":
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(Str(v))), true
	}
	return nil, false
}

func indent(text Text, a Args) any {
	margin := Plain(a.Get(0, "width", 4))
	if !isText(margin) {
		margin = Binary("*", " ", margin)
	}
	var b Builder
	var breaks []int // where a margin went in
	offset := 0
	for i, line := range strings.Split(text.String, "\n") {
		if i > 0 {
			b.Write("\n")
		}
		if i == 0 && a.Bool(1, "first", false) || i > 0 && (line != "" || a.Bool(2, "blank", false)) {
			b.Write(margin)
			breaks = append(breaks, offset)
		}
		b.Write(line)
		offset += len(line) + 1
	}
	for _, m := range text.Marks {
		before, _ := slices.BinarySearch(breaks, m.Start+1)
		within, _ := slices.BinarySearch(breaks, m.End)
		width := len(Str(margin))
		b.marks = append(b.marks, Mark{m.Start + before*width, m.End + max(before, within)*width, m.Origin})
	}
	return b.Value()
}

func truncate(chars []rune, a Args) string {
	limit, end := a.Int(0, "length", 255), Str(a.Get(2, "end", "..."))
	if len(chars) <= limit+a.Int(3, "leeway", 5) {
		return string(chars)
	}
	kept := string(chars[:max(0, min(len(chars), limit-length(end)))])
	if !a.Bool(1, "killwords", false) {
		kept = split(kept, With(" ", 1), true)[0]
	}
	return kept + end
}
