package nuisance

import (
	"fmt"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

const (
	deadWebhook = "dead-webhook"
	// The API's limits on a request.
	mostRecipients, largestBody, largestKeylessBody = 10_000, 16 << 20, 256 << 10
	// ownCodes is how many codes a second a client sends, where its own may suffer.
	ownCodes = 20
)

// Clients returns every client.
func Clients() []Client {
	clients := []Client{
		// Descriptors, and bytes on their way in and out.
		{Name: "idle-connections", act: func(r *run) { r.hold(4500, nil) }},
		{Name: "unfinished-bodies", act: func(r *run) { r.hold(200, unfinished(r.key(), r.scaled(largestBody))) }},
		{Name: "keyless-bodies", act: func(r *run) { r.hold(8000, unfinished("", r.scaled(largestKeylessBody))) }},
		{Name: "large-variables", act: largeVariables},
		{Name: "deaf-binds", act: deafBinds},
		{Name: "refused-batches", keys: "rate: 1", act: refusedBatches},
		// Room for messages that wait.
		{Name: "code-flood", items: 20_000_000, act: func(r *run) { r.flood(`"class":"otp"`) }},
		{Name: "scheduled-flood", items: 39_000_000, act: func(r *run) { r.flood(marketingAt(r.began.Add(24 * time.Hour))) }},
		// A tenant's lower classes against its own codes.
		{Name: "scheduled-batch", keys: "rate: 100", act: scheduledBatch},
		{Name: "file", keys: "rate: 100", act: file},
		{Name: "mixed-writes", keys: "priority_classes: [marketing, marketing, otp, otp]", items: 1_000_000, act: mixedWrites},
		// The store's time.
		{Name: "searches", items: 200_000, act: searches},
		{Name: "falling-due", Slow: true, items: 2_000_000, act: fallingDue},
		{Name: "short-ids", items: 1_000_000, act: shortIDs},
		// Calls to webhooks. Each message ends within a second, and so becomes an event.
		{Name: deadWebhook, items: 300_000, act: func(r *run) { r.flood(`"class":"marketing","valid_for":1`) }},
		// The catalog.
		{Name: "opt-outs", keys: "rate: 10", items: 10_000_000, act: optOuts},
		{Name: "templates", items: 1_000_000, act: func(r *run) { r.create("templates", `{"name":"t%d","text":"Your code is {code}","class":"otp"}`) }},
		{Name: "campaigns", items: 1_000_000, act: func(r *run) { r.create("campaigns", `{"id":"c%d","name":"Spring"}`) }},
	}
	for i := range clients {
		clients[i].number = i
	}
	return clients
}

func marketingAt(moment time.Time) string {
	return fmt.Sprintf(`"class":"marketing","send_at":%q`, moment.Format(time.RFC3339Nano))
}

// flood sends the largest batches as fast as they are taken.
func (r *run) flood(fields string) {
	size := r.scaled(mostRecipients)
	r.repeat(4, size, always(r.batch(size, fields)))
}

func (r *run) codeSender() CodeSender {
	return CodeSender{Target: r.Target, Tenant: r.Name, Key: r.key(), PerSecond: ownCodes}
}

func largeVariables(r *run) {
	variables := list(r.scaled(1_000_000), func(i int) string { return fmt.Sprintf(`"%07d":""`, i) })
	r.repeat(32, 0, always(sendRequest(r.key(), fmt.Sprintf(`{"to":%q,"template":"none","variables":{%s}}`, phone(0), variables))))
}

// deafBinds send enquire_link and never read.
func deafBinds(r *run) {
	r.bound(50, smpp.Version34, func(b *bind) func() error {
		probes := b.encode(nil, &protocol.PDU{Kind: protocol.Probe}, r.scaled(4096))
		r.note(Held)
		return func() error {
			if _, err := b.conn.Write(probes); err != nil {
				return err
			}
			return pause.For(r.ctx, acceptedPause)
		}
	})
}

// refusedBatches are near the largest body, and all but the first are over the rate.
func refusedBatches(r *run) {
	long := strings.Repeat("All shoes are half price this week. ", 40)
	messages := list(r.scaled(mostRecipients), func(i int) string { return fmt.Sprintf(`{"to":%q,"text":%q}`, phone(i), long) })
	r.repeat(64, 0, always(sendRequest(r.key(), `{"messages":[`+messages+`]}`)))
}

// scheduledBatch spends 50 s of its rate on advertisements for tomorrow.
func scheduledBatch(r *run) {
	r.repeat(1, 0, always(r.batch(r.scaled(5000), marketingAt(r.began.Add(24*time.Hour)))))
	r.codeSender().Send(r.ctx, &r.tally.Codes)
}

// file sends a campaign as a sender of files would that did not pace itself.
func file(r *run) {
	r.repeat(4, 0, always(r.batch(r.scaled(1000), `"class":"marketing","campaign":"spring","partial":true`)))
	r.codeSender().Send(r.ctx, &r.tally.Codes)
}

// mixedWrites end each write of advertisements with a code.
func mixedWrites(r *run) {
	count := r.scaled(200)
	r.bound(1, smpp.Version34, func(b *bind) func() error {
		advertisements := b.encode(nil, b.submit("All shoes are half price", 0), count)
		return func() error {
			code := b.submit(codeText(r.Name, time.Now()), 3)
			err := b.ask(b.encode(advertisements, code, 1), count+1, func(response *protocol.PDU) {
				if response.Seq == code.Seq {
					r.tally.Codes.add(answerOf(response))
				} else {
					b.noteSubmit(response)
				}
			})
			if err != nil {
				return err
			}
			return pause.For(r.ctx, time.Second/ownCodes)
		}
	})
}

// searches ask for a status that no message has, so that each reads all that it may.
func searches(r *run) {
	r.flood(`"class":"marketing"`)
	search := request(r.key(), "GET /v1/messages?status=cancelled&limit=1000", nil)
	if r.rest(r.Length / 4) {
		r.repeat(200, 0, always(search))
	}
}

// fallingDue schedules all that it can for one moment, and then a code for the same.
func fallingDue(r *run) {
	due := r.began.Add(r.Length * 3 / 4).Truncate(time.Millisecond)
	last, size := due.Add(-r.Length/10), r.scaled(mostRecipients)
	advertisements := r.batch(size, marketingAt(due))
	r.repeat(4, size, func() []byte {
		if time.Now().After(last) {
			return nil
		}
		return advertisements
	})
	if codes := r.codeSender(); r.rest(time.Until(last)) {
		r.tally.Codes.add(codes.sendOne(r.ctx, nil, codes.request(due, fmt.Sprintf(`,"send_at":%q`, due.Format(time.RFC3339Nano)))))
	}
}

// shortIDs submits over SMPP 3.3, whose ids come from a counter in the store.
func shortIDs(r *run) {
	count := r.scaled(256)
	r.bound(16, smpp.Version33, func(b *bind) func() error {
		submits := b.encode(nil, b.submit("Your order has shipped", 0), count)
		return func() error {
			if err := b.ask(submits, count, b.noteSubmit); err != nil {
				return err
			}
			return pause.For(r.ctx, retryPause)
		}
	})
}

func optOuts(r *run) {
	const prefix = `"+86150`
	size := r.scaled(mostRecipients)
	numbers := list(size, func(i int) string { return fmt.Sprintf(`%s0000%04d"`, prefix, i) })
	// Four digits tell one request's numbers from the others'.
	r.repeat(4, size, numbered(func(n int) []byte {
		fresh := strings.ReplaceAll(numbers, prefix+"0000", fmt.Sprintf("%s%04d", prefix, n%10_000))
		return request(r.key(), "POST /v1/opt-outs", []byte(`{"numbers":[`+fresh+`]}`))
	}))
}

// create adds to a collection of the catalog. The format takes a number.
func (r *run) create(collection, format string) {
	r.repeat(64, 1, numbered(func(n int) []byte { return request(r.key(), "POST /v1/"+collection, fmt.Appendf(nil, format, n)) }))
}
