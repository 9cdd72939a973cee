package lsp

import (
	"cmp"
	"context"
	"errors"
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
// findings quick, and the second is how much work a keystroke can interrupt and so waste.
const (
	followersAtOnce = 16
	followersLater  = 400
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
	// interrupt ends the compile that is under way, if it has no change of its own.
	interrupt context.CancelFunc

	// Only the goroutine that compiles uses these.
	published map[string]diag.List
	shownFor  map[string]*buffer
}

// state is the outcome of one compile. It is immutable.
type state struct {
	build   *driver.Build
	failure error
	// buffers has those that it compiled, by project path.
	buffers map[string]*buffer
	// told counts the changes that it has, and settled those whose every effect it has.
	told, settled int
	behind        bool
	replaced      chan struct{}
}

func (s *server) startProject(root string) *project {
	options := s.options
	options.Dir, options.Config, options.Progress = root, s.config(), nil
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
	if p.interrupt != nil {
		p.interrupt()
	}
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *project) run() {
	defer p.publishRest(&state{})
	for p.ctx.Err() == nil {
		select {
		case <-p.wake:
		default:
		}
		if s := p.compile(); !s.behind && p.ctx.Err() == nil {
			p.publishRest(s)
			select {
			case <-p.wake:
			case <-p.ctx.Done():
			}
		}
	}
}

// compile takes all the changes so far. With none, it goes on with the models that are left, until one comes.
func (p *project) compile() *state {
	ctx := p.ctx
	p.mu.Lock()
	change, last := p.pending, p.latest
	next := &state{buffers: map[string]*buffer{}, told: p.told, settled: p.told, replaced: make(chan struct{})}
	p.pending, change.Overlay, change.Followers = driver.Change{}, workspace.Overlay{}, followersAtOnce
	if p.told == last.told {
		ctx, p.interrupt = context.WithCancel(context.WithoutCancel(ctx))
		change.Followers = followersLater
	}
	for _, b := range p.buffers {
		if b.project == p {
			next.buffers[b.path], change.Overlay[b.path] = b, b.overlay
		}
	}
	p.mu.Unlock()
	delete(change.Overlay, workspace.SeedFile) // it is run, so only once it is saved

	next.build, next.failure = p.update(ctx, change)
	if errors.Is(next.failure, context.Canceled) {
		return last
	}
	if next.build = cmp.Or(next.build, last.build); next.build != last.build && next.build.Behind() {
		next.behind, next.settled = true, last.settled
	}
	p.publishEdited(next)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest, p.interrupt = next, nil
	close(last.replaced)
	return next
}

// update survives a panic outside any one model too.
func (p *project) update(ctx context.Context, change driver.Change) (build *driver.Build, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.log("compile: %v\n%s", cause, debug.Stack())
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return p.session.Update(ctx, change)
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
