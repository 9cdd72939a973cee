package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"rocky/tools/lake/ducklake"
)

func snapshotFlag(command *cobra.Command, id *int64, name string) {
	command.Flags().Int64Var(id, name, ducklake.Latest, "the snapshot's `ID`")
	command.Flags().Lookup(name).DefValue = "latest"
}

func (g *globals) checkpoint() *cobra.Command {
	var name, description string
	var snapshot int64
	// named makes a command that changes a checkpoint, and says so once that is committed.
	named := func(verb, short string, work func(context.Context, *ducklake.Lake) (string, error)) *cobra.Command {
		command := leaf(verb, short, func(command *cobra.Command) error {
			if name == "" || strings.ContainsFunc(name+description, unicode.IsControl) {
				return usage("--name must not be empty, and neither it nor --description may hold a control character")
			}
			var outcome string
			err := g.withLake(command, writing, func(lake *ducklake.Lake) (err error) {
				outcome, err = work(command.Context(), lake)
				return err
			})
			if err == nil {
				fmt.Fprintln(command.OutOrStdout(), outcome)
			}
			return err
		})
		command.Flags().StringVar(&name, "name", "", "the checkpoint's name")
		return require(command, "name")
	}

	create := named("create", "Pin a snapshot under a name", func(_ context.Context, lake *ducklake.Lake) (string, error) {
		pinned, err := lake.Pin(name, description, snapshot)
		return fmt.Sprintf("Created checkpoint %q at snapshot %d.", name, pinned), err
	})
	create.Flags().StringVar(&description, "description", "", "what the checkpoint is for")
	snapshotFlag(create, &snapshot, "snapshot-id")

	restore := named("restore", "Add a snapshot with the contents of a checkpoint", func(ctx context.Context, lake *ducklake.Lake) (string, error) {
		target, next, err := lake.Restore(ctx, &g.files, name)
		return fmt.Sprintf("Restored checkpoint %q (snapshot %d) as snapshot %d.", name, target, next), err
	})
	remove := named("delete", "Let the next gc take a checkpoint's snapshot", func(_ context.Context, lake *ducklake.Lake) (string, error) {
		return fmt.Sprintf("Deleted checkpoint %q.", name), lake.Unpin(name)
	})
	list := leaf("list", "List the checkpoints", func(command *cobra.Command) error {
		return g.withLake(command, reading, func(lake *ducklake.Lake) error {
			w := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(w, "Name\tSnapshot ID\tCreated\tDescription")
			for _, c := range lake.Checkpoints() {
				fmt.Fprintf(w, "%s\t%d\t%s\t%s\n", c.Name, c.Snapshot, c.Created.Format(time.RFC3339), c.Description)
			}
			return w.Flush()
		})
	})
	return group("checkpoint", "Pin snapshots, and go back to them", create, list, restore, remove)
}
