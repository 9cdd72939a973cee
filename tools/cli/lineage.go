package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) lineageCommand() *cobra.Command {
	var request api.LineageRequest
	var upstream, downstream bool
	cmd := &cobra.Command{
		Use:               "lineage <model[.column]>",
		Short:             "Show where columns come from, and what uses them",
		Example:           "  rocky lineage revenue_summary\n  rocky lineage raw_orders.amount --downstream\n  rocky lineage revenue_summary --upstream --format mermaid",
		GroupID:           explore,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeModels,
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.Target = args[0]; upstream {
				request.Direction = api.Upstream
			} else if downstream {
				request.Direction = api.Downstream
			}
			result, err := api.Lineage(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				if a.draws() {
					a.draw(lineageDiagram("lineage", result.ValueEdges(), result.Conditions, result.Coverage))
				} else {
					a.printLineage(result)
				}
			})
		},
	}
	cmd.Flags().StringVar(&request.Column, "column", "", "trace only the column of this `name`")
	cmd.Flags().BoolVar(&upstream, "upstream", false, "follow the columns back to their sources (default for one column)")
	cmd.Flags().BoolVar(&downstream, "downstream", false, "follow the columns on to everything that uses them")
	cmd.MarkFlagsMutuallyExclusive("upstream", "downstream")
	a.schemaFlags(cmd)
	a.diagramFlag(cmd)
	return cmd
}

func (a *app) printLineage(result *api.LineageResult) {
	if column := result.ColumnLineage; column != nil {
		a.heading(result.Model + "." + column.Column + ", " + string(result.Direction))
		a.printNote("Description", column.Description, column.DescriptionFrom)
		a.printNote("Classification", column.Classification, column.ClassificationFrom)
	} else {
		a.heading(result.Model)
		a.printf("Reads:   %s\n", printable(orDash(append(result.Upstream, result.Sources...)...)))
		a.printf("Read by: %s\n", printable(orDash(result.Downstream...)))
		a.printColumns(result.Columns)
	}
	if a.printEdges(result.ValueEdges(), result.Conditions, result.Coverage); result.Exposures != nil {
		a.printf("\nExposures: %s\n", printable(orDash(result.Exposures...)))
	}
}

func (a *app) printNote(label, text string, from *api.QualifiedColumn) {
	if text != "" {
		a.printf("%s: %s\n", label, printable(inherited(text, from)))
	}
}

func inherited(text string, from *api.QualifiedColumn) string {
	if from == nil {
		return text
	}
	return text + " (from " + from.String() + ")"
}

func (a *app) printColumns(columns []api.DocumentedColumn) {
	var rows [][]string
	for _, c := range columns {
		rows = append(rows, []string{c.Name, *cmp.Or(c.DataType, new("unknown")), orDash(c.Classification), orDash(inherited(c.Description, c.DescriptionFrom))})
	}
	a.section([]string{"COLUMN", "TYPE", "CLASS", "DESCRIPTION"}, rows)
}

func (a *app) printEdges(edges []api.ColumnEdge, conditions []api.Condition, coverage api.Coverage) {
	var values, rows [][]string
	for _, edge := range edges {
		values = append(values, []string{edge.Source.String(), edge.Target.String(), edgeLabel(edge)})
	}
	if a.section([]string{"FROM", "TO", "HOW"}, values); values == nil {
		a.printf("\nNo values pass between columns.\n")
	}
	for _, condition := range conditions {
		rows = append(rows, []string{condition.Source.String(), condition.Model, condition.Usage})
	}
	a.section([]string{"COLUMN", "DECIDES THE ROWS OF", "HOW"}, rows)
	a.printGaps(coverage)
}

func edgeLabel(edge api.ColumnEdge) string {
	if edge.Guessed {
		return "guessed"
	}
	return edge.Transform
}

func (a *app) printGaps(coverage api.Coverage) {
	const shown = 20
	if coverage.Partial {
		a.printf("\nThe lineage is partial:\n")
	}
	for _, gap := range coverage.Gaps[:min(shown, len(coverage.Gaps))] {
		a.printf("  %s\n", printable(gap.String()))
	}
	if rest := len(coverage.Gaps) - shown; rest > 0 {
		a.printf("  and %d more\n", rest)
	}
}

// section prints a table after a blank line, if it has rows.
func (a *app) section(header []string, rows [][]string) {
	if rows != nil {
		a.printf("\n")
		a.table(header, rows)
	}
}
