package cli

import (
	"github.com/spf13/cobra"

	"hubspoke/internal/journal"
	"hubspoke/patterns"
)

func completePatterns(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return patterns.Nearest(".").Names(), cobra.ShellCompDirectiveDefault
}

func completeRuns(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	completions := []string{journal.Last}
	if store, err := journal.StoreFor("."); err == nil {
		ids, _ := store.IDs() // With no list, there is still `last` to offer.
		completions = append(completions, ids...)
	}
	return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
