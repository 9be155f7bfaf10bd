package tariff

import (
	"slices"
	"time"
)

// Owner is a channel or a tenant with its lists, as operators are shown it.
type Owner struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Currency string `json:"currency"`
	// Configured counts the prices in the configuration.
	Configured int        `json:"configured"`
	Lists      []Standing `json:"lists"`
}

// State is what a list counts for at some time.
type State string

// The states.
const (
	InEffect  State = "in_effect"
	Announced State = "announced"
	Replaced  State = "replaced"
	// OtherCurrency is not used, because its owner's currency has changed.
	OtherCurrency State = "other_currency"
)

// Standing is a list's heading and its state.
type Standing struct {
	Heading
	State State `json:"state"`
}

// Standings lists the lists of an owner that has a currency, the latest first.
func (b *Book) Standings(currency string, now time.Time) (all []Standing) {
	begun := InEffect
	for _, h := range slices.Backward(b.Headings) {
		switch {
		case h.Currency != currency:
			all = append(all, Standing{h, OtherCurrency})
		case h.From.After(now):
			all = append(all, Standing{h, Announced})
		default:
			if all = append(all, Standing{h, begun}); !h.Partial {
				begun = Replaced
			}
		}
	}
	return all
}
