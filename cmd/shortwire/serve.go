package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/node"
)

func newServe() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "serve", Short: "Run a node", Args: noArguments,
		Long: "Run a node. It applies the file again when it changes or on SIGHUP, and drains on SIGTERM.",
		RunE: func(command *cobra.Command, _ []string) error {
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			return node.Run(command.Context(), path, hangups)
		},
	}
	configFlag(command, &path)
	return command
}
