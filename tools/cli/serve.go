package cli

import "github.com/spf13/cobra"

// serverCommands returns the commands of the server and of what it serves.
func (a *app) serverCommands() []*cobra.Command { return nil }
