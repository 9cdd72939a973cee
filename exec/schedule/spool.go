package schedule

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// deliveryMemory is how long a delivery's ID is known after its run was claimed.
	deliveryMemory = 24 * time.Hour
	maxPending     = 1000
)

// ErrSpoolFull refuses a demand.
var ErrSpoolFull = fmt.Errorf("%d webhooks are waiting already", maxPending)

// Demand is a webhook that was accepted. Its body is not kept.
type Demand struct {
	ID       string    `json:"id"`
	Pipeline string    `json:"pipeline"`
	Received time.Time `json:"received"`
	// Delivered is set if the sender gave it an ID.
	Delivered bool `json:"delivered,omitempty"`

	file string
}

// SpoolDir has a folder each for the demands that wait, those that were served, and those that cannot be read.
func (s Store) SpoolDir() string { return filepath.Join(s.Dir, "spool") }

func (s Store) pendingDir() string     { return filepath.Join(s.SpoolDir(), "pending") }
func (s Store) servedDir() string      { return filepath.Join(s.SpoolDir(), "served") }
func (s Store) quarantinedDir() string { return filepath.Join(s.SpoolDir(), "quarantined") }

// withSpool keeps a demand from moving between two looks for it.
func (s Store) withSpool(work func() error) error {
	if err := os.MkdirAll(s.servedDir(), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.SpoolDir(), "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(work(), lock.Close())
}

// Accept stores a demand, or else returns the one that it repeats: one with the same delivery ID,
// or where there is none, one with the same body that still waits.
func (s Store) Accept(pipeline, delivery string, body []byte, now time.Time) (demand Demand, repeated bool, err error) {
	name := fileName(pipeline, "delivery", delivery)
	if delivery == "" {
		name = fileName(pipeline, "body", string(body))
	}
	err = s.withSpool(func() error {
		pending, served := filepath.Join(s.pendingDir(), name), filepath.Join(s.servedDir(), name)
		if earlier, err := readFile[Demand](pending); err == nil {
			demand, repeated = earlier, true
			return nil
		}
		if earlier, err := readFile[Demand](served); err == nil && remembered(served, now) {
			demand, repeated = earlier, true
			return nil
		}
		if waiting, _ := filesIn(s.pendingDir()); len(waiting) >= maxPending { // the write says why a folder cannot be used
			return ErrSpoolFull
		}
		demand = Demand{ID: strings.ToLower(rand.Text()), Pipeline: pipeline, Received: now.UTC(), Delivered: delivery != ""}
		return writeFile(pending, demand)
	})
	return demand, repeated, err
}

func remembered(served string, now time.Time) bool {
	info, err := os.Stat(served)
	return err == nil && now.Sub(info.ModTime()) < deliveryMemory
}

// Pending returns the demands that wait, the oldest first, and the files among them that are damaged.
func (s Store) Pending() (demands []Demand, damaged []string, err error) {
	files, err := filesIn(s.pendingDir())
	for _, file := range files {
		switch demand, err := readFile[Demand](file); {
		case errors.Is(err, fs.ErrNotExist): // a tick has just served it
		case errors.Is(err, ErrDamaged), err == nil && (demand.ID == "" || demand.Pipeline == ""):
			damaged = append(damaged, file)
		case err != nil:
			return nil, nil, err
		default:
			demand.file = file
			demands = append(demands, demand)
		}
	}
	slices.SortStableFunc(demands, func(a, b Demand) int { return a.Received.Compare(b.Received) })
	return demands, damaged, err
}

// Quarantined returns the files that a tick could not read, and set aside.
func (s Store) Quarantined() ([]string, error) { return filesIn(s.quarantinedDir()) }

func (s Store) quarantine(file string) error {
	if err := os.MkdirAll(s.quarantinedDir(), 0o777); err != nil {
		return err
	}
	return os.Rename(file, filepath.Join(s.quarantinedDir(), filepath.Base(file)))
}

// retire takes demands out of the queue, and forgets the deliveries that are old enough.
func (s Store) retire(demands []Demand, now time.Time) error {
	if len(demands) == 0 {
		return nil
	}
	return s.withSpool(func() error {
		old, err := filesIn(s.servedDir())
		for _, file := range old {
			if !remembered(file, now) {
				err = errors.Join(err, os.Remove(file))
			}
		}
		for _, demand := range demands {
			if demand.Delivered {
				err = errors.Join(err, os.Chtimes(demand.file, now, now), os.Rename(demand.file, filepath.Join(s.servedDir(), filepath.Base(demand.file))))
			} else {
				err = errors.Join(err, os.Remove(demand.file))
			}
		}
		return err
	})
}
