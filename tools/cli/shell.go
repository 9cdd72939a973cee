package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rocky/tools/api"
)

func (a *app) shellCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use: "shell", Short: "Type SQL into the project's warehouse", GroupID: more, Args: cobra.NoArgs, Annotations: textByDefault,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.enterProject(); err != nil {
				return err
			}
			a.progress.stop()
			return api.WithShell(cmd.Context(), a.options, write, func(shell *api.Shell) error {
				if err := a.converse(cmd, shell); !errors.Is(err, api.ErrQuit) {
					return err
				}
				return nil
			})
		},
	}
	a.pipelineFlag(cmd)
	cmd.Flags().BoolVar(&write, "write", false, "allow statements that write; no run can start meanwhile")
	return cmd
}

// converse outlives a failure or an interrupt only where a person is typing.
func (a *app) converse(cmd *cobra.Command, shell *api.Shell) error {
	answer := func(result *api.Answer) { _ = a.show(cmd, result, func() { a.printAnswer(result) }) } // a failed write shows at the flush
	if !isTerminal(os.Stdin) || !a.terminal {
		for input := bufio.NewReader(os.Stdin); ; {
			line, ended := input.ReadString('\n')
			if err := shell.Feed(cmd.Context(), line, answer); err != nil {
				return err
			} else if ended != nil {
				return shell.Feed(cmd.Context(), ";", answer)
			}
		}
	}
	a.live("Connected to %s. End a statement with a semicolon. Commands: .tables, .schema TABLE, .quit\n", printable(shell.Warehouse))
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout}, "")
	for {
		line, err := readLine(editor, shell.Continues())
		if err != nil {
			return api.ErrQuit
		}
		statement, stop := signal.NotifyContext(context.WithoutCancel(cmd.Context()), os.Interrupt)
		err = shell.Feed(statement, line, answer)
		if stop(); errors.Is(err, api.ErrQuit) {
			return err
		} else if err != nil {
			fmt.Fprintln(a.stderr, "error:", printable(err.Error()))
		}
		if err := a.stdout.Flush(); err != nil {
			return err
		}
	}
}

func readLine(editor *term.Terminal, continues bool) (string, error) {
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer term.Restore(int(os.Stdin.Fd()), before) //nolint:errcheck // a terminal that is gone needs no restoring
	if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		_ = editor.SetSize(width, height) // it only redraws
	}
	if editor.SetPrompt("rocky> "); continues {
		editor.SetPrompt("   ... ")
	}
	return editor.ReadLine()
}

func (a *app) printAnswer(result *api.Answer) {
	if result.Columns == nil {
		a.printf("OK, %s written\n", plural(int(result.Written), "row"))
		return
	}
	a.printCells(result.Columns, result.Rows)
	if a.printf("(%s", plural(len(result.Rows), "row")); result.Truncated {
		a.printf("; there are more")
	}
	a.printf(")\n")
}
