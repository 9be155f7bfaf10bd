package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestADeliveryIsAnsweredByAStatusAlone(t *testing.T) {
	answers := map[string]struct {
		command uint32
		body    string
	}{"smgp": {3, u32(0)}, "cmpp2": {5, "\x00"}, "cmpp3": {5, u32(0)}}
	stories(t, []string{"smgp", "cmpp2", "cmpp3"}, setup{}, func(t *testing.T, w *world) {
		sequences := make(chan uint32, 100)
		tenant := w.bind(shop)
		tenant.OnDelivery(func(p *protocol.PDU) testkit.Response {
			if p.Kind == protocol.Reply {
				sequences <- p.Seq
			}
			return testkit.Response{Silent: p.Kind == protocol.Reply}
		})
		w.reply(shop.sender, "hello")
		answer := answers[w.in]
		require.NoError(t, tenant.SendRaw([]byte(u32(uint32(12+len(answer.body)))+u32(response|answer.command)+u32(<-sequences)+answer.body)))
		testkit.Advance(3 * time.Minute)
		assert.Zero(t, len(sequences), "it was delivered again")
	})
}

func TestASubmitIsRefusedByAStatusAlone(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]struct {
		command uint32
		body    string
	}{"smgp": {2, u32(6)}, "cmpp2": {4, "\x06"}, "cmpp3": {4, u32(6)}, "sgip": {3, "\x06"}} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{out: name}, func(t *testing.T, w *world) {
				w.script(testkit.Outcome{Silent: true, NoReceipt: true})
				before := len(w.wire.String())
				id := w.send("hello")
				w.smsc.ExpectSubmits(t, 1)
				header := 12
				if name == "sgip" {
					header = 20
				}
				sequence := w.wire.String()[before:][8:header]
				w.inject(u32(uint32(header+len(answer.body))) + u32(response|answer.command) + sequence + answer.body)
				assert.EqualValues(t, 6, w.becomes(id, "failed").firstPart().CodeNumber)
			})
		})
	}
}
