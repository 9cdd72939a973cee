package ui

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"

	"rocky/tools/api"
)

// siteLineage is every column edge, as source model, source column, target model, target column and transform.
type siteLineage struct {
	Edges [][5]string `json:"edges"`
	// Partial names the models whose lineage is not wholly known.
	Partial []string `json:"partial"`
}

// WriteSite writes the UI's pages about a project as one file, which needs no server and loads nothing.
func WriteSite(to io.Writer, view *api.View) error {
	out := bufio.NewWriter(to)
	script, style, icon := text("app.js"), text("app.css"), base64.StdEncoding.EncodeToString([]byte(text("icon.svg")))
	fmt.Fprintf(out, `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; base-uri 'none'">
<title>rocky</title><link rel="icon" href="data:image/svg+xml;base64,%s"><style>%s</style>
`, hashOf(script), hashOf(style), icon, style)

	var errs []error
	documents := json.NewEncoder(out) // it escapes <, so no text can end its element
	add := func(path string, document any, err error) {
		fmt.Fprintf(out, `<script type="application/json" id="%s">`, html.EscapeString(path))
		errs = append(errs, err, documents.Encode(document))
		fmt.Fprint(out, "</script>")
	}
	outline, err := view.Outline()
	if err != nil {
		return err
	}
	add("dag/outline", outline, nil)
	index, err := view.Models()
	add("models", index, err)
	add("compile/diagnostics", api.Findings{Diagnostics: view.Diagnostics()}, nil)
	add("lineage", compact(view.ColumnLineage()), nil)
	for _, node := range outline.Nodes {
		if node.Kind != api.ExposureNode {
			page, err := view.Model(node.Name)
			add("models/"+node.Name, page, err)
		}
	}
	fmt.Fprintf(out, "</head><body><script>%s</script></body></html>\n", script)
	return errors.Join(append(errs, out.Flush())...)
}

func compact(all *api.DAGLineage) siteLineage {
	lineage := siteLineage{make([][5]string, len(all.ColumnLineage)), []string{}}
	for i, edge := range all.ColumnLineage {
		lineage.Edges[i] = [5]string{edge.Source.Model, edge.Source.Column, edge.Target.Model, edge.Target.Column, edge.Transform}
	}
	for _, gap := range all.Gaps {
		lineage.Partial = append(lineage.Partial, gap.Model)
	}
	return lineage
}

func text(name string) string {
	content, _ := embedded.ReadFile("dist/" + name) // it is embedded
	return string(content)
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
