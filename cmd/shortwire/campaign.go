package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func newCampaign() *cobra.Command {
	group := newGroup("campaign", "Follow and control campaigns")
	connect := tenantFlags(group)
	group.AddCommand(
		newCampaignList(connect),
		newCampaignAction(connect, "status", "Show a campaign's delivery totals", (*client.Client).Campaign),
		newCampaignAction(connect, "pause", "Hold the messages that have not left", (*client.Client).PauseCampaign),
		newCampaignAction(connect, "resume", "End a pause", (*client.Client).ResumeCampaign),
		newCampaignAction(connect, "cancel", "End the messages that have not left, for good", (*client.Client).CancelCampaign),
	)
	return group
}

func newCampaignList(connect func() (*client.Client, error)) *cobra.Command {
	var state, search string
	list := &cobra.Command{
		Use: "list", Short: "List the tenant's campaigns, running and paused ones first", Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			api, err := connect()
			if err != nil {
				return err
			}
			campaigns, err := api.Campaigns(command.Context())
			if err != nil {
				return err
			}
			filter := view.NewCampaignFilter(state, search)
			campaigns = slices.DeleteFunc(campaigns, func(c view.Campaign) bool { return !filter.Matches(&c) })
			return output(command).Print(campaigns, printout.Campaigns(campaigns...))
		},
	}
	choiceFlag(list, &state, "state", "", "only those in this state", view.CampaignStates)
	list.Flags().StringVar(&search, "search", "", "only those whose id or name contains this `text`")
	return list
}

type campaignAction func(*client.Client, context.Context, string) (view.Campaign, error)

func newCampaignAction(connect func() (*client.Client, error), name, short string, act campaignAction) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID", Short: short, Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			api, err := connect()
			if err != nil {
				return err
			}
			campaign, err := act(api, command.Context(), args[0])
			if err != nil {
				return err
			}
			return output(command).Print(campaign, printout.Campaigns(campaign))
		},
	}
}
