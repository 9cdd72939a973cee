package serve

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// events tells listeners of compiles and jobs. A slow listener gets only the latest news of each subject.
type events struct {
	mu        sync.Mutex
	listeners map[*listener]bool
	closed    chan struct{}
}

type listener struct {
	pending []event
	wake    chan struct{}
}

type event struct {
	name, subject string
	data          any
}

const (
	// eventPause gathers the steps of a fast run into few events.
	eventPause = 50 * time.Millisecond
	heartbeat  = 20 * time.Second
)

func newEvents() *events {
	return &events{listeners: map[*listener]bool{}, closed: make(chan struct{})}
}

func (e *events) close() { close(e.closed) }

func (e *events) send(name, subject string, data any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for l := range e.listeners {
		l.pending = slices.DeleteFunc(l.pending, func(old event) bool { return old.name == name && old.subject == subject })
		l.pending = append(l.pending, event{name, subject, data})
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// take returns what a listener has not had, and keeps it listening or not.
func (e *events) take(l *listener, stays bool) (pending []event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.listeners[l] = true; !stays {
		delete(e.listeners, l)
	}
	pending, l.pending = l.pending, nil
	return pending
}

// ServeHTTP streams server-sent events.
func (e *events) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l, stream := &listener{wake: make(chan struct{}, 1)}, http.NewResponseController(w)
	defer e.take(l, false)
	w.Header().Set("Content-Type", "text/event-stream")
	_ = stream.SetReadDeadline(time.Time{}) // a connection that has ended fails the flush too
	for r.Method != http.MethodHead {
		_ = stream.SetWriteDeadline(time.Now().Add(replyTimeout))
		pending := e.take(l, true)
		for _, next := range pending {
			data, _ := encode(next.data) // a status and a job always encode
			fmt.Fprintf(w, "event: %s\ndata: %s\n", next.name, data)
		}
		if fmt.Fprint(w, ":\n\n"); stream.Flush() != nil {
			return
		}
		if pending != nil {
			time.Sleep(eventPause)
		}
		select {
		case <-l.wake:
		case <-time.After(heartbeat):
		case <-e.closed:
			return
		case <-r.Context().Done():
			return
		}
	}
}
