package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const defaultConfig = "shortwire.yaml"

// Secrets may come from the environment, where other users cannot list them. They
// are never a flag's default, which the help would print.
const (
	apiKeyVariable   = "SHORTWIRE_API_KEY"
	passwordVariable = "SHORTWIRE_PASSWORD"
)

func configFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "config", defaultConfig, "the configuration `file`")
}

// choiceFlag adds a flag whose values are listed in its help, and completed.
func choiceFlag(command *cobra.Command, value *string, name, initial, usage string, choices []string) {
	command.Flags().StringVar(value, name, initial, usage+": "+strings.Join(choices, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// lasting returns the command's context, cut to a duration unless that is 0.
func lasting(command *cobra.Command, duration time.Duration) (context.Context, context.CancelFunc) {
	if duration == 0 {
		return context.WithCancel(command.Context())
	}
	return context.WithTimeout(command.Context(), duration)
}
