package process

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"rocky/exec/adapter"
)

const (
	// answerPatience is how long a child has for what takes no work, unless timeout_secs is set.
	answerPatience = 30 * time.Second
	// callPatience is the same for a statement, where the child cannot be asked meanwhile whether it lives.
	callPatience = time.Hour
)

// child is a running adapter.
type child struct {
	name     string
	command  *exec.Cmd
	manifest adapter.Manifest
	// patience is from timeout_secs, or 0.
	patience time.Duration
	requests chan []byte
	// turn has room for one call, where the child takes no more at once.
	turn chan struct{}

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan response
	// life ends with the reason why the child is of no more use.
	life context.Context //nolint:containedctx // it is the process's lifetime, not a call's
	end  context.CancelCauseFunc
	gone chan struct{}
}

func start(ctx context.Context, path string, settings adapter.Config) (*child, error) {
	c := &child{name: filepath.Base(path), requests: make(chan []byte), turn: make(chan struct{}, 1), waiting: map[uint64]chan response{}, gone: make(chan struct{})}
	if settings["timeout_secs"] != nil {
		c.patience = settings.Timeout()
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.command = exec.CommandContext(c.life, path)
	c.command.Stderr, c.command.WaitDelay = os.Stderr, time.Second
	stdin, err := c.command.StdinPipe()
	stdout, to := io.Pipe()
	if c.command.Stdout = to; err == nil {
		err = c.command.Start()
	}
	if err != nil {
		c.end(err)
		return nil, fmt.Errorf("starting %s: %w", c.name, err)
	}
	go c.write(stdin)
	go c.read(stdout)
	go func() {
		_ = c.command.Wait() // its state says how it ended
		to.CloseWithError(fmt.Errorf("ended with %s", c.command.ProcessState))
		close(c.gone)
	}()
	answer, err := c.call(ctx, "initialize", params{Config: settings})
	if err != nil {
		c.stop(err)
		return nil, err
	}
	c.manifest = *answer.Manifest
	return c, nil
}

func (c *child) stop(cause error) {
	c.end(cause)
	<-c.gone
}

func (c *child) fail(format string, args ...any) {
	c.end(fmt.Errorf("the adapter "+c.name+" "+format, args...))
}

func (c *child) write(stdin io.WriteCloser) {
	for {
		select {
		case line := <-c.requests:
			_, _ = stdin.Write(line) // a child that does not read does not answer either
		case <-c.life.Done():
			return
		}
	}
}

func (c *child) read(stdout io.ReadCloser) {
	defer stdout.Close() //nolint:errcheck // it is a pipe in memory
	lines := bufio.NewScanner(stdout)
	for lines.Buffer(nil, longestLine); lines.Scan(); {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		var answer response
		if len(line) == 0 {
			continue
		} else if json.Unmarshal(line, &answer) != nil || answer.Result == nil && answer.Error == nil {
			c.fail("printed %.100q, which is no JSON-RPC response; its own messages belong on stderr", line)
			return
		}
		c.mu.Lock()
		caller := c.waiting[answer.ID]
		delete(c.waiting, answer.ID)
		c.mu.Unlock()
		if caller == nil {
			c.fail("answered the request %d, which is not under way", answer.ID)
			return
		}
		caller <- answer
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		c.fail("printed a line of more than %d MiB", longestLine>>20)
	}
	c.fail("%v", lines.Err())
}

// send does not wait for the child to read, so that one which hangs is noticed.
func (c *child) send(method string, p params) (uint64, <-chan response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	answer := make(chan response, 1)
	c.waiting[c.lastID] = answer
	line, err := json.Marshal(request{"2.0", c.lastID, method, p})
	if err != nil {
		c.fail("has a setting that JSON cannot hold")
	}
	go func() {
		select {
		case c.requests <- append(line, '\n'):
		case <-c.life.Done():
		}
	}()
	return c.lastID, answer
}

// call waits for an answer. A statement may take any time if the child answers a ping meanwhile.
func (c *child) call(ctx context.Context, method string, p params) (result, error) {
	can := c.manifest.Capabilities
	if !can.ConcurrentCalls {
		c.turn <- struct{}{}
		defer func() { <-c.turn }()
	}
	if err := cmp.Or(ctx.Err(), context.Cause(c.life)); err != nil {
		return result{}, err
	}
	patience := cmp.Or(c.patience, answerPatience)
	if method != "initialize" && method != "shutdown" && !can.ConcurrentCalls {
		patience = cmp.Or(c.patience, callPatience)
	}
	id, answered := c.send(method, p)
	interrupted, mayPing := ctx.Done(), can.ConcurrentCalls && method != "shutdown"
	for pinged := (<-chan response)(nil); ; {
		select {
		case answer := <-answered:
			return c.open(method, answer, ctx.Err())
		case <-c.life.Done():
			if len(answered) == 0 {
				return result{}, cmp.Or(ctx.Err(), fmt.Errorf("%w, during %s", context.Cause(c.life), method))
			}
		case <-interrupted:
			if interrupted, mayPing, patience = nil, false, answerPatience; can.Cancel {
				c.send("cancel", params{Call: id})
			} else {
				c.fail("was stopped, as it cannot cancel a statement")
			}
		case <-pinged:
			pinged = nil
		case <-time.After(patience):
			if !mayPing || pinged != nil {
				c.fail("gave no answer in %s (timeout_secs sets how long it has)", patience)
			}
			_, pinged = c.send("ping", params{})
		}
	}
}

func (c *child) open(method string, answer response, interrupted error) (result, error) {
	if answer.Error != nil {
		return result{}, cmp.Or(interrupted, answer.Error.err())
	}
	r, err := decodeResult(method, answer.Result)
	if err != nil {
		return r, fmt.Errorf("the answer of the adapter %s to %s makes no sense: %w", c.name, method, err)
	}
	return r, nil
}
