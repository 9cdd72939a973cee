package diag

import (
	"fmt"
	"slices"
	"strings"
)

// Explanation is the manual's entry for one code.
type Explanation struct {
	Code  Code
	Title string
	Cause string
	Fix   string
	// Files is a project that shows the mistake, and Commands is what to run in it. The last one reports the code.
	Files    []ExampleFile
	Commands []string
}

// ExampleFile is one file of an example.
type ExampleFile struct {
	Path, Text string
	// Summary stands for a text that is too long to show, or is not text.
	Summary string
}

// Shown returns what a reader sees of the file.
func (f ExampleFile) Shown() string {
	if f.Summary != "" {
		return "(" + f.Summary + ")"
	}
	return f.Text
}

// Explanations returns an entry for every code, ordered by code.
func Explanations() []Explanation {
	all := slices.Concat(readingManual(), graphManual(), typeManual(), lintManual(), runManual(), packageManual())
	for i := range all {
		if all[i].Commands == nil {
			all[i].Commands = []string{"rocky compile"}
		}
	}
	slices.SortFunc(all, func(a, b Explanation) int { return strings.Compare(string(a.Code), string(b.Code)) })
	return all
}

// Explain returns a code's entry, if there is such a code.
func Explain(code Code) (Explanation, bool) {
	for _, e := range Explanations() {
		if e.Code == code {
			return e, true
		}
	}
	return Explanation{}, false
}

// Markdown writes the entry as a section that also reads well in a terminal.
func (e Explanation) Markdown() string {
	var out strings.Builder
	block := func(label, text string) {
		fmt.Fprintf(&out, "\n%s:\n\n", label)
		for line := range strings.SplitSeq(text, "\n") {
			out.WriteString(strings.TrimRight("    "+line, " ") + "\n")
		}
	}
	fmt.Fprintf(&out, "## %s\n\n%s (%s).\n\n%s\n\nFix: %s\n", e.Code, e.Title, e.Code.Severity(), e.Cause, e.Fix)
	for _, file := range e.Files {
		block("`"+file.Path+"`", file.Shown())
	}
	block("Reported by", strings.Join(e.Commands, "\n"))
	return out.String()
}
