package admin

import (
	"errors"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

// channel is a carrier as this node sees it.
type channel struct {
	Name     string     `json:"name"`
	Protocol string     `json:"protocol"`
	State    string     `json:"state"`
	Paused   bool       `json:"paused"`
	Metrics  families   `json:"metrics"`
	Accounts []*account `json:"accounts"`
}

type account struct {
	Name    string        `json:"name"`
	State   string        `json:"state"`
	Breaker string        `json:"breaker"`
	Classes []model.Class `json:"classes"`
	// LastError is the latest failure that it or a session has not got over.
	LastError string   `json:"last_error,omitzero"`
	LastCause string   `json:"last_cause,omitzero"`
	Metrics   families `json:"metrics"`
}

func listChannels(c *call) error {
	samples, err := scrape(c.Metrics)
	return c.answerUnless(catalog.Page[*channel]{Items: describeChannels(c, samples)}, err)
}

func describeChannels(c *call, samples []sample) []*channel {
	var channels []*channel
	sums := map[string][]*families{}
	for i := range c.config.Channels {
		described := describeChannel(c, &c.config.Channels[i])
		for _, a := range described.Accounts {
			sums[model.AccountPath(described.Name, a.Name)] = []*families{&described.Metrics, &a.Metrics}
		}
		channels = append(channels, described)
	}
	for _, s := range samples {
		for _, sum := range sums[s.account()] {
			sum.add(s)
		}
	}
	return channels
}

func describeChannel(c *call, settings *model.Channel) *channel {
	// An actor that a reload or a drain has just removed is shown without a state.
	actor, _ := c.Gateway.Tree(status.Query{Path: settings.Name, Depth: 1, Limit: 1})
	described := &channel{Name: settings.Name, Protocol: settings.Protocol, State: actor.State, Paused: c.Core.Catalog.Paused(settings.ID)}
	for i := range settings.Accounts {
		a := &settings.Accounts[i]
		actor, _ := c.Gateway.Tree(status.Query{Path: settings.Name + "/" + a.Name})
		last := lastFailure(append(actor.Children, actor))
		described.Accounts = append(described.Accounts,
			&account{Name: a.Name, State: actor.State, Breaker: actor.Breaker, Classes: a.Classes, LastError: last.Error, LastCause: last.Cause})
	}
	return described
}

func lastFailure(actors []status.Node) (last status.Failure) {
	for i := range actors {
		if history := actors[i].History; actors[i].LastError != "" && len(history) > 0 && !history[len(history)-1].At.Before(last.At) {
			last = history[len(history)-1]
		}
	}
	return last
}

func pauseChannel(c *call) error {
	paused, err := findChannel(c, c.pathValue("channel"))
	if err != nil {
		return err
	}
	return c.done(c.Core.Catalog.Pause(c.ctx, c.caller.Name, paused.ID))
}

// resumeChannel may be repeated, and clears the pause of a channel that has left the file too.
func resumeChannel(c *call) error {
	name := c.pathValue("channel")
	err := c.Core.Catalog.Resume(c.ctx, c.caller.Name, c.channelID(name))
	if errors.Is(err, catalog.ErrNotFound) {
		_, err = findChannel(c, name)
	}
	return c.done(err)
}

func listOverrides(c *call) error { return answerPage(c, c.Core.Catalog.Overrides) }
