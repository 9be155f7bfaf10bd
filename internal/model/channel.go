package model

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"

	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Channel is one carrier or supplier.
type Channel struct {
	// ID is what the store knows it by, whatever its name.
	ID       string `key:"-"`
	Name     string `key:"name"`
	Protocol string `key:"protocol"`
	// Protocol names either Dialect or Supplier. The other is nil.
	Dialect  protocol.Dialect   `key:"-"`
	Supplier *supplier.Protocol `key:"-"`
	// Link holds the defaults for the accounts.
	Link `key:",inline"`

	MessageIDs MessageIDs `key:"message_ids"`
	// Receipts says how the carrier reports a long message.
	Receipts ReceiptStyle `key:"receipts"`
	// Reasons adds to the protocol's own tables.
	Reasons reason.Table `key:"reasons"`
	// SignatureLength reserves room, in characters, for a signature that the
	// carrier adds to the first part.
	SignatureLength int `key:"signature_length" max:"40"`

	// BaseNumber is the carrier's number for us. With it, a tenant that has an
	// extension is sent as the base number, the extension and its own digits.
	BaseNumber string `key:"base_number"`
	// MaxExtension is the most digits allowed after the base number; 0 means
	// that the channel has no extensions. Default: what fits in 20 digits.
	MaxExtension int `key:"max_extension"`
	// NumberFormat is the form in which the carrier wants recipients.
	NumberFormat NumberFormat `key:"number_format"`
	// Country is where the carrier's national numbers belong. Default: CN for the
	// Chinese protocols, else numbers.default_country.
	Country string   `key:"country"`
	Rewrite Rewrites `key:"rewrite"`
	// Aliases are other names by which a request may choose it.
	Aliases []string `key:"aliases"`

	Prices   PriceList `key:"prices"`
	Currency string    `key:"currency"` // default billing.currency
	// BillOn is when the supplier's price is owed.
	BillOn BillOn `key:"bill_on"`
	// ImportedPrices says that it has prices though Prices may be empty.
	ImportedPrices bool      `key:"imported_prices"`
	Accounts       []Account `key:"accounts" load:"later"`
}

// Account is one login at a carrier.
type Account struct {
	// ID is unique among all channels, and stays when the account moves to another.
	ID string `key:"-"`
	// ReceiptScope, with Login, is where the carrier's message ids are unique.
	ReceiptScope string `key:"-"`
	Name         string `key:"name"`
	Login        string `key:"login"`
	Password     Secret `key:"password"`
	// Link starts as the channel's; each key given here replaces that key.
	Link `key:",inline"`

	// Connections is for the whole cluster. Default 1.
	Connections int `key:"connections" min:"1"`
	// Receivers is how many of the connections log in to receive only; the rest
	// then log in to send only. Default 0: every connection does both.
	Receivers int `key:"receivers"`
	// Rate is parts a second for the whole cluster; 0 is no limit.
	Rate Rate `key:"rate"`
	// Classes and Tenants reserve the account. Empty means all.
	Classes   []Class  `key:"classes"`
	Tenants   []string `key:"tenants"`
	TenantIDs []string `key:"-"`
	// Nodes are the only nodes that may connect. Empty means all.
	Nodes []string `key:"nodes"`
	// DialBack is where and how the carrier calls us, in protocols that do so.
	DialBack *DialBackListener `key:"dial_back"`

	// Traits are a supplier's. PublicURL is where it reaches the tenants' port, or is empty.
	Traits    supplier.Traits `key:"-"`
	PublicURL string          `key:"-"`
	// CallbackURL is the secret one under PublicURL that is this account's. Key is for the supplier to sign with.
	CallbackURL string `key:"-"`
	Key         Secret `key:"-"`
}

// DialBackListener is the port on which a carrier delivers receipts and replies.
type DialBackListener struct {
	Listen   string `key:"listen"`
	Login    string `key:"login"`    // default: the account's
	Password Secret `key:"password"` // default: the account's
	Gate     `key:",inline"`
	Allow    []Network `key:"allow"`
}

