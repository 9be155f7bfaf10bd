package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/printout"
)

func newConfigPush() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "push", Short: "Publish a configuration to every node of a cluster", Args: noArguments,
		Long: "Validate a file and publish it to the cluster that it names. Each node expands its ${…} references\n" +
			"for itself, and keeps its own node, api, admin, log, store and cluster sections.",
		RunE: func(command *cobra.Command, _ []string) error {
			version, err := node.Push(command.Context(), path)
			if err != nil {
				return err
			}
			return output(command).Print(struct {
				Version string `json:"version"`
			}{version}, fmt.Sprintf("pushed version %s; GET /admin/nodes shows which nodes run it", version))
		},
	}
	configFlag(command, &path)
	return command
}

func newStoreCopy() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "copy", Short: "Copy a stopped node's data into PostgreSQL", Args: noArguments,
		Long: "Copy the embedded store in node.data_dir into the empty database that store.postgres names.\n" +
			"Stop the node first. Its folder keeps all that it held.",
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			items, err := node.CopyStore(command.Context(), cfg)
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
