package main

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/lab/bench"
)

func newBench() *cobra.Command {
	var options bench.LoadOptions
	command := &cobra.Command{
		Use: "bench", Short: "Send load to a running gateway", Args: noArguments,
		Long: "Send load to a running gateway. The numbers are generated and may be real people's,\n" +
			"so use it only on a gateway whose carriers are simulated.",
		Example: "  shortwire bench --protocol cmpp3 --address 127.0.0.1:7890 --login 900001 --password secret12",
		RunE: func(command *cobra.Command, _ []string) error {
			options.APIKey = cmp.Or(options.APIKey, os.Getenv(apiKeyVariable))
			options.Password = cmp.Or(options.Password, os.Getenv(passwordVariable))
			result, err := bench.Load(command.Context(), options)
			if result.Accepted+result.Refused == 0 {
				return err
			}
			if result.Accepted == 0 && err == nil {
				err = errors.New("the gateway accepted nothing")
			}
			return errors.Join(output(command).Print(result, result.String()), err)
		},
	}
	loadFlags(command, &options)
	command.AddCommand(newSuite(), newMisbehave())
	return command
}

func loadFlags(command *cobra.Command, o *bench.LoadOptions) {
	choiceFlag(command, &o.Protocol, "protocol", bench.HTTP, "how to send", bench.Protocols())
	flags := command.Flags()
	flags.StringVar(&o.Address, "address", "", "the gateway's `host:port` for that protocol")
	cobra.CheckErr(command.MarkFlagRequired("address"))
	flags.StringVar(&o.APIKey, "api-key", "", "the tenant's `key`, for http (default $"+apiKeyVariable+")")
	flags.StringVar(&o.Login, "login", "", "the tenant's login, for the other protocols")
	flags.StringVar(&o.Password, "password", "", "the login's password (default $"+passwordVariable+")")
	flags.StringVar(&o.DialBack, "dial-back", "", "the `address` on which to take SGIP receipts")
	flags.IntVar(&o.Connections, "connections", 0, "connections to open (default 64 over HTTP, else 4)")
	flags.IntVar(&o.Window, "window", 0, "unanswered submits on each connection (default 256)")
	flags.Int64Var(&o.Count, "count", 0, "stop after so many messages")
	flags.DurationVar(&o.Duration, "duration", 0, "stop after this long (default 10s, without --count)")
	flags.IntVar(&o.Rate, "rate", 0, "offer so many messages a second (default: as many as are taken)")
	flags.StringVar(&o.From, "from", "", "the sender (default: the tenant's)")
	flags.StringVar(&o.Text, "text", "", "the text (default: a short sample)")
	flags.StringVar(&o.Class, "class", "", "the class, for http")
	flags.IntVar(&o.Batch, "batch", 0, "recipients in each request, for http (default 1)")
	flags.BoolVar(&o.NoReceipts, "no-receipts", false, "ask for no receipts")
	flags.DurationVar(&o.Patience, "patience", 0, "how long to wait when nothing moves (default 30s)")
}

func newSuite() *cobra.Command {
	var options bench.SuiteOptions
	command := &cobra.Command{
		Use: "suite [ROW...]", Short: "Measure this gateway beside Kannel", ValidArgs: bench.Rows(),
		Long: "Measure this gateway beside Kannel, on gateways and carriers that it starts itself.\n" +
			"A row is all, a family such as http, or one of these. With none, the slow ones are left out.\n\n  " +
			strings.Join(bench.Rows(), "\n  "),
		RunE: func(command *cobra.Command, rows []string) (err error) {
			if output(command).JSON {
				return errors.New("the suite prints only a table")
			}
			if options.Binary == "" {
				if options.Binary, err = os.Executable(); err != nil {
					return err
				}
			}
			options.Rows, options.Out = rows, command.OutOrStdout()
			return bench.Suite(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.DurationVar(&options.Duration, "duration", 0, "how long each row sends (default 10s)")
	flags.Int64Var(&options.Messages, "messages", 0, "messages in late, cold and cluster/late (default 2,000,000, 20,000,000 and 500,000)")
	flags.StringVar(&options.Dir, "dir", "", "the `folder` for the data, on a real disk (default /var/tmp)")
	flags.StringVar(&options.Profiles, "profiles", "", "save CPU profiles of each gateway in this `folder`")
	flags.StringVar(&options.Binary, "binary", "", "the gateway's `program`, to compare builds (default: this one)")
	return command
}

// newMisbehave is how the suite starts the clients of its neighbours rows.
func newMisbehave() *cobra.Command {
	return &cobra.Command{
		Use: bench.MisbehaveCommand + " API SMPP LENGTH CLIENT...", Hidden: true, Args: cobra.MinimumNArgs(4),
		RunE: func(command *cobra.Command, args []string) error {
			length, err := time.ParseDuration(args[2])
			if err != nil {
				return err
			}
			return bench.Misbehave(command.Context(), command.OutOrStdout(), args[0], args[1], length, args[3:])
		},
	}
}
