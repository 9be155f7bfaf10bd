package cluster

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// report is what a node publishes with its lease. What it learns from Consul goes
// here too, so that all nodes place slots from the same facts even when Consul
// answers them differently.
type report struct {
	Member
	// Failing are the ids of members that it sees fail their checks.
	Failing []string `json:"failing,omitempty"`
	// Demands is a digest of its accounts' limits and eligible nodes.
	Demands string       `json:"demands"`
	Bound   []boundCount `json:"bound,omitempty"`
}

type boundCount struct {
	Account
	Count int
}

// peer is a node with a live lease.
type peer struct {
	report
	lease LeaseID
	// quiet means that it has missed beats, so its report may no longer be true.
	quiet bool
}

type beatCount struct {
	lease LeaseID
	beats int64
}

// observer times the other leases' silences.
type observer struct {
	times   model.Lease
	silence stopwatch[beatCount]
}

// observe returns the nodes among the leases, and the leases that are due to be
// ended. now is a time after the snapshot was read.
func (o *observer) observe(snapshot Snapshot, now time.Time) (peers []peer, silent []Lease) {
	// After an outage nobody has beaten, and everybody deserves a full wait.
	if now.Sub(o.silence.now) > o.times.Fence {
		o.silence = stopwatch[beatCount]{}
	}
	o.silence.round(now)
	var failing []string
	for _, lease := range snapshot.Leases {
		silence := o.silence.age(beatCount{lease.ID, lease.Beats})
		if silence >= o.times.Takeover && lease.ID != snapshot.Self {
			silent = append(silent, lease)
		}
		p := peer{lease: lease.ID, quiet: silence > checkBeats*o.times.Beat}
		if json.Unmarshal(lease.Report, &p.report) != nil {
			continue // A command, or a node that is still starting.
		}
		peers = append(peers, p)
		if !p.quiet {
			failing = append(failing, p.Failing...)
		}
	}
	for i := range peers {
		p := &peers[i]
		p.Healthy = p.Healthy && !p.quiet && !slices.Contains(failing, p.ID)
	}
	return peers, silent
}

// boundElsewhere counts each account's connections on the other nodes.
func boundElsewhere(peers []peer, self LeaseID) map[Account]int {
	bound := map[Account]int{}
	for _, p := range peers {
		if p.lease == self || p.quiet {
			continue
		}
		for _, b := range p.Bound {
			bound[b.Account] += b.Count
		}
	}
	return bound
}
