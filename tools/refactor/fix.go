package refactor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts/diag"
	"rocky/lint"
	"rocky/parse/ast"
	"rocky/tools/driver"
	"rocky/tools/navigate"
	"rocky/typecheck"
)

// Fix is one way to change a file.
type Fix struct {
	Title string
	Edit
	// Mends is the finding that it answers, if any.
	Mends *diag.Diagnostic
}

// Fixes returns those for the findings that touch a span of a file, and for a * there.
func Fixes(b *driver.Build, file diag.File, span diag.Span) (fixes []Fix) {
	touches := func(other diag.Span) bool { return other.Start <= span.End && span.Start <= other.End }
	var d *navigate.Document
	if !navigate.IsConfig(file.Path) {
		d = navigate.Open(b, file)
	}
	consumed := map[diag.Span]*diag.Diagnostic{}
	for i := range b.Diagnostics {
		found := &b.Diagnostics[i]
		if found.At.File != file.Path || found.At.Line == 0 || !touches(found.At.Span) || int(found.At.Span.End) > len(file.Text) {
			continue
		}
		fix, ok := didYouMean(b, file, d, found)
		switch found.Code {
		case diag.NotPortable:
			fix, ok = portableForm(d, found)
		case diag.StarConsumed:
			consumed[found.At.Span] = found
		}
		if fix.Mends = found; ok {
			fixes = append(fixes, fix)
		}
	}
	if d == nil || d.Info == nil {
		return fixes
	}
	for _, star := range d.Info.Stars {
		at := d.Trace(star.Node.Span())
		if edit, ok := expandStar(d, star, nil); ok && touches(at) && (star.Node.Kind() == ast.Star || consumed[at] != nil) {
			fixes = append(fixes, Fix{"List the columns that * stands for", edit, consumed[at]})
		}
	}
	if found := dslStar(d, consumed); found != nil {
		end := len(strings.TrimRight(file.Text, " \t\n"))
		fixes = append(fixes, Fix{"List the columns with select", Edit{diag.SpanOf(end, end), "\nselect { " + listColumns(&d.Checked.Schema, strings.Clone, "", "") + " }"}, found})
	}
	return fixes
}

// dslStar returns the P002 of a pipeline whose columns are known.
func dslStar(d *navigate.Document, consumed map[diag.Span]*diag.Diagnostic) *diag.Diagnostic {
	for _, found := range consumed {
		if d.IsDSL() && !d.Checked.Schema.Open {
			return found
		}
	}
	return nil
}

// didYouMean replaces the name that is closest to the suggestion: in the finding's span, or else on the rest of
// its line, since a config's finding may point at the key of the wrong value.
func didYouMean(b *driver.Build, file diag.File, d *navigate.Document, found *diag.Diagnostic) (Fix, bool) {
	_, rest, _ := strings.Cut(found.Help, "did you mean ")
	quoted, err := strconv.QuotedPrefix(rest)
	if err != nil {
		return Fix{}, false
	}
	meant, _ := strconv.Unquote(quoted) // it has just been found to be quoted
	fix, span := Fix{Title: "Change to " + meant, Edit: Edit{found.At.Span, meant}}, found.At.Span
	inSQL := d != nil && !d.IsDSL() && d.Query().Contains(span)
	if isRelation := found.Code == diag.UnknownRelation || found.Code == diag.UnseenRelation; isRelation && inSQL {
		parts := strings.Split(meant, ".")
		fix.Text = strings.Join(b.Project.Settings.Dialect.QuoteAllWritten(parts), ".")
		return fix, true
	} else if isRelation && strings.Contains(meant, ".") {
		return fix, true
	}
	line, _, _ := strings.Cut(file.Text[span.End:], "\n")
	for _, part := range []diag.Span{span, {Start: span.End, End: span.End + uint32(len(line))}} {
		words := strings.FieldsFunc(part.In(file.Text), func(r rune) bool { return !navigate.InName(r) })
		wrong := slices.IndexFunc(words, func(word string) bool {
			return word != meant && diag.Closest(word, slices.Values([]string{meant})) != ""
		})
		if wrong < 0 {
			continue
		}
		start := int(part.Start) + strings.LastIndex(part.In(file.Text), words[wrong])
		fix.Span = diag.SpanOf(start, start+len(words[wrong]))
		if inSQL && found.Code == diag.TypeError && fix.Span.End == span.End { // so it has no quotes of its own
			fix.Text = b.Project.Settings.Dialect.Quote(meant)
		}
		return fix, true
	}
	return Fix{}, false
}

func portableForm(d *navigate.Document, found *diag.Diagnostic) (Fix, bool) {
	target, _ := d.Build.PortabilityTarget() // the build would have failed
	if d.Info == nil {
		return Fix{}, false
	}
	for _, rewrite := range lint.PortableForms(d.Info.Tree, target) {
		text, at, verbatim := d.Written(rewrite.Node)
		if d.Trace(rewrite.Finding) != found.At.Span || !verbatim && text != rewrite.Node.Text() {
			continue
		}
		if d.IsDSL() && rewrite.Node.Kind() != ast.Path { // it has only the names of SQL's functions
			continue
		}
		return Fix{Title: fmt.Sprintf("Write it as %s takes it", target), Edit: Edit{at, rewrite.Text}}, true
	}
	return Fix{}, false
}

// expandStar lists a star's columns, one a line if it has a line to itself or they are many. aliases renames some.
func expandStar(d *navigate.Document, star typecheck.Star, aliases map[string]string) (Edit, bool) {
	_, at, verbatim := d.Written(star.Node)
	if star.Open || !verbatim || len(star.Columns) == 0 || star.Node.Kind() != ast.Star && star.Node.Kind() != ast.From {
		return Edit{}, false
	}
	items := make([]string, len(star.Columns))
	for i, column := range star.Columns {
		var ok bool
		if items[i], ok = starItem(d, star, column, aliases[column.Name]); !ok {
			return Edit{}, false
		}
	}
	before := d.File.Text[:at.Start]
	lead := before[strings.LastIndexByte(before, '\n')+1:]
	indent, list := lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))], strings.Join(items, ", ")
	switch {
	case star.Node.Kind() == ast.From:
		return Edit{diag.Span{Start: at.Start, End: at.Start}, keyword(d, "select ") + list + " "}, true
	case indent == lead:
		list = strings.Join(items, ",\n"+indent)
	case len(lead)+len(list) > 100:
		list = strings.Join(items, ",\n"+indent+"    ")
	}
	return Edit{at, list}, true
}

func starItem(d *navigate.Document, star typecheck.Star, column typecheck.Visible, alias string) (string, bool) {
	quote, symbol := d.Build.Project.Settings.Dialect.Quote, d.Info.Symbols[column.Symbol]
	item, inStar := quote(column.Name), symbol.Node.Exists() && star.Node.Kind() == ast.Star && star.Node.Span().Contains(symbol.Node.Span())
	switch path := star.Node.Child(ast.Path); {
	case inStar && symbol.Node.Kind() == ast.Aliased: // REPLACE
		item, alias = symbol.Node.Find(ast.Kind.IsExpression).Text(), cmp.Or(alias, item)
	case inStar: // RENAME
		item, alias = symbol.Node.Text(), cmp.Or(alias, item)
	case star.Node.Has(ast.Computed) && star.Node.Kind() == ast.Star:
		return "", false
	case path.Exists():
		item = path.Text() + "." + item
	case star.Joined && column.Table != "":
		item = quote(column.Table) + "." + item
	}
	if alias != "" {
		item += keyword(d, " as ") + alias
	}
	return item, true
}
