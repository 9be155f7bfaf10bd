package node_test

import (
	"encoding/binary"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

const (
	bindTransmitter, submitSM, enquireLink = 0x02, 0x04, 0x15
	longestFrame                           = 70_000
)

func frame(command uint32, body string) string {
	header := binary.BigEndian.AppendUint32(nil, uint32(16+len(body)))
	return string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(header, command), 1)) + body
}

func (w *world) bindRaw(login string) *client {
	c := w.dial(smppPort).send(frame(bindTransmitter, login+"\x00secret12\x00\x00\x34\x00\x00\x00"))
	_, err := c.Read(make([]byte, 64))
	require.NoError(w, err)
	return c
}

func (w *world) submitsCode(login string) {
	tenant, err := w.bind(login)
	require.NoError(w, err)
	answers, err := tenant.SubmitText("", phone[1:], "123456")
	require.NoError(w, err)
	require.Zero(w, answers[0].Status)
}

func TestBindsThatNeverReadHoldOnlyTheirTenantsShare(t *testing.T) {
	run(t, nil, func(w *world) {
		const probes = 40_000 // Their answers are 384 KB more than the socket holds.
		var deaf []*client
		for range 6 {
			deaf = append(deaf, w.bindRaw("hog").send(strings.Repeat(frame(enquireLink, ""), probes)))
		}
		for range 12 {
			time.Sleep(time.Second)
			used, limit := w.bound("session_bytes")
			require.LessOrEqual(w, used, limit/2)
		}
		require.Equal(w, map[string]string{"tenant hog": "session_bytes"}, w.pressing())
		w.submitsCode("shop")
		w.submitsCode("hog")
		for _, c := range deaf {
			c.Close()
		}
		time.Sleep(time.Minute)
		require.Zero(w, w.used("session_bytes"))
	})
}

func TestAFloodOfProbesIsAnsweredAtAPace(t *testing.T) {
	run(t, nil, func(w *world) {
		const probes = 12_000
		c, began := w.bindRaw("hog").send(strings.Repeat(frame(enquireLink, ""), probes)), time.Now()
		_, err := io.ReadFull(c, make([]byte, 16*probes))
		require.NoError(w, err)
		require.Greater(w, time.Since(began), time.Second)
	})
}

func TestUnfinishedFramesHoldOnlyTheirTenantsShare(t *testing.T) {
	run(t, nil, func(w *world) {
		begun := frame(submitSM, strings.Repeat("a", longestFrame-16))[:1000]
		require.True(w, w.dial(smppPort).send(begun).closed(), "a stranger has no share")
		var last *client
		for range 40 {
			last = w.bindRaw("hog").send(begun)
		}
		used, limit := w.bound("session_bytes")
		require.LessOrEqual(w, used, limit/2)
		require.True(w, last.closed())
		require.False(w, w.bindRaw("shop").send(begun).closed())
	})
}

func TestSubmitsThatAwaitACommitHoldOnlyTheirTenantsShare(t *testing.T) {
	run(t, nil, func(w *world) {
		stuck := make(chan struct{})
		w.faults.OnCommit(func(*store.Batch) (bool, error) { <-stuck; return true, nil })
		submit := frame(submitSM, "\x00\x00\x00\x00\x01\x01"+phone[1:]+"\x00"+strings.Repeat("\x00", 9)+"\x02hi")
		status := func(c *client) uint32 {
			header := make([]byte, 16)
			_, err := io.ReadFull(c, header)
			require.NoError(w, err)
			return binary.BigEndian.Uint32(header[8:])
		}
		_, limit := w.bound("unstored_messages")
		w.bindRaw("hog").send(strings.Repeat(submit, limit/2-100))
		over := w.bindRaw("hog").send(strings.Repeat(submit, 200))
		sparse, other := w.bindRaw("hog").send(submit), w.bindRaw("shop").send(strings.Repeat(submit, 200))
		require.Equal(w, limit/2+201, w.used("unstored_messages"))
		require.Equal(w, smpp.Dialect.Status(protocol.Submit, protocol.RateExceeded), status(over))

		close(stuck)
		require.Zero(w, status(sparse)+status(other))
		synctest.Wait()
		require.Zero(w, w.used("unstored_messages"))
	})
}
