package storetest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const (
	modelSteps  = 150
	newEachStep = 4
	// modelKeys is few enough that carriers' ids are often used again.
	modelKeys = 120
)

var modelQueues = []string{"a", "a/b", "短信", store.TimedPrefix + "a", store.TimedPrefix + "ab"}

// reference makes random batches, and knows what the store must hold after them.
type reference struct {
	*subject
	random *rand.Rand
	// stride is the distance between ids, which a store may keep in groups.
	stride protocol.ID
	clock  message.Time
	// all has every record that was ever created, in order of id.
	all []store.Record
	// last is the last message that came to await each key, while it still does.
	last map[message.ReceiptKey]protocol.ID
	// ours has the records that were last written since the last restart.
	ours map[protocol.ID]bool
	// removed has the messages that a change has made Absent, which MessageIDs may still list.
	removed map[protocol.ID]bool
}

func followTheModel(s *subject, seed uint64, stride protocol.ID) {
	m := &reference{
		subject: s, random: rand.New(rand.NewPCG(seed, 1)), stride: stride, clock: message.At(s.now),
		last: map[message.ReceiptKey]protocol.ID{}, ours: map[protocol.ID]bool{}, removed: map[protocol.ID]bool{},
	}
	for step := range modelSteps {
		m.clock += message.Time(m.random.IntN(200))
		m.changeSome()
		if m.oneIn(3) {
			m.fireTimers()
		}
		if m.oneIn(12) {
			m.sweep()
		}
		if step%40 == 39 {
			s.restart()
			clear(m.ours)
		}
		// Some steps go unread, so that a store's bounds may fall behind.
		if !m.oneIn(4) {
			m.checkQueues()
			m.checkIDs()
			m.checkLookUps()
			m.checkKeys()
			m.checkInFlight()
		}
	}
	m.same(m.all, s.records(idsOf(m.all)...))
}

func (m *reference) oneIn(n int) bool { return m.random.IntN(n) == 0 }

// nth steps over a second now and then, so that a sweep can end among dense ids.
func (m *reference) nth(n int) protocol.ID {
	return protocol.FirstID(m.now.AddDate(0, 0, -30).Add(time.Duration(n/50)*time.Second)) + protocol.ID(n)*m.stride
}

func (m *reference) anyID() protocol.ID { return m.nth(m.random.IntN(len(m.all))) }

func (m *reference) anyKey() message.ReceiptKey {
	return message.ReceiptKey(1+m.random.Uint64N(modelKeys)) * 0x9e3779b97f4a7c15
}

func (m *reference) find(id protocol.ID) *store.Record {
	return &m.all[slices.IndexFunc(m.all, func(r store.Record) bool { return r.ID == id })]
}

func (m *reference) where(match func(store.Record) bool) []store.Record {
	return slices.DeleteFunc(slices.Clone(m.all), func(r store.Record) bool { return r.Stage == message.Absent || !match(r) })
}

// changeSome creates records, gives receipts to what Awaiting returns, and moves others.
func (m *reference) changeSome() {
	changes := map[protocol.ID]*store.Change{}
	for range newEachStep {
		r := m.fresh(m.nth(len(m.all)))
		m.all, changes[r.ID] = append(m.all, store.Record{ID: r.ID}), m.change(r)
	}
	for range 6 {
		key := m.anyKey()
		if r := m.awaiting(key)[0]; r.Stage != message.Absent {
			changes[r.ID] = m.receipt(r, key)
		}
	}
	var batch []*store.Change
	for _, n := range m.random.Perm(len(m.all)) {
		r := m.all[n]
		if c := changes[r.ID]; c != nil {
			batch = append(batch, c)
		} else if (r.Stage == message.Waiting || r.Stage == message.InFlight) && m.oneIn(10) {
			batch = append(batch, m.change(r))
		}
	}
	m.note(batch, m.write(batch...))
}

func (m *reference) fresh(id protocol.ID) store.Record {
	r := NewMessage(id)
	switch m.random.IntN(8) {
	case 0:
		return NewEvent(id)
	case 1:
		return NewReceipt(id)
	case 2, 3:
		r.Message.Ephemeral = true
	case 4:
		r.Message.Content.Body, r.Message.Fragments = "", []text.Segment{fragment(1)}
	case 5:
		r.Message.Steps = []message.Step{{Address: r.Message.To, Route: "main"}, {Address: "+15550100", Route: "other"}}
	}
	return r
}

func fragment(index int) text.Segment {
	return text.Segment{Concat: text.Concat{Ref: 9, Total: 200, Index: uint8(index)}, Body: []byte{0, 0xff, byte(index)}}
}

func (m *reference) place(r *store.Record) store.Place {
	wake, queue := m.clock+message.Time(m.random.IntN(3000)-100), modelQueues[m.random.IntN(len(modelQueues))]
	switch n := m.random.IntN(20); {
	case n < 6:
		return Timed(wake)
	case n < 11:
		return store.Place{Stage: message.Waiting, Queue: queue, Wake: wake}
	case n < 17 && r.Stage == message.InFlight && m.oneIn(2):
		return r.Place
	case n < 17 || r.Stage == message.Absent && r.Message == nil:
		return store.Place{Stage: message.InFlight, Claim: m.random.Uint32() | 0xfffffff8}
	case r.Message == nil || len(r.Message.Fragments) > 0 && r.Stage != message.Absent:
		return store.Place{}
	default:
		return Archived
	}
}

