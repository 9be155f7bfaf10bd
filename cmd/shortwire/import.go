package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	"github.com/shortwire-sms/shortwire/internal/cli/importer/jasmin"
	"github.com/shortwire-sms/shortwire/internal/cli/importer/kannel"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
)

func newImport() *cobra.Command {
	var options importer.Options
	from := func(use, short string, convert func(*cobra.Command, string) (*importer.Result, error)) *cobra.Command {
		command := &cobra.Command{
			Use: use, Short: short, Args: arguments(1, 1),
			RunE: func(command *cobra.Command, args []string) error {
				if options.Country = strings.ToUpper(strings.TrimSpace(options.Country)); options.Country != "" && options.CallingCode() == "" {
					return fmt.Errorf("--country %q is not a two-letter code of ISO 3166, such as GB", options.Country)
				}
				result, err := convert(command, args[0])
				if err != nil {
					return err
				}
				return printImport(command, result)
			},
		}
		command.Flags().StringVar(&options.Country, "country", "", "where national numbers and prefixes belong, such as GB")
		return command
	}
	fromKannel := from("kannel FILE", "Print the configuration for a kannel.conf and its includes", func(command *cobra.Command, file string) (*importer.Result, error) {
		return kannel.Import(command.Context(), file, options)
	})
	fromKannel.Flags().BoolVar(&options.Offline, "offline", false, "do not fetch the white and black lists that the file names")
	fromJasmin := from("jasmin FILE", "Print the configuration for a script of jCli commands", func(_ *cobra.Command, file string) (*importer.Result, error) {
		return jasmin.Import(file, options)
	})
	return newGroup("import", "Convert another gateway's configuration", fromKannel, fromJasmin)
}

func printImport(command *cobra.Command, result *importer.Result) error {
	for _, remark := range result.Remarks {
		fmt.Fprintln(command.ErrOrStderr(), remark)
	}
	if err := output(command).Print(result, strings.TrimSuffix(result.YAML, "\n")); err != nil || len(result.Faults) == 0 {
		return err
	}
	return fmt.Errorf("correct %s in the printed configuration before you serve it:\n%w", printout.Count(len(result.Faults), "fault"), result.Faults)
}
