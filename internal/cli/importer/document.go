package importer

// Document is the part of a configuration file that an import can fill. The model cannot
// stand in for it, as that would also write out every default.
type Document struct {
	API struct {
		Listen string     `yaml:"listen,omitempty"`
		TLS    *ServerTLS `yaml:"tls,omitempty"`
	} `yaml:"api,omitempty"`
	Admin struct {
		Listen string `yaml:"listen,omitempty"`
		Token  string `yaml:"token,omitempty"`
	} `yaml:"admin,omitempty"`
	Numbers struct {
		DefaultCountry string `yaml:"default_country,omitempty"`
	} `yaml:"numbers,omitempty"`
	Messages struct {
		AssemblyTimeout string `yaml:"assembly_timeout,omitempty"`
	} `yaml:"messages,omitempty"`
	Webhooks struct {
		Timeout       string   `yaml:"timeout,omitempty"`
		AllowNetworks []string `yaml:"allow_networks"`
	} `yaml:"webhooks"`
	Compliance struct {
		DeniedDestinations []string `yaml:"denied_destinations,omitempty"`
	} `yaml:"compliance,omitempty"`
	NamedTLVs []NamedTLV `yaml:"named_tlvs,omitempty"`
	Listeners []Listener `yaml:"listeners,omitempty"`
	Tenants   []*Tenant  `yaml:"tenants,omitempty"`
	Channels  []*Channel `yaml:"channels,omitempty"`
	Routes    []*Route   `yaml:"routes,omitempty"`
	Keywords  []*Keyword `yaml:"keywords,omitempty"`
}