// Link holds the settings of a channel that an account may override.
type Link struct {
	Address string `key:"address"`
	// BackupAddresses are tried in order when Address cannot be reached.
	BackupAddresses []string   `key:"backup_addresses"`
	SourceAddress   string     `key:"source_address"`
	Proxy           Secret     `key:"proxy"` // socks5:// or http://
	TLS             *ClientTLS `key:"tls"`
	// Options are the dialect's or the supplier's own settings.
	Options protocol.Options `key:"options" load:"later"`

	Session `key:",inline"`
	Backoff Backoff `key:"backoff"`
	// LoginRate is the most logins a second on one account. Default 20.
	LoginRate int     `key:"login_rate" min:"1"`
	Breaker   Breaker `key:"breaker"`
	Query     Query   `key:"query"`
	// Results overrides what a submit's result code means. Keys may be hexadecimal.
	Results map[uint32]protocol.Result `key:"results"`
	// TimeZone is the zone of the dates in the carrier's receipts. Default: the protocol's.
	TimeZone Zone `key:"time_zone"`
	// ExpectedLifetime is how long a session should last, for alerts. Default 1h.
	ExpectedLifetime time.Duration `key:"expected_lifetime" min:"1"`
	// TakeoverWait is added before a dead node's connection is opened elsewhere,
	// for a carrier that counts it until its own timeout. Default 0.
	TakeoverWait time.Duration `key:"takeover_wait"`
}

// Session holds what every connection has, in either direction.
type Session struct {
	// Window is the most requests of ours awaiting a response. Default 16 towards
	// carriers and 256 towards tenants.
	Window int `key:"window" min:"1" max:"65535"`
	// AdaptiveWindow is set on a listener that states no window. Its connections
	// begin at their protocol's figure, and Window is the widest that they get.
	AdaptiveWindow  bool          `key:"-"`
	LoginTimeout    time.Duration `key:"login_timeout" min:"1"`    // default 10s
	ResponseTimeout time.Duration `key:"response_timeout" min:"1"` // default 60s
	LogoutTimeout   time.Duration `key:"logout_timeout" min:"1"`   // default 5s
	Keepalive       Keepalive     `key:"keepalive"`
	// IdleTimeout is the peer's stated limit on silence; 0 is unknown. It
	// defaults to 60s where the protocol has no keepalive.
	IdleTimeout time.Duration `key:"idle_timeout"`
}

// Keepalive says when a quiet link is probed, and when it is dead.
type Keepalive struct {
	Interval time.Duration `key:"interval" min:"1"` // default 30s
	// BusyInterval applies to a link that was carrying over BusyRate messages a
	// second. Default 15s, or Interval if that is less.
	BusyInterval time.Duration `key:"busy_interval" min:"1"`
	BusyRate     int           `key:"busy_rate"`       // default 100
	Timeout      time.Duration `key:"timeout" min:"1"` // default 10s
	Misses       int           `key:"misses" min:"1"`  // default 2
}

// Backoff spaces a session's restarts.
type Backoff struct {
	Initial time.Duration `key:"initial" min:"1"` // default 1s
	// FirstLogin is the first delay when a session has never logged in. Default 5s.
	FirstLogin  time.Duration `key:"first_login" min:"1"`
	Max         time.Duration `key:"max" min:"1"`          // default 60s
	StableAfter time.Duration `key:"stable_after" min:"1"` // default 10s
	AlertAfter  int           `key:"alert_after" min:"1"`  // default 10 failures
}

// Breaker pauses an account whose carrier keeps failing.
type Breaker struct {
	// It opens when, within Period, at least MinErrors submits end in a system
	// error and those are at least ErrorPercent of all.
	Period       time.Duration `key:"period" min:"1"`                  // default 10s
	MinErrors    int           `key:"min_errors" min:"1"`              // default 20
	ErrorPercent int           `key:"error_percent" min:"1" max:"100"` // default 50
	Pause        time.Duration `key:"pause" min:"1"`                   // default 5s
}

// Query asks the carrier about accepted parts after a link is lost.
type Query struct {
	// Rate is queries a second on one account; 0 turns them off. Default 10.
	Rate int `key:"rate"`
	// Resend sends a part again when the carrier says that it has no such id.
	Resend bool `key:"resend"`
}

// MessageIDs says how a carrier writes one id in its responses and its receipts.
type MessageIDs struct {
	Response IDBase `key:"response"`
	Receipt  IDBase `key:"receipt"`
	// Exact compares text ids as they are, with case and leading zeros.
	Exact bool `key:"exact"`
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
// written), digits (the same, but not marked as international), national, 00, and
// written (the digits as the tenant wrote them, where it wrote no plus).
const (
	International NumberFormat = iota
	Digits
	National
	DoubleZero
	Written
)

// Listener is a port on which tenants connect.
type Listener struct {
	Name     string           `key:"name"`
	Protocol string           `key:"protocol"`
	Dialect  protocol.Dialect `key:"-"`
	// Listen with no host means loopback.
	Listen  string `key:"listen"`
	Gate    `key:",inline"`
	Session `key:",inline"`
	Options protocol.Options `key:"options" load:"later"`
}

// Gate is what stands between a listening socket and its protocol.
type Gate struct {
	TLS *ServerTLS `key:"tls"`
	// TrustedProxies are balancers whose PROXY protocol header is believed.
	TrustedProxies []Network `key:"trusted_proxies"`
}
