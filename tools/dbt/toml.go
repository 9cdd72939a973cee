package dbt

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"rocky/parse/config"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// document writes TOML in the order and the style in which a person would.
type document struct {
	strings.Builder
	header string // of a table that has no key yet
}

// expanded is text in which ${NAME} is meant to name the environment.
type expanded string

// literalText keeps rocky from expanding what only looks like ${NAME}.
func literalText(text string) string {
	for range config.EnvNames(text) {
		return strings.ReplaceAll(text, "${", "${DOLLAR_SIGN:-$}{")
	}
	return text
}

// settingText writes a setting so that what came from the environment still does.
func settingText(v any) expanded {
	return expanded(fillInputs(jinja.TextOf(v), literalText, func(in project.Input, _ string) string { return in.Reference() }))
}

// table starts one, which is written with its first key.
func (d *document) table(keys ...string) {
	d.header = "[" + dottedKey(keys) + "]"
}

// item starts an element of an array of tables.
func (d *document) item(keys ...string) {
	d.header = "[[" + dottedKey(keys) + "]]"
	d.open()
}

func (d *document) open() {
	if d.header != "" && d.Len() > 0 {
		d.WriteString("\n")
	}
	if d.header != "" {
		d.WriteString(d.header + "\n")
	}
	d.header = ""
}

// set writes keys and values in turn, less those that are empty or false.
func (d *document) set(pairs ...any) {
	for pair := range slices.Chunk(pairs, 2) {
		if list, isList := pair[1].([]string); pair[1] == nil || isList && len(list) == 0 || !isList && (pair[1] == "" || pair[1] == expanded("") || pair[1] == false) {
			continue
		}
		d.put(pair[0].(string), pair[1])
	}
}

func (d *document) put(key string, value any) {
	d.open()
	d.WriteString(dottedKey([]string{key}) + " = " + tomlValue(value) + "\n")
}

func dottedKey(keys []string) string {
	written := slices.Clone(keys)
	for i, key := range keys {
		if key == "" || strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			written[i] = tomlString(key, false)
		}
	}
	return strings.Join(written, ".")
}

func tomlValue(value any) string {
	var items []string
	switch v := value.(type) {
	case expanded:
		return tomlString(string(v), true)
	case bool, int:
		return fmt.Sprint(v)
	case float64:
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			return jinja.Str(v)
		}
	case []string:
		for _, text := range v {
			items = append(items, tomlValue(text))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case []*jinja.Dict:
		for _, row := range v {
			items = append(items, "\n  "+tomlValue(row)+",")
		}
		return "[" + strings.Join(items, "") + "\n"[:min(1, len(items))] + "]"
	case *jinja.Dict:
		for key, cell := range v.All() {
			items = append(items, " "+dottedKey([]string{jinja.Str(key)})+" = "+tomlValue(cell))
		}
		return "{" + strings.Join(items, ",") + " }"
	}
	return tomlString(literalText(jinja.Str(value)), true)
}

func tomlString(text string, mayBreak bool) string {
	multiline := mayBreak && strings.Contains(text, "\n")
	var out strings.Builder
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			out.WriteString(`\` + string(c))
		case c < ' ' && (c != '\n' || !multiline) || c == 0x7f:
			fmt.Fprintf(&out, `\u%04X`, c)
		default:
			out.WriteRune(c)
		}
	}
	if multiline {
		return `"""` + "\n" + out.String() + `"""`
	}
	return `"` + out.String() + `"`
}

func verbatim(text string) string { return text }
