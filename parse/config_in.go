package parse

import (
	"path"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// ConfigIn returns the TOML that a file holds: all of a .toml file, or a model's front matter, even if that is not closed yet.
func ConfigIn(file diag.File) (config.Document, bool) {
	front, queryStart := frontMatter(file)
	switch {
	case ident.EqualFold(path.Ext(file.Path), ".toml"):
		return config.Whole(file), true
	case queryStart < 0:
		start := strings.Index(file.Text, frontMatterOpener) + len(frontMatterOpener)
		return config.Document{File: file, Span: diag.SpanOf(start, len(file.Text))}, true
	}
	return front, queryStart > 0
}
