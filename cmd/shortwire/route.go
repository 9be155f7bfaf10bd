package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/core"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
)

func newRoute() *cobra.Command {
	command := &cobra.Command{
		Use: "route --to NUMBER", Short: "Explain where a message would go, and why", Args: noArguments,
		Long: "Explain whether a message would leave, wait or be refused, and why. It asks a running node or, with\n" +
			"--config, reads only that file, which knows of no lists, overrides, outages or measured delivery.",
	}
	var question routing.Question
	admin, flags := adminFlags(command), command.Flags()
	path := flags.String("config", "", "answer from this configuration `file`")
	flags.StringVar(&question.To, "to", "", "the recipient's `number`")
	flags.StringVar(&question.Tenant, "tenant", "", "the tenant's `name`")
	flags.StringVar(&question.From, "from", "", "the `sender` (default: the tenant's)")
	flags.StringVar(&question.Text, "text", "", "the `text`, to check it too")
	flags.StringVar(&question.Campaign, "campaign", "", "the campaign's `id`")
	flags.StringVar(&question.Channel, "channel", "", "the `name` of the channel that the tenant chooses")
	choiceFlag(command, &question.Medium, "medium", "", "the medium, if --to does not show it", mediumNames())
	choiceFlag(command, &question.Class, "class", "", "the class, if not the tenant's", classNames)
	cobra.CheckErr(command.MarkFlagRequired("to"))
	command.MarkFlagsMutuallyExclusive("config", "admin")
	explain := func(ctx context.Context) (routing.Explanation, error) {
		// In a URL's query a leading space could be taken for a plus.
		question.To, question.Tenant = search.Trim(question.To), search.Trim(question.Tenant)
		if *path == "" {
			return admin().Route(ctx, question)
		}
		cfg, err := config.Load(*path)
		if err != nil {
			return routing.Explanation{}, err
		}
		return core.ExplainOffline(ctx, cfg, question)
	}
	command.RunE = func(*cobra.Command, []string) error {
		explanation, err := explain(command.Context())
		if err != nil {
			return err
		}
		if explanation.Refusal != nil {
			err = fmt.Errorf("the message would be refused with %s", explanation.Refusal.Code)
		}
		return errors.Join(output(command).Print(explanation, printout.Route(&explanation)), err)
	}
	return command
}

var classNames = []string{model.OTP.String(), model.Transactional.String(), model.Marketing.String()}
