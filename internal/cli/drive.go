package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hubspoke/internal/console"
	"hubspoke/internal/diag"
	"hubspoke/internal/journal"
	"hubspoke/internal/runner"
	"hubspoke/internal/trace"
	"hubspoke/internal/watch"
	"hubspoke/patterns"
	"hubspoke/phases"
)

// driveOptions are the flags that run and resume share.
type driveOptions struct {
	viewOptions
	program Program
	jobs    int
	budget  budgetFlag
}

func (o *driveOptions) addFlags(cmd *cobra.Command, program Program) {
	o.program = program
	cmd.Flags().IntVar(&o.jobs, "jobs", 0, fmt.Sprintf("how many calls run at once (default %d)", program.DefaultJobs))
	cmd.Flags().Var(&o.budget, "budget", "set a cap for the whole run: usd=5, calls=100 or time=30m")
	o.viewOptions.addFlags(cmd)
}

func (o *driveOptions) settings(con *console.Console) (runner.Settings, error) {
	if o.jobs < 0 {
		return runner.Settings{}, errors.New("--jobs must be at least 1")
	}
	return runner.Settings{Budget: patterns.Budget(o.budget), Jobs: o.jobs, Audience: watch.New(con)}, nil
}

// report prints a run that has been driven, and gives the exit code for where it stands.
func (o *driveOptions) report(con *console.Console, run *runner.Run, err error) error {
	_, unwritable := errors.AsType[*runner.WriteError](err)
	switch {
	case unwritable && run != nil:
		// The state in memory is ahead of the journal, so it is not shown.
		fmt.Fprintf(con.Err, "hubspoke: %s\nOnce there is room, go on with:\n  hubspoke resume %s\n", diag.OneLine(err.Error()), run.ID)
		return exitResumable
	case run == nil || err != nil && !errors.Is(err, context.Canceled):
		return err
	}
	if err := o.show(con, run, run.Mode == journal.Dry); err != nil {
		return err
	}
	switch status := run.Status(); {
	case status == phases.Done:
		return nil
	case status == phases.Partial:
		return exitPartial
	case status == phases.StatusFailed:
		return exitFailed
	case err != nil:
		return exitInterrupted
	}
	return exitResumable
}

// viewOptions say how a run is printed.
type viewOptions struct {
	format  string
	prompts bool
	// call narrows the prompts to one call, phase or worker.
	call string
}

func (o *viewOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.prompts, "prompts", false, "also print the exact prompt and answer of each call")
	addFormatFlag(cmd, &o.format)
}

// show prints a run. Without the trace, stdout holds only the output, and where the run stands goes to stderr.
func (o *viewOptions) show(con *console.Console, run *runner.Run, withTrace bool) error {
	var exchanges []trace.Exchange
	if o.prompts || o.call != "" {
		if exchanges = trace.Exchanges(run.State, o.call); exchanges == nil && o.call != "" {
			return fmt.Errorf("run %s has no call, phase or worker %q", run.ID, o.call)
		}
	}
	switch {
	case o.format == formatJSON:
		if run.Status() != phases.Done {
			fmt.Fprint(con.Err, trace.Status(con.Err, run, run.Command()))
		}
		return trace.WriteJSON(con.Out, run.Report(), exchanges)
	case o.call != "":
		return trace.WriteExchanges(con.Out, exchanges)
	}
	status := con.Err
	if withTrace {
		status = con.Out
		fmt.Fprintf(con.Out, "%s\n\n", trace.Title(con.Out, run))
		if err := trace.Write(con.Out, run.State); err != nil {
			return err
		}
	}
	if err := trace.WriteExchanges(con.Out, exchanges); err != nil {
		return err
	}
	if trace.Readable(run.State) != nil {
		fmt.Fprintln(status)
		if err := trace.WriteResult(con.Out, run.State); err != nil {
			return err
		}
	}
	fmt.Fprint(status, "\n", trace.Status(status, run, run.Command()))
	return nil
}

// budgetFlag reads KEY=VALUE pairs with the keys of a pattern's budget.
type budgetFlag patterns.Budget

func (*budgetFlag) String() string { return "" }
func (*budgetFlag) Type() string   { return "KEY=VALUE" }

func (b *budgetFlag) Set(pairs string) error {
	for pair := range strings.SplitSeq(pairs, ",") {
		var (
			err   error
			valid bool
		)
		switch key, value, _ := strings.Cut(strings.TrimSpace(pair), "="); key {
		case "usd":
			b.USD, err = strconv.ParseFloat(value, 64)
			valid = b.USD > 0 && !math.IsInf(b.USD, 0)
		case "calls":
			b.Calls, err = strconv.Atoi(value)
			valid = b.Calls > 0
		case "time":
			b.Time, err = time.ParseDuration(value)
			valid = b.Time > 0
		}
		if err != nil || !valid {
			return errors.New("write usd=5, calls=100 or time=30m, with a value above zero")
		}
	}
	return nil
}
