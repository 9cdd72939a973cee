package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rocky/tools/collector"
	"rocky/tools/jobs"
	"rocky/tools/serve"
)

type serveFlags struct {
	serve.Config
	readOnly, open bool
	poll, drain    uint32
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:         "serve",
		Short:       "Start the HTTP API, and with --ui the browser UI",
		Example:     "  rocky serve --ui --watch --open\n  ROCKY_SERVE_TOKEN=... rocky serve --host 0.0.0.0 --scheduler",
		GroupID:     explore,
		Args:        cobra.NoArgs,
		Annotations: textByDefault,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.serve(cmd, &f) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.UI, "ui", false, "serve the browser UI, and print the address that opens it")
	flags.BoolVar(&f.open, "open", false, "with --ui, open it in the default browser")
	flags.BoolVar(&f.Watch, "watch", false, "compile again whenever a file of the project changes")
	flags.StringVar(&f.Host, "host", "127.0.0.1", "the `address` to listen on; any but loopback needs a token")
	flags.Uint16Var(&f.Port, "port", 8080, "the `port` to listen on; 0 takes a free one")
	flags.StringVar(&f.Token, "token", "", "the `secret` that requests must carry (default: $"+serve.TokenVariable+")")
	flags.StringVar(&f.Scope, "token-scope", "", "what the token may do: `full` or read-only (default: $"+serve.ScopeVariable+", or full)")
	flags.BoolVar(&f.readOnly, "read-only", false, "the same as --token-scope read-only")
	flags.StringArrayVar(&f.AllowedOrigins, "allowed-origin", nil, "let pages of this `origin` call the API; repeatable")
	flags.StringArrayVar(&f.AllowedHosts, "allowed-host", nil, "also answer to this `name`, such as a reverse proxy's; repeatable")
	flags.BoolVar(&f.Scheduler, "scheduler", false, "run the pipelines whose [schedule] is due, and take webhooks")
	flags.Uint32Var(&f.poll, "poll-interval-seconds", 0, "the `seconds` between the scheduler's ticks (default: [schedule]'s, or 15)")
	flags.Uint32Var(&f.drain, "drain-timeout-seconds", 60, "the `seconds` that a job may go on after the server is told to stop")
	a.projectFlags(cmd)
	return cmd
}

func (f *serveFlags) check(flags *pflag.FlagSet) error {
	switch {
	case f.open && !f.UI:
		return errors.New("--open opens the UI; add --ui")
	case f.readOnly && f.Scope != "" && f.Scope != serve.ReadOnly:
		return errors.New("--read-only conflicts with --token-scope " + f.Scope)
	case flags.Changed("token") && f.Token == "":
		return errors.New("--token is empty; give it a secret, or leave it out")
	case flags.Changed("poll-interval-seconds") && f.poll == 0:
		return errors.New("--poll-interval-seconds takes a number from 1")
	case f.readOnly:
		f.Scope = serve.ReadOnly
	}
	f.Poll, f.Drain = time.Duration(f.poll)*time.Second, time.Duration(f.drain)*time.Second
	return nil
}

func (a *app) serve(cmd *cobra.Command, f *serveFlags) (err error) {
	if err := f.check(cmd.Flags()); err != nil {
		return err
	}
	a.progress.stop()
	var logging sync.Mutex
	f.Project, f.Log = a.options, func(format string, args ...any) {
		logging.Lock()
		defer logging.Unlock()
		fmt.Fprintf(a.stderr, format+"\n", args...)
	}
	if f.Command, err = jobCommand(cmd); err != nil {
		return err
	}
	server, err := serve.Listen(f.Config)
	if err != nil {
		return err
	}
	if a.live("Listening on %s\n", server.URL()); f.UI {
		a.live("Rocky UI: %s\n", server.LoginURL())
	} else {
		f.Log("GET /api/v1/meta lists the routes. Add --ui for the browser UI.")
	}
	if scope, generated := server.GeneratedScope(); generated && scope == serve.Full {
		f.Log("note: operator mode. Whoever has that address can run, approve and apply as you, until the server stops. For a view-only UI, add --read-only.")
	} else if generated {
		f.Log("note: the token in that address is read-only, and holds until the server stops.")
	}
	if f.open {
		go func() {
			if err := opener(server.LoginURL()).Run(); err != nil {
				f.Log("warning: no browser was opened: %v", err)
			}
		}()
	}
	collector.Relax()
	return server.Serve(cmd.Context())
}

func opener(address string) *exec.Cmd {
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", address)
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	return exec.Command("xdg-open", address)
}

// jobCommand gives a job each flag of the server that its own command has too.
func jobCommand(server *cobra.Command) (func(jobs.Kind) []string, error) {
	program, err := os.Executable()
	commands := map[jobs.Kind][]string{}
	for _, kind := range []jobs.Kind{jobs.Run, jobs.Plan, jobs.Apply} {
		cmd, _, _ := server.Root().Find([]string{string(kind)}) // each kind is a command
		argv := []string{program, string(kind), "--output=json"}
		if cmd.Flag("events") != nil {
			argv = append(argv, "--events")
		}
		server.Flags().Visit(func(flag *pflag.Flag) {
			if cmd.Flag(flag.Name) == nil || flag.Name == "output" || flag.Name == "watch" {
				return
			}
			values := []string{flag.Value.String()}
			if list, repeats := flag.Value.(pflag.SliceValue); repeats {
				values = list.GetSlice()
			}
			for _, value := range values {
				argv = append(argv, "--"+flag.Name+"="+value)
			}
		})
		commands[kind] = argv
	}
	return func(kind jobs.Kind) []string { return slices.Clone(commands[kind]) }, err
}
