package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/core"
	"github.com/shortwire-sms/shortwire/internal/printout"
	"github.com/shortwire-sms/shortwire/internal/routing"
)

func newRoute() *cobra.Command {
	command := &cobra.Command{
		Use: "route --to NUMBER", Short: "Explain where a message would go, and why", Args: noArguments,
		Long: "Explain where a message would go, and why. It asks a running node or, with --config, reads only\n" +
			"that file, which knows of no ported numbers, overrides or measured delivery.",
	}
	var question routing.Question
	admin, flags := adminFlags(command), command.Flags()
	path := flags.String("config", "", "answer from this configuration `file`")
	flags.StringVar(&question.To, "to", "", "the recipient's `number`")
	flags.StringVar(&question.Tenant, "tenant", "", "the tenant's `name`")
	flags.StringVar(&question.From, "from", "", "the `sender` (default: the tenant's)")
	choiceFlag(command, &question.Class, "class", "", "the class, if not the tenant's", classNames)
	cobra.CheckErr(command.MarkFlagRequired("to"))
	command.MarkFlagsMutuallyExclusive("config", "admin")
	explain := func(ctx context.Context) (routing.Explanation, error) {
		if *path == "" {
			return admin().Route(ctx, question)
		}
		cfg, err := config.Load(*path)
		if err != nil {
			return routing.Explanation{}, err
		}
		return core.Explain(ctx, cfg, question)
	}
	command.RunE = func(*cobra.Command, []string) error {
		explanation, err := explain(command.Context())
		if err != nil {
			return err
		}
		if explanation.Route == nil {
			err = errors.New("no route matches")
		}
		return errors.Join(output(command).Print(explanation, printout.Route(&explanation)), err)
	}
	return command
}

var classNames = []string{config.OTP.String(), config.Transactional.String(), config.Marketing.String()}
