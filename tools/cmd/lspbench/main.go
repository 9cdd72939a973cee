// Command lspbench times `rocky lsp` on project folders through its standard streams, and prints a Markdown table.
// It works on a copy, so the project is left as it was.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/spf13/pflag"

	timing "rocky/tools/bench"
	"rocky/tools/lsp/lsptest"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "lspbench:", err)
		os.Exit(1)
	}
}

type bench struct {
	rocky, name, root string
	starts, edits     int
}

func run() (err error) {
	var b bench
	pflag.StringVar(&b.rocky, "rocky", "bin/rocky", "the `program` to time")
	pflag.IntVar(&b.starts, "starts", 7, "how many times to start the server")
	pflag.IntVar(&b.edits, "edits", 10_000, "how many keystrokes to type")
	if pflag.Parse(); pflag.NArg() == 0 || b.starts < 1 || b.edits < 10 {
		return errors.New("name at least one project folder, one start and ten edits")
	}
	if b.rocky, err = filepath.Abs(b.rocky); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Println("| Project | Work | Times | Median | p95 | Worst |\n|---|---|--:|--:|--:|--:|")
	for _, dir := range pflag.Args() {
		if err := b.measure(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) measure(ctx context.Context, dir string) (err error) {
	b.name = filepath.Base(dir)
	if b.root, err = timing.CompiledCopy(ctx, b.rocky, dir); b.root != "" {
		defer os.RemoveAll(b.root) //nolint:errcheck // it is a copy
	}
	if err != nil {
		return err
	}
	files, err := b.chooseFiles(ctx)
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // or collecting that compile would compete with the first start
	var ready times
	for range b.starts {
		begun := time.Now()
		err := b.withServer(ctx, func(s *server) error {
			defer func() { ready = append(ready, time.Since(begun)) }()
			return s.open(ctx, files[0])
		})
		if err != nil {
			return err
		}
	}
	b.report("start to first diagnostics, warm cache", ready)
	return b.withServer(ctx, func(s *server) error {
		if err := b.typeInto(ctx, s, files); err != nil {
			return err
		}
		return b.typeConfigs(ctx, s, files[0])
	})
}

type times = timing.Times

func (b bench) report(work string, t times) { t.Print(b.name, work, 95) }

type server struct {
	*lsptest.Client
	pid int
}

func (b bench) withServer(ctx context.Context, use func(*server) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, b.rocky, "lsp")
	cmd.Dir, cmd.Stderr = b.root, os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	client, err := lsptest.Connect(ctx, struct {
		io.Reader
		io.WriteCloser
	}{out, in}, b.root)
	if err != nil {
		return err
	}
	if err := use(&server{client, cmd.Process.Pid}); err != nil || client.Messages() != nil {
		return fmt.Errorf("the server failed: %w %q", err, client.Messages())
	}
	return errors.Join(client.Leave(ctx), cmd.Wait())
}

func (s *server) open(ctx context.Context, file string) error {
	text, err := os.ReadFile(filepath.Join(s.Root, file))
	if err != nil {
		return err
	}
	if err := s.Open(ctx, file, string(text)); err != nil {
		return err
	}
	_, err = s.Await(ctx, file, nil)
	return err
}
