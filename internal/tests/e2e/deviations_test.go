package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestPartsArriveOnDifferentConnectionsAndLeaveByOneAccount(t *testing.T) {
	stories(t, everyDialect, twoChannels("channels: [a, b]"), func(t *testing.T, w *world) {
		first, second := w.bind(shop), w.bind(shop, noDialBack)
		parts := w.compose(first, threeParts)
		w.submit(second, parts[2])
		w.submit(first, parts[0])
		w.submit(second, parts[1])
		testkit.Advance(5 * time.Second)
		texts := append(w.smsc.Texts(), w.carriers[1].Texts()...)
		require.Len(t, texts, 1)
		assert.Equal(t, threeParts, texts[0].Body)
		assert.Len(t, append(first.Receipts(), second.Receipts()...), 3)
	})
}

// frame encodes a request as a carrier would.
func (w *world) frame(request *protocol.PDU) string {
	d := dialect(w.out)
	codec := d.NewCodec(protocol.Server, d.NewOptions(), protocol.NewIDSource(7))
	codec.Stamp(request, time.Now())
	frame, err := codec.Append(nil, request, time.Now())
	require.NoError(w.t, err)
	return string(frame)
}

func TestAnSGIPReportComesOnTheForwardConnection(t *testing.T) {
	story(t, setup{out: "sgip"}, func(t *testing.T, w *world) {
		id := w.sentAs("")
		submit := w.smsc.Submits()[0]
		w.inject(w.frame(&protocol.PDU{Kind: protocol.Receipt, ID: []byte(submit.ID), Message: submit.Message, Report: protocol.Report{State: protocol.Delivered}}))
		w.allDelivered(id)
		w.neverRebound()
	})
}

func TestAnSGIPVendorsKeepaliveIsTolerated(t *testing.T) {
	story(t, setup{in: "sgip", out: "sgip"}, func(t *testing.T, w *world) {
		tenant, keepalive := w.bind(shop), u32(20)+u32(0x1001)+u32(0)+u32(101000000)+u32(900)
		for range 4 {
			require.NoError(t, tenant.SendRaw([]byte(keepalive)))
			testkit.Advance(30 * time.Second)
		}
		w.receipts(tenant, protocol.Delivered, w.submitText(tenant, "still connected")...)
		w.inject(keepalive)
		w.allDelivered(w.send("hello"))
		assert.Len(t, w.smsc.Logins(), 2)
	})
}

func TestIdleSGIPConnectionsCloseAndOpenOnDemand(t *testing.T) {
	story(t, setup{in: "sgip", out: "sgip"}, func(t *testing.T, w *world) {
		for range 2 {
			tenant := w.bind(shop)
			start := time.Now()
			ids := w.submitText(tenant, "hello")
			assert.Less(t, tenant.ExpectReceipts(t, 1)[0].Time.Sub(start), time.Second)
			w.receipts(tenant, protocol.Delivered, ids...)
			testkit.Advance(2 * time.Minute)
			assert.False(t, tenant.Connected())
			assert.Zero(t, w.smsc.Counts().Connections)
			tenant.Close()
		}
		assert.Zero(t, w.smsc.Counts().Probes)
	})
}

func TestAPeerClosesWithoutLoggingOut(t *testing.T) {
	stories(t, everyDialect, setup{shop: "max_connections: 1"}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{Close: true})
		tenant := w.bind(shop)
		ids := w.submitText(tenant, "hello")
		tenant.Close()
		testkit.Advance(time.Millisecond)
		w.receipts(w.bind(shop), protocol.Delivered, ids...)
	})
}
