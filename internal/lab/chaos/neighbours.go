package chaos

import (
	"errors"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/nuisance"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

// nuisanceLength is how long a client misbehaves at a time.
const nuisanceLength = 2 * time.Second

// maxQueued is less than one flood. A customer's share of it must hold all that it has
// waiting in any fault, so a run that is long enough for many floods needs a larger scale.
func (p plan) maxQueued() int64 { return int64(4000 * float64(p.rate) * p.nuisance) }

// neighbours are the tenants that misbehave. Their messages go to a slow carrier of their
// own, and the checker hears nothing of them.
type neighbours struct {
	Clients []nuisance.Client
	// Tenants is their YAML, and Carrier an address.
	Tenants, Carrier string
}

func (w *world) startNeighbours() {
	deadAddress, release, err := child.RefusingAddress()
	require.NoError(w.t, err)
	w.t.Cleanup(release)
	carrier := testkit.NewCarrier(w.t, testkit.CarrierConfig{Dialect: smpp.Dialect, Network: w.network, CountOnly: true})
	clients := nuisance.Clients()
	w.neighbours = neighbours{clients, nuisance.Tenants(clients, deadAddress), carrier.Address()}
}

func (n *neighbours) owns(tenant string) bool {
	return slices.ContainsFunc(n.Clients, func(c nuisance.Client) bool { return c.Name == tenant })
}

// clientFaults each set one client on one node.
func (w *world) clientFaults() (faults []fault) {
	for _, c := range w.neighbours.Clients {
		faults = append(faults, fault{name: c.Name, begin: func(target int) func() {
			node := w.sites[target%len(w.sites)]
			_, err := c.Run(w.t.Context(), nuisance.Target{Network: w.network, API: node["API"], SMPP: node["smpp"]},
				nuisance.Effort{Length: nuisanceLength, Scale: w.nuisance, Items: w.maxQueued() * 5 / 4})
			assert.NoError(w.t, err)
			return func() {}
		}})
	}
	return faults
}

// hearProblem notes an HTTP refusal, unless it is for a node that cannot store.
func (c *customer) hearProblem(m *check.Message, err error) {
	if problem, ok := errors.AsType[*view.Problem](err); ok && problem.Code != "store_unavailable" && problem.Code != "disk_full" {
		m.Refusals = append(m.Refusals, problem.Code)
	}
}

// hearStatus notes a refusal on a connection, if its status can only mean a limit.
func (c *customer) hearStatus(m *check.Message, status uint32) {
	statusFor := func(why protocol.Refusal) uint32 { return c.Dialect.Status(protocol.Submit, why) }
	if status != statusFor(protocol.Unavailable) && (status == statusFor(protocol.RateExceeded) || status == statusFor(protocol.QueueFull)) {
		m.Refusals = append(m.Refusals, c.Dialect.StatusName(protocol.Submit, status))
	}
}
