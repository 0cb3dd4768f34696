// Package cli turns arguments into calls on the other packages, and their outcomes into exit codes.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"hubspoke/internal/console"
)

// Version is the release, which the linker may override.
var Version = "0.1.0"

// Main runs one command and returns its exit code.
func Main(args []string, con *console.Console) int {
	root := newRootCommand(con)
	root.SetArgs(args)
	return exitCode(root.Execute(), con)
}

func newRootCommand(con *console.Console) *cobra.Command {
	root := &cobra.Command{
		Use:           "hubspoke",
		Short:         "Build, lint and run multi-agent Claude Code plugins from YAML patterns",
		Version:       Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(con.In)
	root.SetOut(con.Out)
	root.SetErr(con.Err)
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newInitCommand(con), newBuildCommand(con), newPlanCommand(con),
		newRunCommand(con), newResumeCommand(con), newRunsCommand(con), newShowCommand(con), newReplayCommand(con),
		newSendCommand(con), newPruneCommand(con), newTestCommand(con),
		newLintCommand(con), newInspectCommand(con), newExplainCommand(con), newProbeCommand(con),
	)
	return root
}

// untilInterrupted returns a context that ends at Ctrl-C, for commands that have children to stop first.
func untilInterrupted(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
