package pebblestore

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// recentModel is what the tables of tickets and of records in flight should hold, in plain maps.
type recentModel struct {
	*testing.T
	random  *rand.Rand
	fs      *vfs.MemFS
	budget  int
	store   *Store
	lastID  protocol.ID
	live    map[protocol.ID]modelMessage
	holders map[message.ReceiptKey]protocol.ID
}

type modelMessage struct {
	store.Place
	key    message.ReceiptKey
	reason string
}

// modelKeys is few enough that most keys are used again while a message still awaits them.
const modelKeys = 150

func TestRecentTablesFollowAPlainMap(t *testing.T) {
	for seed, budget := range []int{1, 2000, 20_000, 0} {
		t.Run(fmt.Sprint("budget ", budget), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := &recentModel{
					T: t, random: rand.New(rand.NewPCG(uint64(seed), 1)), fs: smallDisk(), budget: budget,
					live: map[protocol.ID]modelMessage{}, holders: map[message.ReceiptKey]protocol.ID{},
				}
				m.run()
			})
		})
	}
}

func (m *recentModel) run() {
	m.open()
	aged := false
	for range 300 {
		switch m.random.IntN(50) {
		case 0:
			require.NoError(m, m.store.Close())
			m.open()
		case 1:
			crashed := m.fs.CrashClone(vfs.CrashCloneCfg{})
			require.NoError(m, m.store.Close())
			m.fs = crashed
			m.open()
		case 2, 3, 4:
			time.Sleep(recentFor * time.Duration(1+m.random.IntN(2)) / 2)
			require.NoError(m, m.store.Sweep(m.Context(), time.Now(), time.Time{}))
		default:
			m.change()
		}
		m.checkTickets()
		m.checkInFlight()
		aged = aged || m.store.engine.tickets.hasOld && m.store.engine.inFlight.hasOld
	}
	require.True(m, aged, "nothing has aged")
}

func (m *recentModel) open() {
	m.store = openWith(m, "data", Options{FS: m.fs, TicketBudget: m.budget})
}

// change commits new messages, and moves a few that are live.
func (m *recentModel) change() {
	var changes []*store.Change
	ids := slices.Sorted(maps.Keys(m.live))
	for _, i := range m.random.Perm(len(ids))[:min(len(ids), m.random.IntN(16))] {
		changes = append(changes, moved(record(m, m.store, ids[i]), inFlight))
	}
	for range m.random.IntN(6) {
		m.lastID++
		changes = append(changes, created(m.lastID, inFlight, "hello"))
	}
	for _, c := range changes {
		was := m.live[c.ID]
		now := modelMessage{inFlight, was.key, fmt.Sprint(m.random.Uint32())}
		switch m.random.IntN(4) {
		case 0:
			now.Place, now.key = archived, 0
		case 1:
			now.key = message.ReceiptKey(m.random.IntN(modelKeys))
			fallthrough
		case 2:
			now.Place = waitingUntil(message.Never - 1)
		}
		awaiting(c, now.key)
		c.Place, c.Message.Reason = now.Place, now.reason
		if now.key != was.key && m.holders[was.key] == c.ID {
			delete(m.holders, was.key)
		}
		if now.key != was.key && now.key != 0 {
			m.holders[now.key] = c.ID
		}
		if m.live[c.ID] = now; now.Place == archived {
			delete(m.live, c.ID)
		}
	}
	commit(m, m.store, changes...)
}

func (m *recentModel) checkTickets() {
	keys := make([]message.ReceiptKey, modelKeys)
	for i := range keys {
		keys[i] = message.ReceiptKey(i + 1)
	}
	found, err := m.store.Begin(m.Context()).Awaiting(keys)
	require.NoError(m, err)
	for i, r := range found {
		if holder, held := m.holders[keys[i]]; held && r.ID != holder {
			m.Fatalf("key %d finds message %d, and %d came last", keys[i], r.ID, holder)
		}
		// When a key's last holder has gone, an earlier one that still awaits it may be found.
		if r.Stage != message.Absent {
			if got := (modelMessage{r.Place, keys[i], r.Message.Reason}); got != m.live[r.ID] {
				m.Fatalf("message %d is found as %+v, and is %+v", r.ID, got, m.live[r.ID])
			}
		}
	}
	if m.budget != 0 {
		require.LessOrEqual(m, m.store.engine.tickets.size(), m.budget)
	}
}

func (m *recentModel) checkInFlight() {
	tx := m.store.Begin(m.Context())
	ours, err := tx.InFlight()
	require.NoError(m, err)
	records, err := m.store.Records(m.Context(), ours)
	require.NoError(m, err)
	abandoned, err := tx.Abandoned(1 << 20)
	require.NoError(m, err)
	got, want := map[protocol.ID]string{}, map[protocol.ID]string{}
	for _, r := range append(records, abandoned...) {
		got[r.ID] = r.Message.Reason
	}
	for id, live := range m.live {
		if live.Place == inFlight {
			want[id] = live.reason
		}
	}
	require.Equal(m, want, got)
}

func TestAnIdleStoreLetsItsTicketsOutOfMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, "data", vfs.NewMem())
		const commits, each = 20, 500
		for n := range commits {
			var changes []*store.Change
			for i := n*each + 1; i <= (n+1)*each; i++ {
				changes = append(changes, awaiting(created(protocol.ID(i), waitingUntil(message.Never-1), "hello"), message.ReceiptKey(i)))
			}
			commit(t, s, changes...)
		}
		time.Sleep(recentFor)
		require.NoError(t, s.Sweep(t.Context(), time.Now(), time.Time{}))
		require.Zero(t, s.engine.tickets.index.count)
		require.Zero(t, s.engine.tickets.size())

		found, err := s.Begin(t.Context()).Awaiting([]message.ReceiptKey{1, commits * each})
		require.NoError(t, err)
		require.Equal(t, []protocol.ID{1, commits * each}, []protocol.ID{found[0].ID, found[1].ID})
		require.True(t, found[0].Brief)
	})
}

func TestAPlanPastItsFirstStepHasNoBriefTicket(t *testing.T) {
	t.Parallel()
	s := open(t, "data", vfs.NewMem())
	plain := awaiting(created(1, waitingUntil(message.Never-1), "hello"), 1)
	planned := awaiting(created(2, waitingUntil(message.Never-1), "hello"), 2)
	planned.Message.Steps, planned.Message.Step, planned.Message.Attempts[0].Step = make([]message.Step, 2), 1, 1
	commit(t, s, plain, planned)

	found, err := s.Begin(t.Context()).Awaiting([]message.ReceiptKey{1, 2})
	require.NoError(t, err)
	require.Equal(t, []bool{true, false}, []bool{found[0].Brief, found[1].Brief})
	require.Equal(t, "hello", found[1].Message.Content.Body)
}
