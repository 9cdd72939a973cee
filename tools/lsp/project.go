package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime/debug"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rocky/artifacts/diag"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// How many models one compile checks for a changed parent's sake. The first bound keeps the edited file's
// findings quick, and the second is how long the next keystroke may have to wait.
const (
	followersAtOnce = 16
	followersLater  = 48
)

// project is one session, and what the editor has been told of it. The server's lock guards it.
type project struct {
	*server
	root    string
	session *driver.Session
	ctx     context.Context
	stop    context.CancelFunc
	wake    chan struct{}

	pending driver.Change
	// told counts the changes. Those after beforeTyping are all edits of the file typedIn.
	told, beforeTyping int
	typedIn            string
	latest             *state

	// Only the goroutine that compiles uses these.
	published map[string]diag.List
	shownFor  map[string]*buffer
}

// state is the outcome of one compile. It is immutable.
type state struct {
	build *driver.Build
	// buffers has those that it compiled, by project path.
	buffers map[string]*buffer
	// settled counts the changes whose every effect it has.
	settled  int
	replaced chan struct{}
}

func (s *server) startProject(root string) *project {
	options := s.options
	options.Place, options.Progress = workspace.Place{Dir: root, Config: s.config()}, nil
	if options.CacheDir != "" && !filepath.IsAbs(options.CacheDir) {
		options.CacheDir = filepath.Join(s.options.Dir, options.CacheDir)
	}
	p := &project{
		server: s, root: root, session: driver.NewSession(options), wake: make(chan struct{}, 1), told: 1, beforeTyping: 1,
		latest: &state{replaced: make(chan struct{})}, published: map[string]diag.List{},
	}
	p.ctx, p.stop = context.WithCancel(s.ctx)
	watching, begin := context.WithCancel(p.ctx)
	s.working.Go(func() {
		err := p.session.Watch(p.ctx, func(change driver.Change) {
			s.mu.Lock()
			defer s.mu.Unlock()
			p.tell("", change)
			begin()
		})
		if begin(); err != nil {
			s.show(protocol.MessageTypeWarning, fmt.Sprintf("changes made outside the editor will be missed: %v", err))
		}
	})
	s.working.Go(func() {
		<-watching.Done() // so that no change falls between the first compile and the watch
		p.run()
	})
	return p
}

func (p *project) pathOf(file string) string {
	relative, _ := filepath.Rel(p.root, file) // both are absolute
	return filepath.ToSlash(relative)
}

func (p *project) uriOf(path string, open map[string]*buffer) uri.URI {
	if b := open[path]; b != nil {
		return b.uri
	}
	if filepath.IsAbs(path) {
		return uri.File(path)
	}
	return uri.File(filepath.Join(p.root, path))
}

// tell records a change, and names the file if it is an edit of a buffer. The caller holds the lock.
func (p *project) tell(edited string, change driver.Change) {
	p.pending.Files, p.pending.Sources = append(p.pending.Files, change.Files...), p.pending.Sources || change.Sources
	if edited != p.typedIn {
		p.beforeTyping = p.told
	}
	if p.told, p.typedIn = p.told+1, edited; edited == "" {
		p.beforeTyping = p.told
	}
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *project) run() {
	defer p.publish(&state{}, nil)
	for followers := followersAtOnce; p.ctx.Err() == nil; {
		if p.compile(followers) {
			followers = followersLater
			if len(p.wake) > 0 {
				<-p.wake
				followers = followersAtOnce
			}
			continue
		}
		select {
		case <-p.wake:
			followers = followersAtOnce
		case <-p.ctx.Done():
		}
	}
}

// compile takes all the changes so far. It reports whether models are left to check.
func (p *project) compile(followers int) (behind bool) {
	p.mu.Lock()
	change, told, last := p.pending, p.told, p.latest
	next := &state{build: last.build, buffers: map[string]*buffer{}, settled: told, replaced: make(chan struct{})}
	p.pending, change.Overlay, change.Followers = driver.Change{}, workspace.Overlay{}, followers
	for _, b := range p.buffers {
		if b.project == p {
			next.buffers[b.path], change.Overlay[b.path] = b, b.overlay
		}
	}
	p.mu.Unlock()
	delete(change.Overlay, workspace.SeedFile) // it is run, so only once it is saved

	build, err := p.update(change)
	if build != nil {
		next.build, behind = build, build.Behind() && build != last.build
	}
	if behind {
		next.settled = last.settled
	}
	if p.ctx.Err() == nil {
		p.publish(next, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = next
	close(last.replaced)
	return behind
}

// update survives a panic outside any one model too.
func (p *project) update(change driver.Change) (build *driver.Build, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.log("compile: %v\n%s", cause, debug.Stack())
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return p.session.Update(p.ctx, change)
}

// await returns the first state that has so many changes.
func (p *project) await(ctx context.Context, changes int) (*state, error) {
	for {
		p.mu.Lock()
		latest := p.latest
		p.mu.Unlock()
		if latest.settled >= changes {
			return latest, nil
		}
		select {
		case <-latest.replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.ctx.Done():
			return nil, protocol.ErrContentModified
		}
	}
}
