package serve

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"rocky/artifacts/diag"
	"rocky/tools/api"
	"rocky/tools/driver"
)

// Status says how the last compile went.
type Status struct {
	// Generation counts the compiles.
	Generation int `json:"generation"`
	Models     int `json:"models"`
	Errors     int `json:"errors"`
	Warnings   int `json:"warnings"`
	// Problem is why the project could not be read. Reads then come from the last compile, if there was one.
	Problem string `json:"problem,omitempty"`
}

// compile is the outcome of one. Its view is nil if there has been nothing but problems.
type compile struct {
	Status
	view    *api.View
	replies replies
}

// project keeps the latest compile.
type project struct {
	session  *driver.Session
	compiled func(Status, time.Duration)
	latest   atomic.Pointer[compile]
	ready    chan struct{} // closed once there is a latest
	requests chan recompile
}

type recompile struct {
	change driver.Change
	done   chan<- Status
}

func newProject(options api.Options, compiled func(Status, time.Duration)) *project {
	return &project{session: driver.NewSession(options), compiled: compiled, ready: make(chan struct{}), requests: make(chan recompile)}
}

// keep compiles at once, and again when asked to, until ctx ends or files cannot be watched.
func (p *project) keep(ctx context.Context, watch bool) error {
	failed := make(chan error, 1)
	if watch { // its first change is the start
		go func() { failed <- p.session.Watch(ctx, func(change driver.Change) { _, _ = p.recompile(ctx, change) }) }()
	} else {
		p.update(ctx, driver.Change{})
	}
	for {
		select {
		case request := <-p.requests:
			request.done <- p.update(ctx, request.change)
		case err := <-failed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

// recompile waits its turn. A caller that gives up does not stop the compile, which others will read.
func (p *project) recompile(ctx context.Context, change driver.Change) (Status, error) {
	done := make(chan Status, 1)
	select {
	case p.requests <- recompile{change, done}:
		return <-done, nil
	case <-ctx.Done():
		return Status{}, ctx.Err()
	}
}

func (p *project) update(ctx context.Context, change driver.Change) Status {
	started := time.Now()
	build, err := p.session.Update(ctx, change)
	next := &compile{Status: Status{Generation: 1}}
	if err != nil {
		next.Problem = err.Error()
	}
	if build != nil {
		next.view, next.Models = api.NewView(build), len(build.Models)
		next.Errors, next.Warnings = build.Diagnostics.Count(diag.Error), build.Diagnostics.Count(diag.Warning)
	}
	if last := p.latest.Load(); last != nil {
		next.Generation += last.Generation
	}
	if p.latest.Swap(next) == nil {
		close(p.ready)
	}
	if ctx.Err() == nil {
		p.compiled(next.Status, time.Since(started))
	}
	return next.Status
}

// firstCompileWait is how long a read waits for the first compile.
const firstCompileWait = 30 * time.Second

// current returns the latest compile, which may have no view.
func (p *project) current(ctx context.Context) (*compile, error) {
	if c := p.latest.Load(); c != nil {
		return c, nil
	}
	ctx, cancel := context.WithTimeout(ctx, firstCompileWait)
	defer cancel()
	select {
	case <-p.ready:
		return p.latest.Load(), nil
	case <-ctx.Done():
		return nil, notReady("")
	}
}

// readable returns the latest compile, if it has a view.
func (p *project) readable(ctx context.Context) (*compile, error) {
	c, err := p.current(ctx)
	if err == nil && c.view == nil {
		return nil, notReady(c.Problem)
	}
	return c, err
}

func notReady(problem string) error {
	return refuse(http.StatusServiceUnavailable, "engine_not_ready", cmp.Or(problem, "the first compile has not ended"), "fix what the message names and POST /api/v1/compile, or try again")
}
