package storetest

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

func firstOf(records []store.Record, limit int) []store.Record {
	return records[:min(limit, len(records))]
}

func (m *reference) checkQueues() {
	var stats []store.QueueStat
	var wants []store.Want
	for _, queue := range modelQueues {
		wants = append(wants, store.Want{Queue: queue, Limit: 1 + m.random.IntN(8)})
	}
	for i, head := range m.take(wants...) {
		queue, limit, after := wants[i].Queue, wants[i].Limit, m.anyID()
		all := m.where(func(r store.Record) bool { return r.Queue == queue })
		if m.same(firstOf(all, limit), head); len(all) > 0 {
			stats = append(stats, store.QueueStat{Queue: queue, Depth: int64(len(all)), Oldest: all[0].ID})
		}
		got, err := m.store.Queued(m.Context(), queue, after, limit)
		require.NoError(m, err)
		m.same(firstOf(m.where(func(r store.Record) bool { return r.Queue == queue && r.ID > after }), limit), got)
	}
	got, err := m.store.Queues(m.Context())
	require.NoError(m, err)
	require.ElementsMatch(m, stats, got)
}

func (m *reference) checkIDs() {
	span := store.IDRange{From: m.anyID(), To: m.anyID(), Reverse: m.oneIn(2), Limit: 1 + m.random.IntN(60)}
	got, err := m.store.MessageIDs(m.Context(), span)
	require.NoError(m, err)
	want := slices.DeleteFunc(slices.Clone(m.all), func(r store.Record) bool {
		listed := r.Message != nil || m.removed[r.ID] && slices.Contains(got, r.ID)
		return !listed || r.ID < span.From || r.ID >= span.To
	})
	if span.Reverse {
		slices.Reverse(want)
	}
	require.Equal(m, idsOf(firstOf(want, span.Limit)), list(got), "%+v", span)

	want = m.where(func(r store.Record) bool { return r.Message == nil && r.ID > span.From })
	got, err = m.store.OtherIDs(m.Context(), span.From, span.Limit/4+1)
	require.NoError(m, err)
	require.Equal(m, idsOf(firstOf(want, span.Limit/4+1)), list(got))
}

func (m *reference) checkLookUps() {
	want := make([]store.Record, 20)
	for i := range want {
		want[i] = *m.find(m.anyID())
	}
	m.same(want, m.records(idsOf(want)...))
}

func (m *reference) checkKeys() {
	keys := make([]message.ReceiptKey, 30)
	for i := range keys {
		keys[i] = m.anyKey()
	}
	for i, got := range m.awaiting(keys...) {
		id, awaited := m.last[keys[i]]
		if !awaited {
			require.Equal(m, message.Absent, got.Stage, "nothing awaits %x, yet %s was found", keys[i], got.ID)
			continue
		}
		want := *m.find(id)
		if require.Equal(m, id, got.ID, "key %x", keys[i]); got.Brief {
			require.True(m, want.Message.NeverLeavesAgain(), "%s is brief, and may be sent again", id)
			got = withBody(got, want.Message)
		}
		m.same([]store.Record{want}, []store.Record{got})
	}
}

func (m *reference) checkInFlight() {
	of := func(ours bool) []store.Record {
		return m.where(func(r store.Record) bool { return r.Stage == message.InFlight && m.ours[r.ID] == ours })
	}
	require.ElementsMatch(m, idsOf(of(true)), peek(m.subject, store.Tx.InFlight))
	m.same(of(false), m.abandoned(everything))
}
