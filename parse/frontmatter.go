package parse

import (
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
)

const frontMatterOpener = "---toml"

// frontMatter finds the config between a first line of ---toml and a line of ---.
// It returns where the query starts: 0 without front matter, and -1 if that is never closed.
func frontMatter(file diag.File) (config.Document, int) {
	rest := strings.TrimLeft(file.Text, " \t\n")
	if !strings.HasPrefix(rest, frontMatterOpener) {
		return config.Document{}, 0
	}
	start := len(file.Text) - len(rest) + len(frontMatterOpener)
	offset := start
	for line := range strings.Lines(file.Text[start:]) {
		if offset > start && strings.TrimSpace(line) == "---" {
			// The query stays out of the document, so that editing it leaves the notes alone.
			head := diag.File{Path: file.Path, Text: file.Text[:offset]}
			return config.Document{File: head, Span: diag.SpanOf(start, offset)}, offset + len(line)
		}
		offset += len(line)
	}
	return config.Document{}, -1
}

// splitConfig returns the model's own config, and cuts any front matter from the body.
func splitConfig(in *Inputs, body *Body) (config.Document, diag.List) {
	document, queryStart := frontMatter(in.Source)
	if queryStart == 0 {
		return config.Whole(in.Sidecar), nil
	}
	opener := strings.Index(in.Source.Text, frontMatterOpener)
	refuse := func(help, format string, args ...any) diag.List {
		at := in.Source.Locate(diag.SpanOf(opener, opener+len(frontMatterOpener)))
		return diag.List{diag.New(diag.BadConfig, at, format, args...).WithHelp(help)}
	}
	switch {
	case queryStart < 0:
		return document, refuse("end it with a line of ---", "the front matter is never closed")
	case in.Sidecar.Path != "":
		return document, refuse("keep one of the two", "the model is configured both here and in %s", in.Sidecar.Path)
	}
	body.rewrite(body.SQL[queryStart:], diag.SourceMap{{From: diag.SpanOf(queryStart, len(body.SQL)), Copied: true}})
	return document, nil
}

// QueryTest takes the front matter from a file of tests/. The query keeps its lines.
func QueryTest(file diag.File) (query diag.File, warns bool, problems diag.List) {
	body := &Body{SQL: file.Text}
	document, problems := splitConfig(&Inputs{Source: file}, body)
	if problems == nil {
		warns, problems = config.ParseQueryTest(document)
	}
	file.Text = strings.Repeat("\n", strings.Count(file.Text[:len(file.Text)-len(body.SQL)], "\n")) + body.SQL
	return file, warns, problems
}
