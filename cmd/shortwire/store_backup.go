package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
)

func newBackup() *cobra.Command {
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
