package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rocky/artifacts/diag"
	"rocky/tools/api"
)

func (a *app) compileCommand() *cobra.Command {
	var watch bool
	cmd := a.compiling(&watch, &cobra.Command{
		Use:     "compile [selector...]",
		Short:   "Check every model, without running any",
		Example: "  rocky compile --select +revenue_summary\n  rocky compile --target-dialect bq\n  rocky compile -o github    # annotations for GitHub Actions\n  rocky compile -o sarif     # SARIF 2.1.0",
	})
	cmd.Flags().BoolVar(&watch, "watch", false, "compile again after each change, until interrupted")
	return cmd
}

func (a *app) watchCommand() *cobra.Command {
	return a.compiling(new(true), &cobra.Command{Use: "watch [selector...]", Short: "Compile again after each change, until interrupted"})
}

// compiling completes a command that compiles once, or after each change.
func (a *app) compiling(watch *bool, cmd *cobra.Command) *cobra.Command {
	var selection api.Selection
	cmd.GroupID, cmd.Annotations = everyday, withFormats(sarifFormat, githubFormat)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *watch {
			return a.watch(cmd, func() error { return a.compile(cmd, selection) })
		}
		return a.compile(cmd, selection)
	}
	a.selectionFlags(cmd, &selection)
	a.compileFlags(cmd)
	return cmd
}

// compileFlags adds those that decide what a compile makes.
func (a *app) compileFlags(cmd *cobra.Command) {
	a.projectFlags(cmd)
	a.seedFlag(cmd, seedSchemasUsage)
	a.targetDialectFlag(cmd)
}

func (a *app) targetDialectFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.options.TargetDialect, "target-dialect", "", "refuse SQL that this `warehouse` cannot run: dbx, sf, bq or duckdb")
	completeFrom(cmd, "target-dialect", "dbx", "sf", "bq", "duckdb")
}

func (a *app) compile(cmd *cobra.Command, selection api.Selection) error {
	result, err := api.Compile(cmd.Context(), a.options, selection)
	if err != nil {
		return err
	}
	if a.failIf(result.HasErrors); a.annotates(cmd) {
		return a.annotate(result.Diagnostics)
	}
	a.report(a.wantsJSON(cmd), result.Diagnostics)
	return a.show(cmd, result, func() { a.compileSummary(result) })
}

// watch outlives work that fails, and takes an interrupt as the way to stop.
func (a *app) watch(cmd *cobra.Command, work func() error) error {
	err := api.Watch(cmd.Context(), a.options, func(changed []string) error {
		if len(changed) > 0 && !a.wantsJSON(cmd) && !a.annotates(cmd) {
			a.printf("\n%s\n", paletteFor(os.Stdout).frame("Changed: "+printable(someOf(changed))))
		}
		if err := work(); err != nil && cmd.Context().Err() == nil {
			a.fail(cmd, err)
		}
		return a.stdout.Flush()
	})
	a.exit = exitOK
	return err
}

// someOf names the first few items, and counts the others.
func someOf(items []string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

func (a *app) compileSummary(result *api.CompileResult) {
	colours := paletteFor(os.Stdout)
	verdict := colours.good("Compiled")
	if result.HasErrors {
		verdict = colours.severity(diag.Error, "Failed to compile")
	}
	a.printf("%s %s in %s", verdict, plural(result.Models, "model"), duration(result.Timings.Total))
	if checked := result.Stages.Typecheck; checked.Reused > 0 {
		a.printf(" (%d checked, %d unchanged)", checked.Ran, checked.Reused)
	}
	if found := tally(result.Diagnostics); found != "" {
		a.printf(": %s", found)
	}
	a.printf("\n")
}

func (a *app) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "validate",
		Short:   "Check rocky.toml, the models' config and the graph, without connecting",
		GroupID: more,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.Validate(cmd.Context(), a.options)
			if err != nil {
				return err
			}
			a.failIf(!result.Valid)
			if a.wantsJSON(cmd) {
				a.report(true, result.Diagnostics)
			}
			return a.show(cmd, result, func() { a.validationReport(result) })
		},
	}
}

func (a *app) validationReport(result *api.Validation) {
	colours := paletteFor(os.Stdout)
	marks := map[string]string{"ok": colours.good("ok"), "warn": colours.severity(diag.Warning, "!!"), "error": colours.severity(diag.Error, "!!")}
	for _, message := range result.Messages {
		if message.Code[0] == 'V' { // the others are diagnostics
			a.printf("%s  %s\n", marks[message.Severity], printable(message.Message))
		}
	}
	a.printf("\n")
	if a.report(false, result.Diagnostics); result.Valid {
		a.printf("Validation complete.\n")
	} else {
		a.printf("Validation failed.\n")
	}
}