// change moves a record, and changes what the engine might.
func (m *reference) change(r store.Record) *store.Change {
	c := Move(r, m.place(&r))
	switch msg := c.Message; {
	case c.Event != nil:
		c.Event.Failures++
	case c.Receipt != nil:
		c.Receipt.Report.At++
	case c.Stage == message.Absent:
	case len(msg.Fragments) > 0 && c.Stage != message.Archived && m.oneIn(2):
		msg.Fragments, c.BodyChanged = append(msg.Fragments, fragment(len(msg.Fragments)+1)), true
	case len(msg.Fragments) > 0:
		msg.Fragments, msg.Content.Body, c.BodyChanged = nil, "joined", true
		m.progress(c)
	case m.oneIn(6):
		msg.Route, c.BodyChanged = "route "+strconv.Itoa(m.random.IntN(100)), true
	default:
		m.progress(c)
	}
	return c
}

func (m *reference) progress(c *store.Change) {
	msg := c.Message
	if len(msg.Attempts) < 2 && msg.Done == 0 && m.oneIn(2) {
		keys := make([]message.ReceiptKey, []int{1, 1, 1, 1, 2, 3, 6}[m.random.IntN(7)])
		for i := range keys {
			keys[i] = m.anyKey()
		}
		if earlier := msg.Current(); earlier != nil {
			earlier.GivenUp = true
		}
		if Accept(msg, keys...); m.oneIn(5) {
			msg.Current().Parts = append(msg.Current().Parts, message.Part{State: message.Pending})
		}
	}
	if c.Stage == message.Archived || m.oneIn(10) {
		m.end(msg)
	}
}

func (m *reference) end(msg *message.Message) {
	msg.Status, msg.Reason, msg.Done, msg.TextDropped = message.Failed, "the model ended it", m.clock, msg.Ephemeral
}

// receipt changes a record that may be brief. It is final for the key two times in three.
func (m *reference) receipt(r store.Record, key message.ReceiptKey) *store.Change {
	c, final := Move(r, Timed(m.clock+2000)), !m.oneIn(3)
	for _, attempt := range c.Message.Attempts {
		for i := range attempt.Parts {
			if part := &attempt.Parts[i]; part.Key == key {
				if part.Report, part.ReceiptID = (message.Report{Word: "WORD", At: m.clock}), part.CarrierID; final {
					part.State = message.Reported
				}
			}
		}
	}
	if final && m.oneIn(2) {
		c.Place = Archived
		m.end(c.Message)
	}
	return c
}

// note follows a batch that has been committed.
func (m *reference) note(batch []*store.Change, written []store.Record) {
	for i, r := range written {
		if r.Brief {
			r = withBody(r, m.find(r.ID).Message)
		}
		if r.Message != nil && r.Message.TextDropped {
			r.Message.Content.Body = ""
		}
		*m.find(r.ID) = r
		if keepsSender := m.store.Shared() && batch[i].StaysInFlight(); !keepsSender {
			m.ours[r.ID] = true
		}
		m.removed[r.ID] = r.Stage == message.Absent && batch[i].Message != nil
		awaited := r.AppendAwaited(nil)
		for _, key := range batch[i].WasAwaiting {
			if m.last[key] == r.ID && !slices.Contains(awaited, key) {
				delete(m.last, key)
			}
		}
		for _, key := range awaited {
			if !slices.Contains(batch[i].WasAwaiting, key) {
				m.last[key] = r.ID
			}
		}
	}
}

// withBody completes a brief record with the fields that it may lack.
func withBody(r store.Record, whole *message.Message) store.Record {
	r = clone(r)
	m := r.Message
	m.Content, m.Route, m.Steps, m.ValidUntil, r.Brief = whole.Content, whole.Route, whole.Steps, whole.ValidUntil, false
	return r
}

// fireTimers does as the committer does, until Due asks to be left for a while.
func (m *reference) fireTimers() {
	isDue := func(r store.Record) bool { return r.Stage == message.Waiting && r.Wake <= m.clock }
	for rounds, next := 0, m.clock; next <= m.clock; rounds++ {
		require.Less(m, rounds, 2*len(m.all), "Due never asks to wait")
		tx := m.store.Begin(m.Context())
		var due []store.Record
		var err error
		due, next, err = tx.Due(m.clock, 1+m.random.IntN(20))
		require.NoError(m, err)
		ids := idsOf(byID(due))
		m.same(m.where(func(r store.Record) bool { return isDue(r) && slices.Contains(ids, r.ID) }), due)
		for _, r := range m.where(func(r store.Record) bool { return r.Stage == message.Waiting && !slices.Contains(ids, r.ID) }) {
			require.LessOrEqual(m, next, max(r.Wake, m.clock), "Due would oversleep %s", r.ID)
		}
		var batch []*store.Change
		for _, r := range due {
			c := m.change(r)
			if batch = append(batch, c); c.Stage == message.Waiting {
				c.Wake = max(c.Wake, m.clock+1)
			}
		}
		require.NoError(m, tx.Commit(&store.Batch{Changes: batch}))
		m.note(batch, recordsAfter(batch))
	}
}

func (m *reference) sweep() {
	keep := m.anyID().Time()
	require.NoError(m, m.store.Sweep(m.Context(), m.now, keep))
	for i, r := range m.all {
		if r.Stage == message.Archived && r.ID < protocol.FirstID(keep) {
			m.all[i] = store.Record{ID: r.ID}
		}
	}
}
