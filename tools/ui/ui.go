// Package ui holds the browser UI. Its source is in src, and `make ui` builds dist from that.
// dist is committed, so that `go install` needs no Node.js.
package ui

import (
	"embed"
	"io/fs"
)

//go:embed dist
var embedded embed.FS

// Files returns the pages, the script and the styles.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "dist") // the name is valid
	return files
}
