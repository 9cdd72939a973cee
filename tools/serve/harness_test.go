//go:build unix

package serve_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"rocky/tools/cli"
	"rocky/tools/jobs"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rocky": func() { os.Exit(cli.Main()) }})
}

// patience ends a test that waits for what never comes.
const patience = 2 * time.Minute

// project is a copy of testdata/shop.txtar.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T, env ...string) *project {
	p := &project{t, filepath.Join(t.TempDir(), "shop"), env}
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	p.check(err)
	for _, file := range archive.Files {
		p.write(file.Name, string(file.Data))
	}
	return p
}

func (p *project) check(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, text string) {
	path := filepath.Join(p.dir, name)
	p.check(os.MkdirAll(filepath.Dir(path), 0o777))
	p.check(os.WriteFile(path, []byte(text), 0o666))
}

// add appends to a file.
func (p *project) add(name, text string) {
	before, err := os.ReadFile(filepath.Join(p.dir, name))
	p.check(err)
	p.write(name, string(before)+text)
}

func (p *project) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	p.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "rocky", args...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
	return cmd
}

// rocky returns what a command prints, however it ends.
func (p *project) rocky(args ...string) string {
	printed, _ := p.command(args...).Output()
	return string(printed)
}

// server is a real `rocky serve`, on a free port.
type server struct {
	*project
	cmd        *exec.Cmd
	url, login string
	// token is sent with each request, if it is set.
	token  string
	stderr strings.Builder
}

func (p *project) serve(args ...string) *server {
	s := &server{project: p, cmd: p.command(append([]string{"serve", "--port=0"}, args...)...)}
	s.cmd.Stderr = &s.stderr
	stdout, err := s.cmd.StdoutPipe()
	p.check(err)
	p.check(s.cmd.Start())
	p.Cleanup(s.stop)
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	address, listens := strings.CutPrefix(lines.Text(), "Listening on ")
	if !listens {
		s.stop()
		p.FailNow()
	}
	if s.url = strings.Replace(address, "0.0.0.0", "127.0.0.1", 1); strings.Contains(strings.Join(args, " "), "--ui") && lines.Scan() {
		s.login = strings.TrimPrefix(lines.Text(), "Rocky UI: ")
		_, s.token, _ = strings.Cut(s.login, "?t=")
	}
	return s
}

// stop fails the test unless the server ends well, as it does not after a data race.
func (s *server) stop() {
	if s.cmd.ProcessState != nil {
		return
	}
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // Wait tells if it had ended
	if err := s.cmd.Wait(); err != nil {
		s.Errorf("the server: %v\n%s", err, &s.stderr)
	}
}

type reply struct {
	*http.Response
	s    *server
	body string
}

// call takes "METHOD /path", a body, and headers as "Name: value". A path with no leading / is under /api/v1.
func (s *server) call(line, body string, headers ...string) reply {
	s.Helper()
	method, path, _ := strings.Cut(line, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	s.check(err)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	s.check(err)
	defer response.Body.Close() //nolint:errcheck // it is only read
	text, err := io.ReadAll(response.Body)
	s.check(err)
	return reply{response, s, string(text)}
}

func (s *server) get(path string, headers ...string) reply {
	s.Helper()
	return s.call("GET "+path, "", headers...)
}

// is checks the status, and that the body holds each part.
func (r reply) is(status int, parts ...string) reply {
	r.s.Helper()
	for _, part := range append(parts, "") {
		if r.StatusCode != status || !strings.Contains(r.body, part) {
			r.s.Fatalf("%s %s: %d %.2000s\nwant %d %s", r.Request.Method, r.Request.URL.Path, r.StatusCode, r.body, status, part)
		}
	}
	return r
}

// refuses checks the status and the envelope's code.
func (r reply) refuses(status int, code string) reply {
	r.s.Helper()
	return r.is(status, `{"code":"`+code+`","message":"`)
}

// has checks a header. An empty value is none.
func (r reply) has(header, value string) reply {
	if r.s.Helper(); r.Header.Get(header) != value {
		r.s.Errorf("%s %s: %s is %q, want %q", r.Request.Method, r.Request.URL.Path, header, r.Header.Get(header), value)
	}
	return r
}

func (r reply) job() (job jobs.Job) {
	r.s.Helper()
	r.s.check(json.Unmarshal([]byte(r.body), &job))
	return job
}

// await asks until a reply holds a part.
func (s *server) await(path, part string) reply {
	s.Helper()
	for deadline := time.Now().Add(patience / 2); ; time.Sleep(20 * time.Millisecond) {
		if r := s.get(path); strings.Contains(r.body, part) || time.Now().After(deadline) {
			return r.is(r.StatusCode, part)
		}
	}
}

// finish submits a job, and returns it once it has ended.
func (s *server) finish(kind, body string) jobs.Job {
	s.Helper()
	return s.await("jobs/"+s.call("POST jobs/"+kind, body).is(202).job().ID, `"finished_at"`).job()
}
