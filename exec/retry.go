package exec

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"rocky/exec/adapter"
	"rocky/parse/config"
)

// Attempt is a try at a step that failed for a passing reason, and was followed by another.
type Attempt struct {
	Err               error
	Duration, Backoff time.Duration
}

// retrier holds one run's steps to the project's limits on trying again.
type retrier struct {
	config.Resilience

	mu sync.Mutex
	// spent counts the retries, and streak the steps in a row that gave up.
	spent, streak int
}

// allow says how long to wait before the next try of a step that has failed so many times.
func (r *retrier) allow(err error, failures int) (_ time.Duration, again bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch refused, ok := errors.AsType[*adapter.StatementError](err); {
	case err == nil:
		r.streak = 0
		return 0, false
	case !ok || !refused.Transient || !r.Enabled:
		return 0, false
	case failures > r.Retries || r.spent >= r.RetriesPerRun || r.Breaker > 0 && r.streak >= r.Breaker:
		r.streak++
		return 0, false
	}
	r.spent++
	wait := min(float64(r.InitialBackoffMS)*math.Pow(r.Multiplier, float64(failures-1)), float64(r.MaxBackoffMS))
	if r.Jitter {
		wait *= 0.75 + rand.Float64()/2
	}
	return time.Duration(wait * float64(time.Millisecond)), true
}

func sleep(ctx context.Context, wait time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}
