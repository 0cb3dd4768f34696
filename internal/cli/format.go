package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hubspoke/internal/diag"
)

const (
	formatText = "text"
	formatJSON = "json"
)

// choiceFlag is a flag that takes one of a fixed set of words.
type choiceFlag struct {
	value   *string
	choices []string
}

func (f choiceFlag) String() string { return *f.value }
func (f choiceFlag) Type() string   { return strings.Join(f.choices, "|") }

func (f choiceFlag) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return errors.New(diag.Suggest(value, f.choices))
	}
	*f.value = value
	return nil
}

// addChoiceFlag adds a flag whose default is its first choice.
func addChoiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	*value = choices[0]
	cmd.Flags().Var(choiceFlag{value, choices}, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// addFormatFlag adds --format with text, json and any further formats.
func addFormatFlag(cmd *cobra.Command, format *string, further ...string) {
	addChoiceFlag(cmd, format, "format", "how to print the result", append([]string{formatText, formatJSON}, further...)...)
}
