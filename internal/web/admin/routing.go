package admin

import (
	"errors"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
)

type routeShares struct {
	Name     string          `json:"name"`
	Media    []medium.Medium `json:"media"`
	Strategy model.Strategy  `json:"strategy"`
	Channels []share         `json:"channels"`
}

// share adds to a channel's standing what this node has lately handed to it.
type share struct {
	routing.Standing
	ActualMessages uint64 `json:"actual_messages"`
	// ActualShare is absent when the route has carried nothing.
	ActualShare *float64 `json:"actual_share,omitzero"`
}

func listRouteShares(c *call) error {
	claimed, since := c.traffic.recent(c.Core.Committer)
	answer := struct {
		Items       []routeShares `json:"items"`
		ActualSince time.Time     `json:"actual_since"`
	}{ActualSince: since}
	for _, route := range c.Core.Admission.Router().Routes(time.Now()) {
		answer.Items = append(answer.Items, routeShares{route.Name, route.Media, route.Strategy, sharesOf(c, route, claimed)})
	}
	return c.answer(answer)
}

func sharesOf(c *call, route routing.Status, claimed map[committer.Flow]uint64) []share {
	shares := make([]share, len(route.Channels))
	var total uint64
	for i, standing := range route.Channels {
		shares[i] = share{Standing: standing, ActualMessages: claimed[committer.Flow{Route: c.routeID(route.Name), Channel: c.channelID(standing.Channel)}]}
		total += shares[i].ActualMessages
	}
	for i := range shares {
		if total > 0 {
			shares[i].ActualShare = new(float64(shares[i].ActualMessages) / float64(total))
		}
	}
	return shares
}

func checkMember(c *call, route, channel string) error {
	found, err := find(c, "route", route, (*model.Config).RouteNamed)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(found.Channels, func(s model.Share) bool { return s.Name == channel }) {
		return notFound("channel", "the route %q has no channel %.100q", route, channel)
	}
	return nil
}

type weightChange struct {
	Weight *int `json:"weight"`
}

func setWeight(c *call) error {
	route, channel := c.pathValue("route"), c.pathValue("channel")
	if err := checkMember(c, route, channel); err != nil {
		return err
	}
	var request weightChange
	if err := c.decode(&request); err != nil {
		return err
	}
	if request.Weight == nil {
		return required("weight")
	}
	return c.done(c.Core.Catalog.SetWeight(c.ctx, c.caller.Name, c.routeID(route), c.channelID(channel), *request.Weight))
}

// clearWeight may be repeated, and clears the weight in a route that has left the file too.
func clearWeight(c *call) error {
	route, channel := c.pathValue("route"), c.pathValue("channel")
	err := c.Core.Catalog.ClearWeight(c.ctx, c.caller.Name, c.routeID(route), c.channelID(channel))
	if errors.Is(err, catalog.ErrNotFound) {
		err = checkMember(c, route, channel)
	}
	return c.done(err)
}

func explainRoute(c *call) error {
	question := routing.Question{
		To: c.params.Recipient("to", c.Core.Admission.Number), Tenant: c.params.String("tenant"), Class: c.params.String("class"),
		From: c.params.Exact("from"), Text: c.params.Exact("text"), Campaign: c.params.Exact("campaign"), Channel: c.params.String("channel"),
		Medium: c.params.String("medium"),
	}
	if question.To == "" {
		c.params.Refuse("to", "it is required")
	}
	if err := c.checked(); err != nil {
		return err
	}
	explanation, err := c.Core.Explain(c.ctx, c.config, question)
	switch fault, isFault := errors.AsType[*routing.QuestionError](err); {
	case !isFault:
		return c.answerUnless(explanation, err)
	case fault.Field == "tenant":
		return notFound(fault.Field, "%v", fault.Err)
	default:
		return badField(fault.Field, "%v", fault.Err)
	}
}
