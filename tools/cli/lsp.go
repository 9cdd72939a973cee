package cli

import "github.com/spf13/cobra"

// editorCommands returns the commands that change a project as an editor does.
func (a *app) editorCommands() []*cobra.Command { return nil }
