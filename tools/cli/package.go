package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) packageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "package", Short: "Vendor dbt packages as models", GroupID: more}
	add := a.vendorCommand("add NAMESPACE/NAME[@VERSIONS] | GIT-URL[#REVISION] | ./FOLDER", "Vendor a package", cobra.ExactArgs(1), api.AddPackage)
	add.Example = "  rocky package add 'fivetran/stripe@>=1.0.0,<2.0.0' --vars stripe_schema=raw_stripe\n  rocky package add fivetran/stripe --no-dbt"
	cmd.AddCommand(add, a.vendorCommand("update [NAME]", "Vendor packages again, and keep your edits", cobra.MaximumNArgs(1), api.UpdatePackages), a.packageListCommand(), a.packageRemoveCommand())
	return cmd
}

func (a *app) vendorCommand(use, short string, args cobra.PositionalArgs, vendor func(context.Context, api.Options, string, api.PackageRequest) (*api.PackageResult, error)) *cobra.Command {
	var request api.PackageRequest
	var seconds uint32
	var buildEmpty bool
	cmd := &cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.Timeout = time.Duration(seconds) * time.Second; seconds == 0 {
				return errors.New("--dbt-timeout must be above 0")
			}
			if cmd.Flags().Changed("build-empty") {
				request.BuildEmpty = &buildEmpty
			}
			result, err := vendor(cmd.Context(), a.options, append(args, "")[0], request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.packageSummary(result) })
		},
	}
	flags := cmd.Flags()
	flags.Var(assignments{&request.Vars}, "vars", "a dbt variable, whose value is YAML; repeatable, and kept for updates")
	flags.StringVar(&request.Adapter, "adapter", "", "the `name` of the adapter to compile for (default: the only warehouse)")
	flags.StringVar(&request.TargetSchema, "target-schema", "", "the `schema` that the models build into (default: the warehouse's)")
	flags.StringVar(&request.Dbt, "dbt", "", "the dbt `program` (default: dbt on PATH)")
	flags.Uint32Var(&seconds, "dbt-timeout", 1800, "stop a step of dbt after this many `seconds`")
	flags.BoolVar(&request.AllowSecretVar, "allow-secret-var", false, "accept a variable that is named like a credential")
	flags.StringVar(&request.Compiled, "compiled", "", "take the package from a dbt project in this `folder`, which is already compiled")
	flags.BoolVar(&buildEmpty, "build-empty", false, "have dbt build empty tables in the warehouse before it compiles")
	flags.BoolVar(&request.NoDbt, "no-dbt", false, "fetch and evaluate the package without dbt (the default for a folder or a git URL)")
	return cmd
}

func (a *app) packageSummary(result *api.PackageResult) {
	a.report(false, result.Diagnostics)
	changes := result.Packages
	if result.Package != nil {
		changes = append(changes, result.Package)
	} else if len(changes) == 0 {
		a.printf("No package is vendored.\n")
	}
	for _, p := range changes {
		a.printf("Vendored %s %s: %s and %s in schema %s; %d written, %d deleted, %d edited and kept, %d incoming\n", printable(p.Name), printable(p.Version),
			plural(len(p.Models), "model"), plural(p.TestsMapped, "test"), printable(p.TargetSchema), len(p.Written), len(p.Deleted), len(p.KeptEdited), len(p.Incoming))
	}
}

func (a *app) packageListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the vendored packages", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := api.ListPackages(a.options)
			if err != nil {
				return err
			}
			return a.show(cmd, list, func() {
				var rows [][]string
				for _, p := range list.Packages {
					rows = append(rows, []string{p.Name, p.Source().String(), p.Version, p.Mode, fmt.Sprint(len(p.Models)), fmt.Sprint(len(p.Edited)), fmt.Sprint(len(p.Incoming))})
				}
				a.table([]string{"NAME", "SOURCE", "VERSION", "MODE", "MODELS", "EDITED", "INCOMING"}, rows)
			})
		},
	}
}

func (a *app) packageRemoveCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use: "remove NAME", Short: "Delete a vendored package's files", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			removal, err := api.RemovePackage(a.options, args[0], force)
			if err != nil {
				return err
			}
			return a.show(cmd, removal, func() { a.printf("Removed %s: %s\n", printable(removal.Name), plural(len(removal.Deleted), "file")) })
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "also delete the files that you edited")
	return cmd
}
