package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/schema"
	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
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

func newConfigExport() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "export", Short: "Print the file and all that the admin API has stored, as one file", Args: noArguments,
		Long: "Print the whole configuration as YAML. Secrets are sealed under the node's key, and references stay as they are.\n" +
			"It reads the store that --config names, or asks that node if it is running. With --admin, or no file, it asks the node there.",
	}
	configFlag(command, &path)
	admin := adminFlags(command)
	command.RunE = func(_ *cobra.Command, _ []string) error {
		exported, err := export(command, path, admin())
		if err != nil {
			return err
		}
		if len(exported.Variables) > 0 {
			fmt.Fprintln(command.ErrOrStderr(), "These secrets could not be sealed, so set them as variables:", strings.Join(exported.Variables, ", "))
		}
		return output(command).Print(exported, strings.TrimSuffix(exported.YAML, "\n"))
	}
	return command
}

func export(command *cobra.Command, path string, admin client.Admin) (exported settings.Exported, _ error) {
	ctx, given := command.Context(), command.Flags().Changed
	cfg, err := config.Load(path)
	if given("admin") || errors.Is(err, fs.ErrNotExist) && !given("config") {
		return admin.Export(ctx)
	}
	if err != nil {
		return exported, err
	}
	exported, closed := node.Export(ctx, cfg)
	if !errors.Is(closed, node.ErrStoreClosed) {
		return exported, closed
	}
	admin.URL = cfg.Cluster.Advertise
	if i := slices.IndexFunc(cfg.Admin.Tokens, func(t model.AdminToken) bool { return t.Role == model.Operator }); i >= 0 && admin.Token == "" {
		admin.Token = string(cfg.Admin.Tokens[i].Token)
	}
	if exported, err = admin.Export(ctx); err != nil {
		return exported, errors.Join(closed, fmt.Errorf("asking the node: %w", err))
	}
	return exported, nil
}

func newConfigAdopt() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "adopt", Short: "Let a file's tenants, channels, routes and plans take the place of stored ones", Args: noArguments,
		Long: "Hand to the file each stored item of a name that it declares. Tenants keep their keys, messages and money.\n" +
			"Stop a single node first. In a cluster, the file is pushed in the same step.",
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			adopted, err := node.Adopt(command.Context(), cfg)
			if err != nil {
				return fmt.Errorf("adopting: %w", err)
			}
			return output(command).Print(struct {
				Adopted []string `json:"adopted"`
			}{adopted}, strings.Join(append([]string{"the file has taken over " + printout.Count(len(adopted), "stored item")}, adopted...), "\n  "))
		},
	}
	configFlag(command, &path)
	return command
}

func newConfigSchema() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of the configuration file", Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			text, err := json.MarshalIndent(schema.File(), "", "  ")
			if err == nil {
				_, err = fmt.Fprintf(command.OutOrStdout(), "%s\n", text)
			}
			return err
		},
	}
}
