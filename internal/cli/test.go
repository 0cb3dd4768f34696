package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"hubspoke/internal/cases"
	"hubspoke/internal/console"
	"hubspoke/internal/jsonvalue"
	"hubspoke/patterns"
)

func newTestCommand(con *console.Console) *cobra.Command {
	var format, save string
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a library's cases on the real engine, for free",
		Long:  "Run the cases in a library's tests folder with scripted answers, and list the branches that no case reaches.",
		Example: `  hubspoke test
  hubspoke test --save last`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 {
				dir = args[0]
			} else if root, found := patterns.FindRoot(dir); found {
				dir = root
			}
			if save != "" {
				return saveCase(cmd.Context(), con, dir, save)
			}
			return runCases(con, dir, format)
		},
	}
	cmd.Flags().StringVar(&save, "save", "", "write a finished `RUN` as a new case, instead of testing")
	addFormatFlag(cmd, &format)
	return cmd
}

func saveCase(ctx context.Context, con *console.Console, dir, reference string) error {
	run, err := hubspoke().loadRun(ctx, reference)
	if err != nil {
		return err
	}
	path, err := cases.Save(dir, run)
	if err == nil {
		fmt.Fprintln(con.Out, path)
		fmt.Fprintln(con.Err, "It holds the run's input and every answer; read it before you commit it.")
	}
	return err
}

func runCases(con *console.Console, dir, format string) error {
	suite, err := cases.Load(dir)
	if err != nil {
		return err
	}
	results, err := suite.Run()
	switch {
	case err != nil:
	case format == formatJSON:
		err = jsonvalue.Write(con.Out, results)
	default:
		err = results.Write(con.Out)
	}
	if err == nil && results.Failed > 0 {
		return exitFailed
	}
	return err
}
