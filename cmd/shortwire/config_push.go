package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/node"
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
