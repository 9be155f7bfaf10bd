package view

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Rewritten is how an attempt left, when a rewrite rule applied to it. Text is present only if that changed.
type Rewritten struct {
	To             string   `json:"to,omitzero"`
	Transliterated bool     `json:"transliterated,omitzero"`
	Text           string   `json:"text,omitzero"`
	TLVs           []string `json:"tlvs,omitzero"`
}

// ofRewritten takes the message's text as it may be shown, which is nil when it may not.
func ofRewritten(a *message.Attempt, shown *string, cfg *model.Config) *Rewritten {
	if a.Rewritten == nil {
		return nil
	}
	view := &Rewritten{To: a.Rewritten.To, Transliterated: a.Rewritten.Transliterated}
	for _, tlv := range a.Rewritten.TLVs {
		view.TLVs = append(view.TLVs, rewriting.DescribeTLV(tlv))
	}
	if view.Transliterated && shown != nil {
		profile := text.Standard
		if channel := cfg.Channel(a.Channel); channel != nil {
			profile = channel.Text(&channel.Accounts[0])
		}
		narrow, _ := rewriting.Transliterate(text.Content{Body: *shown}, profile)
		view.Text = narrow.Body
	}
	return view
}

// hideSupplier drops the prefixes and TLVs that a supplier asks for. It takes nil.
func (r *Rewritten) hideSupplier(recipient string) {
	if r != nil {
		r.To, r.TLVs = recipient, nil
	}
}

// ChangesFor returns what a tenant is shown of the rules that apply to its message. Unless it sees
// suppliers, routes and channels have no names, and their prefixes and TLVs no values.
func ChangesFor(tenant *model.Tenant, changes []rewriting.Change) (shown []rewriting.Change) {
	if tenant.SeesSuppliers {
		return changes
	}
	for _, change := range changes {
		if change.Scope != rewriting.OfTenant {
			change.Of, change.Name = "", ""
			if change.Field == rewriting.To || change.Field == rewriting.TLV {
				change.Before, change.After = "", ""
			}
		}
		if !slices.Contains(shown, change) {
			shown = append(shown, change)
		}
	}
	return shown
}