// ServerTLS is a port's certificate.
type ServerTLS struct {
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

// Listener is a port for tenants' binds.
type Listener struct {
	Name     string `yaml:"name"`
	Protocol string `yaml:"protocol"`
	Listen   string `yaml:"listen"`
}

// Tenant is a user.
type Tenant struct {
	Name               string    `yaml:"name"`
	Login              string    `yaml:"login,omitempty"`
	Password           string    `yaml:"password,omitempty"`
	Allow              []string  `yaml:"allow,omitempty"`
	Suspended          bool      `yaml:"suspended,omitempty"`
	Class              string    `yaml:"class"`
	SeesSuppliers      bool      `yaml:"sees_suppliers"`
	Channels           []string  `yaml:"channels,omitempty"`
	IgnoreChannel      bool      `yaml:"ignore_channel,omitempty"`
	MaxParts           int       `yaml:"max_parts,omitempty"`
	MaxConnections     int       `yaml:"max_connections,omitempty"`
	Rate               float64   `yaml:"rate,omitempty"`
	Prepaid            bool      `yaml:"prepaid,omitempty"`
	CreditLimit        string    `yaml:"credit_limit,omitempty"`
	Prices             []Price   `yaml:"prices,omitempty"`
	Destinations       []string  `yaml:"destinations,omitempty"`
	DeniedDestinations []string  `yaml:"denied_destinations,omitempty"`
	DLRURL             string    `yaml:"dlr_url,omitempty"`
	Rewrite            []Rewrite `yaml:"rewrite,omitempty"`

	PasswordLine *Line `yaml:"-"`
}

// AddTenant adds one that is told the links' names, as the other gateways' users are. It has
// one class, since a high priority would otherwise make a message a code that expires in minutes.
func (d *Document) AddTenant(name string) *Tenant {
	tenant := &Tenant{Name: name, Class: "transactional", SeesSuppliers: true}
	d.Tenants = append(d.Tenants, tenant)
	return tenant
}

// Price is that of one part.
type Price struct {
	Prefix string `yaml:"prefix,omitempty"`
	Price  string `yaml:"price"`
}

// Rewrite is a rule.
type Rewrite struct {
	Match struct {
		SenderKind string `yaml:"sender_kind,omitempty"`
	} `yaml:"match,omitempty"`
	Sender string        `yaml:"sender,omitempty"`
	Prefix *PrefixChange `yaml:"prefix,omitempty"`
}

// PrefixChange replaces the beginning of a recipient.
type PrefixChange struct {
	From []string `yaml:"from"`
	To   string   `yaml:"to"`
}

// DefaultSender is the rule for a message that has no sender. A tenant's sender key would
// also forbid other senders, and could not be shared.
func DefaultSender(sender string) Rewrite {
	rule := Rewrite{Sender: sender}
	rule.Match.SenderKind = "none"
	return rule
}

// Channel is a supplier.
type Channel struct {
	Name         string       `yaml:"name"`
	Aliases      []string     `yaml:"aliases,omitempty"`
	Protocol     string       `yaml:"protocol"`
	NumberFormat string       `yaml:"number_format"`
	MessageIDs   MessageIDs   `yaml:"message_ids,omitempty"`
	Rewrite      []Rewrite    `yaml:"rewrite,omitempty"`
	Options      *HTTPOptions `yaml:"options,omitempty"`
	Accounts     []*Account   `yaml:"accounts"`
}

// AddChannel adds an SMPP channel that sends numbers as they were written.
func (d *Document) AddChannel(name string) *Channel {
	channel := &Channel{Name: name, Protocol: "smpp", NumberFormat: "written"}
	d.Channels = append(d.Channels, channel)
	return channel
}

// HTTPOptions describe a supplier that speaks HTTP.
type HTTPOptions struct {
	Preset    string `yaml:"preset,omitempty"`
	AllowHTTP bool   `yaml:"allow_http,omitempty"`
	Request   struct {
		Path  string            `yaml:"path"`
		Query map[string]string `yaml:"query,omitempty"`
	} `yaml:"request"`
	Answer struct {
		Patterns map[string]string `yaml:"patterns,omitempty"`
		ID       string            `yaml:"id,omitempty"`
	} `yaml:"answer,omitempty"`
	Receipts struct {
		ID     string            `yaml:"id"`
		Status string            `yaml:"status"`
		States map[string]string `yaml:"states"`
		Answer string            `yaml:"answer,omitempty"`
	} `yaml:"receipts,omitempty"`
	Replies struct {
		From   string `yaml:"from"`
		To     string `yaml:"to"`
		Text   string `yaml:"text"`
		Answer string `yaml:"answer,omitempty"`
	} `yaml:"replies,omitempty"`
}

// MessageIDs is how a carrier writes its ids.
type MessageIDs struct {
	Response string `yaml:"response"`
	Receipt  string `yaml:"receipt"`
}

// Account is a login at a carrier.
type Account struct {
	Name            string   `yaml:"name"`
	Address         string   `yaml:"address"`
	BackupAddresses []string `yaml:"backup_addresses,omitempty"`
	SourceAddress   string   `yaml:"source_address,omitempty"`
	TLS             bool     `yaml:"tls,omitempty"`
	Login           string   `yaml:"login"`
	Password        string   `yaml:"password"`
	Connections     int      `yaml:"connections,omitempty"`
	Receivers       int      `yaml:"receivers,omitempty"`
	Window          int      `yaml:"window,omitempty"`
	Rate            float64  `yaml:"rate,omitempty"`
	LoginTimeout    string   `yaml:"login_timeout,omitempty"`
	ResponseTimeout string   `yaml:"response_timeout,omitempty"`
	Keepalive       struct {
		Interval string `yaml:"interval,omitempty"`
	} `yaml:"keepalive,omitempty"`
	Backoff Backoff     `yaml:"backoff,omitempty"`
	Options SMPPOptions `yaml:"options,omitempty"`
}

// Backoff is the delay between reconnects.
type Backoff struct {
	Initial    string `yaml:"initial"`
	FirstLogin string `yaml:"first_login"`
	Max        string `yaml:"max"`
}

// SteadyBackoff is a delay that does not grow.
func SteadyBackoff(delay string) Backoff { return Backoff{delay, delay, delay} }

// SMPPOptions are a link's.
type SMPPOptions struct {
	Version         string     `yaml:"version,omitempty"`
	SystemType      string     `yaml:"system_type,omitempty"`
	AddressRange    string     `yaml:"address_range,omitempty"`
	BindTON         int        `yaml:"bind_ton,omitempty"`
	BindNPI         int        `yaml:"bind_npi,omitempty"`
	ServiceType     string     `yaml:"service_type,omitempty"`
	MessagingMode   string     `yaml:"messaging_mode,omitempty"`
	SourceTON       int        `yaml:"source_ton"`
	SourceNPI       int        `yaml:"source_npi"`
	DestinationTON  int        `yaml:"destination_ton"`
	DestinationNPI  int        `yaml:"destination_npi"`
	DetectNumbering bool       `yaml:"detect_numbering,omitempty"`
	Alphabet        string     `yaml:"alphabet,omitempty"`
	AddressCharset  string     `yaml:"address_charset,omitempty"`
	TLVs            []FixedTLV `yaml:"tlvs,omitempty"`
	// PassTLVs is nil for the usual ones, and may be an empty list.
	PassTLVs *[]Tag `yaml:"pass_tlvs,omitempty"`
}

// Route sends what it matches to its channels.
type Route struct {
	Match struct {
		Tenant []string `yaml:"tenant,omitempty"`
		Prefix []string `yaml:"prefix,omitempty"`
		Sender []string `yaml:"sender,omitempty"`
	} `yaml:"match,omitempty"`
	Channels []Share `yaml:"channels"`

	Source *Line `yaml:"-"`
}

// Share is one channel of a route.
type Share struct {
	Name string `yaml:"name"`
	Tier int    `yaml:"tier,omitempty"`
}

// Keyword takes replies.
type Keyword struct {
	Tenant        string   `yaml:"tenant"`
	Name          string   `yaml:"name"`
	Channels      []string `yaml:"channels,omitempty"`
	TextPattern   string   `yaml:"text_pattern,omitempty"`
	PhonePattern  string   `yaml:"phone_pattern,omitempty"`
	NumberPattern string   `yaml:"number_pattern,omitempty"`
	Webhook       *Webhook `yaml:"webhook,omitempty"`
	Answer        *Answer  `yaml:"answer,omitempty"`

	Source *Group `yaml:"-"`
}

// Webhook is where replies go.
type Webhook struct {
	Format string `yaml:"format"`
	Method string `yaml:"method,omitempty"`
	URL    string `yaml:"url"`
}

// Answer goes back to the phone.
type Answer struct {
	Text          string `yaml:"text,omitempty"`
	Only          bool   `yaml:"only,omitempty"`
	FromURL       bool   `yaml:"from_url,omitempty"`
	KannelHeaders bool   `yaml:"kannel_headers,omitempty"`
	IfEmpty       string `yaml:"if_empty,omitempty"`
	Header        string `yaml:"header,omitempty"`
	Footer        string `yaml:"footer,omitempty"`
	MaxParts      int    `yaml:"max_parts,omitempty"`
	Sender        string `yaml:"sender,omitempty"`
	SameChannel   bool   `yaml:"same_channel,omitempty"`
}
