// Package model describes a gateway: its tenants, channels, routes and other
// settings, with their defaults and validation. It knows no syntax: a reader of
// one decodes onto Defaults and calls Complete. A complete Config is never
// changed; a reload makes a new one.
//
// A field's tag key is its name in an Input. The tags min and max bound a number,
// and load:"later" marks a field that Complete reads, once the keys beside it are known.
package model

import (
	"net/netip"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/secret"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Config is all the settings.
type Config struct {
	Node       Node       `key:"node"`
	API        API        `key:"api"`
	Admin      Admin      `key:"admin"`
	Log        Log        `key:"log"`
	Listeners  []Listener `key:"listeners"`
	Tenants    []*Tenant  `key:"tenants"`
	Channels   []Channel  `key:"channels"`
	Routes     []Route    `key:"routes"`
	Plans      []Plan     `key:"plans"`
	Keywords   []Keyword  `key:"keywords"`
	Numbers    Numbers    `key:"numbers"`
	Classes    Classes    `key:"classes"`
	Messages   Messages   `key:"messages"`
	Overload   Overload   `key:"overload"`
	Compliance Compliance `key:"compliance"`
	Billing    Billing    `key:"billing"`
	Webhooks   Webhooks   `key:"webhooks"`
	Store      Store      `key:"store"`
	Cluster    Cluster    `key:"cluster"`
	// TLVs give names and types to vendors' tags.
	TLVs protocol.TLVNames `key:"named_tlvs"`

	// Names translates between the ids that are stored and the names that people use.
	Names Identities `key:"-"`

	// Source is the text that was read. It is empty for a Config that was not read from text.
	Source Source `key:"-"`

	index index
	// declared is the Config that this one extends, if any.
	declared *Config
}

// Source is the text of a configuration, with its references unexpanded.
type Source struct {
	// Own is the node's file, and Shared the pushed text that was laid over it, if any.
	Own, Shared Secret
}

// Node is this process.
type Node struct {
	Name    string `key:"name"`     // default: the host's name
	DataDir string `key:"data_dir"` // default ./data
	// Certificates is the folder whose files stored tenants and channels may name. Default ./certificates.
	Certificates string `key:"certificates"`
	// DrainTimeout bounds the drain on SIGTERM. Default 30s.
	DrainTimeout time.Duration `key:"drain_timeout" min:"1"`
}

// API is the tenants' HTTP port.
type API struct {
	Listen string     `key:"listen"` // default 127.0.0.1:8080
	TLS    *ServerTLS `key:"tls"`
	// TrustedProxies are balancers whose PROXY protocol header is believed.
	TrustedProxies []Network `key:"trusted_proxies"`
	// PublicURL is where suppliers and mail programs reach the port. It has no closing slash.
	PublicURL string `key:"public_url"`
}

// Admin is the operators' HTTP port.
type Admin struct {
	Listen string     `key:"listen"` // default 127.0.0.1:9090
	TLS    *ServerTLS `key:"tls"`
	// Token is short for an entry of Tokens named "admin" with the operator
	// role. Loading adds that entry.
	Token  Secret       `key:"token"`
	Tokens []AdminToken `key:"tokens"`
	// Hosts are the names under which the port may be reached, besides IP
	// addresses and localhost.
	Hosts []string `key:"hosts"`
}

// AdminToken is one person's or program's access.
type AdminToken struct {
	Name  string `key:"name"`
	Token Secret `key:"token"`
	Role  Role   `key:"role"` // default viewer
}

// Role is what an admin token may do. Each role includes those before it.
type Role uint8

// The roles: viewer, support, operator.
const (
	Viewer Role = iota
	Support
	Operator
)

// Log says what is logged and how.
type Log struct {
	Level  string `key:"level"`  // debug, info (default), warn or error
	Format string `key:"format"` // json (default) or text
}

// ServerTLS is a listening port's certificate.
type ServerTLS struct {
	Cert string `key:"cert"`
	Key  string `key:"key"`
	// ClientCA, when set, makes clients show a certificate that it signed.
	ClientCA string `key:"client_ca"`
}

// ClientTLS is how we verify a server. Empty trusts the system's roots.
type ClientTLS struct {
	CA         string `key:"ca"`
	ServerName string `key:"server_name"`
	Cert       string `key:"cert"`
	Key        string `key:"key"`
}

// Store chooses where messages are kept.
type Store struct {
	// Postgres is a connection URL. Empty is the embedded store in Node.DataDir.
	Postgres Secret `key:"postgres"`
	// SecretKey encrypts the secrets of stored tenants and channels, in place of a generated
	// key. PreviousSecretKey is the one that it replaces.
	SecretKey         Secret `key:"secret_key"`
	PreviousSecretKey Secret `key:"previous_secret_key"`
	// Retention is how long history is kept. Default 190d.
	Retention time.Duration `key:"retention" min:"1"`
	// TextRetention is how long texts are kept. With 0 they stay as long as their records.
	TextRetention time.Duration `key:"text_retention"`
}

// TextsSince returns the time of the oldest text that is kept; the zero time if texts stay as long as their records.
func (s *Store) TextsSince(now time.Time) time.Time {
	if s.TextRetention == 0 {
		return time.Time{}
	}
	return now.Add(-s.TextRetention)
}

// Cluster joins nodes. Without Consul there is one node.
type Cluster struct {
	Consul  string     `key:"consul"`
	Token   Secret     `key:"token"`
	TLS     *ClientTLS `key:"tls"`
	Service string     `key:"service"` // default shortwire
	// Advertise is the URL at which other nodes reach this one's admin port.
	// Default: from admin.listen.
	Advertise string `key:"advertise"`
	Lease     Lease  `key:"lease"`
	// MoveInterval paces the moving of connections between nodes. Default 500ms.
	MoveInterval time.Duration `key:"move_interval" min:"1"`
}

// Lease holds the times of the fence, each longer than the one before.
type Lease struct {
	Beat     time.Duration `key:"beat" min:"1"`     // default 1s
	Fence    time.Duration `key:"fence" min:"1"`    // default 6s
	Kill     time.Duration `key:"kill" min:"1"`     // default 7s
	Takeover time.Duration `key:"takeover" min:"1"` // default 8s
}

// Secret is text that must not be shown. Convert it to string to use it.
type Secret = secret.Text

// Network is an address or a CIDR range.
type Network struct{ netip.Prefix }

// Size is a number of bytes, written like 512MB or 2GiB.
type Size uint64

// Zone is a time zone, written like Asia/Shanghai. It is never nil once loaded.
type Zone struct{ *time.Location }

// Clock is a time of day in minutes after midnight, written like 21:30.
type Clock int
