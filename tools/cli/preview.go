package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) previewCommand() *cobra.Command {
	var request api.PreviewRequest
	rows := &cobra.Command{
		Use:               "rows [model]",
		Short:             "Show the first rows of a model, or of one of its CTEs",
		Example:           "  rocky preview rows customer_orders\n  rocky preview rows --model revenue_summary --cte regulars --limit 5",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeModels,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 == (request.Model != "") {
				return errors.New("name one model: rocky preview rows --model NAME")
			}
			request.Model = cmp.Or(append(args, request.Model)...)
			return a.preview(cmd, request)
		},
	}
	flags := rows.Flags()
	flags.StringVar(&request.Model, "model", "", "the `name` of the model")
	flags.StringVar(&request.CTE, "cte", "", "show the CTE of this `name` instead")
	flags.StringVar(&request.SQLFile, "sql-file", "", "show the query in this `file` instead")
	flags.IntVar(&request.Limit, "limit", 100, "show at most `n` rows")
	flags.Bool("allow-warehouse", false, "allow a query that may cost money; DuckDB does not need it")
	flags.StringVar(&request.Where, "where", "", "show only the rows that meet a `condition`")
	flags.BoolVar(&request.CountCTEs, "count-ctes", false, "show how many rows each of its CTEs has")
	rows.MarkFlagsMutuallyExclusive("cte", "sql-file", "count-ctes")
	rows.MarkFlagsMutuallyExclusive("where", "count-ctes")
	must(rows.RegisterFlagCompletionFunc("model", a.completeModels))
	a.projectFlags(rows)
	partitionFlags(rows, &request.Partitions)
	a.seedFlag(rows, "read the rows of data/seed.sql instead of the warehouse")

	cmd := &cobra.Command{
		Use:     "preview",
		Short:   "Look at a model's rows without building it (preview rows)",
		GroupID: everyday,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to preview: rocky preview rows --model NAME")
		},
	}
	cmd.AddCommand(rows)
	return cmd
}

func (a *app) queryCommand() *cobra.Command {
	var request api.PreviewRequest
	cmd := &cobra.Command{
		Use: "query SQL", Short: "Run one query that names models, and write nothing", GroupID: everyday, Args: cobra.ExactArgs(1),
		Example: "  rocky query 'SELECT month, SUM(revenue) FROM revenue GROUP BY 1' --env prod",
		RunE: func(cmd *cobra.Command, args []string) error {
			request.SQL = cmp.Or(args[0], ";")
			return a.preview(cmd, request)
		},
	}
	cmd.Flags().IntVar(&request.Limit, "limit", 1000, "show at most `n` rows")
	a.projectFlags(cmd)
	return cmd
}

func (a *app) preview(cmd *cobra.Command, request api.PreviewRequest) error {
	if err := a.enterProject(); err != nil {
		return err
	}
	result, err := api.PreviewRows(cmd.Context(), a.options, request)
	if err != nil {
		return err
	}
	return a.show(cmd, result, func() { a.printRows(result) })
}

// printCells aligns the columns of numbers to the right.
func (a *app) printCells(columns []string, cells [][]any) {
	rows, numeric := make([][]string, len(cells)), make([]bool, len(columns))
	for n, row := range cells {
		for i, value := range row {
			if _, isNumber := value.(json.Number); isNumber {
				numeric[i] = true
			}
			rows[n] = append(rows[n], fmt.Sprint(cmp.Or(value, "NULL")))
		}
	}
	a.table(columns, rows, numeric...)
}

func (a *app) printRows(result *api.Preview) {
	a.printCells(result.Columns, result.Rows)
	if a.printf("(%s", plural(result.RowCount, "row")); result.Truncated {
		a.printf("; there are more, see --limit")
	}
	a.printf(")\n")
}
