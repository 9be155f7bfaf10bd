package interop

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	sender = credentials + "&from=10690001"
	valid  = sender + "&to=%2B8613800138000"
	// The carrier's script goes by the recipient.
	delivered, undelivered, refused, pending, expired = "+8613800138001", "+8613800138002", "+8613800138003", "+8613800138004", "+8613800138005"
)

var posted = []string{"Username", kannel.Username, "Password", kannel.Password, "From", "10690001", "To", "+8613800138000"}

// side is Kannel or the gateway, with a carrier and a webhook of its own.
type side struct {
	address string
	carrier *testkit.Carrier
	hook    *testkit.Webhook
	// parts and calls count those that earlier cases have seen.
	parts, calls int
}

func newSide(t *testing.T) *side {
	s := &side{carrier: startCarrier(t), hook: testkit.NewWebhook(t, nil, "")}
	s.hook.Patience = 5 * time.Second
	s.carrier.OnSubmit(func(part testkit.Part) testkit.Outcome {
		outcome := testkit.Outcome{ID: fmt.Sprint(1000 + part.Number)}
		// Kannel loses a receipt that is close behind its response.
		const delay = 100 * time.Millisecond
		switch final := (testkit.Receipt{Delay: 2 * delay}); part.Recipient() {
		case refused:
			return testkit.Outcome{Status: 0x0b}
		case delivered:
			outcome.Receipts = []testkit.Receipt{final}
		case undelivered:
			outcome.Receipts = []testkit.Receipt{{Word: "UNDELIV", Error: "001", Delay: delay}}
		case expired:
			outcome.Receipts = []testkit.Receipt{{Word: "EXPIRED", Delay: delay}}
		case pending:
			outcome.Receipts = []testkit.Receipt{{Word: "ENROUTE", Delay: delay}, final}
		}
		return outcome
	})
	return s
}

func (s *side) replyURL() string {
	return s.hook.URL() + "/reply?p=%p&P=%P&b=%b&c=%c&C=%C&i=%i&m=%m&M=%M&u=%u&e=%e"
}

// submits describes the next n PDUs, but for the reference that each side picks.
func (s *side) submits(t *testing.T, n int) (described []string) {
	for _, p := range s.carrier.ExpectSubmits(t, s.parts+n)[s.parts:] {
		described = append(described, fmt.Sprintf("%s>%s %v %+v part %d/%d header %x priority %d service %q receipt %d: %x",
			p.From, p.To, p.Segment.Coding, p.Segment.Marks, p.Segment.Concat.Index, p.Segment.Concat.Total,
			p.Segment.Header, p.Priority, p.Service, p.Receipt, p.Segment.Body))
	}
	s.parts += len(described)
	slices.Sort(described)
	return described
}

// callbacks returns the next n queries in a standard form and order.
func (s *side) callbacks(t *testing.T, n int) (queries []string) {
	for _, call := range s.hook.ExpectCalls(t, s.calls+n)[s.calls:] {
		queries = append(queries, call.URL.Query().Encode())
	}
	s.calls += len(queries)
	slices.Sort(queries)
	return queries
}

func (s *side) withDLR(to string, mask int, escapes string) request {
	return request{query: fmt.Sprintf("%s&text=hi&to=%s&dlr-mask=%d&dlr-url=%s",
		sender, url.QueryEscape(to), mask, url.QueryEscape(s.hook.URL()+"/dlr?"+escapes))}
}

func TestTheSameRequestsToKannelAndToUs(t *testing.T) {
	t.Parallel()
	theirs, ours := newSide(t), newSide(t)
	theirs.address = startKannel(t, kannel.Config{
		SMSC: theirs.carrier.Address(), Login: "up", Password: "secret", ReplyURL: theirs.replyURL(),
	}).Address
	ours.address = startGateway(t, ours.carrier.Address(), fmt.Sprintf("sees_suppliers: true, webhook: {format: kannel, url: %q}", ours.replyURL())).Config().API.Listen
	t.Run("refusals", func(t *testing.T) { sameRefusals(t, theirs, ours) })
	t.Run("PDUs", func(t *testing.T) { samePDUs(t, theirs, ours) })
	t.Run("receipts", func(t *testing.T) { sameReceipts(t, theirs, ours) })
	t.Run("replies", func(t *testing.T) { sameReplies(t, theirs, ours) })
	t.Run("deliberate differences", func(t *testing.T) { differences(t, theirs, ours) })
}

