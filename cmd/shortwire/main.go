// Command shortwire is the gateway and its tools.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once, which loses nothing.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "shortwire:", err)
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use: "shortwire", Short: "A clustered SMS gateway for SMPP, CMPP, SGIP, SMGP and HTTP",
		SilenceUsage: true, SilenceErrors: true,
	}
	root.PersistentFlags().Bool(jsonFlag, false, "print results as JSON")
	addVersion(root)
	root.AddCommand(
		newBench(),
		newCampaign(),
		newCheck(),
		newGroup("config", "Export, publish and describe the configuration", newConfigAdopt(), newConfigExport(), newConfigPush(), newConfigSchema()),
		newDecode(),
		newDemo(),
		newImport(),
		newInit(),
		newNetworks(),
		newPrices(),
		newReconcile(),
		newRoute(),
		newSend(),
		newServe(),
		newSimulate(),
		newStore(),
		newTree(),
	)
	return root
}

// newGroup returns a command that only holds others, and refuses a name that it lacks.
func newGroup(name, short string, members ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	group.AddCommand(members...)
	return group
}
