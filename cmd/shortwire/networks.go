package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
)

func newNetworks() *cobra.Command {
	return newGroup("networks", "Work on the table that gives each prefix its network and carrier", newNetworksImport(), newNetworksList(), newNetworksRemove())
}

func newNetworksImport() *cobra.Command {
	command := &cobra.Command{Use: "import FILE", Short: "Show what a CSV or xlsx table of prefixes changes, and import it", Args: arguments(1, 1)}
	admin, uploading := adminFlags(command), newUploading(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		return uploading.run(args[0], func(upload client.Upload) (report, error) {
			r, err := admin().ImportNetworks(command.Context(), upload)
			return report{r.Outcome, r.BadCount, r, printout.NetworkChanges(&r), "Imported."}, err
		})
	}
	return command
}

func newNetworksList() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the table's networks and carriers", Args: noArguments}
	admin := adminFlags(command)
	command.RunE = func(*cobra.Command, []string) error {
		summary, err := admin().Networks(command.Context())
		if err != nil {
			return err
		}
		return output(command).Print(summary, printout.Networks(&summary))
	}
	return command
}

func newNetworksRemove() *cobra.Command {
	command := &cobra.Command{Use: "remove", Short: "Remove the whole table", Args: noArguments}
	admin, yes := adminFlags(command), command.Flags().BoolP("yes", "y", false, "remove it without asking")
	command.RunE = func(*cobra.Command, []string) error {
		if !confirmed(command, *yes, "Routes and prices by network will stop matching. Remove the table?") {
			return errors.New("nothing was removed")
		}
		return admin().RemoveNetworks(command.Context())
	}
	return command
}
