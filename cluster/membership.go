package cluster

import (
	"context"
	"slices"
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
	Draining      bool   `json:"draining"`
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
}

// register keeps the registration equal to self until ctx ends, then removes it.
func (m *membership) register(ctx context.Context, self func() Member) {
	trouble := trouble{log: m.log, task: "registering in Consul"}
	var registered Member
	for ok := true; ok; ok = pause.For(ctx, m.beat) == nil {
		current := self()
		err := m.refresh(ctx, current, current == registered)
		trouble.note(ctx, err)
		if registered = current; err != nil {
			registered = Member{}
			m.unsettle()
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), consulTimeout)
	defer cancel()
	trouble.note(ctx, m.client.Agent().ServiceDeregisterOpts(m.id, new(api.QueryOptions).WithContext(ctx)))
}

func (m *membership) checkID() string { return "service:" + m.id }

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
				CheckID: m.checkID(), TTL: (checkBeats * m.beat).String(),
				Status: api.HealthPassing, DeregisterCriticalServiceAfter: "10m",
			},
		}, api.ServiceRegisterOpts{}.WithContext(ctx))
		if err != nil {
			return err
		}
	}
	return m.client.Agent().UpdateTTLOpts(m.checkID(), "", api.HealthPassing, new(api.QueryOptions).WithContext(ctx))
}

func (m *membership) watch(ctx context.Context) {
	trouble := trouble{log: m.log, task: "watching Consul"}
	watch(ctx, m.beat/roundsPerBeat, func(options *api.QueryOptions) (*api.QueryMeta, error) {
		entries, meta, err := m.client.Health().Service(m.service, "", false, options)
		m.observe(entries)
		return meta, err
	}, func(err error) { trouble.note(ctx, err) })
}

func (m *membership) observe(entries []*api.ServiceEntry) {
	self := slices.IndexFunc(entries, func(e *api.ServiceEntry) bool { return e.Service.ID == m.id })
	// A lapse of this node's own check says that contact was lost, not that it is ill.
	if self < 0 || slices.ContainsFunc(entries[self].Checks, func(c *api.HealthCheck) bool {
		return c.CheckID == m.checkID() && critical(c)
	}) {
		m.unsettle()
		return
	}
	listed := make([]Member, len(entries))
	for i, entry := range entries {
		meta := entry.Service.Meta
		listed[i] = Member{
			ID: entry.Service.ID, Name: meta["node"], AdminURL: meta["admin_url"], ConfigVersion: meta["config_version"],
			Draining: meta["draining"] == "true", Healthy: !slices.ContainsFunc(entry.Checks, critical),
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listed, m.admitted = listed, listed[self].Healthy
	if m.steadySince.IsZero() {
		m.steadySince = time.Now()
	}
}

func critical(check *api.HealthCheck) bool { return check.Status == api.HealthCritical }

func (m *membership) unsettle() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steadySince = time.Time{}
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
