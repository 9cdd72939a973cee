// Package cli is the command line. It turns flags into calls of package api, and results into text or JSON.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rocky/tools/api"
)

// Exit codes.
const (
	exitOK          = 0
	exitFailed      = 1
	exitPartial     = 2
	exitInterrupted = 130
)

// app is one invocation.
type app struct {
	stdout   *bufio.Writer
	stderr   io.Writer
	terminal bool // whether stdout is one
	progress *progress

	options api.Options
	vars    []string
	output  string
	exit    int
}

// Main runs the command in os.Args and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once

	a := &app{stdout: bufio.NewWriterSize(os.Stdout, 64<<10), stderr: os.Stderr, terminal: isTerminal(os.Stdout)}
	if isTerminal(os.Stderr) {
		a.progress = startProgress(os.Stderr)
		a.options.Progress = a.progress.update
	}
	root := a.rootCommand()
	root.SetOut(a.stdout)
	cmd, err := root.ExecuteContextC(ctx)
	if a.progress.stop(); err != nil {
		a.fail(cmd, err)
	}
	if err := a.stdout.Flush(); err != nil {
		fmt.Fprintln(a.stderr, "error:", err)
		return exitFailed
	}
	return a.exit
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Help groups.
const (
	everyday = "everyday"
	starting = "starting"
	explore  = "explore"
	more     = "more"
)

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "rocky",
		Short: "Check a project of SQL models, then build it",
		Long: "rocky checks a project of SQL models as a whole, then builds it.\n\n" +
			"New here? Run `rocky playground`, then `rocky run` in the folder that it makes.",
		Version:           api.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetVersionTemplate("rocky {{.Version}}\n")
	root.Flags().BoolP("version", "V", false, "print the version")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVarP(&a.options.Config, "config", "c", "", "the project's `file` (default: the nearest rocky.toml, searching upward)")
	flags.StringVarP(&a.output, "output", "o", "", "`format`: table or json (default: table on a terminal, json in a pipe)")
	flags.StringVar(&a.options.Environment, "env", "", "the `name` of an [env.NAME] in rocky.toml (default: $ROCKY_ENV)")
	flags.StringVar(&a.options.CacheDir, "cache-dir", "", "the `folder` of the cache (default: $ROCKY_CACHE_DIR, or .rocky/cache)")
	flags.BoolVar(&a.options.NoCache, "no-cache", false, "neither read nor write the cache (default: $ROCKY_NO_CACHE)")
	flags.StringVar(&a.options.StatePath, "state-path", "", "the `file` of the run history (default: .rocky/state/runs.db)")
	flags.StringVar(&a.options.StateNamespace, "state-namespace", "", "keep a run history of its own under this `name`")
	flags.Var(principalFlag{}, "principal", "`who` acts, for the policy: human or agent (default: $"+api.PrincipalVariable+", or human)")
	must(root.MarkPersistentFlagDirname("cache-dir"))
	must(root.RegisterFlagCompletionFunc("output", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return formatsOf(cmd), cobra.ShellCompDirectiveNoFileComp
	}))

	root.AddGroup(
		&cobra.Group{ID: everyday, Title: "Every day:"}, &cobra.Group{ID: starting, Title: "Start a project:"},
		&cobra.Group{ID: explore, Title: "Columns and lineage:"}, &cobra.Group{ID: more, Title: "More:"},
	)
	root.SetHelpCommandGroupID(more)
	root.AddCommand(
		a.runCommand(), a.compileCommand(), a.watchCommand(), a.previewCommand(), a.queryCommand(), a.dataDiffCommand(), a.listCommand(),
		a.testCommand(), a.seedCommand(), a.loadCommand(), a.ciCommand(),
		a.playgroundCommand(), a.initCommand(),
		a.serveCommand(), a.docsCommand(), a.graphQLCommand(), a.describeCommand(), a.profileCommand(), a.lineageCommand(), a.dagCommand(), a.catalogCommand(), a.lineageDiffCommand(), a.ciDiffCommand(),
		a.explainCommand(), a.formatCommand(), a.validateCommand(), a.emitCommand(), a.cacheCommand(), a.completionsCommand(),
		a.planCommand(), a.applyCommand(), a.backfillCommand(), a.branchCommand(), a.compareCommand(false), a.verifyCommand(), a.freshnessCommand(), a.orphansCommand(), a.historyCommand(), a.traceCommand(), a.stateCommand(),
		a.doctorCommand(), a.shellCommand(), a.discoverCommand(), a.driftCommand(), a.snapshotCommand(), a.hooksCommand(), a.stageCommand(), a.artifactCommand(),
	)
	root.AddCommand(slices.Concat(a.governanceCommands(), a.migrationCommands(), a.editorCommands(), a.adapterCommands())...)
	return root
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// prepare turns the flags that commands share into options.
func (a *app) prepare(cmd *cobra.Command, _ []string) (err error) {
	if formats := formatsOf(cmd); !slices.Contains(formats, a.output) && a.output != "" && a.output != "md" { // Rocky takes md for table
		last := len(formats) - 1
		return fmt.Errorf("unknown output format %q for `%s`; choose %s or %s", a.output, cmd.CommandPath(), strings.Join(formats[:last], ", "), formats[last])
	}
	if !cmd.Flags().Changed("env") {
		a.options.Environment = os.Getenv("ROCKY_ENV")
	}
	if err := a.chooseCache(cmd); err != nil {
		return err
	}
	a.options.Vars = map[string]string{}
	for _, assignment := range a.vars {
		name, value, found := strings.Cut(assignment, "=")
		if !found || name == "" {
			return fmt.Errorf("--var takes name=value, not %q", assignment)
		}
		a.options.Vars[name] = value
	}
	a.options.Dir, err = os.Getwd()
	return err
}

