package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
)

const defaultConfig = "shortwire.yaml"

// Secrets may come from the environment, where other users cannot list them. They
// are never a flag's default, which the help would print.
const (
	apiKeyVariable     = "SHORTWIRE_API_KEY"
	adminTokenVariable = "SHORTWIRE_ADMIN_TOKEN"
	passwordVariable   = "SHORTWIRE_PASSWORD"
)

func configFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "config", defaultConfig, "the configuration `file`")
}

// choiceFlag adds a flag whose values are listed in its help, and completed.
func choiceFlag(command *cobra.Command, value *string, name, initial, usage string, choices []string) {
	command.Flags().StringVar(value, name, initial, usage+": "+strings.Join(choices, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// lasting returns the command's context, cut to a duration unless that is 0.
func lasting(command *cobra.Command, duration time.Duration) (context.Context, context.CancelFunc) {
	if duration == 0 {
		return context.WithCancel(command.Context())
	}
	return context.WithTimeout(command.Context(), duration)
}

// tenantFlags adds the flags that reach the tenants' port. Call the result once they are parsed.
func tenantFlags(command *cobra.Command) func() (*client.Client, error) {
	flags := command.PersistentFlags()
	url := flags.String("api", cmp.Or(os.Getenv("SHORTWIRE_API"), "http://127.0.0.1:8080"), "the `URL` of the tenants' port, or $SHORTWIRE_API")
	key := flags.String("api-key", "", "the tenant's `key` (default $"+apiKeyVariable+")")
	patience := flags.Duration("patience", 10*time.Second, "how long to keep trying a gateway that is down or busy")
	return func() (*client.Client, error) {
		api := &client.Client{URL: withScheme(*url), Key: cmp.Or(*key, os.Getenv(apiKeyVariable)), Patience: cmp.Or(*patience, -1)}
		if api.Key == "" {
			return nil, fmt.Errorf("give the tenant's API key in $%s, or with --api-key", apiKeyVariable)
		}
		return api, nil
	}
}

// adminFlags adds the flags that reach the admin port. Call the result once they are parsed.
func adminFlags(command *cobra.Command) func() client.Admin {
	flags := command.Flags()
	url := flags.String("admin", cmp.Or(os.Getenv("SHORTWIRE_ADMIN"), "http://127.0.0.1:9090"), "the `URL` of the admin port, or $SHORTWIRE_ADMIN")
	token := flags.String("token", "", "an admin token (default $"+adminTokenVariable+")")
	return func() client.Admin {
		return client.Admin{URL: withScheme(*url), Token: cmp.Or(*token, os.Getenv(adminTokenVariable))}
	}
}

// withScheme lets a port be named as the configuration names it.
func withScheme(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return "http://" + address
}
