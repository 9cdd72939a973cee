// Package sqllogic runs a file in DuckDB's sqllogictest format, as far as DuckLake's own tests use that format.
// A directive that it does not know skips the file, and never passes it.
package sqllogic

import (
	"slices"
	"strings"
)

// A record is a directive with its SQL and expected lines, or a loop with its body.
type record struct {
	line       int
	words      []string
	conditions [][]string // the skipif and onlyif lines before it
	sql        string
	expected   []string
	body       []record
}

type reader struct {
	lines    []string
	next     int
	skipping bool // between "mode skip" and "mode unskip"
}

func parse(text string) []record {
	r := reader{lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	return r.records()
}

// records reads up to the end of the file or of the enclosing loop.
func (r *reader) records() (records []record) {
	var conditions [][]string
	for r.next < len(r.lines) {
		words := strings.Fields(r.lines[r.next])
		r.next++
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		rec := record{line: r.next, words: words, conditions: conditions}
		switch words[0] {
		case "endloop":
			return records
		case "skipif", "onlyif":
			conditions = append(conditions, words)
			continue
		case "mode":
			r.skipping = slices.Contains(words, "skip")
			continue
		case "loop", "foreach", "concurrentloop", "concurrentforeach":
			rec.body = r.records()
		case "statement", "query":
			block := r.block()
			if divider := slices.Index(block, "----"); divider >= 0 {
				block, rec.expected = block[:divider], block[divider+1:]
			}
			rec.sql = strings.Join(block, "\n")
		}
		if conditions = nil; !r.skipping {
			records = append(records, rec)
		}
	}
	return records
}

func (r *reader) block() []string {
	start := r.next
	for r.next < len(r.lines) && r.lines[r.next] != "" {
		r.next++
	}
	return r.lines[start:r.next]
}