func sameRefusals(t *testing.T, theirs, ours *side) {
	requests := []request{
		{contentType: "application/x-www-form-urlencoded", body: valid},
		{contentType: "text/html", headers: posted},
		{contentType: "text/plain", query: valid},
		{contentType: "text/plain", headers: posted[:6], body: "hi"},
	}
	for _, query := range []string{
		"", "username=tester&password=wrong&to=1", "password=wrong&" + valid, sender, sender + "&to=",
		sender + "&to=8613800138000,8613800138001", sender + "&to=abc&coding=9", credentials + "&to=8613800138000",
		sender + "&to=abc&udh=%05%00", valid + "&udh=%8C" + strings.Repeat("%01", 140),
		valid + "&account=a[b", valid + "&dlr-url=ftp://example.com&dlr-mask=99", valid + "&dlr-mask=67&mclass=4",
		valid + "&mclass=4&pid=256", valid + "&pid=256", valid + "&rpi=3", valid + "&alt-dcs=2", valid + "&mwi=8&coding=3",
		valid + "&coding=3x", valid + "&compress=2", valid + "&validity=-2", valid + "&deferred=-2", valid + "&priority=4",
		valid + "&text=hi&charset=no-such",
	} {
		requests = append(requests, request{query: query})
	}
	for _, r := range requests {
		want := r.send(t, theirs.address)
		assert.NotEqual(t, acceptedReply, want, r)
		assert.Equal(t, want, r.send(t, ours.address), r)
	}
}

func samePDUs(t *testing.T, theirs, ours *side) {
	const xml = `<?xml version="1.0"?><message><submit><da><number>+8613800138000</number></da><oa><number>10690001</number></oa>
<ud>a%20b</ud><dcs><mclass>1</mclass></dcs><from><user>tester</user><pass>secret12</pass></from></submit></message>`
	for _, c := range []struct {
		request
		parts int
	}{
		{request{query: valid + "&text=a;b+%E2%82%AC%40&text=second&unknown=1&coding=-1&mclass=x"}, 1},
		{request{query: "user=tester&pass=secret12&from=Shop&to=%2B8613800138000"}, 1},
		{request{query: sender + "&text=hi&to=%2B8613800138000+%2B8613800138009+%2B8613800138000+a,b"}, 2},
		{request{query: valid + "&text=" + strings.Repeat("x", 400)}, 3},
		{request{query: valid + "&coding=2&text=%4F%60%59%7D"}, 1},
		{request{query: valid + "&coding=2&charset=UTF-8&text=" + strings.Repeat("%E4%BD%A0", 80)}, 2},
		{request{query: valid + "&charset=ISO-8859-1&text=caf%E9"}, 1},
		{request{query: valid + "&coding=2&charset=UCS-2BE&text=%4F%60%00a"}, 1},
		{request{query: valid + "&charset=ucs-2be&text=%00h%00i"}, 1},
		{request{query: valid + "&coding=2&charset=UCS-2LE&text=%60%4Fa%00"}, 1},
		{request{query: valid + "&coding=2&charset=UCS-2&text=%60%4Fa%00"}, 1},
		{request{query: valid + "&coding=2&charset=UTF-16&text=%FE%FF%4F%60"}, 1},
		{request{query: valid + "&coding=2&charset=UTF-16&text=%60%4F"}, 1},
		{request{query: valid + "&coding=2&charset=UTF-32BE&text=%00%00%4F%60"}, 1},
		{request{query: valid + "&coding=2&charset=UCS-4&text=%00%00%4F%60"}, 1},
		{request{query: valid + "&coding=2&charset=UTF8&text=%E4%BD%A0"}, 1},
		{request{query: valid + "&coding=2&charset=CP936&text=%C4%E3"}, 1},
		{request{query: valid + "&coding=2&charset=GB2312&text=%C4%E3"}, 1},
		{request{query: valid + "&charset=CP850&text=caf%82"}, 1},
		{request{query: valid + "&charset=WINDOWS-1252&text=5%80"}, 1},
		{request{query: valid + "&udh=%06%05%04%0B%84%23%F0&text=%00%FF"}, 1},
		{request{query: valid + "&text=hi&mclass=0&pid=64&priority=2&binfo=abc"}, 1},
		{request{query: valid + "&text=%00a&coding=2&mclass=0"}, 1},
		{request{query: valid + "&text=hi&alt-dcs=1"}, 1},
		{request{query: valid + "&text=hi&mwi=1"}, 1},
		{request{query: valid + "&mwi=0"}, 1},
		{request{query: valid + "&mwi=6"}, 1},
		{request{query: valid + "&text=hi&coding=1&compress=1"}, 1},
		{request{contentType: "text/plain; charset=UTF-8", headers: posted, body: "café"}, 1},
		{request{contentType: "application/octet-stream", headers: append([]string{"UDH", "0605040B8423F0"}, posted...), body: "\x00\xff"}, 1},
		{request{contentType: "text/xml", body: xml}, 1},
	} {
		require.Equal(t, acceptedReply, c.send(t, theirs.address), c.request)
		require.Equal(t, acceptedReply, c.send(t, ours.address), c.request)
		assert.Equal(t, theirs.submits(t, c.parts), ours.submits(t, c.parts), c.request)
	}
}

