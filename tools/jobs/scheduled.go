package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"rocky/exec/schedule"
	"rocky/tools/api"
)

// FolderOf returns a [Runner.Folder] beside a project's run history.
func FolderOf(options api.Options) func() (string, error) {
	return func() (string, error) {
		root, err := options.Root()
		history := options.StateAt(root).File
		return strings.TrimSuffix(history, filepath.Ext(history)) + ".jobs", err
	}
}

// lockedAdvice is in every warehouse's error for a lock that another process holds.
const lockedAdvice = " run to end"

// Launch is a [schedule.Launcher] that runs a pipeline as a job.
func (r *Runner) Launch(launch schedule.Launch) (schedule.Ended, error) {
	job, err := r.Submit(Run, "scheduler", "--pipeline="+launch.Pipeline, "--idempotency-key="+launch.Key, "--trigger="+launch.Trigger)
	if _, busy := errors.AsType[BusyError](err); busy || errors.Is(err, ErrClosing) {
		return schedule.Ended{}, fmt.Errorf("%w: %w", schedule.ErrLater, err)
	} else if err != nil {
		return schedule.Ended{}, err
	}
	id := job.ID
	launch.Started(id)
	var late atomic.Bool
	if launch.Timeout > 0 {
		defer time.AfterFunc(launch.Timeout, func() {
			late.Store(true)
			_, _ = r.Cancel(id) // Wait reads the same record
		}).Stop()
	}
	if job, err = r.Wait(id); err != nil {
		return schedule.Ended{}, err
	}
	var result struct{ Status string }
	_ = json.Unmarshal(job.Result, &result) // a command that was killed printed none
	switch {
	case job.State == Succeeded:
		return schedule.Ended{Outcome: schedule.Success}, nil
	case late.Load():
		return schedule.Ended{Outcome: schedule.Failure, Error: fmt.Sprintf("it took longer than its timeout of %s", launch.Timeout)}, nil
	case r.isClosing(): // a service manager signals the job too, so it need not be marked as cancelled
		return schedule.Ended{}, fmt.Errorf("%w: a shutdown cut it short", schedule.ErrLater)
	case job.RunID == "" && strings.Contains(job.Error, lockedAdvice): // perhaps by the run that a dead scheduler left behind
		return schedule.Ended{}, fmt.Errorf("%w: %s", schedule.ErrLater, job.Error)
	case result.Status == api.PartialFailure:
		return schedule.Ended{Outcome: schedule.Partial, Error: job.Error}, nil
	}
	return schedule.Ended{Outcome: schedule.Failure, Error: job.Error, Cancelled: job.Cancelled}, nil
}

func (r *Runner) isClosing() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.closing
}
