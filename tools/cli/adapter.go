package cli

import (
	"cmp"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"rocky/tools/api"
)

// adapterCommands returns the commands for the authors of adapters.
func (a *app) adapterCommands() []*cobra.Command {
	group := &cobra.Command{Use: "adapter", Short: "List and inspect the adapters on PATH", GroupID: more}
	group.AddCommand(a.adapterListCommand(), a.adapterInfoCommand())
	return []*cobra.Command{group, a.initAdapterCommand(), a.testAdapterCommand()}
}

func (a *app) adapterListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "Run each rocky-NAME on PATH, and say what it is", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := api.InstalledAdapters(cmd.Context())
			if err != nil {
				return err
			}
			return a.show(cmd, all, func() {
				var rows [][]string
				for _, found := range all {
					if m := found.Manifest; m != nil {
						rows = append(rows, []string{found.Name, m.Version, m.Dialect, found.Path})
					} else {
						rows = append(rows, []string{found.Name, "-", "-", found.Path + " (error: " + found.Error + ")"})
					}
				}
				if rows == nil {
					a.printf("No program named rocky-NAME is on PATH. `rocky init-adapter NAME` starts one.\n")
					return
				}
				a.table([]string{"NAME", "VERSION", "DIALECT", "PATH"}, rows)
			})
		},
	}
}

func (a *app) adapterInfoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "info <name>", Short: "Print an adapter's manifest", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := api.AdapterInfo(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.show(cmd, found, func() {
				m := found.Manifest
				for _, line := range [][2]string{
					{"name", found.Name}, {"path", cmp.Or(found.Path, "(part of rocky)")}, {"version", m.Version}, {"sdk_version", m.SDKVersion},
					{"dialect", m.Dialect}, {"auth_methods", strings.Join(m.AuthMethods, ", ")},
				} {
					a.printf("%-14s %s\n", line[0]+":", printable(line[1]))
				}
				a.printf("capabilities:\n")
				for field, value := range reflect.ValueOf(m.Capabilities).Fields() {
					a.printf("  %-16s = %t\n", field.Tag.Get("json"), value.Bool())
				}
			})
		},
	}
}

func (a *app) initAdapterCommand() *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use: "init-adapter <name>", Short: "Write an adapter, rocky-NAME, to start from", GroupID: more, Args: cobra.ExactArgs(1), Annotations: textByDefault,
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := api.InitAdapter(".", args[0], language)
			if err != nil {
				return err
			}
			return a.show(cmd, result, func() {
				program := filepath.Base(result.Path)
				a.printf("Created adapter scaffold at %s/: %s\n\nNext:\n  cd %[1]s\n", program, strings.Join(result.Files, ", "))
				if language == "go" {
					a.printf("  go mod tidy && go build\n")
				}
				a.printf("  rocky test-adapter --command ./%s\n\nWith %[1]s on PATH, a project can set type = %q under [adapter].\n", program, args[0])
			})
		},
	}
	cmd.Flags().StringVar(&language, "lang", "go", "the `language`: go or python")
	return cmd
}

func (a *app) testAdapterCommand() *cobra.Command {
	var test api.AdapterTest
	cmd := &cobra.Command{
		Use: "test-adapter", Short: "Run the conformance suite against an adapter, in a scratch schema", GroupID: more, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := api.TestAdapter(cmd.Context(), a.options, test)
			if result == nil || result.Results == nil {
				return err
			}
			if a.failIf(result.Failed > 0 || err != nil); err != nil {
				cmd.PrintErrln("error:", printable(err.Error()))
			}
			return a.show(cmd, result, func() {
				a.printf("Adapter Conformance: %s (SDK %s)\n%s\n", printable(result.Adapter), printable(result.SDKVersion), strings.Repeat("=", 50))
				var rows [][]string
				for _, r := range result.Results {
					rows = append(rows, []string{r.Category, r.Name, r.Status, duration(r.DurationMS), r.Message})
				}
				a.table([]string{"CATEGORY", "SPEC", "STATUS", "TIME", "NOTE"}, rows)
				if a.printf("\n%d passed, %d failed, %d skipped\n", result.Passed, result.Failed, result.Skipped); result.Run == 0 {
					a.printf("warning: nothing was verified\n")
				}
			})
		},
	}
	cmd.Flags().StringVar(&test.Adapter, "adapter", "", "the `name` of one of rocky's adapters, or of a rocky-NAME on PATH")
	cmd.Flags().StringVar(&test.Command, "command", "", "the `path` of an adapter's program")
	cmd.Flags().StringVar(&test.Settings, "adapter-config", "", "the adapter's settings, as a `JSON` object")
	return cmd
}
