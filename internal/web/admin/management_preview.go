package admin

import (
	"errors"
	"slices"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
)

// itemPreview is what a write would do.
type itemPreview struct {
	Valid    bool                   `json:"valid"`
	Faults   []settings.Fault       `json:"faults"`
	Changes  []config.Change        `json:"changes"`
	Sessions []actors.SessionChange `json:"sessions"`
	Warnings []settings.Warning     `json:"warnings"`
	// NeedsForce is set when a deletion would be refused for what the warnings say.
	NeedsForce bool `json:"needs_force"`
}

func (h itemHandlers) preview(c *call) (err error) {
	var r *settings.Request
	if c.flag("delete") {
		r, err = h.request(c, settings.Delete)
	} else {
		r, err = h.update(c)
	}
	if err != nil {
		return err
	}
	outcome, err := c.Settings.Preview(c.ctx, r)
	if refusal, ok := errors.AsType[*settings.Refusal](err); ok && slices.Contains([]settings.Cause{settings.Invalid, settings.InUse, settings.Conflict}, refusal.Cause) {
		if refusal.Faults == nil {
			problem, suggestion := model.Explain(refusal.Detail)
			refusal.Faults = []settings.Fault{{Problem: problem, Suggestion: suggestion}}
		}
		return c.answer(itemPreview{Faults: refusal.Faults})
	}
	if err != nil {
		return err
	}
	return c.answer(itemPreview{
		Valid: true, Changes: outcome.Changes, Sessions: c.Gateway.Foresee(outcome.Config), NeedsForce: len(outcome.LeftBehind) > 0,
		Warnings: outcome.Warnings(),
	})
}
