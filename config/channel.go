package config

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Channel is one carrier or supplier.
type Channel struct {
	// ID is what the store knows it by, whatever its name.
	ID       string `yaml:"-"`
	Name     string `yaml:"name"`
	Protocol string `yaml:"protocol"`
	// Dialect is the one that Protocol names.
	Dialect protocol.Dialect `yaml:"-"`
	// Link holds the defaults for the accounts.
	Link `yaml:",inline"`

	MessageIDs MessageIDs `yaml:"message_ids"`
	// Receipts says how the carrier reports a long message.
	Receipts ReceiptStyle `yaml:"receipts"`
	// SignatureLength reserves room, in characters, for a signature that the
	// carrier adds to the first part.
	SignatureLength int `yaml:"signature_length" max:"40"`

	// BaseNumber is the carrier's number for us. With it, a tenant that has an
	// extension is sent as the base number, the extension and its own digits.
	BaseNumber string `yaml:"base_number"`
	// MaxExtension is the most digits allowed after the base number; 0 means
	// that the channel has no extensions. Default: what fits in 20 digits.
	MaxExtension int `yaml:"max_extension"`
	// NumberFormat is the form in which the carrier wants recipients.
	NumberFormat NumberFormat `yaml:"number_format"`
	// Country is where the carrier's national numbers belong. Default: CN for the
	// Chinese protocols, else numbers.default_country.
	Country string `yaml:"country"`

	Prices   PriceList `yaml:"prices"`
	Currency string    `yaml:"currency"` // default billing.currency
	Accounts []Account `yaml:"accounts" load:"later"`
}

// Account is one login at a carrier.
type Account struct {
	// ID is unique among all channels, and stays when the account moves to another.
	ID string `yaml:"-"`
	// ReceiptScope, with Login, is where the carrier's message ids are unique.
	ReceiptScope string `yaml:"-"`
	Name         string `yaml:"name"`
	Login        string `yaml:"login"`
	Password     Secret `yaml:"password"`
	// Link starts as the channel's; each key given here replaces that key.
	Link `yaml:",inline"`

	// Connections is for the whole cluster. Default 1.
	Connections int `yaml:"connections" min:"1"`
	// Receivers is how many of the connections log in to receive only; the rest
	// then log in to send only. Default 0: every connection does both.
	Receivers int `yaml:"receivers"`
	// Rate is parts a second for the whole cluster; 0 is no limit.
	Rate int `yaml:"rate"`
	// Classes and Tenants reserve the account. Empty means all.
	Classes   []Class  `yaml:"classes"`
	Tenants   []string `yaml:"tenants"`
	TenantIDs []string `yaml:"-"`
	// Nodes are the only nodes that may connect. Empty means all.
	Nodes []string `yaml:"nodes"`
	// DialBack is where and how the carrier calls us, in protocols that do so.
	DialBack *DialBackListener `yaml:"dial_back"`
}

// DialBackListener is the port on which a carrier delivers receipts and replies.
type DialBackListener struct {
	Listen   string `yaml:"listen"`
	Login    string `yaml:"login"`    // default: the account's
	Password Secret `yaml:"password"` // default: the account's
	Gate     `yaml:",inline"`
	Allow    []Network `yaml:"allow"`
}

// Link holds the settings of a channel that an account may override.
type Link struct {
	Address string `yaml:"address"`
	// BackupAddresses are tried in order when Address cannot be reached.
	BackupAddresses []string   `yaml:"backup_addresses"`
	SourceAddress   string     `yaml:"source_address"`
	Proxy           Secret     `yaml:"proxy"` // socks5:// or http://
	TLS             *ClientTLS `yaml:"tls"`
	// Options are the dialect's own settings.
	Options protocol.Options `yaml:"options" load:"later"`

	Session `yaml:",inline"`
	Backoff Backoff `yaml:"backoff"`
	// LoginRate is the most logins a second on one account. Default 20.
	LoginRate int     `yaml:"login_rate" min:"1"`
	Breaker   Breaker `yaml:"breaker"`
	Query     Query   `yaml:"query"`
	// Results overrides what a submit's result code means. Keys may be hexadecimal.
	Results map[uint32]protocol.Result `yaml:"results"`
	// TimeZone is the zone of the dates in the carrier's receipts. Default: the protocol's.
	TimeZone Zone `yaml:"time_zone"`
	// ExpectedLifetime is how long a session should last, for alerts. Default 1h.
	ExpectedLifetime time.Duration `yaml:"expected_lifetime" min:"1"`
	// TakeoverWait is added before a dead node's connection is opened elsewhere,
	// for a carrier that counts it until its own timeout. Default 0.
	TakeoverWait time.Duration `yaml:"takeover_wait"`
}

