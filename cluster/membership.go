package cluster

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/consul/api"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

// Member is one node of the cluster.
type Member struct {
	// ID is its service id in Consul, which lasts across restarts.
	ID       string `json:"id"`
	Name     string `json:"name"`
	AdminURL string `json:"admin_url"`
	// ConfigVersion is the shared configuration that it runs, if any. ConfigError
	// says why that is not the latest.
	ConfigVersion string `json:"config_version,omitempty"`
	ConfigError   string `json:"config_error,omitempty"`
	// ConsulError says why it cannot register in Consul, or is not healthy there.
	ConsulError string `json:"consul_error,omitempty"`
	Draining    bool   `json:"draining"`
	// Healthy means that it passes its checks and beats its lease.
	Healthy bool `json:"healthy"`
	// Leased is set by Members for another node that has a lease, and so is known
	// from the Registry and not from Consul alone.
	Leased bool `json:"-"`
}

// checkBeats is the TTL of a node's check, in beats.
const checkBeats = 3

// membership keeps this node registered in Consul and watches the others. While
// Consul is away, or does not list this node, what it knew stays as it was.
type membership struct {
	client  *api.Client
	service string
	id      string
	beat    time.Duration
	log     zerolog.Logger

	mu     sync.Mutex
	listed []Member
	// admitted is whether Consul last found this node healthy.
	admitted bool
	// steadySince is when the present spell of good contact began, if there is one.
	steadySince time.Time
	lastFailure error
}

// register keeps the registration equal to self until ctx ends, then removes it.
// After each beat it gives explain the reason why the node is not healthy in Consul, or nil.
func (m *membership) register(ctx context.Context, self func() Member, explain func(error)) {
	finding := failureLog{log: m.log, task: "finding this node healthy in Consul"}
	failures := failureLog{log: m.log, task: "registering in Consul"}
	var registered Member
	for beats := 0; ctx.Err() == nil; _ = pause.For(ctx, m.beat) {
		current := self()
		current.ConsulError = "" // It is not registered, so a change in it needs no call.
		err := m.refresh(ctx, current, current == registered)
		failures.note(ctx, err)
		if registered = current; err != nil {
			registered, beats = Member{}, 0
			m.noteLostContact(err)
		} else if beats++; beats > checkBeats {
			// By now the agent has had time to tell the servers.
			err = m.failure()
			finding.note(ctx, err)
		}
		if ctx.Err() == nil {
			explain(err)
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), consulTimeout)
	defer cancel()
	failures.note(ctx, m.client.Agent().ServiceDeregisterOpts(m.id, new(api.QueryOptions).WithContext(ctx)))
}

func (m *membership) refresh(ctx context.Context, self Member, registered bool) error {
	ctx, cancel := context.WithTimeout(ctx, consulTimeout)
	defer cancel()
	if !registered {
		err := m.client.Agent().ServiceRegisterOpts(&api.AgentServiceRegistration{
			ID:   m.id,
			Name: m.service,
			Meta: map[string]string{
				"node": self.Name, "admin_url": self.AdminURL,
				"config_version": self.ConfigVersion, "draining": strconv.FormatBool(self.Draining),
			},
			Check: &api.AgentServiceCheck{
				CheckID: checkID(m.id), TTL: (checkBeats * m.beat).String(),
				Status: api.HealthPassing, DeregisterCriticalServiceAfter: "10m",
			},
		}, api.ServiceRegisterOpts{}.WithContext(ctx))
		if err != nil {
			return err
		}
	}
	return m.client.Agent().UpdateTTLOpts(checkID(m.id), "", api.HealthPassing, new(api.QueryOptions).WithContext(ctx))
}

func (m *membership) watch(ctx context.Context) {
	failures := failureLog{log: m.log, task: "watching Consul"}
	watch(ctx, m.beat/roundsPerBeat, func(options *api.QueryOptions) (*api.QueryMeta, error) {
		entries, meta, err := m.client.Health().Service(m.service, "", false, options)
		if err != nil {
			m.noteLostContact(err)
		} else {
			m.observe(mergeEntries(entries))
		}
		return meta, err
	}, func(err error) { failures.note(ctx, err) })
}

func (m *membership) observe(listings []listing) {
	at := indexOf(listings, m.id)
	if at < 0 {
		// Consul leaves out what a token may not read, and reports no error.
		m.noteLostContact(fmt.Errorf("this node has registered, but Consul does not list it: cluster.token needs read on nodes and write on the service %s, "+
			"and the agent must reach Consul's servers", m.service))
		return
	}
	self := listings[at]
	// A lapse of this node's own check says that contact was lost, not that it is ill.
	if self.standing == checkLapsed {
		m.noteLostContact(self.failure)
		return
	}
	listed := make([]Member, len(listings))
	for i := range listings {
		listed[i] = listings[i].Member
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listed, m.admitted, m.lastFailure = listed, self.Healthy, self.failure
	if m.steadySince.IsZero() {
		m.steadySince = time.Now()
	}
}

func (m *membership) noteLostContact(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steadySince, m.lastFailure = time.Time{}, cause
}

// failure returns why this node last failed to see itself as healthy, or nil if it did see that.
func (m *membership) failure() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lastFailure
}

// verdict returns whether this node is a member, and which others fail their
// checks. After an outage, they first get the time to pass them again.
func (m *membership) verdict() (admitted bool, failing []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.steadySince.IsZero() && time.Since(m.steadySince) > checkBeats*m.beat {
		for _, member := range m.listed {
			if !member.Healthy {
				failing = append(failing, member.ID)
			}
		}
	}
	return m.admitted, failing
}

func (m *membership) list() []Member {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.listed
}
