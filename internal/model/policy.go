package model

import "time"

// Class is a message's urgency. A lower value goes first.
type Class uint8

// The classes: otp, transactional, marketing.
const (
	OTP Class = iota
	Transactional
	Marketing

	// ClassCount is the number of classes.
	ClassCount = 3
)

// Classes holds each class's policy.
type Classes struct {
	OTP           ClassPolicy `key:"otp"`
	Transactional ClassPolicy `key:"transactional"`
	Marketing     ClassPolicy `key:"marketing"`
}

// Of returns one class's policy.
func (c *Classes) Of(class Class) *ClassPolicy {
	return [...]*ClassPolicy{&c.OTP, &c.Transactional, &c.Marketing}[class]
}

// ClassPolicy is how the messages of a class are treated.
type ClassPolicy struct {
	// Validity is how long a message may wait to be sent. Default 10m for otp
	// and 72h for the others.
	Validity time.Duration `key:"validity" min:"1"`
	// InDoubt is what happens to a part that was written and never answered.
	InDoubt InDoubt `key:"in_doubt"`
	// MaxResends bounds the resending of parts in doubt. Default 3.
	MaxResends int `key:"max_resends"`
	// KeepText keeps a message's text in its history, and shows it. Default false
	// for otp and true for the others.
	KeepText bool `key:"keep_text"`
	// Plan is followed by the messages that name no plan and no medium.
	Plan string `key:"plan"`
}

// InDoubt is a policy for parts whose fate is unknown.
type InDoubt uint8

// The policies: resend (default), unknown.
const (
	Resend InDoubt = iota
	EndUnknown
)

// Messages holds the limits and times of every message's life.
type Messages struct {
	MaxParts int `key:"max_parts" min:"1" max:"255"` // default 20
	// MaxRetries bounds the tries after retryable errors. Default 10.
	MaxRetries int `key:"max_retries"`
	// MaxThrottles bounds the tries after throttle answers. Default 50.
	MaxThrottles int `key:"max_throttles"`
	// MaxChannels bounds the channels tried after refusals. Default 3.
	MaxChannels int `key:"max_channels" min:"1"`
	// MaxSchedule is how far ahead a message may be scheduled. Default 35d.
	MaxSchedule    time.Duration `key:"max_schedule" min:"1"`
	ReceiptTimeout time.Duration `key:"receipt_timeout" min:"1"` // default 72h
	// BounceWait is how long a supplier that reports only failures is given to report one. Default 10m.
	BounceWait time.Duration `key:"bounce_wait"`
	// OrphanTimeout is how long a receipt waits for its message. Default 10m.
	OrphanTimeout time.Duration `key:"orphan_timeout" min:"1"`
	// AssemblyTimeout is how long a long message waits for its parts. Default 5m.
	AssemblyTimeout time.Duration `key:"assembly_timeout" min:"1"`
	// TenantWait is how long a receipt or reply is offered to a tenant before it
	// is set aside for an operator. Default 7d.
	TenantWait time.Duration `key:"tenant_wait" min:"1"`
	// IdempotencyWindow is how long an Idempotency-Key is remembered. Default 24h.
	IdempotencyWindow time.Duration `key:"idempotency_window" min:"1"`
}

// Overload says when new messages are refused. MaxQueued bounds all that waits, and is
// shared among the tenants. So is the disk, from three times MinFreeDisk.
type Overload struct {
	MaxQueued   int64 `key:"max_queued" min:"1"` // default 20,000,000
	MinFreeDisk Size  `key:"min_free_disk"`      // default 128MiB
}

// Numbers says how phone numbers are read.
type Numbers struct {
	// DefaultCountry is where numbers without a country code belong. When it is
	// empty, bare digits are an international number, unless they are a national
	// mobile number in a channel's country.
	DefaultCountry string `key:"default_country"`
}

// Compliance holds the rules for all tenants.
type Compliance struct {
	ForbiddenWords []string `key:"forbidden_words"`
	// DeniedDestinations are prefixes that no tenant may send to.
	DeniedDestinations []string `key:"denied_destinations"`
	// OptOutWords stop marketing when one is a whole reply, and OptOutFirstWords
	// when one begins a reply. OptInWords allow it again.
	OptOutWords      []string    `key:"opt_out_words"`
	OptOutFirstWords []string    `key:"opt_out_first_words"`
	OptInWords       []string    `key:"opt_in_words"`
	QuietHours       *QuietHours `key:"quiet_hours"`
}

// QuietHours is when marketing waits. They may span midnight.
type QuietHours struct {
	From     Clock `key:"from"`
	Until    Clock `key:"until"`
	TimeZone Zone  `key:"time_zone"` // required
}

// Webhooks says how callbacks are made.
type Webhooks struct {
	Timeout time.Duration `key:"timeout" min:"1"` // default 15s
	// Concurrency is the most calls at once to one tenant. Default 64.
	Concurrency int `key:"concurrency" min:"1"`
	// RetryFor is how long a failing callback is tried. Default 24h.
	RetryFor time.Duration `key:"retry_for" min:"1"`
	// AllowNetworks are private ranges that a URL supplied by a tenant may reach.
	AllowNetworks []Network `key:"allow_networks"`
}
