package cli

import "github.com/spf13/cobra"

// migrationCommands returns the commands that bring dbt projects over.
func (a *app) migrationCommands() []*cobra.Command { return nil }
