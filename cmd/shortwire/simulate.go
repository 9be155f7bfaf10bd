package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/lab/simulator"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

func newSimulate() *cobra.Command {
	var (
		options  simulator.Options
		name     string
		duration time.Duration
	)
	command := &cobra.Command{
		Use: "simulate", Short: "Run a simulated carrier or provider", Args: noArguments,
		Example: "  shortwire simulate --protocol cmpp3 --account 900001:secret --receipt-delay 2s --fail-rate 0.05",
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if slices.Contains(providers.Names(), name) {
				options.Provider = name
			} else if options.Dialect, err = dialects.Named(name); err != nil {
				return err
			}
			ctx, cancel := lasting(command, duration)
			defer cancel()
			return simulator.Run(ctx, options, output(command))
		},
	}
	choiceFlag(command, &name, "protocol", "smpp", "what it speaks", append(dialects.Names(), providers.Names()...))
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:12775", "the `address` to listen on")
	flags.StringArrayVar(&options.Accounts, "account", nil, "a `LOGIN:PASSWORD` that it accepts; repeat for more (default: any)")
	flags.IntVar(&options.MaxConnections, "max-connections", 0, "the most connections of one account (default: no limit)")
	flags.StringArrayVar(&options.DialBack, "dial-back", nil, "the `address` that SGIP receipts go to; one for each --account")
	flags.StringVar(&options.Callback, "callback", "", "the `URL` for the receipts of aliyun, tencent and wechat, or the address for smtp's")
	flags.DurationVar(&options.ReceiptDelay, "receipt-delay", 0, "how long after its submit a receipt is sent")
	flags.Float64Var(&options.Failed, "fail-rate", 0, "the `fraction` of submits that are reported undeliverable")
	flags.Float64Var(&options.Refused, "refuse-rate", 0, "the `fraction` of submits that are refused for good")
	flags.Float64Var(&options.Throttled, "throttle-rate", 0, "the `fraction` of submits that are told to slow down")
	flags.Uint64Var(&options.Seed, "seed", 1, "chooses which submits those are")
	flags.DurationVar(&options.Interval, "interval", time.Second, "how often the counts are printed")
	flags.DurationVar(&duration, "duration", 0, "stop after this long (default: when interrupted)")
	return command
}
