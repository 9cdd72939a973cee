package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// maxPlans is how many plan jobs may run at once.
const maxPlans = 4

// Runner starts jobs: one that writes at a time, and a few plans beside it.
type Runner struct {
	// Folder returns the one that holds the records.
	Folder func() (string, error)
	// Command returns the program and the first arguments for a kind of job.
	Command func(Kind) []string
	// Env is the environment of each job.
	Env []string
	// Changed is told of each start, step and end, without the result. It must not block, nor call the runner.
	Changed func(Job)

	mu      sync.Mutex
	active  map[string]*process
	closing bool
}

// BusyError refuses a job that writes while another does.
type BusyError struct{ Running string }

func (e BusyError) Error() string { return "the job " + e.Running + " is writing to the warehouse" }

// The other refusals.
var (
	ErrTooMany = fmt.Errorf("%d plans are being made already", maxPlans)
	ErrClosing = errors.New("the server is shutting down")
)

func (r *Runner) records() (records, error) {
	folder, err := r.Folder()
	return records(folder), err
}

// Submit starts a job with some more arguments. Its record is stored before it starts.
func (r *Runner) Submit(kind Kind, principal string, args ...string) (Job, error) {
	store, err := r.records()
	if err != nil {
		return Job{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.admit(kind); err != nil {
		return Job{}, err
	}
	now := time.Now().UTC()
	id := fmt.Sprintf("job-%s%03d-%s", now.Format("20060102-150405-"), now.Nanosecond()/1e6, strings.ToLower(rand.Text()[:6]))
	job := Job{Format: Format, ID: id, Kind: kind, State: Running, Principal: principal, Submitted: now, Started: now}
	lock := flock.New(store.path(id, ".lock"))
	if err = os.MkdirAll(string(store), 0o777); err == nil {
		err = lock.Lock()
	}
	if err == nil {
		err = store.write(job)
	}
	if err != nil {
		return Job{}, errors.Join(fmt.Errorf("cannot record the job: %w", err), lock.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{runner: r, store: store, lock: lock, job: job, cancel: cancel, ended: make(chan struct{})}
	if r.active == nil {
		r.active = map[string]*process{}
	}
	r.active[id] = p
	r.Changed(job)
	go p.run(ctx, append(r.Command(kind), args...))
	return job, nil
}

func (r *Runner) admit(kind Kind) error {
	plans := 0
	for id, other := range r.active {
		if other.job.Kind == Plan {
			plans++
		} else if kind != Plan {
			return BusyError{id}
		}
	}
	switch {
	case r.closing:
		return ErrClosing
	case kind == Plan && plans >= maxPlans:
		return ErrTooMany
	}
	return nil
}

// running returns a job of this runner that has not ended, or nil.
func (r *Runner) running(id string) (*process, Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p := r.active[id]; p != nil {
		return p, p.job
	}
	return nil, Job{}
}

// Get returns a job, with its result if it has ended.
func (r *Runner) Get(id string) (Job, error) {
	if p, job := r.running(id); p != nil {
		return job, nil
	}
	store, err := r.records()
	if err != nil {
		return Job{}, err
	}
	job, err := store.read(id)
	if err == nil && !job.Finished.IsZero() {
		job.Result, _ = os.ReadFile(store.path(id, ".result")) // a command that was killed printed none
	}
	return job, err
}

// List returns the newest first, without their results. It leaves out a record that cannot be read.
func (r *Runner) List() ([]Job, error) {
	store, err := r.records()
	if err != nil {
		return nil, err
	}
	jobs := []Job{}
	for _, id := range store.ids() {
		if p, job := r.running(id); p != nil {
			jobs = append(jobs, job)
		} else if job, err := store.read(id); err == nil {
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

// Cancel interrupts a job, as Ctrl-C would. It does nothing to one that has ended.
func (r *Runner) Cancel(id string) (Job, error) {
	if p, _ := r.running(id); p != nil {
		p.cancel()
	}
	return r.Get(id)
}

// Wait returns a job once it has ended.
func (r *Runner) Wait(id string) (Job, error) {
	if p, _ := r.running(id); p != nil {
		<-p.ended
	}
	return r.Get(id)
}

// Drain refuses new jobs, and returns once the others have ended. It cancels those that outlast the grace.
func (r *Runner) Drain(grace time.Duration) {
	r.mu.Lock()
	r.closing = true
	var waiting sync.WaitGroup
	for _, p := range r.active {
		waiting.Go(func() {
			defer time.AfterFunc(grace, p.cancel).Stop()
			<-p.ended
		})
	}
	r.mu.Unlock()
	waiting.Wait()
}
