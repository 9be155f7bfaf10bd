package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
)

func newTree() *cobra.Command {
	command := &cobra.Command{
		Use: "tree [PATH]", Short: "Show a running node's channels, accounts and sessions", Args: arguments(0, 1),
		Example: "  shortwire tree mobile/main",
	}
	var query status.Query
	admin, flags := adminFlags(command), command.Flags()
	cluster := flags.Bool("cluster", false, "show every node")
	flags.IntVar(&query.Depth, "depth", 0, "the levels shown below PATH (default: all)")
	flags.IntVar(&query.Limit, "limit", status.DefaultLimit, "the most children shown of each actor")
	flags.IntVar(&query.Offset, "offset", 0, "the children of PATH to skip")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 {
			query.Path = args[0]
		}
		top, err := admin().Tree(command.Context(), query, *cluster)
		if err != nil {
			return err
		}
		return output(command).Print(top, printout.Tree(&top, query.Offset, time.Now()))
	}
	return command
}
