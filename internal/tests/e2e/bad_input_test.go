package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestBadBytesEndAtMostTheirConnection(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		bystander := w.bind(shop)
		for _, bytes := range []string{"GET / HTTP/1.1\r\n\r\n", u32(0xFFFFFFFF) + u32(4), u32(1<<20) + u32(4), u32(0) + u32(4), u32(7) + u32(4)} {
			for _, tenant := range []*testkit.Tenant{w.bind(bank), w.bind(bank, noLogin)} {
				require.NoError(t, tenant.SendRaw([]byte(bytes+strings.Repeat("\x00", 16))))
				testkit.Advance(time.Second)
				assert.False(t, tenant.Connected(), "%q", bytes)
			}
		}
		for command := range uint32(10) {
			for _, filler := range []string{"\x00", "\xff", "\x01"} {
				require.NoError(t, w.bind(bank).SendRaw([]byte(smppPDU(command, 0, 9, strings.Repeat(filler, 24*int(command))))))
			}
		}
		w.receipts(bystander, protocol.Delivered, w.submitText(bystander, "hello")...)
		assert.Zero(t, w.metric("tenant_disconnects_total", `"crashed"`))
		w.neverRebound()
	})
}

func TestAConnectionThatNeverLogsInSendsNothingAndIsClosed(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		silent, slow, eager := w.bind(shop, noLogin), w.bind(shop, noLogin), w.bind(shop, noLogin)
		if answer, err := eager.Submit(w.compose(eager, "hello")[0]); err == nil {
			assert.NotZero(t, answer.Status)
		}
		for _, octet := range []byte{0, 0, 0, 60, 0} {
			require.NoError(t, slow.SendRaw([]byte{octet}))
			testkit.Advance(2100 * time.Millisecond)
		}
		assert.Equal(t, []bool{false, false, false}, []bool{silent.Connected(), slow.Connected(), eager.Connected()})
		assert.Empty(t, w.smsc.Submits())
	})
}

func TestRepeatedBadLoginsAreSlowed(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		start := time.Now()
		for range 8 {
			_, err := w.tryBind(bank, func(c *testkit.TenantConfig) { c.Password = "wrong" })
			require.ErrorAs(t, err, new(*testkit.LoginError))
		}
		assert.Greater(t, time.Since(start), 10*time.Second)
		w.bind(bank)
	})
}

func TestABadRequestNamesItsField(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		const valid = `{"to": "+8613800138000", "text": "hi", `
		for body, field := range map[string]string{
			`{"text": "hi"}`:                      "to",
			`{"to": 8613800138000, "text": "hi"}`: "to",
			`{"to": "call me", "text": "hi"}`:     "to",
			`{"to": "+8613800138000"}`:            "text",
			`{"to": "+861380013", "text": 7}`:     "text",
			valid + `"class": "urgent"}`:          "class",
			valid + `"from": "10690002"}`:         "from",
			valid + `"send_at": "soon"}`:          "send_at",
			valid + `"colour": "red"}`:            "colour",
		} {
			answer := w.API(shop.key, http.MethodPost, "/v1/messages", body)
			assert.Equal(t, 4, answer.Status/100, body)
			assert.Equal(t, "application/problem+json", answer.Header.Get("Content-Type"))
			assert.Contains(t, string(answer.Body), `"field":"`+field, body)
		}
		assert.Zero(t, w.metric("messages_accepted_total"))
	})
}
