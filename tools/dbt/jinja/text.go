package jinja

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// liveMethod returns those methods of a text that keep marks.
func (r *Run) liveMethod(v any, name string) Fn {
	if !isText(v) {
		return nil
	}
	switch name {
	case "join":
		return func(a Args) any {
			items := Items(a.Need(0, "iterable"))
			if i := slices.IndexFunc(items, func(item any) bool { return !isText(item) }); i >= 0 {
				Fail("join takes texts, not %s", TypeName(items[i]))
			}
			return join(items, v)
		}
	case "format":
		return func(a Args) any { return r.braceFormat(Str(v), a) }
	case "strip":
		return func(a Args) any { return trim(v, a) }
	}
	return nil
}

func trim(v any, a Args) any {
	if chars := Plain(a.Get(0, "chars", nil)); chars != nil {
		return strings.Trim(Str(v), Str(chars))
	}
	return TextOf(v).Trim().Value()
}

func stringMethod(s, name string) Fn {
	if convert := caseMethod(name); convert != nil {
		return func(Args) any { return convert(s) }
	}
	if test := classMethod(name); test != nil {
		return func(Args) any { return test(s) }
	}
	switch name {
	case "lstrip", "rstrip":
		cut := map[string]func(string, string) string{"lstrip": strings.TrimLeft, "rstrip": strings.TrimRight}[name]
		return func(a Args) any { return cut(s, Str(cmp.Or[any](Plain(a.Get(0, "chars", nil)), spaces))) }
	case "removeprefix":
		return func(a Args) any { return strings.TrimPrefix(s, a.Str(0, "prefix")) }
	case "removesuffix":
		return func(a Args) any { return strings.TrimSuffix(s, a.Str(0, "suffix")) }
	case "startswith", "endswith":
		has := map[string]func(string, string) bool{"startswith": strings.HasPrefix, "endswith": strings.HasSuffix}[name]
		return func(a Args) any {
			options, several := a.Need(0, "text").(Tuple)
			if !several {
				options = a.Values[:1]
			}
			part, _ := within(s, a)
			return slices.ContainsFunc(options, func(option any) bool { return has(part, Str(option)) })
		}
	case "replace":
		return func(a Args) any { return replace(s, a) }
	case "split", "rsplit":
		return func(a Args) any { return Strings(split(s, a, name == "rsplit")) }
	case "splitlines":
		return func(Args) any { return Strings(lines(s)) }
	case "partition", "rpartition":
		return func(a Args) any {
			separator := a.Str(0, "sep")
			switch parts := split(s, With(separator, 1), name[0] == 'r'); {
			case len(parts) == 2:
				return Tuple{parts[0], separator, parts[1]}
			case name[0] == 'r':
				return Tuple{"", "", s}
			}
			return Tuple{s, "", ""}
		}
	case "count":
		return func(a Args) any {
			part, _ := within(s, a)
			return strings.Count(part, a.Str(0, "sub"))
		}
	case "find", "index", "rfind", "rindex":
		return func(a Args) any { return find(s, a, name) }
	case "ljust", "rjust", "center":
		align := map[string]string{"ljust": "<", "rjust": ">", "center": "center"}[name]
		return func(a Args) any { return pad(s, a.Int(0, "width", 0), Str(a.Get(1, "fillchar", " ")), align) }
	case "zfill":
		return func(a Args) any {
			sign := s[:min(1, len(s)-len(strings.TrimLeft(s, "+-")))]
			return sign + pad(s[len(sign):], a.Int(0, "width", 0)-len(sign), "0", ">")
		}
	case "encode", "decode":
		return func(Args) any { return s }
	}
	return nil
}

// within returns the part of s that a method's start and end arguments select, and where it starts.
func within(s string, a Args) (string, int) {
	if len(a.Values) < 2 {
		return s, 0
	}
	var r Run
	return Str(r.slice(s, With(a.Values[1], a.Get(2, "end", nil)))), length(r.slice(s, With(nil, a.Int(1, "start", 0))))
}

func find(s string, a Args, method string) int {
	part, start := within(s, a)
	at := strings.Index(part, a.Str(0, "sub"))
	if method[0] == 'r' {
		at = strings.LastIndex(part, a.Str(0, "sub"))
	}
	if at >= 0 {
		return start + utf8.RuneCountInString(part[:at])
	}
	if strings.HasSuffix(method, "index") {
		Fail("%s is not in the text", Repr(a.Values[0]))
	}
	return -1
}

func replace(s string, a Args) string {
	old, with := a.Str(0, "old"), a.Str(1, "new")
	checkSize(strings.Count(s, old)*len(with), MaxOutput)
	return strings.Replace(s, old, with, a.Int(2, "count", -1))
}

func lines(s string) (all []string) {
	for line := range strings.Lines(s) {
		all = append(all, strings.TrimRight(line, "\r\n"))
	}
	return all
}

func mirror(s string) string {
	chars := []rune(s)
	slices.Reverse(chars)
	return string(chars)
}

func split(s string, a Args, fromRight bool) (parts []string) {
	separator, limit := Plain(a.Get(0, "sep", nil)), a.Int(1, "maxsplit", -1)
	if fromRight {
		if separator != nil {
			separator = mirror(Str(separator))
		}
		for _, part := range slices.Backward(split(mirror(s), With(separator, limit), false)) {
			parts = append(parts, mirror(part))
		}
		return parts
	}
	if separator == "" {
		Fail("the separator is empty")
	} else if separator != nil && limit < 0 {
		return strings.Split(s, Str(separator))
	} else if separator != nil {
		return strings.SplitN(s, Str(separator), limit+1)
	}
	for s = strings.TrimLeft(s, spaces); s != ""; s = strings.TrimLeft(s, spaces) {
		end := strings.IndexAny(s, spaces)
		if end < 0 || len(parts) == limit {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return parts
}

// titled raises each letter that follows a character which starts a word, and lowers the others.
func titled(s string, startsWord func(previous rune) bool) string {
	raise := true
	return strings.Map(func(c rune) rune {
		defer func() { raise = startsWord(c) }()
		if raise {
			return unicode.ToTitle(c)
		}
		return unicode.ToLower(c)
	}, s)
}

func caseMethod(name string) func(string) string {
	switch name {
	case "lower", "casefold":
		return strings.ToLower
	case "upper":
		return func(s string) string { return strings.ToUpper(strings.ReplaceAll(s, "ß", "SS")) }
	case "capitalize":
		return func(s string) string { return titled(s, func(rune) bool { return false }) }
	case "title":
		return func(s string) string { return titled(s, func(c rune) bool { return !unicode.IsLetter(c) }) }
	}
	return nil
}

func classMethod(name string) func(string) bool {
	all := func(is func(rune) bool) func(string) bool {
		return func(s string) bool { return s != "" && strings.TrimFunc(s, is) == "" }
	}
	switch name {
	case "isdigit", "isdecimal", "isnumeric":
		return all(unicode.IsDigit)
	case "isalpha":
		return all(unicode.IsLetter)
	case "isalnum":
		return all(func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
	case "isspace":
		return all(unicode.IsSpace)
	case "isidentifier":
		return func(s string) bool { return s != "" && nameLength(s) == len(s) }
	case "islower":
		return func(s string) bool { return s == strings.ToLower(s) && s != strings.ToUpper(s) }
	case "isupper":
		return func(s string) bool { return s == strings.ToUpper(s) && s != strings.ToLower(s) }
	}
	return nil
}
