package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"rocky/tools/api"
	"rocky/tools/graphql"
)

func (a *app) graphQLCommand() *cobra.Command {
	var request graphql.Request
	var variables string
	var printSchema bool
	cmd := &cobra.Command{
		Use:     "graphql QUERY",
		Short:   "Ask about models, columns, lineage, tests and runs in GraphQL; - reads the query from stdin",
		Example: "  rocky graphql '{ models(select: \"+revenue\") { name columns { name dataType } } }'\n  rocky graphql --schema",
		GroupID: explore,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case printSchema:
				a.printf("%s", graphql.Schema)
				return nil
			case len(args) == 0:
				return errors.New("give a query, or see what can be asked with --schema")
			case variables != "" && json.Unmarshal([]byte(variables), &request.Variables) != nil:
				return fmt.Errorf("--variables takes a JSON object, not %q", variables)
			}
			if request.Query = args[0]; request.Query == "-" {
				text, err := io.ReadAll(os.Stdin)
				if request.Query = string(text); err != nil {
					return err
				}
			}
			response, err := api.WithView(cmd.Context(), a.options, func(view *api.View) (*graphql.Response, error) {
				return graphql.Execute(cmd.Context(), view, a.options, request), nil
			})
			if err != nil {
				return err
			}
			a.progress.stop()
			a.failIf(response.Errors != nil)
			return a.printJSON(response)
		},
	}
	cmd.Flags().StringVar(&variables, "variables", "", "the query's variables, as a `JSON` object")
	cmd.Flags().StringVar(&request.OperationName, "operation", "", "the `name` of the operation, where the query has several")
	cmd.Flags().BoolVar(&printSchema, "schema", false, "print the schema")
	a.projectFlags(cmd)
	return cmd
}
