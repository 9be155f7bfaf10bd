package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

func newStore() *cobra.Command {
	return newGroup("store", "Work on the message store", newStoreBackup(), newStoreCopy())
}

func newStoreBackup() *cobra.Command {
	command := &cobra.Command{
		Use: "backup DIR", Short: "Copy a running node's embedded store", Args: arguments(1, 1),
		Long: "Have a running node write a consistent copy of its embedded store to DIR, which is on the node's\n" +
			"own machine and must not exist yet. To restore, start a node with the copy as its node.data_dir.",
	}
	admin := adminFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		dir, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		backup, err := admin().Backup(command.Context(), dir)
		if err != nil {
			return err
		}
		return output(command).Print(backup, fmt.Sprintf("The store was copied to %s.", backup.Dir))
	}
	return command
}

func newStoreCopy() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "copy", Short: "Copy a stopped node's data into PostgreSQL", Args: noArguments,
		Long: "Copy the embedded store in node.data_dir into the empty database that store.postgres names.\n" +
			"Stop the node first. If the copy is cut short, run it again: no node starts on the database until it\n" +
			"has finished. The folder keeps all that it held, but no node starts on it afterwards.",
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			items, err := node.CopyStore(command.Context(), cfg, telemetry.NewLogger(command.ErrOrStderr(), cfg.Log))
			if err != nil {
				return err
			}
			return output(command).Print(struct {
				Items int `json:"items"`
			}{items}, "copied "+printout.Count(items, "item"))
		},
	}
	configFlag(command, &path)
	return command
}
