package adapter

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// Transport signs requests, and eases off a server that says it is busy. The zero value is ready to use.
//
// It sends a request again only after 429 or 503, which say that it was not carried out. A GET is also sent again after 502 and 504.
type Transport struct {
	Auth Auth
	// Backoff is the first wait where the server names none. It doubles each time. The default is a second.
	Backoff  time.Duration
	Throttle Throttle
	Breaker  Breaker
}

const (
	mostTries   = 6
	longestWait = 2 * time.Minute
)

// Client returns one that uses the transport. It follows no redirect, which would take the credentials elsewhere.
func (t *Transport) Client() *http.Client {
	return &http.Client{Transport: t, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.Breaker.Allow(time.Now()); err != nil {
		return nil, err
	}
	ctx := request.Context()
	for try := 1; ; try++ {
		response, err := t.send(request, try)
		again := err == nil && (isBusy(response) || request.Method == http.MethodGet && (response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusGatewayTimeout))
		if !again || try == mostTries || request.Body != nil && request.GetBody == nil {
			t.Breaker.Record(again || err != nil && ctx.Err() == nil, time.Now())
			return response, err
		}
		wait := time.Duration(float64(cmp.Or(t.Backoff, time.Second)<<(try-1)) * (0.75 + rand.Float64()/2))
		if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
			wait = time.Duration(seconds) * time.Second
		}
		if wait > longestWait {
			return response, nil
		}
		_ = response.Body.Close() // only its status counts
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func isBusy(response *http.Response) bool {
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable
}

func (t *Transport) send(request *http.Request, try int) (response *http.Response, err error) {
	request = request.Clone(request.Context())
	if try > 1 && request.Body != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if t.Auth != nil {
		headers, err := t.Auth()
		if err != nil {
			return nil, err
		}
		maps.Copy(request.Header, headers)
	}
	if err := t.Throttle.Enter(request.Context()); err != nil {
		return nil, err
	}
	response, err = http.DefaultTransport.RoundTrip(request)
	t.Throttle.Leave(err == nil && isBusy(response))
	return response, err
}

// Throttle bounds the calls under way. The bound halves when the server is busy, and grows by one after as many calls as it allows.
type Throttle struct {
	mu      sync.Mutex
	running int
	limit   float64
	freed   chan struct{}
}

const mostCalls = 64

// Enter waits for a turn, which [Throttle.Leave] ends.
func (t *Throttle) Enter(ctx context.Context) error {
	for {
		t.mu.Lock()
		if t.limit = cmp.Or(t.limit, mostCalls); t.running < int(t.limit) {
			t.running++
			t.mu.Unlock()
			return nil
		}
		if t.freed == nil {
			t.freed = make(chan struct{})
		}
		freed := t.freed
		t.mu.Unlock()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-freed:
		}
	}
}

// Leave ends a turn.
func (t *Throttle) Leave(busy bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.limit = min(mostCalls, t.limit+1/t.limit); busy {
		t.limit = max(1, min(t.limit, float64(t.running))/2)
	}
	if t.running--; t.freed != nil {
		close(t.freed)
		t.freed = nil
	}
}

// Breaker refuses calls for half a minute after five in a row have failed. Then it lets them try again.
type Breaker struct {
	mu       sync.Mutex
	failures int
	until    time.Time
}

// ErrCircuitOpen is what a [Breaker] refuses a call with.
var ErrCircuitOpen = errors.New("the server has failed five requests in a row, so none is sent for half a minute")

// Allow is asked before a call.
func (b *Breaker) Allow(now time.Time) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.Before(b.until) {
		return ErrCircuitOpen
	}
	return nil
}

// Record is told how a call ended.
func (b *Breaker) Record(failed bool, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failures++; !failed {
		b.failures = 0
	} else if b.failures >= 5 {
		b.until = now.Add(30 * time.Second)
	}
}
