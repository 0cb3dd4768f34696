package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"hubspoke/internal/console"
	"hubspoke/internal/journal"
	"hubspoke/internal/runner"
)

// Program is a binary with the commands that work on runs. Binaries differ in where the runs are driven.
type Program struct {
	Name, Short string
	DefaultJobs int
	// Host returns the host of the runs of the project whose journals are in the store.
	Host func(context.Context, journal.Store) (runner.Host, error)
}

func hubspoke() Program {
	return Program{
		Name: "hubspoke", Short: "Build, lint and run multi-agent Claude Code plugins from YAML patterns", DefaultJobs: runner.DefaultJobs,
		Host: func(_ context.Context, store journal.Store) (runner.Host, error) {
			return runner.OnThisMachine(store), nil
		},
	}
}

// NewRoot returns the program's top command, with those that work on runs below it.
func (p Program) NewRoot(con *console.Console) *cobra.Command {
	root := &cobra.Command{Use: p.Name, Short: p.Short, Version: Version, SilenceErrors: true, SilenceUsage: true}
	root.SetIn(con.In)
	root.SetOut(con.Out)
	root.SetErr(con.Err)
	root.SetFlagErrorFunc(usageError)
	for _, newCommand := range []func(*console.Console, Program) *cobra.Command{
		newRunCommand, newResumeCommand, newRunsCommand, newShowCommand, newReplayCommand, newSendCommand, newPruneCommand,
	} {
		cmd := newCommand(con, p)
		cmd.Example = strings.ReplaceAll(cmd.Example, "hubspoke ", p.Name+" ")
		root.AddCommand(cmd)
	}
	return root
}

// Execute runs one command and returns its exit code.
func Execute(root *cobra.Command, args []string, con *console.Console) int {
	root.SetArgs(args)
	return exitCode(root.Execute(), con)
}

func (p Program) host(ctx context.Context) (runner.Host, error) {
	store, err := journal.StoreFor(".")
	if err != nil {
		return nil, err
	}
	return p.Host(ctx, store)
}

func (p Program) findRun(ctx context.Context, reference string, realOnly bool) (host runner.Host, id string, err error) {
	if host, err = p.host(ctx); err == nil {
		id, err = host.Find(reference, realOnly)
	}
	return host, id, err
}

func (p Program) loadRun(ctx context.Context, reference string) (*runner.Run, error) {
	host, id, err := p.findRun(ctx, reference, false)
	if err != nil {
		return nil, err
	}
	return host.Load(ctx, id)
}