func sameReceipts(t *testing.T, theirs, ours *side) {
	const escapes = "d=%d&p=%p&P=%P&q=%q&F=%F&i=%i&n=%n&c=%c&C=%C&m=%m&M=%M&O=%O&u=%u&B=%B&v=%v&D=%D&err=%#smpp#dlr_err#&x=%%25%2F"
	for _, c := range []struct {
		to          string
		mask, calls int
	}{
		{refused, 8, 0}, {delivered, 16, 0}, {undelivered, 1, 0}, {delivered, 8, 1}, {refused, 16, 1}, {refused, 3, 1},
		{delivered, 31, 2}, {undelivered, 31, 2}, {expired, 3, 1}, {pending, 5, 2},
	} {
		for _, s := range []*side{theirs, ours} {
			require.Equal(t, acceptedReply, s.withDLR(c.to, c.mask, fmt.Sprintf("mask=%d&%s", c.mask, escapes)).send(t, s.address))
			s.submits(t, 1)
		}
		// A call that should not have been made would show in a later case.
		assert.Equal(t, theirs.callbacks(t, c.calls), ours.callbacks(t, c.calls), c)
	}
}

func sameReplies(t *testing.T, theirs, ours *side) {
	for _, body := range []string{"stop it & go=€", "你好", strings.Repeat("long ", 50)} {
		for _, s := range []*side{theirs, ours} {
			require.NoError(t, s.carrier.SendReply(testkit.Reply{From: "+8613800138000", To: "10690001", Text: body}))
		}
		assert.Equal(t, theirs.callbacks(t, 1), ours.callbacks(t, 1), body)
	}
}

// differences holds each side to its own behaviour. docs/migrating.md lists them.
func differences(t *testing.T, theirs, ours *side) {
	for _, c := range []struct{ why, query, theirs, ours string }{
		{"text outside GSM is sent whole", valid + "&text=%E4%BD%A0", ": 3f", ": 4f60"},
		{"digits are an international number", sender + "&to=8613800138000", ">[8613800138000]", ">[+8613800138000]"},
		{"every receipt is asked for", valid + "&dlr-mask=2", "receipt 2", "receipt 3"},
	} {
		for s, want := range map[*side]string{theirs: c.theirs, ours: c.ours} {
			require.Equal(t, acceptedReply, request{query: c.query}.send(t, s.address), c.why)
			assert.Contains(t, s.submits(t, 1)[0], want, c.why)
		}
	}

	for s, want := range map[*side]string{theirs: "Invalid Destination Address", ours: "ESME_RINVDSTADR"} {
		require.Equal(t, acceptedReply, s.withDLR(refused, 16, "A=%A").send(t, s.address))
		assert.Equal(t, []string{"A=" + url.QueryEscape("NACK/0x0000000b/"+want)}, s.callbacks(t, 1), "a refusal has its code's name")
		s.submits(t, 1)
	}

	for _, c := range []struct{ why, query, ours string }{
		{"half a character is refused", valid + "&coding=2&text=abc", "400 text/html Charset or body misformed, rejected"},
		{"too long a text is refused, not cut", valid + "&text=" + strings.Repeat("x", 15000), "400 text/html text: it needs 99 parts"},
	} {
		assert.Equal(t, acceptedReply, request{query: c.query}.send(t, theirs.address), c.why)
		assert.Contains(t, request{query: c.query}.send(t, ours.address), c.ours, c.why)
	}
}
