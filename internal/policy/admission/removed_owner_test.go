package admission

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestTheLastTenantDoesNotOwnANumberThatARemovedOneMayHaveUsed(t *testing.T) {
	cfg, channel := new(model.Config), new(model.Channel)
	last := &tenant{Tenant: new(model.Tenant), senders: []string{"10690001"}}
	o := owners{only: last}
	o.addChannels(cfg)
	o.add(last)
	owner, _ := o.owner(channel, "10699999")
	require.Same(t, last, owner, "with no tenant removed")

	cfg.Names.RemovedTenants = make([]model.Tenant, 1)
	o.addRemoved(cfg)
	owner, _ = o.owner(channel, "10699999")
	require.Nil(t, owner)
	owner, _ = o.owner(channel, "10690001")
	require.Same(t, last, owner, "its own number")
}
