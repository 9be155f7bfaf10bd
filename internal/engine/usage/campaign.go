package usage

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// startLetter names the counter that holds the Unix second of a campaign's first message.
const startLetter = '@'

// Campaign is what has been counted under one campaign id.
type Campaign struct {
	Tenant, ID string
	// Started is when its first message was accepted, or zero if that is not known.
	Started time.Time
	Values
}

// Campaigns returns every campaign id that a tenant's messages have had; for "", every tenant's.
func Campaigns(ctx context.Context, s store.Store, tenant string) ([]Campaign, error) {
	if tenant == "" {
		return campaignsUnder(ctx, s, join("campaign"))
	}
	return campaignsUnder(ctx, s, join("campaign", tenant))
}

// OfCampaign returns one campaign. Its Values are zero if no message has had its id.
func OfCampaign(ctx context.Context, s store.Store, tenant, id string) (Campaign, error) {
	found, err := campaignsUnder(ctx, s, join("campaign", tenant, id))
	if len(found) == 0 {
		return Campaign{Tenant: tenant, ID: id}, err
	}
	return found[0], err
}

func campaignsUnder(ctx context.Context, s store.Store, prefix string) (found []Campaign, _ error) {
	if err := Fold(ctx, s); err != nil {
		return nil, err
	}
	var last string
	err := scan(ctx, s, prefix, func(name string, letter byte, value int64) {
		if name != last {
			fields := strings.SplitN(name, separator, 3)
			found, last = append(found, Campaign{Tenant: fields[1], ID: fields[2]}), name
		}
		if campaign := &found[len(found)-1]; letter == startLetter {
			campaign.Started = time.Unix(value, 0).UTC()
		} else {
			campaign.set(letter, value)
		}
	})
	return found, err
}

// campaignStarts has, by its counter's name, the first journal entry of a fold in
// which a campaign accepted a message.
type campaignStarts map[string]string

func (c campaignStarts) note(row *Row, entry string) {
	if row.Campaign == "" || row.Values[Accepted] == 0 {
		return
	}
	if name := row.counterPrefix() + string(startLetter); c[name] == "" {
		c[name] = entry
	}
}

// addTo sets the counters that are still zero. No other fold commits between the read and the batch.
func (c campaignStarts) addTo(ctx context.Context, s store.Store, batch *store.Batch) error {
	if len(c) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(c))
	stored, err := s.Counters(ctx, names)
	for i, second := range stored {
		if id, err := protocol.ParseID(c[names[i]]); err == nil && second == 0 {
			batch.Counters = append(batch.Counters, store.Addition{Name: names[i], Delta: id.Time().Unix()})
		}
	}
	return err
}
