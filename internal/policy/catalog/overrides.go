package catalog

import (
	"context"
	"fmt"
	"time"
)

// MaxWeight is the highest weight of an override.
const MaxWeight = 1_000_000

// Override is an operator's change to what the configuration says of a channel.
// Without a Route it pauses the channel; with one, it is its Weight there.
type Override struct {
	Channel string    `json:"channel"`
	Route   string    `json:"route,omitempty"`
	Paused  bool      `json:"paused,omitempty"`
	Weight  int       `json:"weight"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
}

type overrideKey struct{ channel, route string }

// Pause takes a channel out of every route until Resume.
func (c *Catalog) Pause(ctx context.Context, who, channel string) error {
	return c.override(ctx, Act{Who: who, What: "channel.pause", Subject: c.channelName(channel)}, Override{Channel: channel, Paused: true})
}

// Resume clears a pause. It is ErrNotFound when there is none.
func (c *Catalog) Resume(ctx context.Context, who, channel string) error {
	return c.remove(ctx, Act{Who: who, What: "channel.resume", Subject: c.channelName(channel)}, overrideKind.name(channel, ""))
}

// SetWeight replaces a channel's weight in a route until ClearWeight.
func (c *Catalog) SetWeight(ctx context.Context, who, route, channel string, weight int) error {
	if route == "" || weight < 0 || weight > MaxWeight {
		return fmt.Errorf("%w: a weight belongs to a route, and is 0 to %d", ErrInvalid, MaxWeight)
	}
	act := Act{Who: who, What: "weight.set", Subject: c.weightSubject(route, channel), Detail: fmt.Sprint(weight)}
	return c.override(ctx, act, Override{Channel: channel, Route: route, Weight: weight})
}

// ClearWeight returns to the configured weight. It is ErrNotFound when none was set.
func (c *Catalog) ClearWeight(ctx context.Context, who, route, channel string) error {
	if route == "" {
		return fmt.Errorf("%w: a weight belongs to a route", ErrInvalid)
	}
	return c.remove(ctx, Act{Who: who, What: "weight.clear", Subject: c.weightSubject(route, channel)}, overrideKind.name(channel, route))
}

func (c *Catalog) override(ctx context.Context, act Act, o Override) error {
	o.By, o.At = act.Who, now()
	_, err := edit(ctx, c, act, overrideKind.name(o.Channel, o.Route), func(*Override) (*Override, error) { return &o, nil })
	return err
}

// Overrides lists the overrides by channel.
func (c *Catalog) Overrides(ctx context.Context, q Query) (Page[Override], error) {
	return list(ctx, c, under(overrideKind.within("")), q, document[Override])
}

func (c *Catalog) rememberOverride(key overrideKey, value []byte) error {
	override, err := decode[Override](value)
	switch {
	case err != nil:
		return err
	case override == nil:
		c.overrides.Delete(key)
	default:
		c.overrides.Store(key, *override)
	}
	return nil
}

// Paused reports whether a channel is paused.
func (c *Catalog) Paused(channel string) bool {
	_, ok := c.overrides.Load(overrideKey{channel: channel})
	return ok
}

// Weight returns a channel's weight in a route, if it is overridden.
func (c *Catalog) Weight(route, channel string) (weight int, ok bool) {
	override, ok := c.overrides.Load(overrideKey{channel, route})
	if !ok {
		return 0, false
	}
	return override.(Override).Weight, true
}
