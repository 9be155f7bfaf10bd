package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// scene has node 1 plan one account, beside node 2.
type scene struct {
	situation
	planner planner
	host    promptHost
	now     time.Time
}

func newScene(limit int, tenures ...Tenure) *scene {
	s := &scene{now: time.Unix(0, 0)}
	s.planner = planner{host: &s.host, patience: 2 * time.Second}
	s.Snapshot = Snapshot{Self: 1, Leases: []Lease{{ID: 1}, {ID: 2}}, Slots: map[Slot]Tenure{}}
	s.peers = []peer{{lease: 1}, {lease: 2}}
	s.demands = &demands{
		accounts:     []accountDemand{{Account: theAccount, limit: limit, bindWait: 10 * time.Second}},
		moveInterval: time.Second,
	}
	for number, tenure := range tenures {
		if tenure != (Tenure{}) {
			s.Slots[Slot{theAccount, number}] = tenure
		}
	}
	return s
}

// after lets time pass, and returns the planned tenures by slot number.
func (s *scene) after(d time.Duration) map[int]Tenure {
	s.now = s.now.Add(d)
	planned := map[int]Tenure{}
	for _, change := range s.planner.plan(&s.situation, s.now) {
		planned[change.Number] = change.To
	}
	return planned
}

var ours, theirs = Tenure{Holder: 1}, Tenure{Holder: 2}

func TestTheExcessClosesBeforeAnythingIsGranted(t *testing.T) {
	s := newScene(2, Tenure{}, theirs, theirs)
	require.Empty(t, s.after(0))
	require.Empty(t, s.after(time.Hour))
	delete(s.Slots, Slot{theAccount, 2})
	require.Equal(t, map[int]Tenure{0: ours}, s.after(0))
}

func TestASlotIsReleasedOnlyOnceClosed(t *testing.T) {
	s := newScene(2, ours, Tenure{1, Leaving})
	s.host.slots = []int{0, 1}
	require.Empty(t, s.after(time.Hour))
	s.host.slots = []int{0}
	require.Equal(t, map[int]Tenure{1: {Phase: Arriving}}, s.after(0))
}

func TestTheOnlyBoundConnectionWaitsForAnother(t *testing.T) {
	s := newScene(2, ours, theirs)
	s.peers[0].Draining, s.host.slots = true, []int{0}
	require.Empty(t, s.after(0))
	require.Empty(t, s.after(9*time.Second))
	s.elsewhere = map[Account]int{theAccount: 1}
	require.Equal(t, map[int]Tenure{0: {1, Leaving}}, s.after(0))
}

func TestAMoveEndsAnIntervalAfterTheBindOrTheWaitForIt(t *testing.T) {
	for _, binds := range []bool{true, false} {
		s := newScene(1, Tenure{1, Arriving})
		require.Empty(t, s.after(0))
		require.Empty(t, s.after(5*time.Second))
		if binds {
			s.host.slots = []int{0}
			require.Empty(t, s.after(0))
		} else {
			require.Empty(t, s.after(5*time.Second))
		}
		require.Equal(t, map[int]Tenure{0: ours}, s.after(time.Second))
	}
}

func TestASlotThatItsNodeLeavesFreeIsTakenByAnother(t *testing.T) {
	s := newScene(2, ours)
	require.Empty(t, s.after(0))
	require.Equal(t, map[int]Tenure{1: ours}, s.after(2*time.Second))
}

func TestNothingMovesForBalanceWhileConfigurationsDiffer(t *testing.T) {
	s := newScene(2, ours, ours)
	s.peers[1].Demands = "another"
	require.Empty(t, s.after(0))
	s.peers[1].Demands = s.demands.digest
	require.Equal(t, map[int]Tenure{1: {1, Leaving}}, s.after(0))
}
