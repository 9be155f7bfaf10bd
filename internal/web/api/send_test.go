package api

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (u user) stored() []view.Message {
	u.t.Helper()
	return ok[catalog.Page[view.Message]](u.get("/v1/messages")).Items
}

func (u user) message(id protocol.ID) *message.Message {
	m, err := u.Committer.Message(u.t.Context(), id)
	require.NoError(u.t, err)
	return m
}

func TestW1TextIsUTF8AndWePickTheCoding(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		id := u.send(`{"to":"8613800138000","text":"Tu número"}`).sent().Messages[0].ID
		part := u.carry()[0]
		require.Equal(t, text.UCS2, part.Coding)
		require.Equal(t, "\x00T\x00u\x00 \x00n\x00\xfa\x00m\x00e\x00r\x00o", string(part.Body))
		m := ok[view.Message](u.get("/v1/messages/" + id.String()))
		require.Equal(t, []any{"Tu número", phone, message.Sent}, []any{*m.Text, m.To, m.Status})
		u.post("/v1/messages/"+id.String()+"/cancel", "").refused(409, "too_late", "")

		u.send(`{"to":"8613800138000","data":"00ff","udh":"0605040b8423f0"}`).sent()
		require.Equal(t, []byte{0, 0xff}, u.carry()[0].Body)
	})
}

func TestW2ATextOverThePartLimitIsRefusedWithBothNumbers(t *testing.T) {
	serve(t, "max_parts: 5", func(t *testing.T, u user) {
		r := u.send(`{"to":"+8613800138000","text":"`+strings.Repeat("a", 800)+`"}`).refused(400, "too_many_parts", "text")
		require.Contains(t, r.body, "6 parts and the limit is 5")
		require.Empty(t, u.stored())
	})
}

func TestW3EachMessageHasItsSenderAndMayOverrideItsNumbering(t *testing.T) {
	serve(t, `senders: ["+447700900123", Acme-Shop]`, func(t *testing.T, u user) {
		sent := u.send(`{"messages":[{"to":"+8613800138000","text":"a","from":"+447700900123"},
			{"to":"+8613800138000","text":"a","from":"Acme-Shop","from_ton":0,"from_npi":1}]}`).sent()
		first, second := u.message(sent.Messages[0].ID), u.message(sent.Messages[1].ID)
		require.Equal(t, []any{"+447700900123", protocol.Numbering{}}, []any{first.From, first.FromNumbering})
		require.Equal(t, []any{"Acme-Shop", protocol.Numbering{Set: true, NPI: 1}}, []any{second.From, second.FromNumbering})
	})
}

func TestT3ABurstPassesAndABatchIsChargedOnce(t *testing.T) {
	serve(t, "rate: 100", func(t *testing.T, u user) {
		u.send(hello).sent()
		testkit.Advance(2 * time.Millisecond)
		u.send(hello).sent()
		spoiled := strings.TrimSuffix(batchOf(99, hello), "]}") + `,{"to":"x","text":"a"}]}`
		u.send(spoiled).refused(400, "bad_number", "messages[99].to")
		require.Len(t, u.send(batchOf(500, hello)).sent().Messages, 500, "the mistake cost nothing")
		require.Equal(t, "5", u.send(hello).refused(429, "rate_exceeded", "").header.Get("Retry-After"))
		testkit.Advance(4 * time.Second)
		u.send(hello).refused(429, "rate_exceeded", "")
		testkit.Advance(time.Second)
		u.send(hello).sent()
		u.as(otherKey).send(batchOf(500, hello)).sent()
	})
}

func TestBadInputNamesItsField(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		const to = `{"to":"+8613800138000",`
		for body, field := range map[string]string{
			``: "", `[]`: "", hello + "x": "", `{}`: "to", `{"to":8613800138000}`: "to", `{"to":["1",2]}`: "to[1]",
			"{\"to\":\"\xff\"}": "to", to + "\"text\":\"\xff\"}": "text", to + `"text":"\ud83d"}`: "text",
			to + `"text":""}`: "text", to + `"txt":"a"}`: "txt", to + `"text":"a","text":"b"}`: "text",
			to + `"text":"a","data":"00"}`: "text", to + `"data":"0"}`: "data", to + `"text":"a","udh":"05"}`: "udh",
			to + `"class":"urgent"}`: "class", to + `"send_at":"tomorrow"}`: "send_at", to + `"from_ton":256}`: "from_ton",
			to + `"text":"a","valid_for":-1}`: "valid_for", to + `"text":"a","callback_url":"ftp://x"}`: "callback_url",
			`{"messages":[]}`: "messages", to + `"messages":[{}]}`: "messages",
			`{"messages":[` + hello + `,{"text":"\udc00"}]}`: "messages[1].text",
		} {
			u.send(body).refused(400, "bad_request", field)
		}
		require.Empty(t, u.stored())
	})
}

