// Command servebench times `rocky serve` on project folders, over HTTP and in Chromium, and prints a Markdown table.
// It works on a copy, so the project is left as it was.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"rocky/tools/api"
	"rocky/tools/bench"
)

const (
	token   = "bench"
	clients = 32
	reads   = 20_000
)

func main() {
	rocky := pflag.String("rocky", "bin/rocky", "the `program` to time")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Println("| Project | Work | Times | Median | p99 | Worst |\n|---|---|--:|--:|--:|--:|")
	for _, dir := range pflag.Args() {
		if err := measure(ctx, *rocky, dir); err != nil {
			fmt.Fprintln(os.Stderr, "servebench:", err)
			os.Exit(1)
		}
	}
}

type server struct {
	project, root, url string
	client             http.Client
}

func (s *server) report(work string, times bench.Times) { times.Print(s.project, work, 99) }

func measure(ctx context.Context, rocky, dir string) (err error) {
	s := &server{project: filepath.Base(dir), client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	if s.root, err = bench.CompiledCopy(ctx, rocky, dir); s.root != "" {
		defer os.RemoveAll(s.root) //nolint:errcheck // it is a copy
	}
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, rocky, "serve", "-c", s.root, "--port=0", "--ui", "--watch", "--token", token)
	out, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait()) }()
	line, _ := bufio.NewReader(out).ReadString('\n') // without it, the first request fails
	s.url = strings.TrimSpace(strings.TrimPrefix(line, "Listening on "))

	var outline api.Outline
	if err := s.get("dag/outline", &outline); err != nil {
		return err
	}
	models := slices.DeleteFunc(outline.Nodes, func(node api.OutlineNode) bool { return node.Kind != api.ModelNode })
	for _, read := range [][2]string{
		{"model", "models/%s"},
		{"lineage", "models/%s/lineage"},
		{"GraphQL, a model's columns", `graphql?query={model(name:"%s"){columns{name,dataType}}}`},
	} {
		if err := s.load(read[0], func() string { return fmt.Sprintf(read[1], url.PathEscape(models[rand.N(len(models))].Name)) }); err != nil {
			return err
		}
	}
	var page api.ModelPage
	if err := s.get("models/"+url.PathEscape(models[len(models)/2].Name), &page); err != nil {
		return err
	}
	return s.browse(ctx, &page)
}

// get reads a whole reply, and decodes it if there is somewhere to put it.
func (s *server) get(path string, into any) error {
	request, err := http.NewRequest(http.MethodGet, s.url+"/api/v1/"+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	switch {
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("GET %s: %s", path, response.Status)
	case into != nil:
		return json.NewDecoder(response.Body).Decode(into)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// load has each client ask again as soon as it has an answer.
func (s *server) load(work string, path func() string) error {
	times, errs := make([]bench.Times, clients), make([]error, clients)
	var running sync.WaitGroup
	for i := range clients {
		running.Go(func() {
			for len(times[i]) < reads/clients && errs[i] == nil {
				errs[i] = times[i].Add(func() error { return s.get(path(), nil) })
			}
		})
	}
	running.Wait()
	s.report(fmt.Sprintf("%s, %d clients", work, clients), slices.Concat(times...))
	time.Sleep(time.Second) // for the server's garbage collector
	return errors.Join(errs...)
}
