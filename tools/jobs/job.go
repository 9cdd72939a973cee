// Package jobs runs `rocky run`, `plan` and `apply` in the background, each as a process of its own, and keeps
// their records. A job that fails, hangs or runs out of memory cannot take its server with it.
package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"rocky/artifacts"
)

// Format is the version of the records that this release writes.
const Format = 1

// Kind is the command that a job runs.
type Kind string

// The kinds.
const (
	Run   Kind = "run"
	Plan  Kind = "plan"
	Apply Kind = "apply"
)

// State is how far a job has come.
type State string

// The states.
const (
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
)

// Job is the record of one.
type Job struct {
	Format int `json:"format"`
	// ID sorts by the time of submission.
	ID    string `json:"job_id"`
	Kind  Kind   `json:"kind"`
	State State  `json:"state"`
	// Principal is who the caller said it was. It grants nothing.
	Principal string    `json:"principal,omitempty"`
	Submitted time.Time `json:"submitted_at"`
	Started   time.Time `json:"started_at"`
	Finished  time.Time `json:"finished_at,omitzero"`
	Cancelled bool      `json:"cancelled,omitempty"`
	Error     string    `json:"error,omitempty"`
	// RunID is set once a run has begun to write, and PlanID once a plan is stored or applied.
	RunID    string   `json:"run_id,omitempty"`
	PlanID   string   `json:"plan_id,omitempty"`
	Progress Progress `json:"progress"`
	// Result is what the command printed with --output json.
	Result json.RawMessage `json:"result,omitempty"`
}

// Progress counts models.
type Progress struct {
	Total  int `json:"total"`
	Built  int `json:"built"`
	Failed int `json:"failed"`
	// Last is the model that ended last.
	Last string `json:"last,omitempty"`
}

// ErrNoJob reports an ID that has no record.
var ErrNoJob = errors.New("there is no such job")

// kept is how many records stay.
const kept = 200

// records is a folder with, for each job, ID.json, its result in ID.result, and ID.lock while it runs.
type records string

func (r records) path(id, extension string) string { return filepath.Join(string(r), id+extension) }

func (r records) write(job Job) error {
	result := job.Result
	if job.Result = nil; result != nil {
		if err := os.WriteFile(r.path(job.ID, ".result"), result, 0o666); err != nil {
			return err
		}
	}
	return artifacts.Publish(r.path(job.ID, ".json"), func(to io.Writer) error { return json.NewEncoder(to).Encode(job) })
}

// read leaves out the result. A record that says running and whose lock is free outlived its server.
func (r records) read(id string) (job Job, err error) {
	if strings.ContainsAny(id, "/\\.\x00") {
		return job, ErrNoJob
	}
	lock := flock.New(r.path(id, ".lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close() //nolint:errcheck // it was only a probe
	free, lockErr := lock.TryRLock()
	text, err := os.ReadFile(r.path(id, ".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return job, ErrNoJob
	} else if err == nil {
		err = json.Unmarshal(text, &job)
	}
	switch {
	case err != nil:
		return job, fmt.Errorf("the record of %s cannot be read: %w", id, err)
	case job.Format > Format:
		return job, fmt.Errorf("the record of %s has format %d, and needs a newer rocky", id, job.Format)
	case job.State == Running && (free || lockErr != nil):
		job.State, job.Error = Failed, "interrupted by engine restart"
	}
	return job, nil
}

// ids returns the newest first.
func (r records) ids() (ids []string) {
	files, _ := os.ReadDir(string(r)) // with no folder there are none
	for _, file := range slices.Backward(files) {
		if id, isRecord := strings.CutSuffix(file.Name(), ".json"); isRecord {
			ids = append(ids, id)
		}
	}
	return ids
}

func (r records) trim() {
	ids := r.ids()
	for _, id := range ids[min(kept, len(ids)):] {
		if job, _ := r.read(id); job.State != Running {
			for _, extension := range []string{".result", ".lock", ".json"} {
				_ = os.Remove(r.path(id, extension)) // one that stays is trimmed next time
			}
		}
	}
}