func TestPartialKeepsTheRestAndTheLedgersRefusalsKeepTheirField(t *testing.T) {
	serve(t, "per_phone: {messages: 1, period: 1h}", func(t *testing.T, u user) {
		sent := u.send(`{"partial":true,"messages":[{"text":"a"},{"to":["+8613800138000","x","+8613800138000"],"text":"a"}]}`).sent()
		require.Len(t, sent.Messages, 1)
		var got []any
		for _, r := range sent.Rejected {
			got = append(got, r.Index, r.Code, r.Field)
		}
		require.Equal(t, []any{0, "bad_request", "messages[0].to", 2, "bad_number", "messages[1].to[1]", 3, "per_phone_limit", "messages[1].to[2]"}, got)
		require.Empty(t, u.send(hello).refused(429, "per_phone_limit", "to").header.Get("Retry-After"))
	})
}

func TestAnIdempotencyKeySendsOnce(t *testing.T) {
	serve(t, "rate: 2", func(t *testing.T, u user) {
		var replies [8]reply
		var all sync.WaitGroup
		for i := range replies {
			all.Go(func() { replies[i] = u.once("k").send(hello) })
		}
		all.Wait()
		stored := u.stored()
		require.Len(t, stored, 1)
		for _, r := range replies {
			if r.status != http.StatusTooManyRequests {
				require.Equal(t, stored[0].ID, r.sent().Messages[0].ID)
			}
		}
		again := u.once("k").send(hello)
		require.Equal(t, stored[0].ID, again.sent().Messages[0].ID, "though the rate is spent")
		require.Equal(t, "true", again.header.Get("Idempotent-Replayed"))
		u.once("k").send(hello+" ").refused(422, "idempotency_key_reused", "Idempotency-Key")
		require.NotEqual(t, stored[0].ID, u.as(otherKey).once("k").send(hello).sent().Messages[0].ID)
		u.once(strings.Repeat("k", 256)).send(hello).refused(400, "bad_request", "Idempotency-Key")
	})
}

func TestAFailingStoreGives503AndKeepsNothing(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		u.Faults.Fail(errors.New("the disk is gone"))
		require.Equal(t, "1", u.once("k").send(hello).refused(503, "store_unavailable", "").header.Get("Retry-After"))
		u.post("/v1/campaigns", `{"id":"a"}`).refused(503, "store_unavailable", "")
		u.Faults.Fail(nil)
		testkit.Advance(10 * time.Second)
		require.Empty(t, u.stored())
		require.Empty(t, u.once("k").send(hello).header.Get("Idempotent-Replayed"))
		require.Len(t, u.stored(), 1)
	})
}

func TestLimitsOnSize(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		to := func(n int) string {
			return `{"text":"a","to":[` + strings.Repeat(`"+8613800138000",`, n-1) + `"+8613800138000"]}`
		}
		u.send(to(view.MaxBatch+1)).refused(400, "bad_request", "to")
		u.send(batchOf(view.MaxBatch+1, "{}")).refused(400, "bad_request", "messages")
		u.send(batchOf(2, to(view.MaxBatch/2+1))).refused(400, "bad_request", "messages")
		require.Len(t, u.send(to(view.MaxBatch)).sent().Messages, view.MaxBatch)

		// No more is written than the server reads, or its closing would race with the write.
		long, err := u.http.Transport.(*http.Transport).DialContext(t.Context(), "tcp", address)
		require.NoError(t, err)
		_, err = io.WriteString(long, ("GET /v1/messages?reference=" + strings.Repeat("a", maxHead))[:maxHead])
		require.NoError(t, err)
		refusal, err := io.ReadAll(long)
		require.NoError(t, err)
		require.Regexp(t, `(?s)^HTTP/1.1 431 .*"head_too_large"`, string(refusal))
		require.NoError(t, long.Close())

		// The body is never written, so the refusal comes from its length alone.
		for key, length := range map[string]string{shopKey: "16777217", "stranger": "262145"} {
			conn, err := u.http.Transport.(*http.Transport).DialContext(t.Context(), "tcp", address)
			require.NoError(t, err)
			_, err = io.WriteString(conn, "POST /v1/messages HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer "+key+"\r\nContent-Length: "+length+"\r\n\r\n")
			require.NoError(t, err)
			answer, _ := io.ReadAll(conn)
			require.Contains(t, string(answer), "body_too_large")
			conn.Close()
		}
	})
}

func TestKeysRotateAndAllowListsHold(t *testing.T) {
	serve(t, "", func(_ *testing.T, u user) {
		const previous = "previous-key-0123456789"
		u.server.Apply(u.Reload(configWith("allow: [127.0.0.0/8], previous_api_key: " + previous)))
		u.send(hello).sent()
		u.as(previous).send(hello).sent()
		u.server.Apply(u.Reload(configWith("allow: [192.0.2.0/24]")))
		u.as(previous).send(hello).refused(401, "bad_credentials", "")
		u.send(hello).refused(403, "address_not_allowed", "")
	})
}
