package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"rocky/parse/config"
)

// Format is the version of the entries that this release writes.
const Format = 1

// Kind says what an entry records.
type Kind string

// The kinds.
const (
	// Proposed is what awaits a plan that was just stored, and Decided is the answer to an attempt to write.
	Proposed Kind = "proposed"
	Decided  Kind = "decided"

	Approved Kind = "approved"
	Frozen   Kind = "frozen"
	Unfrozen Kind = "unfrozen"
	Verified Kind = "verified"
)

// Entry is one line of the ledger.
type Entry struct {
	Format int       `json:"format"`
	Kind   Kind      `json:"kind"`
	At     time.Time `json:"at"`
	// Principal is who acted, or who is frozen.
	Principal config.Principal  `json:"principal"`
	By        Identity          `json:"by"`
	Verb      config.Capability `json:"verb,omitempty"`
	// Plan is empty for a write that had no stored plan. A freeze has an ID of its own there.
	Plan      string     `json:"plan,omitempty"`
	Run       string     `json:"run,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
	Scope     string     `json:"scope,omitempty"`
	Reason    string     `json:"reason,omitempty"`
	// Checks are those that a verification looked for.
	Checks []string      `json:"checks,omitempty"`
	Failed []FailedCheck `json:"failed,omitempty"`
}

// FailedCheck is one that did not pass for a subject, or did not run.
type FailedCheck struct {
	Check   string  `json:"check"`
	Subject Subject `json:"subject"`
}

// Identity says who was at the machine. It attributes, and proves nothing.
type Identity struct {
	Name   string `json:"name,omitempty"`
	Email  string `json:"email"`
	Host   string `json:"host"`
	Source string `json:"source"`
}

// Ledger is a folder of two files that only grow. A write reads just the small one, of the acts that bind later writes.
type Ledger string

const (
	actsFile      = "acts.jsonl"
	decisionsFile = "decisions.jsonl"
)

// Append returns once an entry is on disk.
func (l Ledger) Append(entry Entry) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write the ledger: %w", err)
		}
	}()
	entry.Format, entry.At = Format, entry.At.UTC()
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(l), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(string(l), "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // the entry is on disk
	name := actsFile
	if entry.Kind == Proposed || entry.Kind == Decided {
		name = decisionsFile
	}
	file, err := os.OpenFile(filepath.Join(string(l), name), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(appendLine(file, line), file.Close())
}

// appendLine writes over what a crash left of a line. Nobody was told that it had been recorded.
func appendLine(file *os.File, line []byte) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	end := info.Size()
	for block := make([]byte, 4096); end > 0; {
		start := max(0, end-int64(len(block)))
		if _, err := file.ReadAt(block[:end-start], start); err != nil {
			return err
		}
		whole := bytes.LastIndexByte(block[:end-start], '\n') + 1
		if end = start + int64(whole); whole > 0 {
			break
		}
	}
	if err := file.Truncate(end); err != nil {
		return err
	}
	if _, err := file.WriteAt(append(line, '\n'), end); err != nil {
		return err
	}
	return file.Sync()
}

// Entries returns all of them, the oldest first.
func (l Ledger) Entries() ([]Entry, error) {
	decisions, err := l.read(decisionsFile)
	if err != nil {
		return nil, err
	}
	acts, err := l.read(actsFile)
	entries := append(decisions, acts...)
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return entries, err
}

// read fails on a damaged line, since that may have been a freeze.
func (l Ledger) read(name string) (entries []Entry, err error) {
	path := filepath.Join(string(l), name)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the ledger: %w", err)
	}
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var entry Entry
		switch err := json.Unmarshal(line, &entry); {
		case entry.Format > Format:
			return nil, fmt.Errorf("line %d of %s has format %d, and needs a newer rocky", len(entries)+1, path, entry.Format)
		case err != nil || entry.Format < 1:
			return nil, fmt.Errorf("line %d of %s is damaged; mend it or remove it", len(entries)+1, path)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
