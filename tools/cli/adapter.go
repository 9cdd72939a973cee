package cli

import "github.com/spf13/cobra"

// adapterCommands returns the commands for the authors of adapters.
func (a *app) adapterCommands() []*cobra.Command { return nil }
