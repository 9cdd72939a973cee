package cli

import (
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"rocky/artifacts"
	"rocky/tools/api"
	"rocky/tools/ui"
)

// writtenSite is the document of `rocky docs`.
type writtenSite struct {
	api.Envelope
	Path   string `json:"output_path"`
	Models int    `json:"models_count"`
}

func (a *app) docsCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use: "docs", Short: "Write the UI's graph, models and lineage as one HTML file", GroupID: explore, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if root, err := a.options.Root(); path == "" && err == nil {
				path = filepath.Join(root, "docs", "catalog.html")
			}
			site, err := api.WithView(cmd.Context(), a.options, func(view *api.View) (*writtenSite, error) {
				err := artifacts.Publish(path, func(to io.Writer) error { return ui.WriteSite(to, view) })
				return &writtenSite{api.Envelope{Version: api.Version, Command: "docs"}, path, view.Count()}, err
			})
			if err != nil {
				return err
			}
			return a.show(cmd, site, func() { a.printf("Wrote %s to %s\n", plural(site.Models, "model"), printable(site.Path)) })
		},
	}
	cmd.Flags().StringVar(&path, "output-path", "", "the `file` to write (default: docs/catalog.html in the project)")
	a.schemaFlags(cmd)
	return cmd
}
