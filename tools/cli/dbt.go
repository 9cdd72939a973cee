package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rocky/artifacts/diag"
	"rocky/tools/api"
	"rocky/tools/dbt"
)

// migrationCommands returns the commands that bring dbt projects over.
func (a *app) migrationCommands() []*cobra.Command {
	return []*cobra.Command{a.importCommand(), a.validateMigrationCommand(), a.packageCommand()}
}

// assignments is a repeatable flag of KEY=VALUE, whose value may hold commas.
type assignments struct{ values *map[string]string }

func (assignments) String() string { return "" }
func (assignments) Type() string   { return "KEY=VALUE" }

func (f assignments) Set(text string) error {
	key, value, found := strings.Cut(text, "=")
	if !found || strings.TrimSpace(key) == "" {
		return errors.New("write KEY=VALUE")
	}
	if *f.values == nil {
		*f.values = map[string]string{}
	}
	(*f.values)[strings.TrimSpace(key)] = value
	return nil
}

// dbtFlags says which dbt project to read, and as what.
func dbtFlags(cmd *cobra.Command, options *dbt.Options) *pflag.FlagSet {
	flags := cmd.Flags()
	flags.StringVar(&options.Dir, "dbt-project", "", "the `folder` that holds dbt_project.yml")
	flags.StringVar(&options.ProfilesDir, "profiles-dir", "", "the `folder` of profiles.yml (default: $DBT_PROFILES_DIR, or the project's)")
	flags.StringVar(&options.Target, "target", "", "the `name` of the profile's target to evaluate for (default: its own default)")
	flags.Var(assignments{&options.Vars}, "vars", "a dbt variable, whose value is YAML; repeatable")
	flags.StringVar(&options.Catalog, "catalog", "", "the catalog.json `file` of dbt docs generate, for the columns of sources")
	flags.BoolVar(&options.NoWarehouse, "no-warehouse", false, "never look into the warehouse")
	must(cmd.MarkFlagRequired("dbt-project"))
	must(cmd.MarkFlagDirname("dbt-project"))
	return flags
}

func (a *app) importCommand() *cobra.Command {
	var request api.ImportRequest
	cmd := &cobra.Command{
		Use:     "import-dbt",
		Short:   "Turn a dbt project into a rocky project",
		Example: "  rocky import-dbt --dbt-project ~/acme-dbt --output-dir acme",
		GroupID: starting,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.ImportDbt(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() { a.importSummary(result) })
		},
	}
	flags := dbtFlags(cmd, &request.Options)
	flags.StringVar(&request.OutputDir, "output-dir", "rocky-out", "the `folder` of the new project")
	flags.BoolVar(&request.Overwrite, "overwrite", false, "replace the folder's files, except dot-files and databases")
	flags.StringVar(&request.Adapter, "target-adapter", "", "the `kind` of warehouse, in place of the profile's")
	flags.StringVar(&request.Manifest, "manifest", "", "a manifest.json `file` (default: the project's target/manifest.json, if it is there)")
	flags.BoolVar(&request.NoManifest, "no-manifest", false, "read the project's files even if it has a manifest")
	flags.StringVar(&request.MicrobatchAs, "microbatch-as", "merge", "the `strategy` of a microbatch model with a key: merge or time_interval")
	flags.BoolVar(&request.SkipUnitTests, "skip-unit-tests", false, "leave unit tests out")
	flags.BoolVar(&request.KeepFolders, "keep-folders", false, "keep the models in their folders")
	return cmd
}

func (a *app) importSummary(r *api.ImportResult) {
	colours := paletteFor(os.Stdout)
	for _, failure := range r.Failures {
		a.printf("  %s %s: %s\n", colours.severity(diag.Error, "failed"), printable(failure.Name), printable(failure.Reason))
	}
	a.report(false, r.Report.Diagnostics)
	a.printf("Imported %d of %s, %s and %d of %s from %s into %s\n", r.Imported, plural(r.Imported+r.Failed, "model"),
		plural(r.Emission.Seeds, "seed"), r.TestsConverted, plural(r.TestsFound, "test"), printable(r.ProjectName), printable(r.Emission.Dir))
	a.printf("%s lists %s, and what was evaluated once in %s\n", printable(r.Emission.Notes), plural(r.Warnings, "warning"), plural(len(r.EvaluatedOnce), "model"))
	if len(r.Emission.RequiredEnv) > 0 {
		a.printf("Export: %s\n", strings.Join(r.Emission.RequiredEnv, " "))
	}
	seed := ""
	if r.Emission.Seeds > 0 {
		seed = " && rocky seed"
	}
	a.printf("Next: cd %s%s && rocky run\n", printable(shellWord(r.Emission.Dir)), seed)
}

func (a *app) validateMigrationCommand() *cobra.Command {
	var request api.MigrationRequest
	cmd := &cobra.Command{
		Use:     "validate-migration",
		Short:   "Compare a dbt project with its rocky form: models, columns and rows",
		Example: "  rocky validate-migration --dbt-project ~/acme-dbt --rocky-project acme",
		GroupID: more,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.ValidateMigration(cmd.Context(), a.options, request)
			if err != nil {
				return err
			}
			a.failIf(result.Differing > 0)
			return a.show(cmd, result, func() { a.migrationSummary(result) })
		},
	}
	flags := dbtFlags(cmd, &request.Options)
	flags.StringVar(&request.RockyProject, "rocky-project", "", "the `folder` of the rocky project to compare with")
	flags.IntVar(&request.SampleSize, "sample-size", 0, "compare this `number` of rows in each model (default: all)")
	return cmd
}

func (a *app) migrationSummary(r *api.MigrationResult) {
	a.printf("Migration Validation Report\n===========================\n\nModels:  %d imported, %d failed\nTests:   %d converted\n\nResults:\n", r.Imported, r.Failed, r.Tests)
	var passed, columns, rows int
	for _, v := range r.Validations {
		for _, warning := range v.Warnings {
			a.printf("  %s: %s\n", printable(v.Model), printable(warning))
		}
		for count, holds := range map[*int]bool{&passed: true, &columns: v.ColumnsCompared, &rows: v.Rows != nil} {
			if holds && v.InDbt && v.CompileOK && !v.Differs {
				*count++
			}
		}
	}
	for _, note := range r.Notes {
		a.printf("  %s\n", printable(note))
	}
	a.printf("  %s validated successfully: %d with the same columns, %d with the same rows\n", plural(passed, "model"), columns, rows)
	if r.Differing > 0 {
		a.printf("  %s not the same\n", plural(r.Differing, "model"))
	}
}
