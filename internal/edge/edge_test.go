package edge

import (
	"io"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

type owner struct{ evicted bool }

func (o *owner) Evict() { o.evicted = true }

func TestTenantsThatAllWantMoreEndWithEqualShares(t *testing.T) {
	b, held := newBudget(telemetry.NewMetrics(), "b", 120, 120), map[string][]*owner{}
	for _, tenant := range []string{"a", "b", "c"} {
		for o := new(owner); b.Open(tenant, o).Add(1); o = new(owner) {
			held[tenant] = append(held[tenant], o)
		}
	}
	for tenant, owners := range held {
		for i, o := range owners {
			require.Equal(t, i < len(owners)-40, o.evicted, "claim %d of %s", i, tenant)
		}
	}
}

func TestPinnedClaimsStayAndDoNotShutOutALighterTenant(t *testing.T) {
	b, first := newBudget(telemetry.NewMetrics(), "b", 80, 80), new(owner)
	pinned := b.Open("a", first)
	require.True(t, pinned.Add(80) && pinned.Pin())
	require.True(t, b.Open("b", new(owner)).Add(10))
	require.False(t, b.Open("b", new(owner)).Add(1))
	require.False(t, first.evicted)

	pinned.Unpin()
	require.True(t, b.Open("b", new(owner)).Add(1))
	require.True(t, first.evicted)
	require.False(t, pinned.Pin())
	pinned.Close()
	used, _ := b.usage()
	require.EqualValues(t, 11, used)
}

func TestATenantWithALongLineAlternatesWithOthersAndRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, began := newTurns(telemetry.NewMetrics(), "t", turnRules{places: 1, share: 1, waiting: 8}), time.Now()
		var order []string
		var all sync.WaitGroup
		for _, tenant := range []string{"hog", "hog", "hog", "hog", "shop"} {
			all.Go(func() {
				turn, err := turns.Take(t.Context(), tenant)
				assert.NoError(t, err)
				defer turn.End()
				order = append(order, tenant+" "+time.Since(began).String())
				time.Sleep(time.Second)
			})
			synctest.Wait()
		}
		all.Wait()
		require.Equal(t, []string{"hog 0s", "shop 1s", "hog 2s", "hog 4s", "hog 6s"}, order)

		_, err := turns.Take(t.Context(), "hog")
		require.NoError(t, err)
		_, err = turns.Take(t.Context(), "shop")
		require.ErrorIs(t, err, ErrNoTurn)
	})
}

func TestAClientThatWritesAllBeforeItReadsStillGetsItsRefusal(t *testing.T) {
	listener, err := Default().Connections.Listen(transport.OS, "127.0.0.1:0", model.Gate{})
	require.NoError(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	defer client.Close()
	accepted, err := listener.Accept()
	require.NoError(t, err)
	_, err = io.WriteString(accepted, "no")
	require.NoError(t, err)
	ConnOf(accepted).Linger()
	go accepted.Close()

	_, err = client.Write(make([]byte, 8<<20))
	require.NoError(t, err)
	answer, err := io.ReadAll(client)
	require.NoError(t, err)
	require.Equal(t, "no", string(answer))
}

func TestAStrangerThatWasRefusedGivesUpItsPlaceAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cs := Default().Connections
		arrive := func() (*Conn, bool) {
			socket, _ := net.Pipe()
			c := &Conn{Conn: socket, all: cs}
			return c, cs.tryAdmit(c)
		}
		var admitted []*Conn
		for c, ok := arrive(); ok; c, ok = arrive() {
			admitted = append(admitted, c)
		}
		refused := admitted[len(admitted)/2]
		cs.endGrace(refused)
		_, ok := arrive()
		require.True(t, ok)
		require.True(t, refused.claim.Ended())
		_, ok = arrive()
		require.False(t, ok, "the others keep their grace")
	})
}

func TestConnectionsFollowTheScarcerOfDescriptorsAndMemory(t *testing.T) {
	room := func(memory int64, descriptors int) (sessions, overHTTP int64) {
		cs := New(telemetry.Limits{Memory: memory, Descriptors: descriptors, Cores: 2}, telemetry.NewMetrics(), zerolog.Nop()).Connections
		return cs.known.limit, cs.known.limit / cs.httpWeight()
	}
	sessions, overHTTP := room(1<<30, 4096)
	require.EqualValues(t, []int64{2256, 2256}, []int64{sessions, overHTTP})
	sessions, overHTTP = room(1<<30, 1<<20)
	require.EqualValues(t, []int64{31744, 5290}, []int64{sessions, overHTTP})
	sessions, _ = room(16<<30, 20_000)
	require.Greater(t, sessions, int64(15_000))
}
