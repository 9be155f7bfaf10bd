package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// rerouted is a status that withBackup's channels take to mean reroute.
const rerouted = 0x400

func withBackup(backupAccount string) setup {
	const results = "results: {0x400: reroute}"
	return twoChannels("channels: [{name: a}, {name: b, tier: 2}]", channel{keys: results}, channel{results, backupAccount})
}

var twoPartText = strings.Repeat("two parts ", 20)

// refusingPart answers one part of each long message with a status.
func refusingPart(index uint8, status uint32) func(testkit.Part) testkit.Outcome {
	return func(p testkit.Part) (o testkit.Outcome) {
		if p.Segment.Concat.Index == index {
			o.Status = status
		}
		return o
	}
}

func (w *world) troubleText() string {
	w.t.Helper()
	var overview struct{ Troubles json.RawMessage }
	require.NoError(w.t, json.Unmarshal(w.Admin(http.MethodGet, "/admin/overview", "").Body, &overview))
	return string(overview.Troubles)
}

func TestARefusedMessageWaitsForASlowBackup(t *testing.T) {
	story(t, withBackup("rate: 10"), func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(testkit.Outcome{Status: rerouted}))
		ids := w.sendMany(400, "transactional")
		testkit.Advance(20 * time.Second)
		w.Restart()
		w.allDelivered(ids...)
		assert.Len(t, w.smsc.Submits(), 400, "the channel that refused got each once")
	})
}

func TestARefusedMessageWaitsForABackupThatIsDownUntilItsValidityEnds(t *testing.T) {
	story(t, withBackup(""), func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(testkit.Outcome{Status: rerouted}))
		w.down(1)
		patient, brief := w.send("patient"), w.sendAs(shop, draft{Text: "brief", ValidFor: 60})[0]
		testkit.Advance(2 * time.Minute)
		assert.Equal(t, "expired", w.record(brief).Status)
		require.NoError(t, w.carriers[1].Up())
		w.becomes(patient, "delivered")
		assert.Len(t, w.smsc.Submits(), 2)
	})
}

func TestAMessageThatEveryChannelRefusedFails(t *testing.T) {
	story(t, withBackup(""), func(t *testing.T, w *world) {
		for _, carrier := range w.carriers {
			carrier.OnSubmit(always(testkit.Outcome{Status: rerouted}))
		}
		assert.Len(t, w.becomes(w.send("unwanted"), "failed").Attempts, 2)
	})
}

func TestAPartThatLeavesAgainAfterARerouteIsMarked(t *testing.T) {
	story(t, withBackup(""), func(t *testing.T, w *world) {
		w.smsc.OnSubmit(refusingPart(2, rerouted))
		assert.True(t, w.allDelivered(w.send(twoPartText))[0].PossibleDuplicate)
	})
}

func TestAClassThatIsNeverResentSendsNoPartTwice(t *testing.T) {
	s := withBackup("")
	s.top += "\nclasses: {transactional: {in_doubt: unknown}}"
	story(t, s, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(refusingPart(2, rerouted))
		w.becomes(w.send(twoPartText), "unknown")

		w.smsc.OnSubmit(refusingPart(2, w.meaning(protocol.Retry)))
		id := w.send(twoPartText)
		testkit.Advance(100 * time.Millisecond)
		w.down(0)
		testkit.Advance(2 * time.Minute)
		w.smsc.OnSubmit(nil)
		require.NoError(t, w.smsc.Up())
		assert.False(t, w.becomes(id, "delivered").PossibleDuplicate)
		assert.Empty(t, w.carriers[1].Submits())
	})
}

func TestReceiptsThatComeAfterTheEndAreRecorded(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Word: "UNDELIV"}), reports(testkit.Receipt{Delay: time.Minute}))
		id := w.send(twoPartText)
		w.becomes(id, "failed")
		w.Restart()
		testkit.Advance(15 * time.Minute)
		for _, part := range w.record(id).Attempts[0].Parts {
			assert.NotEmpty(t, part.Receipt.ID)
		}
		assert.Zero(t, w.metric("orphan_receipts_total"))
		assert.Equal(t, "failed", w.events("shop", 1)[0].Status)
		testkit.Advance(73 * time.Hour)
		w.events("shop", 1)
	})
}

func TestAHealthyBackupComesBeforeADemotedChannel(t *testing.T) {
	s := setup{channels: make([]channel, 3), top: "routes: [{channels: [{name: a}, {name: b}, {name: c, tier: 2}]}]"}
	story(t, s, func(t *testing.T, w *world) {
		w.carriers[1].OnSubmit(always(reports(testkit.Receipt{Word: "UNDELIV"})))
		w.shares(200)
		require.Less(t, w.shares(200)[1], 6.0)
		w.down(0)
		assert.Greater(t, w.shares(200)[2], 94.0)
		w.down(2)
		assert.Equal(t, []float64{0, 100, 0}, w.shares(100))
	})
}

func TestAChannelThatNeverReportsKeepsItsShareAndIsATrouble(t *testing.T) {
	for keys, want := range map[string]struct {
		share   float64
		trouble bool
	}{"": {70, true}, "receipts: none": {70, false}, "receipts: each": {3, true}} {
		t.Run(keys, func(t *testing.T) {
			story(t, twoChannels(seventyThirty, channel{keys: keys}), func(t *testing.T, w *world) {
				w.smsc.OnSubmit(always(noReceipt))
				w.shares(200)
				testkit.Advance(11 * time.Minute)
				assert.InDelta(t, want.share, w.shares(200)[0], 3)
				assert.Equal(t, want.trouble, strings.Contains(w.troubleText(), "channel_silent"))
			})
		})
	}
}
