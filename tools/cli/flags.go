package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

// projectFlags adds those of every command that reads the models.
func (a *app) projectFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	a.varFlag(cmd)
	a.pipelineFlag(cmd)
	flags.StringVar(&a.options.Models, "models", "", "the `folder` of the models (default: the pipeline's glob)")
	flags.StringVar(&a.options.Contracts, "contracts", "", "a `folder` of contracts (default: contracts/, and beside the models)")
	flags.StringVar(&a.options.Dialect, "dialect", "", "the `name` of the SQL dialect that the models are written in (default: the adapter's)")
	must(cmd.MarkFlagDirname("models"))
	must(cmd.MarkFlagDirname("contracts"))
}

func (a *app) varFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.vars, "var", nil, "set @var(name) in the models, as `name=value`; repeatable")
}

func (a *app) seedFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&a.options.WithSeed, "with-seed", false, usage)
}

const seedSchemasUsage = "take the sources' columns from data/seed.sql instead of the warehouse"

// selectionFlags adds the ways to choose models. Arguments are selectors too.
func (a *app) selectionFlags(cmd *cobra.Command, selection *api.Selection) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&selection.Select, "select", "s", nil, "only the models of a `selector`: name, +name, name+2, @name, tag:x, path:x, stg_*, state:modified")
	flags.StringArrayVar(&selection.Exclude, "exclude", nil, "leave out the models of a `selector`")
	flags.StringVar(&selection.Model, "model", "", "only the model of this `name`")
	flags.StringVar(&selection.StateRef, "state-ref", "", "the git `ref` that state: selectors compare the working tree with (default: the main branch)")
	flags.BoolVar(&selection.StateWorkingTree, "state-working-tree", false, "without --state-ref, have state: selectors see only what is not committed")
	for _, name := range []string{"select", "exclude", "model"} {
		must(cmd.RegisterFlagCompletionFunc(name, a.completeModels))
	}
	cmd.Args, cmd.ValidArgsFunction = cobra.ArbitraryArgs, a.completeModels
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		switch {
		case flags.Changed("state-ref") && selection.StateRef == "":
			return errors.New("--state-ref needs a git ref")
		case flags.Changed("model") && selection.Model == "":
			return errors.New("--model needs a name")
		case len(args) > 0 && len(selection.Exclude) > 0:
			return errors.New(`with --exclude, it is not clear whether ` + args[0] + ` is to be selected or excluded; write --select "a b" --exclude "c d"`)
		}
		selection.Select = append(selection.Select, args...)
		return nil
	}
}

func (a *app) completeModels(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	a.options.Dir, _ = os.Getwd()
	if list, err := api.ListModels(cmd.Context(), a.options, api.Selection{}); err == nil {
		signs := typed[:len(typed)-len(strings.TrimLeft(typed, "+@"))]
		for _, model := range list.Models {
			if strings.HasPrefix(signs+model.Name, typed) {
				names = append(names, signs+model.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
