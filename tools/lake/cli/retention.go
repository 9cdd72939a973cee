package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/user"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"rocky/tools/lake/ducklake"
	"rocky/tools/lake/journal"
)

func heading(w io.Writer, title string) {
	fmt.Fprintf(w, "%s\n%s\n", title, strings.Repeat("=", len(title)))
}

func dated(s ducklake.Snapshot) string {
	if s.Time.IsZero() {
		return fmt.Sprint(s.ID)
	}
	return fmt.Sprintf("%d (%s)", s.ID, s.Time.Format(time.RFC3339))
}

func horizon(s ducklake.Snapshot) string {
	if s.ID == 0 {
		return "snapshot 0 (no retention set)"
	}
	return "snapshot " + dated(s)
}

func bytes(n int64) string { return humanize.Bytes(uint64(n)) }

func (g *globals) gc() *cobra.Command {
	var days, snapshots, from int64
	run := func(command *cobra.Command, mode access) error {
		given := command.Flags().Changed
		if !slices.ContainsFunc(rivals[0], given) {
			return usage("give one of --retain-days, --retain-snapshots and --retain-from")
		} else if given("retain-snapshots") && snapshots < 1 {
			return usage("--retain-snapshots must be at least 1")
		}
		var c ducklake.Collection
		var freed ducklake.Excision
		err := g.withLake(command, mode, func(lake *ducklake.Lake) (err error) {
			if given("retain-days") {
				from = lake.RetainDays(days)
			} else if given("retain-snapshots") {
				from = lake.RetainSnapshots(snapshots)
			}
			if c, err = lake.Collect(from); err == nil && mode == reading {
				freed, err = lake.Excise("")
			}
			return err
		})
		if err != nil {
			return err
		}
		w := command.OutOrStdout()
		if mode == writing {
			fmt.Fprintf(w, "Retain-from: %s\nSnapshots made inaccessible: %d\nSnapshots kept by checkpoints: %d\n", horizon(c.After), c.Hidden, c.Pinned)
			return nil
		}
		heading(w, "GC Plan")
		fmt.Fprintf(w, "Current retain-from:     %s\nCurrent latest snapshot: snapshot %d\nProposed retain-from:    %s\n\n", horizon(c.Before), c.Latest.ID, horizon(c.After))
		fmt.Fprintf(w, "Snapshots that would become inaccessible: %d\nSnapshots kept by checkpoints: %d\n", c.Hidden, c.Pinned)
		fmt.Fprintf(w, "Estimated storage freed by subsequent excision: %s\n\nNo changes made. Run 'gc apply' to proceed.\n", bytes(freed.Bytes+freed.FileBytes))
		return nil
	}
	command := group("gc", "Make old snapshots inaccessible, without deleting data",
		leaf("plan", "Show what apply would do", func(command *cobra.Command) error { return run(command, reading) }),
		leaf("apply", "Advance the retain-from horizon, for good", func(command *cobra.Command) error { return run(command, writing) }))
	flags := command.PersistentFlags()
	flags.Int64Var(&days, "retain-days", 0, "keep what is needed to travel back `N` days")
	flags.Int64Var(&snapshots, "retain-snapshots", 0, "keep the last `N` snapshots")
	flags.Int64Var(&from, "retain-from", 0, "keep the snapshots from this `ID` on")
	return command
}

func (g *globals) excise() *cobra.Command {
	var yes, dryRun bool
	run := func(command *cobra.Command, mode access) error {
		ctx, w := command.Context(), command.OutOrStdout()
		return g.open(ctx, mode, func(j *journal.Journal) error {
			var plan, done ducklake.Excision
			err := transact(ctx, j, reading, g.inLake(func(lake *ducklake.Lake) (err error) {
				plan, err = lake.Excise("")
				return err
			}))
			if err != nil {
				return err
			}
			if printExcision(w, plan); mode == reading {
				fmt.Fprintln(w, "Run 'excise apply' to proceed. This operation is irreversible.")
				return nil
			} else if !yes && !confirm(command) {
				return errors.New("nothing was excised; answer yes, or give --yes")
			}
			err = transact(ctx, j, writing, g.inLake(func(lake *ducklake.Lake) (err error) {
				if done, err = lake.Excise(whoAmI()); done.RetainFrom != plan.RetainFrom {
					return errors.New("nothing was excised: retain-from has moved since the plan")
				}
				return err
			}))
			if err != nil {
				return err
			}
			// This runs even if no row was left, to finish a run that was interrupted here.
			if err := j.Purge(ctx); err != nil {
				return fmt.Errorf("the rows are deleted, but the log still holds them; run 'excise apply' again: %w", err)
			}
			fmt.Fprintf(w, "Excised %s rows, and scheduled %s files for ducklake_cleanup_old_files.\n", humanize.Comma(done.Rows), humanize.Comma(done.Files))
			return nil
		})
	}
	command := group("excise", "Delete for good the entries that no retained snapshot can see",
		leaf("plan", "Show what apply would delete", func(command *cobra.Command) error { return run(command, reading) }),
		leaf("apply", "Delete them, and erase them from the storage", func(command *cobra.Command) error {
			if dryRun {
				return run(command, reading)
			}
			return run(command, writing)
		}))
	needsChild := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if dryRun {
			return run(command, reading)
		}
		return needsChild(command, args)
	}
	command.PersistentFlags().BoolVar(&yes, "yes", false, "do not ask")
	command.PersistentFlags().BoolVar(&dryRun, "dry-run", false, "deprecated: the same as 'excise plan'")
	return command
}

func printExcision(w io.Writer, e ducklake.Excision) {
	heading(w, "Excision Plan")
	fmt.Fprintf(w, "Retain-from: snapshot %d\nEligible for excision: %s rows across %d catalog tables\n", e.RetainFrom, humanize.Comma(e.Rows), len(e.Tables))
	fmt.Fprintf(w, "Estimated storage reduction: %s of catalog, and %s in %s files that will be scheduled for deletion\n\n", bytes(e.Bytes), bytes(e.FileBytes), humanize.Comma(e.Files))
	if e.Rows == 0 {
		return
	}
	fmt.Fprintln(w, "Tables with eligible rows:")
	aligned := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	for _, name := range slices.Sorted(maps.Keys(e.Tables)) {
		fmt.Fprintf(aligned, "  %s:\t%s rows\n", name, humanize.Comma(e.Tables[name]))
	}
	_ = aligned.Flush()
	fmt.Fprint(w, "\nAudit entry will be written to rocklake_excised.\n\n")
}

func confirm(command *cobra.Command) bool {
	fmt.Fprint(command.ErrOrStderr(), "This cannot be undone. Excise? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(command.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-command.Context().Done():
		return false
	}
}

func whoAmI() string {
	name := fmt.Sprint("uid ", os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	host, _ := os.Hostname()
	return name + "@" + host
}
