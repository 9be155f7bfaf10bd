package clustertest

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const threeStepsYAML = shopYAML + `
classes: {transactional: {plan: code, in_doubt: unknown}}
plans: [{name: code, steps: [{medium: sms, wait: 2s}, {medium: sms, wait: 1h}, {medium: sms}]}]
routes: [{channels: [first, {name: second, tier: 2}, {name: third, tier: 3}]}]
channels:
  - {name: first, protocol: smpp, address: %q, accounts: [{name: m, login: m, password: &p ` + password + `, nodes: [a]}]}
  - {name: second, protocol: smpp, address: %q, response_timeout: 1h, accounts: [{name: m, login: m, password: *p, nodes: [b]}]}
  - {name: third, protocol: smpp, address: %q, accounts: [{name: m, login: m, password: *p, nodes: [c]}]}
`

// secondStep is a plan whose first step awaits its receipt on node a, while node b has the second in flight.
type secondStep struct {
	*site
	id                   protocol.ID
	first, second, third *testkit.Carrier
}

func reachSecondStep(t *testing.T, firstAnswerAfter time.Duration) *secondStep {
	p := &secondStep{site: newSite(t), first: newCarrier(t), second: newCarrier(t), third: newCarrier(t)}
	p.first.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Delay: firstAnswerAfter, NoReceipt: true} })
	p.second.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Silent: true, NoReceipt: true} })
	p.start(t, fmt.Sprintf(threeStepsYAML, p.first.Address(), p.second.Address(), p.third.Address()))
	eventually(t, "each node to be bound", func() bool { return p.a.bound(t) == 1 && p.b.bound(t) == 1 && p.c.bound(t) == 1 })
	p.id = p.a.send(t, "+8613800138000")[0]
	p.second.ExpectSubmits(t, 1)
	return p
}

func (p *secondStep) record(t *testing.T) view.Message {
	return decode[view.Message](t, p.a.admin(t, http.MethodGet, "/admin/messages/"+p.id.String()))
}

func TestASuccessEndsAPlanThatAnotherNodeHasInFlight(t *testing.T) {
	t.Parallel()
	for name, endFlight := range map[string]func(*secondStep){
		"the link breaks": func(p *secondStep) { p.second.Down() },
		"the node dies":   func(p *secondStep) { p.b.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := reachSecondStep(t, 0)
			require.NoError(t, p.first.SendReceipt(p.first.Submits()[0], testkit.Receipt{}))
			p.first.ExpectSettled(t)
			require.Equal(t, "reported", p.record(t).Attempts[0].Parts[0].State, "a receipt that is acknowledged")

			endFlight(p)
			p.a.awaitStatus(t, p.id, "delivered")
			require.Len(t, p.record(t).Attempts, 2)
			require.Empty(t, p.third.Submits())
		})
	}
}

func TestATenantStopsAPlanThatAnotherNodeHasInFlight(t *testing.T) {
	t.Parallel()
	p := reachSecondStep(t, 0)
	stop := "http://" + p.c.Env["API"] + "/v1/messages/" + p.id.String() + "/stop"
	require.True(t, decode[view.Message](t, call(t, http.MethodPost, stop, "", "Authorization", "Bearer "+shopKey)).Stopped)

	p.second.Down()
	require.NoError(t, p.first.SendReceipt(p.first.Submits()[0], testkit.Receipt{State: protocol.Undeliverable}))
	eventually(t, "the plan to end", func() bool { return p.record(t).Final })
	require.Empty(t, p.third.Submits())
}

func TestALateAnswerReachesAPlanThatAnotherNodeHasInFlight(t *testing.T) {
	t.Parallel()
	p := reachSecondStep(t, 5*time.Second)
	eventually(t, "the first step's answer", func() bool { return p.record(t).Attempts[0].Parts[0].State == "accepted" })
	require.NoError(t, p.first.SendReceipt(p.first.Submits()[0], testkit.Receipt{}))
	p.first.ExpectSettled(t)

	p.second.Down()
	p.a.awaitStatus(t, p.id, "delivered")
	require.Empty(t, p.third.Submits())
}
