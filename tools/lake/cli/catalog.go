package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

// access is what a command may do to the catalog.
type access int

const (
	reading access = iota // whatever it writes to its transaction is thrown away
	writing
	creating
)

// How long and how often a command tries to get its commit in beside a server's.
const (
	commitPatience = 2 * time.Minute
	maxAttempts    = 50
)

func (g *globals) open(ctx context.Context, mode access, use func(*journal.Journal) error) error {
	if g.catalog == "" {
		return usage("give the catalog's path with --catalog or ROCKLAKE_CATALOG")
	}
	options := g.files.Options
	options.Create, options.ReadOnly = mode == creating, mode == reading
	s, err := store.Open(ctx, g.catalog, options)
	if err != nil {
		return err
	}
	percent := debug.SetGCPercent(-1) // nearly all that recovery allocates stays in use
	j, err := journal.Open(ctx, s)
	debug.SetGCPercent(percent)
	if err != nil {
		return err
	}
	if j.Head().Slot == 0 && mode != creating {
		err = fmt.Errorf("%w: there is none in %s", store.ErrMissing, g.catalog)
	} else {
		err = use(j)
	}
	return errors.Join(err, j.Close())
}

// transact does work, and unless it is only reading commits it. It starts again if another writer gets in the way.
func transact(ctx context.Context, j *journal.Journal, mode access, work func(*table.Tx) error) error {
	for attempt := 1; ; attempt++ {
		tx := j.Begin(ctx)
		err := work(tx)
		if err != nil || mode == reading {
			return err
		}
		patient, cancel := context.WithTimeout(ctx, commitPatience)
		err = j.Commit(patient, tx, nil)
		if cancel(); !pgerr.Retryable(err) {
			return err
		} else if attempt == maxAttempts {
			return fmt.Errorf("%w, and came first %d times: %w", journal.ErrFenced, attempt, err)
		}
	}
}

func (g *globals) inLake(work func(*ducklake.Lake) error) func(*table.Tx) error {
	return func(tx *table.Tx) error {
		lake, err := ducklake.Open(tx, g.schema)
		if err != nil {
			return err
		}
		if err := work(lake); err != nil {
			return err
		}
		return lake.Err()
	}
}

// withLake is one transaction on the lake. Work may run more than once if it is to be committed.
func (g *globals) withLake(command *cobra.Command, mode access, work func(*ducklake.Lake) error) error {
	return g.open(command.Context(), mode, func(j *journal.Journal) error {
		return transact(command.Context(), j, mode, g.inLake(work))
	})
}
