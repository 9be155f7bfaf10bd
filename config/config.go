// Package config is the schema of the configuration file, with its defaults,
// its validation and its reloading. A loaded Config is complete and is never
// changed; a reload makes a new one.
//
// Besides yaml, a field may have the tags min and max, which bound a number, and
// load:"later" when it can be read only once the keys beside it are known.
package config

import (
	"net/netip"
	"time"
)

// Config is the whole file.
type Config struct {
	Node       Node       `yaml:"node"`
	API        API        `yaml:"api"`
	Admin      Admin      `yaml:"admin"`
	Log        Log        `yaml:"log"`
	Listeners  []Listener `yaml:"listeners"`
	Tenants    []Tenant   `yaml:"tenants"`
	Channels   []Channel  `yaml:"channels"`
	Routes     []Route    `yaml:"routes"`
	Numbers    Numbers    `yaml:"numbers"`
	Classes    Classes    `yaml:"classes"`
	Messages   Messages   `yaml:"messages"`
	Overload   Overload   `yaml:"overload"`
	Compliance Compliance `yaml:"compliance"`
	Billing    Billing    `yaml:"billing"`
	Webhooks   Webhooks   `yaml:"webhooks"`
	Store      Store      `yaml:"store"`
	Cluster    Cluster    `yaml:"cluster"`

	// Names translates between the ids that are stored and the names that people use.
	Names Identities `yaml:"-"`

	index index
}

// Node is this process.
type Node struct {
	Name    string `yaml:"name"`     // default: the host's name
	DataDir string `yaml:"data_dir"` // default ./data
	// DrainTimeout bounds the drain on SIGTERM. Default 30s.
	DrainTimeout time.Duration `yaml:"drain_timeout" min:"1"`
}

// API is the tenants' HTTP port.
type API struct {
	Listen string     `yaml:"listen"` // default 127.0.0.1:8080
	TLS    *ServerTLS `yaml:"tls"`
	// TrustedProxies are balancers whose PROXY protocol header is believed.
	TrustedProxies []Network `yaml:"trusted_proxies"`
}

// Admin is the operators' HTTP port.
type Admin struct {
	Listen string     `yaml:"listen"` // default 127.0.0.1:9090
	TLS    *ServerTLS `yaml:"tls"`
	// Token is short for an entry of Tokens named "admin" with the operator
	// role. Loading adds that entry.
	Token  Secret       `yaml:"token"`
	Tokens []AdminToken `yaml:"tokens"`
	// Hosts are the names under which the port may be reached, besides IP
	// addresses and localhost.
	Hosts []string `yaml:"hosts"`
}

// AdminToken is one person's or program's access.
type AdminToken struct {
	Name  string `yaml:"name"`
	Token Secret `yaml:"token"`
	Role  Role   `yaml:"role"` // default viewer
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
	Level  string `yaml:"level"`  // debug, info (default), warn or error
	Format string `yaml:"format"` // json (default) or text
}

// ServerTLS is a listening port's certificate.
type ServerTLS struct {
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
	// ClientCA, when set, makes clients show a certificate that it signed.
	ClientCA string `yaml:"client_ca"`
}

// ClientTLS is how we verify a server. Empty trusts the system's roots.
type ClientTLS struct {
	CA         string `yaml:"ca"`
	ServerName string `yaml:"server_name"`
	Cert       string `yaml:"cert"`
	Key        string `yaml:"key"`
}

// Store chooses where messages are kept.
type Store struct {
	// Postgres is a connection URL. Empty is the embedded store in Node.DataDir.
	Postgres Secret `yaml:"postgres"`
	// Retention is how long history is kept. Default 190d.
	Retention time.Duration `yaml:"retention" min:"1"`
}

// Cluster joins nodes. Without Consul there is one node.
type Cluster struct {
	Consul  string     `yaml:"consul"`
	Token   Secret     `yaml:"token"`
	TLS     *ClientTLS `yaml:"tls"`
	Service string     `yaml:"service"` // default shortwire
	// Advertise is the URL at which other nodes reach this one's admin port.
	// Default: from admin.listen.
	Advertise string `yaml:"advertise"`
	Lease     Lease  `yaml:"lease"`
	// MoveInterval paces the moving of connections between nodes. Default 500ms.
	MoveInterval time.Duration `yaml:"move_interval" min:"1"`
}

// Lease holds the times of the fence, each longer than the one before.
type Lease struct {
	Beat     time.Duration `yaml:"beat" min:"1"`     // default 1s
	Fence    time.Duration `yaml:"fence" min:"1"`    // default 6s
	Kill     time.Duration `yaml:"kill" min:"1"`     // default 7s
	Takeover time.Duration `yaml:"takeover" min:"1"` // default 8s
}

// Secret is text that must not be shown. Convert it to string to use it.
type Secret string

func (Secret) String() string { return "[hidden]" }

// MarshalText hides the secret from JSON and logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Network is an address or a CIDR range.
type Network struct{ netip.Prefix }

// Size is a number of bytes, written like 512MB or 2GiB.
type Size uint64

// Zone is a time zone, written like Asia/Shanghai. It is never nil once loaded.
type Zone struct{ *time.Location }

// Clock is a time of day in minutes after midnight, written like 21:30.
type Clock int
