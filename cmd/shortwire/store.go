package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

func newStore() *cobra.Command {
	return newGroup("store", "Work on the message store", newStoreBackup(), newStoreVerify(), newStoreRepair(), newStoreCopy())
}

func newStoreBackup() *cobra.Command {
	command := &cobra.Command{
		Use: "backup DIR", Short: "Copy a running node's embedded store", Args: arguments(1, 1),
		Long: "Have a running node write a consistent copy of its embedded store to DIR, which is on the node's\n" +
			"own machine and must not exist yet. To restore, start a node with the copy as its node.data_dir,\n" +
			"and put in it the secrets.key of the old folder, if that has one.",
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
		fmt.Fprint(command.ErrOrStderr(), printout.BackupDamage(backup.Damage))
		return output(command).Print(backup, fmt.Sprintf("The store was copied to %s.\n"+
			"If the data folder has a file %s, keep that apart: a restore needs it, and no backup holds it.", backup.Dir, secret.KeyFile))
	}
	return command
}

func newStoreVerify() *cobra.Command {
	return &cobra.Command{
		Use: "verify DIR", Short: "Check a backup, or a stopped node's store", Args: arguments(1, 1),
		Long: "Read every file and record of the embedded store or backup in DIR, and name what is damaged.\n" +
			"It changes nothing, and exits with 1 if it finds damage. For a running node, verify a backup of it.",
		RunE: func(command *cobra.Command, args []string) error {
			dir := args[0]
			report, err := pebblestore.Verify(command.Context(), dir, pebblestore.Options{})
			if err != nil {
				return err
			}
			if err := output(command).Print(report, printout.Verified(dir, &report)); err != nil || report.Sound() {
				return err
			}
			return fmt.Errorf("%s is damaged: restore a backup, or save what is left with `shortwire store repair`", dir)
		},
	}
}

func newStoreRepair() *cobra.Command {
	return &cobra.Command{
		Use: "repair DIR NEW_DIR", Short: "Save what is left of a damaged store, in a copy", Args: arguments(2, 2),
		Long: "Make a sound store in NEW_DIR, which must not exist yet, from all that can be read of the embedded\n" +
			"store or backup in DIR, and say what was given up. DIR is not changed. Stop its node first.",
		RunE: func(command *cobra.Command, args []string) error {
			report, err := node.RepairStore(command.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			return output(command).Print(report, printout.Repaired(args[1], &report))
		},
	}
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
