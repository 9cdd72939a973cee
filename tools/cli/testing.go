package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rocky/artifacts/diag"
	"rocky/tools/api"
)

func (a *app) testCommand() *cobra.Command {
	var declarative bool
	cmd := a.testing(func(cmd *cobra.Command, request api.TestRequest) (any, *api.TestResult, error) {
		request.Declarative = declarative
		result, err := api.Test(cmd.Context(), a.options, request)
		return result, result, err
	})
	cmd.Use, cmd.Short, cmd.GroupID = "test [selector...]", "Build the models in a sandbox, and run every test", everyday
	cmd.Example = "  rocky test\n  rocky test orders+\n  rocky test --junit report.xml"
	cmd.Flags().BoolVar(&declarative, "declarative", false, "build nothing, and run only [[tests]] and [[use_test]] on the warehouse's tables")
	return cmd
}

func (a *app) ciCommand() *cobra.Command {
	cmd := a.testing(func(cmd *cobra.Command, request api.TestRequest) (any, *api.TestResult, error) {
		result, err := api.CI(cmd.Context(), a.options, request)
		if err != nil {
			return nil, nil, err
		}
		return result, result.Tests, nil
	})
	cmd.Use, cmd.Short, cmd.GroupID = "ci [selector...]", "Compile, then test", more
	return cmd
}

// testing returns a command that runs tests. They differ in the document that they print.
func (a *app) testing(run func(*cobra.Command, api.TestRequest) (document any, tests *api.TestResult, err error)) *cobra.Command {
	var request api.TestRequest
	var junit string
	cmd := &cobra.Command{RunE: func(cmd *cobra.Command, _ []string) error {
		if junit != "" && !filepath.IsAbs(junit) {
			junit = filepath.Join(a.options.Dir, junit)
		}
		if err := a.enterProject(); err != nil {
			return err
		}
		document, tests, err := run(cmd, request)
		if err == nil && junit != "" {
			err = writeJUnit(junit, tests)
		}
		if err != nil {
			return err
		}
		return a.conclude(cmd, document, tests.Failed > 0, tests.Diagnostics, func() { a.testSummary(tests) })
	}}
	a.selectionFlags(cmd, &request.Selection)
	a.projectFlags(cmd)
	partitionFlags(cmd, &request.Partitions)
	cmd.Flags().StringVar(&junit, "junit", "", "also write the results to a `file`, as JUnit XML")
	return cmd
}

func writeJUnit(file string, tests *api.TestResult) error {
	text, err := tests.JUnit()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o666)
}

func (a *app) testSummary(result *api.TestResult) {
	colours := paletteFor(os.Stdout)
	if a.report(false, result.Diagnostics); result.HasErrors {
		a.printf("%s: %s\n", colours.severity(diag.Error, "Nothing was tested"), tally(result.Diagnostics))
		return
	}
	for _, c := range result.Cases {
		status, place := fmt.Sprintf("%-5s", c.Status), ""
		switch c.Status {
		case api.TestPassed:
			status = colours.good(status)
		case api.TestWarned, api.TestSkipped:
			status = colours.severity(diag.Warning, status)
		default:
			status = colours.severity(diag.Error, status)
		}
		if c.Line > 0 && c.Status != api.TestPassed {
			place = fmt.Sprintf(" (%s:%d)", c.File, c.Line)
		}
		a.printf("  %s %s\n", status, printable(c.Name+place))
		for line := range strings.Lines(c.Detail) {
			a.printf("          %s\n", printable(strings.TrimSuffix(line, "\n")))
		}
	}
	verdict := colours.good("Passed")
	if result.Failed > 0 {
		verdict = colours.severity(diag.Error, "Failed")
	}
	a.printf("%s: %d passed, %d failed, %d warned, %d skipped\n", verdict, result.Passed, result.Failed, result.Warned, result.Skipped)
}
