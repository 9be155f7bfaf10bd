package model

import "time"

const (
	day = 24 * time.Hour

	carrierWindow = 16
	tenantWindow  = 256
	// idleWithoutProbes is the idle timeout of a protocol that has no keepalive.
	idleWithoutProbes = 60 * time.Second
	// longestSender is the digits that a base number and its extension may fill.
	longestSender = 20
)

// Defaults returns the defaults that depend on no other setting.
func Defaults() *Config {
	return &Config{
		Node:  Node{DataDir: "./data", Certificates: "./certificates", DrainTimeout: 30 * time.Second},
		API:   API{Listen: "127.0.0.1:8080"},
		Admin: Admin{Listen: "127.0.0.1:9090"},
		Log:   Log{Level: "info", Format: "json"},
		Classes: Classes{
			OTP:           ClassPolicy{Validity: 10 * time.Minute, MaxResends: 3},
			Transactional: ClassPolicy{Validity: 3 * day, MaxResends: 3, KeepText: true},
			Marketing:     ClassPolicy{Validity: 3 * day, MaxResends: 3, KeepText: true},
		},
		Messages: Messages{
			MaxParts:          20,
			MaxRetries:        10,
			MaxThrottles:      50,
			MaxChannels:       3,
			MaxSchedule:       35 * day,
			ReceiptTimeout:    3 * day,
			BounceWait:        10 * time.Minute,
			OrphanTimeout:     10 * time.Minute,
			AssemblyTimeout:   5 * time.Minute,
			TenantWait:        7 * day,
			IdempotencyWindow: day,
		},
		Overload:   Overload{MaxQueued: 20_000_000, MinFreeDisk: 128 << 20},
		Compliance: defaultCompliance(),
		Billing:    Billing{TimeZone: Zone{time.UTC}, Currency: "CNY"},
		Webhooks:   Webhooks{Timeout: 15 * time.Second, Concurrency: 64, RetryFor: day},
		Store:      Store{Retention: 190 * day},
		Cluster: Cluster{
			Service:      "shortwire",
			Lease:        Lease{Beat: time.Second, Fence: 6 * time.Second, Kill: 7 * time.Second, Takeover: 8 * time.Second},
			MoveInterval: 500 * time.Millisecond,
		},
	}
}

// SharedDefaults returns the defaults, with c's own node, api, admin, log, store
// and cluster sections: those that describe one process.
func (c *Config) SharedDefaults() *Config {
	next := Defaults()
	next.Node, next.API, next.Admin = c.Node, c.API, c.Admin
	next.Log, next.Store, next.Cluster = c.Log, c.Store, c.Cluster
	return next
}

func defaultSession(window int) Session {
	return Session{
		Window:          window,
		LoginTimeout:    10 * time.Second,
		ResponseTimeout: 60 * time.Second,
		LogoutTimeout:   5 * time.Second,
		Keepalive: Keepalive{
			Interval: 30 * time.Second, BusyInterval: 15 * time.Second, BusyRate: 100, Timeout: 10 * time.Second, Misses: 2,
		},
	}
}

// SetDefaults prepares a new channel for its input to be decoded onto it.
func (c *Channel) SetDefaults() {
	c.Link = Link{
		Session: defaultSession(carrierWindow),
		Backoff: Backoff{
			Initial: time.Second, FirstLogin: 5 * time.Second, Max: 60 * time.Second, StableAfter: 10 * time.Second, AlertAfter: 10,
		},
		LoginRate:        20,
		Breaker:          Breaker{Period: 10 * time.Second, MinErrors: 20, ErrorPercent: 50, Pause: 5 * time.Second},
		Query:            Query{Rate: 10},
		ExpectedLifetime: time.Hour,
	}
}

// SetDefaults prepares a new listener for its input to be decoded onto it.
func (l *Listener) SetDefaults() { l.Session = defaultSession(tenantWindow) }

// SetDefaults prepares a new tenant for its input to be decoded onto it.
func (t *Tenant) SetDefaults() { t.Class = Transactional }

// SetDefaults prepares a new share for its input to be decoded onto it.
func (s *Share) SetDefaults() { s.Weight, s.Tier = 1, 1 }
