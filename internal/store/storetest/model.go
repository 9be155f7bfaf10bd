package storetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

var modelQueues = []string{"a", "a/b", "b"}

// model makes random batches, and answers every read from a plain list.
type model struct {
	*subject
	random *rand.Rand
	// stride is the distance between ids, which a store may keep in groups.
	stride int
	// records[n] has id(n).
	records []store.Record
}

func (m *model) id(n int) protocol.ID { return m.subject.id(n * m.stride) }

func denseRecordsFollowTheModel(s *subject)  { followTheModel(s, 1) }
func sparseRecordsFollowTheModel(s *subject) { followTheModel(s, 23) }

func followTheModel(s *subject, stride int) {
	m := &model{subject: s, random: rand.New(rand.NewPCG(1, 2)), stride: stride}
	for step := range 200 {
		m.write(step)
		if step%70 == 69 {
			s.restart()
		}
		// Some rounds go unread, so that a store's bounds may fall behind.
		if m.random.IntN(4) > 0 {
			m.checkQueues()
			m.checkDue()
			m.checkRange()
			m.checkLookUps()
		}
	}
}

func (m *model) write(step int) {
	for range 2 {
		m.records = append(m.records, store.Record{ID: m.id(len(m.records))})
	}
	var batch store.Batch
	for _, n := range m.random.Perm(len(m.records)) {
		r := m.records[n]
		if r.Stage == store.History || m.random.IntN(6) > 0 {
			continue
		}
		w := moveTo(r, m.place(n))
		if w.Stage == store.Absent && r.Stage == store.Absent {
			continue
		}
		w.Body = fmt.Appendf(nil, "%d at step %d", n, step)
		batch.Records = append(batch.Records, w)
		m.records[n] = written(w)
	}
	require.NoError(m, m.commit(batch))
}

// place gives each record wakes of its own, since ties may come in any order.
func (m *model) place(n int) store.Place {
	queue := modelQueues[m.random.IntN(len(modelQueues))]
	wake := m.now.UnixMilli() + 500*m.random.Int64N(10) + int64(n)
	places := []store.Place{{}, claimed, claimed, history, waiting(queue, 0), waiting(queue, wake), waiting("", wake)}
	return places[m.random.IntN(len(places))]
}

func (m *model) where(match func(store.Record) bool) []store.Record {
	return slices.DeleteFunc(slices.Clone(m.records), func(r store.Record) bool { return r.Version == 0 || !match(r) })
}

func firstOf(records []store.Record, limit int) []store.Record {
	return records[:min(limit, len(records))]
}

func (m *model) checkQueues() {
	var stats []store.QueueStat
	for _, queue := range modelQueues {
		limit, after := 1+m.random.IntN(8), m.id(m.random.IntN(len(m.records)))
		all := m.where(func(r store.Record) bool { return r.Queue == queue })
		same(m.subject, firstOf(all, limit), m.take(store.Want{Queue: queue, Limit: limit})[0])
		if len(all) > 0 {
			stats = append(stats, store.QueueStat{Queue: queue, Depth: int64(len(all)), Oldest: all[0].ID})
		}
		got, err := m.store.ScanQueue(m.Context(), queue, after, limit)
		require.NoError(m, err)
		same(m.subject, firstOf(m.where(func(r store.Record) bool { return r.Queue == queue && r.ID > after }), limit), got)
	}
	got, err := m.store.Queues(m.Context())
	require.NoError(m, err)
	require.ElementsMatch(m, stats, got)
}

func (m *model) checkDue() {
	limit, now := 1+m.random.IntN(8), m.now.Add(time.Duration(m.random.IntN(3000))*time.Millisecond)
	want := m.where(func(r store.Record) bool { return r.Wake != 0 && r.Wake <= now.UnixMilli() })
	slices.SortFunc(want, func(a, b store.Record) int { return cmp.Compare(a.Wake, b.Wake) })
	same(m.subject, firstOf(want, limit), m.due(now, limit))
}

func (m *model) checkRange() {
	from := m.random.IntN(len(m.records))
	span := store.RecordRange{
		From: m.id(from), To: m.id(from + m.random.IntN(40)),
		Reverse: m.random.IntN(2) == 0, Limit: 1 + m.random.IntN(30),
	}
	want := m.where(func(r store.Record) bool { return span.From <= r.ID && r.ID < span.To })
	if span.Reverse {
		slices.Reverse(want)
	}
	got, err := m.store.ScanRecords(m.Context(), span)
	require.NoError(m, err)
	same(m.subject, firstOf(want, span.Limit), got)
}

func (m *model) checkLookUps() {
	var ids []protocol.ID
	var want []store.Record
	for range 20 {
		r := m.records[m.random.IntN(len(m.records))]
		ids, want = append(ids, r.ID), append(want, r)
	}
	got, err := m.store.Records(m.Context(), ids)
	require.NoError(m, err)
	for i := range want {
		if require.Equal(m, want[i].Version, got[i].Version); want[i].Version != 0 {
			require.Equal(m, want[i], got[i])
		}
	}
}
