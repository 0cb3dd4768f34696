package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"hubspoke/constraints"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/probe"
	"hubspoke/internal/text/console"
	"hubspoke/internal/text/jsonvalue"
)

// defaultProbeTimeout is there for a client that hangs. All the experiments take about a minute on two busy cores.
const defaultProbeTimeout = 10 * time.Minute

type probeOptions struct {
	probe.Options
	format, save string
	timeout      time.Duration
}

func newProbeCommand(con *console.Console) *cobra.Command {
	var opts probeOptions
	cmd := &cobra.Command{
		Use:   "probe [FACT|TOPIC...]",
		Short: "Measure the facts that lint relies on, on your own Claude Code",
		Long: `Check each fact about Claude Code that lint relies on, and print what was expected beside what was measured.

Claude Code runs with a throwaway home and a dummy key, against a scripted API on this machine. It reaches no
model, costs nothing, and neither reads nor changes your settings or login.

The exit code is 1 if a fact differs, and otherwise 2 if an experiment could not run.`,
		Example: `  hubspoke probe
  hubspoke probe C1 skips-bom --claude ./node_modules/.bin/claude
  hubspoke probe --save probe.json; hubspoke lint --probe probe.json`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return probe.Choices(constraints.Facts()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.Jobs < 1 || opts.timeout <= 0 {
				return usageError(cmd, errors.New("--jobs and --timeout must be more than 0"))
			}
			opts.Table, opts.Only = constraints.Facts(), args
			ctx, stop := UntilInterrupted(cmd)
			defer stop()
			return runProbe(ctx, con, opts)
		},
	}
	cmd.Flags().StringVar(&opts.Claude, "claude", "", "the `path` of the claude command to measure (default: claude on PATH)")
	cmd.Flags().StringVar(&opts.save, "save", "", "also write the result to this `file`, for lint --probe")
	cmd.Flags().IntVar(&opts.Jobs, "jobs", probe.DefaultJobs, "how many clients may run at once")
	cmd.Flags().DurationVar(&opts.timeout, "timeout", defaultProbeTimeout, "give up on experiments that have not ended by then")
	addFormatFlag(cmd, &opts.format)
	return cmd
}

func runProbe(ctx context.Context, con *console.Console, opts probeOptions) error {
	ctx, cancel := context.WithTimeoutCause(ctx, opts.timeout, fmt.Errorf("the client had not ended after %s (--timeout)", opts.timeout))
	defer cancel()
	opts.Started = func(version versions.Version) { fmt.Fprintf(con.Err, "Measuring Claude Code %s…\n", version) }
	result, err := probe.Run(ctx, opts.Options)
	if err != nil {
		return err
	}
	if opts.format == formatText {
		result.Print(con.Out)
	} else if err := jsonvalue.Write(con.Out, result); err != nil {
		return err
	}
	if opts.save != "" {
		if err := result.Save(opts.save); errors.Is(err, probe.ErrIncomplete) {
			fmt.Fprintln(con.Err, "The result was not saved, because not every experiment could run.")
		} else if err != nil {
			return err
		}
	}
	switch {
	case result.Count(probe.Differs) > 0:
		return exitFailed
	case result.Count(probe.CouldNotRun) > 0:
		return exitCannotStart
	}
	return nil
}
