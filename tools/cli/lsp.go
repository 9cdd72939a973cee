package cli

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rocky/tools/api"
	"rocky/tools/lsp"
)

// editorCommands returns the commands that change a project as an editor does.
func (a *app) editorCommands() []*cobra.Command {
	return []*cobra.Command{a.renameCommand(), a.lspCommand()}
}

func (a *app) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "lsp",
		Short:       "Start the language server, on stdin and stdout; an editor runs this",
		GroupID:     more,
		Args:        cobra.NoArgs,
		Annotations: textByDefault, // a failure adds no document to the protocol's stream
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.progress.stop()
			return lsp.Serve(cmd.Context(), a.options, struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout})
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted for editors that pass it")
	must(cmd.Flags().MarkHidden("stdio"))
	a.projectFlags(cmd)
	return cmd
}

func (a *app) renameCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "rename MODEL[.COLUMN] NEW",
		Short: "Rename a model or a column in every query, sidecar, test and contract",
		Long: "Rename a model or a column in every query, sidecar, test and contract.\n\n" +
			"A column is renamed in the models that pass it on, too. Nothing is written unless the project\n" +
			"compiles to the same graph, types and lineage afterwards. The warehouse is not touched.",
		Example:           "  rocky rename orders fct_orders\n  rocky rename orders.amt amount --dry-run",
		GroupID:           explore,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeModels,
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := api.Rename(cmd.Context(), a.options, args[0], args[1], dryRun)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.printRename(result) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the changes, and write nothing")
	a.schemaFlags(cmd)
	return cmd
}

func (a *app) printRename(result *api.RenameResult) {
	for _, file := range result.Files {
		switch a.printf("%s", printable(file.Path)); {
		case file.MovedTo != "":
			a.printf(" -> %s", printable(file.MovedTo))
		case file.Created:
			a.printf(" (new)")
		}
		a.printf("\n")
		for i := 0; result.DryRun && i < len(file.Lines); i++ {
			change := file.Lines[i]
			for _, side := range [...][2]string{{"-", change.Before}, {"+", change.After}} {
				for line := range strings.Lines(side[1]) {
					a.printf("  %4d %s %s\n", change.Line, side[0], printable(strings.TrimSuffix(line, "\n")))
				}
			}
		}
	}
	for _, note := range result.Notes {
		a.printf("note: %s\n", printable(note))
	}
	verb := "renamed"
	if result.DryRun {
		verb = "would rename"
	}
	old := strings.TrimSuffix(result.Model+"."+result.Column, ".")
	a.printf("%s %s to %s in %s\n", verb, printable(old), result.NewName, plural(len(result.Files), "file"))
}
