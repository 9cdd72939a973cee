// Package serve is `rocky serve`: the operations of package api over HTTP, the browser UI, and the scheduler.
//
// Reads come from a compile held in memory, and never wait for a job or for the next compile.
// Whatever writes to a warehouse is a job, in a process of its own.
package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"rocky/tools/api"
	"rocky/tools/jobs"
)

// The limits on a request.
const (
	maxBody       = 1 << 20
	headerTimeout = 10 * time.Second
	bodyTimeout   = 30 * time.Second
	replyTimeout  = 2 * time.Minute
	idleTimeout   = 2 * time.Minute
)

// Server is one that listens, and answers once [Server.Serve] is called.
type Server struct {
	config Config
	posture
	listener net.Listener

	project  *project
	jobs     *jobs.Runner
	events   *events
	stored   storedSettings
	routes   []route
	sessions sessions
}

// Listen binds the address, unless the config would expose the project. It reads no file.
func Listen(config Config) (*Server, error) {
	enforced, err := settle(&config)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(hostname(config.Host), strconv.Itoa(int(config.Port))))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --host or --port", err)
	}
	s := &Server{config: config, posture: enforced, listener: listener, events: newEvents()}
	s.sessions = newSessions(listener.Addr().String(), s.token)
	s.project = newProject(config.Project, s.compiled)
	s.jobs = &jobs.Runner{Folder: jobs.FolderOf(config.Project), Command: config.Command, Env: jobEnvironment(), Changed: func(job jobs.Job) { s.events.send("job", job.ID, job) }}
	s.routes = s.allRoutes()
	return s, nil
}

func (s *Server) allRoutes() []route {
	return slices.Concat(s.aboutRoutes(), s.projectRoutes(), s.historyRoutes(), s.jobRoutes(), s.graphQLRoutes(), s.scheduleRoutes(), s.governanceRoutes())
}

func jobEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == TokenVariable || name == ScopeVariable || name == SecretVariable
	})
}

// URL returns the address that it listens on.
func (s *Server) URL() string {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	return "http://" + net.JoinHostPort(hostname(s.config.Host), port)
}

// LoginURL returns the address that opens the UI. It holds the token.
func (s *Server) LoginURL() string { return s.URL() + "/login?t=" + url.QueryEscape(s.token) }

// GeneratedScope returns the scope of the token that the server made for itself, if it made one.
func (s *Server) GeneratedScope() (scope string, generated bool) {
	return s.scope, s.tokenName == generatedToken
}

func (s *Server) compiled(status Status, took time.Duration) {
	if s.events.send("compiled", "", status); status.Problem != "" {
		s.config.Log("error: %s", status.Problem)
	} else {
		s.config.Log("Compiled %d models in %dms: %d errors, %d warnings", status.Models, took.Milliseconds(), status.Errors, status.Warnings)
	}
}

// Serve answers until ctx ends, and then lets the jobs finish. Reads are answered until they have.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{Handler: s.handler(), ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, WriteTimeout: replyTimeout, IdleTimeout: idleTimeout}
	server.RegisterOnShutdown(s.events.close)
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stop := context.WithCancelCause(ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer stopReading()
	working.Go(func() { stop(server.Serve(s.listener)) })
	working.Go(func() { stop(s.project.keep(reading, s.config.Watch)) })
	if s.config.Scheduler {
		working.Go(func() { stop(s.runScheduler(ctx)) })
	}

	<-ctx.Done()
	s.jobs.Drain(s.config.Drain)
	closing, cancel := context.WithTimeout(reading, 2*time.Second)
	defer cancel()
	if server.Shutdown(closing) != nil {
		_ = server.Close() // it cuts off the clients that are left
	}
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// options returns the server's, for an operation of package api.
func (s *Server) options() api.Options { return s.config.Project }
