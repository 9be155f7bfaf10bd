package bench

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	scaleTenants  = 1000
	scaleChannels = 100
	// The prefixes are all those of five digits after 86138, so each recipient has one.
	scalePrefixes = 100_000
	scaleBlocked  = 1_000_000
	spreadSample  = 10_000
)

// limits are all those that the store keeps, set out of reach.
const limits = "daily_quota: 1000000000\n    credit_limit: 1000000000\n    prices: [{price: 0.05}]\n    per_phone: {messages: 10, period: 1h}"

func init() {
	register(70,
		row{name: "routing/scale", run: routingAtScale(false)},
		row{name: "routing/spread", run: routingAtScale(true)},
		row{name: "routing/limits", run: loadRow(setup{TenantKeys: limits}, LoadOptions{})},
	)
}

// routingAtScale is the relay with large tables. Its traffic takes every route, to the
// relay's own links or, if spread, to a channel for each route.
func routingAtScale(spread bool) func(context.Context, *suite) (measurement, error) {
	channels := 1
	if spread {
		channels = scaleChannels
	}
	relay := func(ctx context.Context, r *rig) (m measurement, err error) {
		if err := r.blockNumbers(); err != nil {
			return m, err
		}
		if m, err = throughput(ctx, r.gateway, r.newLoad(LoadOptions{}), r.reported); err != nil {
			return m, err
		}
		return m, r.checkSpread(ctx, channels)
	}
	return func(ctx context.Context, s *suite) (measurement, error) {
		found, err := s.inTurns(ctx,
			row{name: "one route", run: loadRow(setup{}, LoadOptions{})},
			row{name: "many routes", run: onRig(scaleSetup(spread), relay)},
		)
		if err != nil {
			return measurement{}, err
		}
		m := found[1]
		m.goals = []goal{share("routing", m.rate, "the one-route rate", found[0].rate, 80)}
		return m, nil
	}
}

// scaleSetup deals the prefixes out to a route for each channel, of which the rig's own
// is the first. Unless spread, the others are backups for it.
func scaleSetup(spread bool) (config setup) {
	if spread {
		config.Connections = 1
	}
	var tenants strings.Builder
	for i := 1; i < scaleTenants; i++ {
		fmt.Fprintf(&tenants, "\n  - {name: t%d, login: \"8%05[1]d\", password: %s, sender: \"1068%04[1]d\"}", i, password)
	}
	config.TenantKeys = tenants.String()
	config.otherLogins = channelNames(scaleChannels)
	config.ending = func(r *rig) string {
		var yaml strings.Builder
		yaml.WriteString(r.otherChannels("") + "routes:\n")
		for i, name := range append([]string{"out"}, r.otherLogins...) {
			var prefixes []string
			for prefix := i; prefix < scalePrefixes; prefix += scaleChannels {
				prefixes = append(prefixes, fmt.Sprintf("86138%05d", prefix))
			}
			channels := name
			if !spread && i > 0 {
				channels = "out, {name: " + name + ", tier: 2}"
			}
			fmt.Fprintf(&yaml, "  - {name: %s, channels: [%s], match: {prefix: [%s]}}\n", name, channels, strings.Join(prefixes, ","))
		}
		return yaml.String()
	}
	return config
}

// blockNumbers blocks numbers that the load does not send to.
func (r *rig) blockNumbers() error {
	var list []byte
	number := []byte("+8613900000000")
	for i := range int64(scaleBlocked) {
		setRecipient(number, i)
		list = append(append(list, number...), '\n')
	}
	_, err := call(r.Admin+"/admin/lists/blocked/add", string(list))
	return err
}

// checkSpread sends some more, outside the measurement, and sees where it arrives.
func (r *rig) checkSpread(ctx context.Context, channels int) error {
	var logins sync.Map
	r.Carrier.OnSubmit(func(part testkit.Part) testkit.Outcome {
		logins.Store(part.Login, true)
		return testkit.Outcome{}
	})
	l := r.newLoad(LoadOptions{Count: spreadSample})
	if _, err := l.finish(ctx, l.receipts.Load); err != nil {
		return err
	}
	used := 0
	for range logins.Range {
		used++
	}
	if used != channels {
		return fmt.Errorf("%d channels had traffic, and %d should have", used, channels)
	}
	return nil
}
