package main

import (
	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/printout"
)

const jsonFlag = "json"

// output returns where a command's results go, in the form that --json asks for.
func output(command *cobra.Command) *printout.Output {
	asJSON, _ := command.Flags().GetBool(jsonFlag) // The root defines it.
	return &printout.Output{To: command.OutOrStdout(), JSON: asJSON}
}
