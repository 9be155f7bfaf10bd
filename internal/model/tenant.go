package model

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Tenant is one customer. A limit of 0 is no limit.
type Tenant struct {
	// ID is what the store knows it by, whatever its name.
	ID   string `key:"-"`
	Name string `key:"name"`
	// Formerly names the stored tenant that this one is, when its credentials cannot show it.
	Formerly string `key:"formerly"`
	// The previous key and password also work, so that they can be rotated.
	APIKey           Secret `key:"api_key"`
	PreviousAPIKey   Secret `key:"previous_api_key"`
	Login            string `key:"login"`
	Password         Secret `key:"password"`
	PreviousPassword Secret `key:"previous_password"`
	// Allow lists the addresses it may connect from. Empty means any.
	Allow     []Network `key:"allow"`
	Suspended bool      `key:"suspended"`
	// SeesSuppliers shows the tenant the names of the channels and accounts that carry its messages.
	SeesSuppliers bool `key:"sees_suppliers"`
	// Channels are the names of those that its requests may choose. With IgnoreChannel, any other choice is ignored.
	Channels      []string `key:"channels"`
	IgnoreChannel bool     `key:"ignore_channel"`

	// Sender is the default sender. The tenant may use it, any of Senders, and
	// the numeric ones with digits added. With neither set, it may use any sender
	// that is not another tenant's.
	Sender  string   `key:"sender"`
	Senders []string `key:"senders"`
	// EmailSenders are the addresses that its mail may be from, the first by default. With none, it is from the channel's.
	EmailSenders []string `key:"email_senders"`
	// Extension is the tenant's digits under a channel's base number.
	Extension string   `key:"extension"`
	Rewrite   Rewrites `key:"rewrite"`

	// Class is for messages that name none. Default transactional.
	Class Class `key:"class"`
	// MaxClass is the highest class it may use. Default otp.
	MaxClass Class `key:"max_class"`
	// PriorityClasses gives the class for each value, 0 to 3, of a PDU's priority
	// field. Default: Class for 0 and 1, otp for 2 and 3, unless class is given,
	// which then holds for all four.
	PriorityClasses []Class `key:"priority_classes"`

	MaxConnections int `key:"max_connections"`
	// Rate is parts a second.
	Rate Rate `key:"rate"`
	// MaxParts bounds one message. Default messages.max_parts.
	MaxParts int `key:"max_parts" max:"255"`
	// DailyQuota is parts a day, in the billing time zone.
	DailyQuota int64 `key:"daily_quota"`
	// Prepaid has it pay for each message from a balance, which starts at zero.
	Prepaid bool `key:"prepaid"`
	// LowBalance is the balance below which a prepaid tenant is told.
	LowBalance Money `key:"low_balance"`
	// CreditLimit bounds all that the tenant has been charged since it had a limit.
	CreditLimit Money     `key:"credit_limit"`
	PerPhone    Frequency `key:"per_phone"`
	// Destinations are the allowed prefixes and two-letter countries. Empty means all.
	Destinations []string `key:"destinations"`
	// DeniedDestinations are prefixes that it may not send to, whatever Destinations says.
	DeniedDestinations []string `key:"denied_destinations"`
	ForbiddenWords     []string `key:"forbidden_words"`
	// QuietHours defaults to compliance.quiet_hours.
	QuietHours *QuietHours `key:"quiet_hours"`

	// Signature is put, in 【】, before each text that has none.
	Signature string `key:"signature"`
	// RequireTemplate and RequireSignature hold it to those that were approved.
	RequireTemplate  bool `key:"require_template"`
	RequireSignature bool `key:"require_signature"`

	Prices   PriceList `key:"prices"`
	Currency string    `key:"currency"` // default billing.currency
	BillOn   BillOn    `key:"bill_on"`
	// ImportedPrices says that it has prices though Prices may be empty, so it sends nothing before a list is imported.
	ImportedPrices bool `key:"imported_prices"`
	// RefuseBelowCost keeps its messages from the channels that cost more than it pays.
	RefuseBelowCost bool `key:"refuse_below_cost"`

	Webhook *Webhook `key:"webhook"`
	// DLRURL stands for the dlr-url of a Kannel request that has none.
	DLRURL string `key:"dlr_url"`
	// DialBack is where we deliver, in protocols whose server dials the client.
	DialBack *DialBackTarget `key:"dial_back"`
	// Options override a listener's, by protocol family. A family that is absent
	// keeps the listener's.
	Options map[string]protocol.Options `key:"options" load:"later"`
}

// Frequency bounds a count within a period.
type Frequency struct {
	Messages int           `key:"messages"`
	Period   time.Duration `key:"period"`
}

// Webhook is where a tenant's receipts and replies are posted.
type Webhook struct {
	URL    string `key:"url"`
	Secret Secret `key:"secret"`
	// Format is the form of replies: standard (default), kannel or jasmin.
	Format WebhookFormat `key:"format"`
	// Method is that of replies. Kannel's default is get, and the others' is post.
	Method WebhookMethod `key:"method"`
}

// WebhookMethod is the HTTP method of a webhook's calls.
type WebhookMethod uint8

// The methods.
const (
	Post WebhookMethod = iota
	Get
)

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
	Address  string     `key:"address"`
	Login    string     `key:"login"`    // default: the tenant's
	Password Secret     `key:"password"` // default: the tenant's
	TLS      *ClientTLS `key:"tls"`
}

// BillOn is when a message is owed for: by a tenant, or to a supplier.
type BillOn uint8

// The moments: submit (default), when a carrier accepts it, and delivery.
const (
	OnSubmit BillOn = iota
	OnDelivery
)
