package config

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Tenant is one customer. A limit of 0 is no limit.
type Tenant struct {
	// ID is what the store knows it by, whatever its name.
	ID   string `yaml:"-"`
	Name string `yaml:"name"`
	// Formerly names the stored tenant that this one is, when its credentials cannot show it.
	Formerly string `yaml:"formerly"`
	// The previous key and password also work, so that they can be rotated.
	APIKey           Secret `yaml:"api_key"`
	PreviousAPIKey   Secret `yaml:"previous_api_key"`
	Login            string `yaml:"login"`
	Password         Secret `yaml:"password"`
	PreviousPassword Secret `yaml:"previous_password"`
	// Allow lists the addresses it may connect from. Empty means any.
	Allow     []Network `yaml:"allow"`
	Suspended bool      `yaml:"suspended"`
	// SeesSuppliers shows the tenant the names of the channels and accounts that carry its messages.
	SeesSuppliers bool `yaml:"sees_suppliers"`

	// Sender is the default sender. The tenant may use it, any of Senders, and
	// the numeric ones with digits added. With neither set, it may use any sender
	// that is not another tenant's.
	Sender  string   `yaml:"sender"`
	Senders []string `yaml:"senders"`
	// Extension is the tenant's digits under a channel's base number.
	Extension string `yaml:"extension"`

	// Class is for messages that name none. Default transactional.
	Class Class `yaml:"class"`
	// MaxClass is the highest class it may use. Default otp.
	MaxClass Class `yaml:"max_class"`
	// PriorityClasses gives the class for each value, 0 to 3, of a PDU's priority
	// field. Default: Class for 0 and 1, otp for 2 and 3, unless class is given,
	// which then holds for all four.
	PriorityClasses []Class `yaml:"priority_classes"`

	MaxConnections int `yaml:"max_connections"`
	// Rate is parts a second.
	Rate int `yaml:"rate"`
	// MaxParts bounds one message. Default messages.max_parts.
	MaxParts int `yaml:"max_parts" max:"255"`
	// DailyQuota is parts a day, in the billing time zone.
	DailyQuota int64 `yaml:"daily_quota"`
	// CreditLimit bounds all that the tenant has been charged since it had a limit.
	CreditLimit Money     `yaml:"credit_limit"`
	PerPhone    Frequency `yaml:"per_phone"`
	// Destinations are the allowed prefixes and two-letter countries. Empty means all.
	Destinations   []string `yaml:"destinations"`
	ForbiddenWords []string `yaml:"forbidden_words"`
	// QuietHours defaults to compliance.quiet_hours.
	QuietHours *QuietHours `yaml:"quiet_hours"`

	// Signature is put, in 【】, before each text that has none.
	Signature string `yaml:"signature"`
	// RequireTemplate and RequireSignature hold it to those that were approved.
	RequireTemplate  bool `yaml:"require_template"`
	RequireSignature bool `yaml:"require_signature"`

	Prices   PriceList `yaml:"prices"`
	Currency string    `yaml:"currency"` // default billing.currency
	BillOn   BillOn    `yaml:"bill_on"`

	Webhook *Webhook `yaml:"webhook"`
	// DialBack is where we deliver, in protocols whose server dials the client.
	DialBack *DialBackTarget `yaml:"dial_back"`
	// Options override a listener's, by protocol family. A family that is absent
	// keeps the listener's.
	Options map[string]protocol.Options `yaml:"options" load:"later"`
}

// Frequency bounds a count within a period.
type Frequency struct {
	Messages int           `yaml:"messages"`
	Period   time.Duration `yaml:"period"`
}

// Webhook is where a tenant's receipts and replies are posted.
type Webhook struct {
	URL    string `yaml:"url"`
	Secret Secret `yaml:"secret"`
	// Format is the form of replies: standard (default), kannel or jasmin.
	Format WebhookFormat `yaml:"format"`
}

// WebhookFormat is whose callback a webhook imitates.
type WebhookFormat uint8

// The formats.
const (
	StandardWebhook WebhookFormat = iota
	KannelWebhook
	JasminWebhook
)

// DialBackTarget is a tenant's own listener.
type DialBackTarget struct {
	Address  string     `yaml:"address"`
	Login    string     `yaml:"login"`    // default: the tenant's
	Password Secret     `yaml:"password"` // default: the tenant's
	TLS      *ClientTLS `yaml:"tls"`
}

// BillOn is when a tenant is charged for a message.
type BillOn uint8

// The moments: submit (default), when a carrier accepts it, and delivery.
const (
	OnSubmit BillOn = iota
	OnDelivery
)
