// Package cli is the command line of rocklake.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rocky/tools/lake/journal"
	"rocky/tools/lake/server"
	"rocky/tools/lake/store"
)

var errUsage = errors.New("usage")

func usage(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errUsage, fmt.Sprintf(format, args...))
}

// exitCodes is in order of precedence. Any other error exits with 1.
var exitCodes = []struct {
	cause error
	code  int
}{
	{errUsage, 2}, {journal.ErrFenced, 7}, {store.ErrFormat, 6}, {store.ErrDenied, 4},
	{store.ErrMissing, 3}, {store.ErrDamaged, 3}, {store.ErrUnavailable, 5}, {store.ErrRefused, 5},
}

// globals are the flags of every command.
type globals struct {
	catalog, schema     string
	files               store.Files
	cacheMB             int
	logLevel, logFormat string
	started             bool // whether the command line has been accepted
}

// Main runs the program, and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	g := new(globals)
	defer g.files.Close() //nolint:errcheck // they were only read
	root := g.root()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	} else if !g.started || errors.Is(err, errUsage) {
		fmt.Fprintf(os.Stderr, "rocklake: %s\nSee '%s --help'.\n", strings.TrimPrefix(err.Error(), "usage: "), command.CommandPath())
		return 2
	}
	fmt.Fprintln(os.Stderr, "rocklake:", err)
	for _, exit := range exitCodes {
		if errors.Is(err, exit.cause) {
			return exit.code
		}
	}
	return 1
}

func (g *globals) root() *cobra.Command {
	root := group("rocklake", "A DuckLake catalog in a folder or a bucket, served over PostgreSQL's protocol",
		g.serve(), g.gc(), g.excise(), g.checkpoint(), g.export(), g.importCatalog(), g.pgMigrate(), g.rebuild(), g.inspect(), g.verify(), g.repair())
	root.Long = root.Short + ".\n\nEvery flag can also be given as a variable: --max-sessions as ROCKLAKE_MAX_SESSIONS. The flag wins."
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, fmt.Sprint("with catalog format ", store.Format)
	root.SetVersionTemplate("rocklake, {{.Version}}\n")
	root.PersistentPreRunE = g.prepare
	flags := root.PersistentFlags()
	flags.StringVar(&g.catalog, "catalog", "", "the catalog's `path`: a folder, or a URL of s3, s3express, gs, az or file")
	flags.StringVar(&g.schema, "metadata-schema", "", "the lake's METADATA_SCHEMA, if the catalog holds several")
	flags.StringVar(&g.files.S3Endpoint, "s3-endpoint", "", "the `URL` of a service that imitates S3")
	flags.BoolVar(&g.files.S3PathStyle, "s3-path-style", false, "put the bucket in the path of S3 requests, and not in the host")
	flags.IntVar(&g.cacheMB, "cache-size-mb", 1024, "memory for each ad hoc query; the catalog itself is always in memory")
	flags.StringVar(&g.logLevel, "log-level", "info", "error, warn, info, debug or trace")
	flags.StringVar(&g.logFormat, "log-format", "text", "text or json")
	return root
}

// group is a command that only holds others.
func group(name, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		var names []string
		for _, child := range children {
			names = append(names, child.Name())
		}
		return usage("%s needs one of: %s", command.Name(), strings.Join(names, ", "))
	}}
	command.AddCommand(children...)
	return command
}

func leaf(name, short string, run func(*cobra.Command) error) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return run(command) }}
}

// rivals are flags of which only one may be given. One on the command line silences the others' variables.
var rivals = [][]string{{"retain-days", "retain-snapshots", "retain-from"}, {"dry-run", "apply"}, {"latest", "at-snapshot"}, {"key", "prefix"}}

func (g *globals) prepare(command *cobra.Command, _ []string) (err error) {
	flags := command.Flags()
	silenced := map[string]bool{"help": true, "version": true}
	for _, names := range rivals {
		for _, name := range names {
			silenced[name] = slices.ContainsFunc(names, flags.Changed)
		}
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "ROCKLAKE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed && !silenced[flag.Name] && flags.Set(flag.Name, value) != nil {
			err = usage("%s is %q, which is no %s", variable, value, flag.Value.Type())
		}
		if strings.HasPrefix(flag.Value.Type(), "int") && flag.Changed && strings.HasPrefix(flag.Value.String(), "-") {
			err = usage("--%s cannot be negative", flag.Name)
		}
	})
	for _, names := range rivals {
		given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !flags.Changed(name) || flags.Lookup(name).Value.String() == "false" })
		if len(given) > 1 {
			err = usage("give only one of --%s", strings.Join(given, ", --"))
		}
	}
	if err == nil {
		err = errors.Join(command.ValidateRequiredFlags(), g.startLogging())
	}
	g.started = err == nil
	return err
}

func (g *globals) startLogging() error {
	level, known := map[string]slog.Level{
		"error": slog.LevelError, "warn": slog.LevelWarn, "info": slog.LevelInfo, "debug": slog.LevelDebug, "trace": server.LevelTrace,
	}[strings.ToLower(g.logLevel)]
	options := &slog.HandlerOptions{Level: level}
	switch {
	case !known:
		return fmt.Errorf("--log-level is %q, and must be error, warn, info, debug or trace", g.logLevel)
	case g.logFormat == "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	case g.logFormat == "text":
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	default:
		return fmt.Errorf("--log-format is %q, and must be text or json", g.logFormat)
	}
	return nil
}

func require(command *cobra.Command, flag string) *cobra.Command {
	cobra.CheckErr(command.MarkFlagRequired(flag))
	return command
}