// textByDefault marks a command whose text is its result even in a pipe.
var textByDefault = map[string]string{"output": "table"}

// withFormats marks a command that has other output formats than table and json.
func withFormats(formats ...string) map[string]string {
	return map[string]string{"formats": strings.Join(formats, " ")}
}

func formatsOf(cmd *cobra.Command) []string {
	return strings.Fields("table json " + cmd.Annotations["formats"])
}

func (a *app) wantsJSON(cmd *cobra.Command) bool {
	if a.output != "" {
		return a.output == "json"
	}
	return !a.terminal && cmd.Annotations["output"] == ""
}

// show prints a result as one JSON document, or else calls text.
func (a *app) show(cmd *cobra.Command, document any, text func()) error {
	if a.progress.stop(); !a.wantsJSON(cmd) {
		text()
		return nil
	}
	return a.printJSON(document)
}

func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.stdout, format, args...) }

func (a *app) failIf(failed bool) {
	if failed {
		a.exit = exitFailed
	}
}

// fail reports an error on stderr, and also as a document where one is expected.
func (a *app) fail(cmd *cobra.Command, err error) {
	if a.exit = exitFailed; errors.Is(err, context.Canceled) {
		a.exit = exitInterrupted
	}
	if a.output == "" { // the flags may have been refused before this one was read
		a.output = outputFlag(os.Args[1:])
	}
	failure := api.NewFailure(strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), "rocky")), err)
	if len(failure.Diagnostics) == 0 {
		fmt.Fprintf(a.stderr, "%s %s\n", paletteFor(os.Stderr).severity(0, "error:"), printable(failure.Message))
	}
	a.printDiagnostics(a.stderr, paletteFor(os.Stderr), failure.Diagnostics)
	// A failed write shows when stdout is flushed.
	if a.annotates(cmd) {
		_ = a.annotate(failure.AsFindings())
	} else {
		_ = a.show(cmd, failure, func() {})
	}
}

func outputFlag(args []string) string {
	for i, arg := range args {
		if (arg == "-o" || arg == "--output") && i+1 < len(args) {
			return args[i+1]
		}
		for _, prefix := range []string{"--output=", "-o=", "-o"} {
			if format, found := strings.CutPrefix(arg, prefix); found {
				return format
			}
		}
	}
	return ""
}
