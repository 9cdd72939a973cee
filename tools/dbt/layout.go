package dbt

import (
	"slices"
	"strings"

	"rocky/parse/dialect"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
)

// shortPrint is the length up to which what a macro printed stays on one line.
const shortPrint = 90

// layout changes only the space between tokens. The author's stays, less the lines that held nothing but Jinja.
// What macros printed is laid out afresh, since its space was meant for the macro's readers.
type layout struct {
	text    string
	printed []jinja.Mark // the outermost, in order
	out     []byte

	// Of the print under way.
	margin   string
	isLong   bool
	inClause bool
	brackets []bool // whether each open one holds a query
}

func layOut(text jinja.Text, syntax *dialect.Dialect) string {
	l := &layout{text: text.String}
	marks := slices.DeleteFunc(slices.Clone(text.Marks), func(m jinja.Mark) bool { return !isPrinted(m) || m.Start == m.End })
	slices.SortFunc(marks, func(a, b jinja.Mark) int { return (a.Start-b.Start)<<32 + b.End - a.End })
	for _, m := range marks {
		if len(l.printed) == 0 || m.Start >= l.printed[len(l.printed)-1].End {
			l.printed = append(l.printed, m)
		}
	}
	tokens := tokensOf(l.text, syntax, true)
	for i, token := range tokens {
		start, end := int(token.Span.Start), 0
		if i > 0 {
			end = int(tokens[i-1].Span.End)
		}
		own, within := l.ownSpace(end, start)
		if i > 0 {
			l.out = append(l.out, l.space(tokens, i, own, within)...)
		}
		if !within && len(l.printed) > 0 && l.printed[0].Start < int(token.Span.End) {
			l.startPrint()
		}
		l.follow(tokens, i)
		written := token.Span.In(l.text)
		if token.Kind == sql.Comment {
			written = strings.TrimRight(written, " \t\n")
		}
		l.out = append(l.out, written...)
	}
	return string(l.out)
}

// ownSpace returns what the template itself has of a gap, and whether one print holds the tokens on both sides.
func (l *layout) ownSpace(start, end int) (own string, within bool) {
	for len(l.printed) > 0 && l.printed[0].Start <= end {
		m := l.printed[0]
		if own += l.text[start:max(start, min(m.Start, end))]; m.End > end {
			return own, m.Start < start
		}
		start, l.printed = max(start, m.End), l.printed[1:]
	}
	return own + l.text[start:end], false
}

func (l *layout) lineMargin() string {
	line := string(l.out[strings.LastIndexByte(string(l.out[max(0, len(l.out)-400):]), '\n')+1+max(0, len(l.out)-400):])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (l *layout) startPrint() {
	length := 0
	for word := range strings.FieldsSeq(l.text[l.printed[0].Start:l.printed[0].End]) {
		length += len(word) + 1
	}
	l.margin, l.isLong, l.inClause, l.brackets = l.lineMargin(), length > shortPrint, false, nil
}

func startsClause(word string) bool {
	switch word {
	case "SELECT", "FROM", "WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT", "WITH", "LEFT", "RIGHT", "INNER", "FULL", "CROSS", "JOIN":
		return true
	}
	return false
}

func (l *layout) follow(tokens []sql.Token, i int) {
	switch step := tokens[i].BracketStep(); {
	case step > 0:
		next := i + 1
		for next < len(tokens) && tokens[next].Kind == sql.Comment {
			next++
		}
		l.brackets = append(l.brackets, next < len(tokens) && (tokens[next].Word == "SELECT" || tokens[next].Word == "WITH"))
	case step < 0 && len(l.brackets) > 0:
		l.brackets = l.brackets[:len(l.brackets)-1]
	case tokens[i].Word == "SELECT":
		l.inClause = true
	}
}

func (l *layout) newLine(extra int) string {
	for _, isQuery := range l.brackets {
		if isQuery {
			extra++
		}
	}
	return "\n" + l.margin + strings.Repeat("    ", max(0, min(extra, 20)))
}

// space returns what goes before a token.
func (l *layout) space(tokens []sql.Token, i int, own string, within bool) string {
	before, token := tokens[i-1], tokens[i]
	gap := l.text[before.Span.End:token.Span.Start]
	broken := strings.Contains(gap, "\n")
	mustBreak := before.Kind == sql.Comment && !strings.HasPrefix(before.Span.In(l.text), "/*") || broken && before.Kind == sql.String && token.Kind == sql.String
	if last := strings.LastIndexByte(own, '\n'); last >= 0 {
		if strings.Contains(own, "\n\n") {
			return "\n" + own[last:]
		}
		return own[last:]
	}
	inQuery := len(l.brackets) > 0 && l.brackets[len(l.brackets)-1]
	depth := map[bool]int{true: 1}[l.inClause]
	switch lays := within && l.isLong && (inQuery || len(l.brackets) == 0); {
	case lays && inQuery && token.BracketStep() < 0:
		return l.newLine(-1)
	case lays && (before.BracketStep() > 0 || broken && startsClause(token.Word) && before.Word != "DISTINCT" && !startsClause(before.Word)):
		return l.newLine(0)
	case lays && before.Word == "," && tokens[max(0, i-2)].Word == ")" && i+2 < len(tokens) && tokens[i+2].Word == "(" && tokens[i+1].Word == "AS":
		return l.newLine(0)
	case lays && (before.Word == "," && int(before.Span.Start) > 0 || broken && (token.Kind == sql.Comment || before.Kind == sql.Comment)):
		return l.newLine(depth)
	case lays && broken && (token.Word == "WHEN" || token.Word == "ELSE" || token.Word == "AND" || token.Word == "OR"):
		return l.newLine(depth + 1)
	case mustBreak:
		return "\n" + l.lineMargin()
	case own != "":
		return own
	case gap == "" || before.Kind != sql.Comment && (token.Word == "," || token.Word == ")" || token.Word == "::" || before.Word == "("):
		return ""
	}
	return " "
}
