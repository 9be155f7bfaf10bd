package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/bench"
)

func newBench() *cobra.Command {
	command := &cobra.Command{Use: "bench"}
	var options bench.SuiteOptions
	suite := &cobra.Command{
		Use: "suite [ROW...]", Short: "Measure this gateway beside Kannel",
		RunE: func(command *cobra.Command, rows []string) (err error) {
			if options.Binary, err = os.Executable(); err != nil {
				return err
			}
			options.Rows, options.Out = rows, command.OutOrStdout()
			return bench.Suite(command.Context(), options)
		},
	}
	suite.Flags().DurationVar(&options.Duration, "duration", 0, "how long each row sends (default 10s)")
	command.AddCommand(suite)
	return command
}
