package supplier

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

var (
	// ErrCredentials means that the provider refused the account's login.
	ErrCredentials = errors.New("the login was refused")
	// ErrSignature means that a callback was not the provider's.
	ErrSignature = errors.New("the signature does not match")
)

// Protocol is a kind of supplier, which a channel's protocol key names.
type Protocol struct {
	Name string
	// Endpoint is the form of its channels' addresses. Address is the provider's own, or empty if each channel must give one.
	Endpoint Endpoint
	Address  string
	// Login and Password say what an account must give, such as "the account SID". They are empty where it need not.
	Login, Password string
	// CheckPassword, unless nil, refuses one that has the wrong form.
	CheckPassword func(string) error
	// Window is the default for the requests that one worker has open, or 0 for that of all channels.
	Window int
	// Reaches reports whether an address is one of this provider's. It is nil if all those of its media are.
	Reaches func(address string) bool
	// NewOptions returns the defaults. New does no I/O, and is given options that passed Validate.
	NewOptions func() Options
	New        func(*Account) Supplier
}

// Endpoint is the form of an address.
type Endpoint uint8

const (
	// URL is https, or http where that is allowed.
	URL Endpoint = iota
	// HostAndPort uses TLS unless the channel says tls: false.
	HostAndPort
	// NoEndpoint is for a supplier within the gateway.
	NoEndpoint
)

// Options are a supplier's own settings, in a struct with key tags that embeds Common inline.
type Options interface {
	protocol.Options
	// Traits may depend on the settings. callbacks says whether the provider has a URL to call.
	Traits(callbacks bool) Traits
	Shared() *Common
}

// Traits are what routing and the lifecycle must know of a supplier.
type Traits struct {
	Media []medium.Medium
	// TemplatesOnly is set when it takes only templates that it has registered. Rich messages always need one.
	TemplatesOnly bool
	// Binary is set when it carries binary SMS.
	Binary  bool
	Reports Reporting
	// Listen is the address of a Server's port, or empty.
	Listen string
}

// Reporting is what a provider tells after it has accepted a message. The values are stored.
type Reporting uint8

const (
	// Outcomes is a receipt, whether it arrives or not.
	Outcomes Reporting = iota
	// Failures is a report that it did not arrive, and seldom that it did.
	Failures
	// Nothing leaves its acceptance as all that is known.
	Nothing
)

// OutcomesIf is the Reporting of a provider that needs a way to tell us.
func OutcomesIf(possible bool) Reporting {
	if possible {
		return Outcomes
	}
	return Nothing
}

// Common holds the options that every supplier has.
type Common struct {
	// AllowHTTP permits an address without TLS on another host.
	AllowHTTP bool `key:"allow_http"`
	// CallbackSecret replaces the generated secret in the callback URL.
	CallbackSecret secret.Text `key:"callback_secret"`
	// Results overrides what the provider's codes mean.
	Results map[string]protocol.Result `key:"results"`
}

// Shared implements a part of Options.
func (c *Common) Shared() *Common { return c }

// Text implements a part of Options. Providers split texts themselves, so it serves to count parts.
func (*Common) Text() text.Profile { return text.Standard }

// Carriage implements a part of Options: no TLV or protocol's field passes.
func (*Common) Carriage() protocol.Carriage { return protocol.Carriage{} }

// Account is what a Supplier is made from.
type Account struct {
	// ID is the same on every node, and stays through a rename.
	ID string
	// Address has no closing slash.
	Address  string
	Login    string
	Password secret.Text
	Options  Options
	// BaseNumber is the channel's, or empty.
	BaseNumber string
	// Window is the most Sends that are under way at once.
	Window int
	// TLS is nil when a HostAndPort is to be used without.
	TLS *tls.Config
	// Dial connects to a host and port, from the account's source address and through its proxy.
	Dial func(ctx context.Context, address string) (net.Conn, error)
	// PublicURL is that of the tenants' port, and CallbackURL the secret one under it that is
	// this account's. Both are empty when the provider has no way to reach us.
	PublicURL, CallbackURL string
	// Key is a random secret of the account's, for signing what must come back to it.
	Key secret.Text
}

// Extension returns the digits that a sender has after the base number, or "".
func (a *Account) Extension(from string) string {
	if digits, under := strings.CutPrefix(from, a.BaseNumber); under && a.BaseNumber != "" {
		return digits
	}
	return ""
}

// Masker is Options that hold secrets beside the account's password.
type Masker interface {
	// Masked returns a copy that has Mask in their place.
	Masked() Options
}

// Mask stands for a secret in a request that is only shown.
const Mask = "SECRET"
