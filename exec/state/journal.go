package state

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Journal is the record of a run under way: a line with all that it means to do, then one for each model as it ends.
// The run holds a lock beside it, so a journal with no lock is that of a run that was killed.
type Journal struct {
	store Store
	run   *Run
	lock  *flock.Flock

	mu   sync.Mutex
	file *os.File
	err  error
}

func (s Store) journalPath(id string) string { return filepath.Join(s.File+".running", id+".jsonl") }

// Begin starts a run's record. A failure stops nothing, and shows at [Journal.End].
func (s Store) Begin(run *Run) *Journal {
	path := s.journalPath(run.ID)
	j := &Journal{store: s, run: run, lock: flock.New(path + ".lock")}
	run.Format = FormatVersion
	if j.err = os.MkdirAll(filepath.Dir(path), 0o777); j.err == nil {
		j.err = j.lock.Lock()
	}
	if j.err == nil {
		j.file, j.err = os.Create(path)
	}
	j.write(run)
	return j
}

// Set records how the run's nth model ended. It is safe for concurrent use.
func (j *Journal) Set(n int, model Model) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.run.Models[n] = model
	j.write(entry{n, model})
}

type entry struct {
	N     int   `json:"n"`
	Model Model `json:"model"`
}

func (j *Journal) write(line any) {
	if j.err == nil {
		j.err = json.NewEncoder(j.file).Encode(line)
	}
}

// End moves the run into the history, with any that were killed before it.
func (j *Journal) End() error {
	_ = j.file.Close() // the history takes its place
	if j.store.Snapshot != nil {
		j.run.Snapshot = j.store.Snapshot()
	}
	err := j.store.settle(j.run)
	err = errors.Join(err, j.lock.Close())
	for _, run := range j.store.journaled() {
		if run.Status != Running && err == nil {
			err = j.store.settle(&run)
		}
	}
	return err
}

func (s Store) settle(run *Run) error {
	err := s.put(runsBucket, run.ID, run)
	if path := s.journalPath(run.ID); err == nil || errors.Is(err, ErrUnsent) {
		_, _ = os.Remove(path), os.Remove(path+".lock") // one that stays is settled again
	}
	return err
}

// journaled reads each journal as far as it is whole.
func (s Store) journaled() (runs []Run) {
	files, _ := os.ReadDir(filepath.Dir(s.journalPath(""))) // with no folder there are none
	for _, file := range files {
		if run, whole := readJournal(filepath.Join(s.File+".running", file.Name())); whole {
			runs = append(runs, run)
		}
	}
	return runs
}

func readJournal(path string) (run Run, whole bool) {
	file, err := os.Open(path)
	if err != nil {
		return run, false
	}
	defer file.Close() //nolint:errcheck // it is only read
	lines := json.NewDecoder(file)
	if lines.Decode(&run) != nil {
		return run, false
	}
	run.Finished = run.Started
	for e := (entry{}); lines.Decode(&e) == nil && e.N >= 0 && e.N < len(run.Models); e = (entry{}) {
		run.Models[e.N], run.Finished = e.Model, run.Started.Add(time.Duration(e.Model.OffsetMS+e.Model.DurationMS)*time.Millisecond)
	}
	lock := flock.New(path+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close() //nolint:errcheck // it was only a probe
	if free, err := lock.TryRLock(); !free && err == nil {
		run.Status = Running
		return run, true
	}
	if run.Status, run.Interrupted = Failure, true; slices.ContainsFunc(run.Models, func(m Model) bool { return m.Status == "built" }) {
		run.Status = PartialFailure
	}
	return run, true
}
