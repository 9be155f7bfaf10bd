package chaos

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	// lookUpPatience is for reading the records after the run, which judges no speed.
	lookUpPatience = time.Minute
	// patience is how long a tenant waits for an answer.
	patience   = 4 * time.Second
	retryPause = 200 * time.Millisecond
	httpTries  = 10
)

// customer is a tenant. It has a connection to each node, or with no Dialect uses HTTP.
type customer struct {
	check.Tenant
	Dialect               protocol.Dialect
	Funding               funding
	APIKey, Login, Sender string

	world *world
	binds []*testkit.Tenant
}

func (c *customer) start(w *world) {
	c.world = w
	if c.Dialect == nil {
		hook := testkit.NewWebhook(w.t, w.network, "")
		hook.OnCall(c.hearCall)
		w.webhookURL = hook.URL()
		return
	}
	for _, node := range w.sites {
		bind, err := testkit.StartTenant(testkit.TenantConfig{
			Dialect: c.Dialect, Network: w.network, Address: node[c.Dialect.Family()],
			Login: c.Login, Password: password, Patience: patience, OnDelivery: c.hearDelivery,
		})
		require.NoError(w.t, err)
		w.t.Cleanup(bind.Close)
		c.binds = append(c.binds, bind)
	}
}

// phoneOf drops whatever a protocol puts before a national number.
func phoneOf(number string) string { return number[max(0, len(number)-len("13800138000")):] }

// textFor is short four times in five, and otherwise has two or three parts.
func textFor(phone string, random *rand.Rand) string {
	if random.IntN(5) > 0 {
		return "Order " + phone + " has left"
	}
	var body strings.Builder
	for i := range 70 + random.IntN(100) {
		body.WriteRune('一' + rune(i))
	}
	return phone + body.String()
}

// send tries one new message, by way of a node.
func (c *customer) send(ctx context.Context, node int, random *rand.Rand) {
	if c.Dialect != nil && !c.binds[node].Connected() {
		return
	}
	m := check.Message{Phone: c.world.nextPhone(), Tenant: c.Name}
	priority := uint8(random.IntN(3))
	m.Text, m.Class = textFor(m.Phone, random), [...]model.Class{model.OTP, model.Transactional, model.Marketing}[priority]
	if c.Dialect == nil {
		c.post(ctx, node, &m)
	} else {
		c.submit(c.binds[node], priority, &m)
	}
	c.world.note(func(h *check.History) { h.Messages = append(h.Messages, m) })
}

func (c *customer) api(node int) *client.Client { return c.world.api(node, c.APIKey) }

// post goes from node to node with one idempotency key.
func (c *customer) post(ctx context.Context, node int, m *check.Message) {
	request := &view.Send{Draft: view.Draft{To: []string{m.Phone}, Text: m.Text, Class: &m.Class}}
	for try := range httpTries {
		sent, err := c.api(node+try).Send(ctx, m.Phone, request)
		if err == nil {
			m.IDs, m.Parts, m.Whole = []string{sent.Messages[0].ID.String()}, sent.Messages[0].Parts, true
			return
		}
		if problem, ok := errors.AsType[*view.Problem](err); ok && problem.Status == http.StatusPaymentRequired && c.Funding == scarce {
			c.world.unpaid.Add(1)
			return
		}
		c.hearProblem(m, err)
		if pause.For(ctx, retryPause) != nil {
			return
		}
	}
}

// submit gives a message up at its first failure, so no part is ever submitted twice.
func (c *customer) submit(bind *testkit.Tenant, priority uint8, m *check.Message) {
	parts, err := bind.Compose(c.Sender, "86"+m.Phone, text.Content{Body: m.Text})
	require.NoError(c.world.t, err)
	for _, part := range parts {
		part.Priority = priority
		answer, err := bind.Submit(part)
		if err != nil || answer.Status != 0 {
			c.hearStatus(m, answer.Status)
			return
		}
		m.IDs = append(m.IDs, answer.ID)
	}
	m.Parts, m.Whole = len(parts), true
}

func stayBound(ctx context.Context, bind *testkit.Tenant) {
	for err := ctx.Err(); err == nil; err = pause.For(ctx, retryPause) {
		if !bind.Connected() {
			login, cancel := context.WithTimeout(ctx, patience)
			_ = bind.Connect(login) // The node may be down.
			cancel()
		}
	}
}

func (c *customer) hearDelivery(pdu *protocol.PDU) testkit.Response {
	if pdu.Kind != protocol.Probe && c.world.tenantsRefuse.Load() {
		return testkit.Response{Status: c.Dialect.Status(pdu.Kind, protocol.Unavailable)}
	}
	if pdu.Kind == protocol.Receipt {
		c.hearFinal(testkit.Part{Message: pdu.Message}.Recipient(), string(pdu.ID), statusOf(pdu.Report.State))
	}
	return testkit.Response{}
}

func statusOf(state protocol.State) message.Status {
	switch state {
	case protocol.Delivered:
		return message.Delivered
	case protocol.Undeliverable, protocol.Rejected:
		return message.Failed
	case protocol.Unknown:
		return message.Unknown
	case protocol.Expired:
		return message.Expired
	case protocol.Deleted:
		return message.Cancelled
	}
	return message.Sent
}

func (c *customer) hearCall(call testkit.Call) testkit.CallOutcome {
	var event view.Event
	if c.world.tenantsRefuse.Load() || !assert.NoError(c.world.t, json.Unmarshal(call.Body, &event)) {
		return testkit.CallOutcome{Status: http.StatusServiceUnavailable}
	}
	if data := &event.Data; data.Text != nil {
		heard := check.ReplyHeard{Phone: phoneOf(data.From), Tenant: c.Name, Text: *data.Text}
		c.world.note(func(h *check.History) { h.RepliesHeard = append(h.RepliesHeard, heard) })
	} else if strings.HasPrefix(event.Type, "message.") {
		c.hearFinal(data.To, data.ID.String(), data.Status)
	}
	return testkit.CallOutcome{}
}

func (c *customer) hearFinal(to, id string, status message.Status) {
	final := check.Final{Phone: phoneOf(to), Tenant: c.Name, ID: id, Status: status}
	c.world.note(func(h *check.History) { h.Finals = append(h.Finals, final) })
}

// addObservations adds the replies that came over connections.
func (c *customer) addObservations(h *check.History) {
	for _, bind := range c.binds {
		for _, reply := range bind.Replies() {
			h.RepliesHeard = append(h.RepliesHeard, check.ReplyHeard{Phone: phoneOf(reply.From), Tenant: c.Name, Text: reply.Body})
		}
	}
}

// lookUp reads a message through the tenant's API, by an id that the tenant was given.
func (c *customer) lookUp(ctx context.Context, node int, given string) (m view.Message, err error) {
	var id protocol.ID
	if c.Dialect != nil {
		id, _ = c.Dialect.ParseID([]byte(given), time.Now()) // The API finds nothing for a bad one.
	} else if err := id.UnmarshalText([]byte(given)); err != nil {
		return m, err
	}
	api := c.api(node)
	api.Patience = lookUpPatience
	return api.Message(ctx, id)
}