// Session holds what every connection has, in either direction.
type Session struct {
	// Window is the most requests of ours awaiting a response. Default 16 towards
	// carriers and 256 towards tenants.
	Window int `yaml:"window" min:"1" max:"65535"`
	// AdaptiveWindow is set on a listener that states no window. Its connections
	// begin at their protocol's figure, and Window is the widest that they get.
	AdaptiveWindow  bool          `yaml:"-"`
	LoginTimeout    time.Duration `yaml:"login_timeout" min:"1"`    // default 10s
	ResponseTimeout time.Duration `yaml:"response_timeout" min:"1"` // default 60s
	LogoutTimeout   time.Duration `yaml:"logout_timeout" min:"1"`   // default 5s
	Keepalive       Keepalive     `yaml:"keepalive"`
	// IdleTimeout is the peer's stated limit on silence; 0 is unknown. It
	// defaults to 60s where the protocol has no keepalive.
	IdleTimeout time.Duration `yaml:"idle_timeout"`
}

// Keepalive says when a quiet link is probed, and when it is dead.
type Keepalive struct {
	Interval time.Duration `yaml:"interval" min:"1"` // default 30s
	// BusyInterval applies to a link that was carrying over BusyRate messages a
	// second. Default 15s, or Interval if that is less.
	BusyInterval time.Duration `yaml:"busy_interval" min:"1"`
	BusyRate     int           `yaml:"busy_rate"`       // default 100
	Timeout      time.Duration `yaml:"timeout" min:"1"` // default 10s
	Misses       int           `yaml:"misses" min:"1"`  // default 2
}

// Backoff spaces a session's restarts.
type Backoff struct {
	Initial time.Duration `yaml:"initial" min:"1"` // default 1s
	// FirstLogin is the first delay when a session has never logged in. Default 5s.
	FirstLogin  time.Duration `yaml:"first_login" min:"1"`
	Max         time.Duration `yaml:"max" min:"1"`          // default 60s
	StableAfter time.Duration `yaml:"stable_after" min:"1"` // default 10s
	AlertAfter  int           `yaml:"alert_after" min:"1"`  // default 10 failures
}

// Breaker pauses an account whose carrier keeps failing.
type Breaker struct {
	// It opens when, within Period, at least MinErrors submits end in a system
	// error and those are at least ErrorPercent of all.
	Period       time.Duration `yaml:"period" min:"1"`                  // default 10s
	MinErrors    int           `yaml:"min_errors" min:"1"`              // default 20
	ErrorPercent int           `yaml:"error_percent" min:"1" max:"100"` // default 50
	Pause        time.Duration `yaml:"pause" min:"1"`                   // default 5s
}

// Query asks the carrier about accepted parts after a link is lost.
type Query struct {
	// Rate is queries a second on one account; 0 turns them off. Default 10.
	Rate int `yaml:"rate"`
	// Resend sends a part again when the carrier says that it has no such id.
	Resend bool `yaml:"resend"`
}

// MessageIDs says how a carrier writes one id in its responses and its receipts.
type MessageIDs struct {
	Response IDBase `yaml:"response"`
	Receipt  IDBase `yaml:"receipt"`
	// Exact compares text ids as they are, with case and leading zeros.
	Exact bool `yaml:"exact"`
}

// IDBase is how an id is written.
type IDBase uint8

// The bases: text (default), hex, decimal.
const (
	TextID IDBase = iota
	HexID
	DecimalID
)

// ReceiptStyle is how many receipts a carrier sends for a long message.
type ReceiptStyle uint8

// The styles: each, one, none. Left out, it is each, but the channel is not declared to report.
const (
	ReceiptsUnstated ReceiptStyle = iota
	EachPart
	OneForAll
	NoReceipts
)

// NumberFormat is a way to write a phone number.
type NumberFormat uint8

// The formats: international (default; the codec decides how the plus is
// written), digits (the same, but not marked as international), national, 00.
const (
	International NumberFormat = iota
	Digits
	National
	DoubleZero
)

// Listener is a port on which tenants connect.
type Listener struct {
	Name     string           `yaml:"name"`
	Protocol string           `yaml:"protocol"`
	Dialect  protocol.Dialect `yaml:"-"`
	// Listen with no host means loopback.
	Listen  string `yaml:"listen"`
	Gate    `yaml:",inline"`
	Session `yaml:",inline"`
	Options protocol.Options `yaml:"options" load:"later"`
}

// Gate is what stands between a listening socket and its protocol.
type Gate struct {
	TLS *ServerTLS `yaml:"tls"`
	// TrustedProxies are balancers whose PROXY protocol header is believed.
	TrustedProxies []Network `yaml:"trusted_proxies"`
}
