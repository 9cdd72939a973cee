package jinja

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Re is Python's module. A pattern that looks around or refers back is refused.
func Re() Module {
	return Module{"re", func(name string) any {
		if flag, ok := map[string]int{"I": 2, "IGNORECASE": 2, "M": 8, "MULTILINE": 8, "S": 16, "DOTALL": 16}[name]; ok {
			return flag
		}
		flagsAt, known := map[string]int{"escape": 1, "compile": 1, "match": 2, "fullmatch": 2, "search": 2, "findall": 2, "finditer": 2, "split": 3, "sub": 4}[name]
		if !known {
			return nil
		}
		return Func(func(r *Run, a Args) any {
			if name == "escape" {
				return strings.NewReplacer(" ", `\ `, "-", `\-`, "#", `\#`, "&", `\&`, "~", `\~`).Replace(regexp.QuoteMeta(a.Str(0, "pattern")))
			}
			p, compiled := a.Need(0, "pattern").(pattern)
			if !compiled {
				p = compile(a.Str(0, "pattern"), a.Int(flagsAt, "flags", 0))
			}
			if name == "compile" {
				return p
			}
			return p.apply(r, name, a.From(1))
		})
	}}
}

type pattern struct{ source string }

func compile(source string, flags int) pattern {
	for i, bit := range []int{2, 8, 16} {
		if flags&bit != 0 {
			source = "(?" + "ims"[i:i+1] + ")" + source
		}
	}
	return pattern{strings.ReplaceAll(source, `\Z`, `\z`)}
}

func (p pattern) Attr(name string) (any, bool) {
	return Func(func(r *Run, a Args) any { return p.apply(r, name, a) }), true
}

func (p pattern) apply(r *Run, method string, a Args) any {
	source, textAt := p.source, 0
	switch method {
	case "match":
		source = `\A(?:` + source + `)`
	case "fullmatch":
		source = `\A(?:` + source + `)\z`
	case "sub":
		textAt = 1
	}
	re, err := regexp.Compile(source)
	if err != nil {
		Fail("the pattern %s is not supported: %v", Repr(p.source), err)
	}
	text, limit := a.Str(textAt, "string"), -1
	if n := a.Int(textAt+1, map[string]string{"sub": "count", "split": "maxsplit"}[method], 0); n > 0 && (method == "sub" || method == "split") {
		limit = n
	}
	r.spend(100 + len(text))
	var matches []any
	for _, spans := range re.FindAllStringSubmatchIndex(text, limit) {
		matches = append(matches, match{re, text, spans})
	}
	switch method {
	case "match", "fullmatch", "search":
		return append(matches, nil)[0]
	case "finditer":
		return &List{matches}
	case "findall":
		return &List{mapped(matches, func(m any) any {
			if re.NumSubexp() < 2 {
				return m.(match).group(re.NumSubexp(), "")
			}
			return m.(match).groups("")
		})}
	case "sub", "split":
		return rewrite(r, text, matches, method == "split", a)
	}
	Fail("a pattern has no method %q", method)
	return nil
}

var groupReference = lazyRegexp(`\\(?:(\d\d?)|g<(\w+)>|.)`)

func rewrite(r *Run, text string, matches []any, splits bool, a Args) any {
	var parts []any
	copied := 0
	for _, found := range matches {
		m := found.(match)
		parts, copied = append(parts, text[copied:m.spans[0]]), m.spans[1]
		if splits {
			parts = append(parts, m.groups(nil)...)
		} else if with := Plain(a.Need(0, "repl")); !isText(with) {
			parts = append(parts, r.Call(with, With(m)))
		} else {
			parts = append(parts, r.made(substitute(groupReference(), Str(with), func(g []string) any {
				if g[1]+g[2] == "" {
					return unescape(g[0])
				}
				return m.group(g[1]+g[2], "")
			})))
		}
	}
	if parts = append(parts, text[copied:]); splits {
		return &List{parts}
	}
	return join(parts, "")
}

type match struct {
	re    *regexp.Regexp
	text  string
	spans []int
}

func (m match) index(group any) int {
	i, err := strconv.Atoi(Str(group))
	if err != nil {
		i = m.re.SubexpIndex(Str(group))
	}
	if i < 0 || i > m.re.NumSubexp() {
		Fail("the pattern has no group %s", Repr(group))
	}
	return i
}

func (m match) group(group, unmatched any) any {
	if i := m.index(group); m.spans[2*i] >= 0 {
		return m.text[m.spans[2*i]:m.spans[2*i+1]]
	}
	return unmatched
}

func (m match) groups(unmatched any) (all Tuple) {
	for i := range m.re.NumSubexp() {
		all = append(all, m.group(i+1, unmatched))
	}
	return all
}

func (m match) Items() []any { return slices.Concat([]any{m.group(0, nil)}, m.groups(nil)) }

func (m match) Attr(name string) (any, bool) {
	offset := func(a Args, side int) any {
		return length(m.text[:max(0, m.spans[2*m.index(a.Get(0, "group", 0))+side])])
	}
	method, found := map[string]Fn{
		"group":  func(a Args) any { return m.group(a.Get(0, "group", 0), nil) },
		"groups": func(a Args) any { return m.groups(a.Get(0, "default", nil)) },
		"start":  func(a Args) any { return offset(a, 0) },
		"end":    func(a Args) any { return offset(a, 1) },
		"span":   func(a Args) any { return Tuple{offset(a, 0), offset(a, 1)} },
		"groupdict": func(Args) any {
			named := new(Dict)
			for _, name := range m.re.SubexpNames() {
				if name != "" {
					named.Set(name, m.group(name, nil))
				}
			}
			return named
		},
	}[name]
	return method, found
}
