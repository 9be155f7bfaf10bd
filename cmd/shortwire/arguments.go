package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// arguments accepts from least to most arguments. Cobra's own checks call a stray
// word an unknown command, and do not say what is missing.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			_, wanted, _ := strings.Cut(command.Use, " ")
			return fmt.Errorf("an argument is missing: %s %s", command.CommandPath(), wanted)
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q: a value follows its flag, in quotes if it has spaces; see %s --help", args[most], command.CommandPath())
		}
		return nil
	}
}

var noArguments = arguments(0, 0)

// refuseFlags fails for the first of some flags that was given, since it would have no effect.
func refuseFlags(command *cobra.Command, why string, names ...string) error {
	for _, name := range names {
		if command.Flags().Changed(name) {
			return fmt.Errorf("--%s %s", name, why)
		}
	}
	return nil
}
