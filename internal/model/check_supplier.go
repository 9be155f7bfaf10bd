package model

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// Keys that only a TCP dialect has a use for.
var (
	dialectChannelKeys = []string{"message_ids", "signature_length"}
	dialectLinkKeys    = []string{"receivers", "dial_back", "backup_addresses", "keepalive", "idle_timeout", "query", "results", "time_zone"}
)

const shortestCallbackSecret = 16

// supplierChannel sets the defaults that a supplier's accounts inherit.
func (v *validator) supplierChannel(p *Path, channel *Channel) {
	v.notForSuppliers(p, channel, dialectChannelKeys)
	v.notForSuppliers(p, channel, dialectLinkKeys)
	channel.Address = cmp.Or(channel.Address, channel.Supplier.Address)
	if !v.given(p.key("window")) {
		channel.Window = cmp.Or(channel.Supplier.Window, channel.Window)
	}
	if channel.Supplier.Endpoint == supplier.HostAndPort && !v.given(p.key("tls")) {
		channel.TLS = new(ClientTLS)
	}
}

func (v *validator) notForSuppliers(p *Path, channel *Channel, keys []string) {
	for _, key := range keys {
		if suggestion := "remove the key"; v.input.Stated(p.key(key)) {
			if key == "results" {
				suggestion = "put it under options"
			}
			v.reject(p.key(key), fmt.Sprintf("a channel of protocol %s has no use for this key", channel.Protocol), suggestion)
		}
	}
}

// supplierAccount completes an account whose path inherits from its channel's.
func (v *validator) supplierAccount(p *Path, account *Account, channel *Channel, c *Config) {
	kind := channel.Supplier
	v.notForSuppliers(p, channel, dialectLinkKeys)
	if kind.Login != "" && account.Login == "" {
		v.fault(p.key("login"), "a value is required", "give "+kind.Login)
	}
	if kind.Password != "" && account.Password == "" {
		v.fault(p.key("password"), "a value is required", "give "+kind.Password)
	} else if kind.CheckPassword != nil {
		if err := kind.CheckPassword(string(account.Password)); err != nil {
			v.fault(p.key("password"), err.Error(), "give "+kind.Password)
		}
	}
	options := kind.NewOptions()
	account.Options = options
	if !v.readOptions(p.key("options"), options) {
		return
	}
	local := v.supplierAddress(p.key("address"), account, kind, options.Shared().AllowHTTP)
	if account.PublicURL = c.API.PublicURL; account.PublicURL == "" && local {
		account.PublicURL = c.API.localURL()
	}
	if channel.Receipts == NoReceipts {
		account.Traits = options.Traits(false)
		account.Traits.Reports = supplier.Nothing
	} else {
		account.Traits = options.Traits(account.PublicURL != "")
	}
	if account.Traits.Listen != "" {
		v.listen(p.key("options").key("listen"), &account.Traits.Listen)
	}
	if chosen := options.Shared().CallbackSecret; chosen != "" {
		at := p.key("options").key("callback_secret")
		if guessable(chosen, shortestCallbackSecret) || url.PathEscape(string(chosen)) != string(chosen) {
			v.fault(at, "the secret is too short or too simple, or cannot stand in a URL", "make one with: "+makeToken)
		}
	}
}

// supplierAddress reports whether the supplier is on this host.
func (v *validator) supplierAddress(p *Path, account *Account, kind *supplier.Protocol, allowHTTP bool) (local bool) {
	switch kind.Endpoint {
	case supplier.NoEndpoint:
		if account.Address != "" {
			v.fault(p, kind.Name+" is a part of the gateway, and has no address", "remove the key")
		}
		return false
	case supplier.HostAndPort:
		v.address(p, account.Address)
		host, _, ok := splitAddress(account.Address)
		return ok && isLoopback(host)
	}
	if !v.require(p, account.Address != "", "https://sms.example.com") {
		return false
	}
	address := v.baseURL(p, &account.Address)
	if address != nil && address.Scheme == "http" && !isLoopback(address.Hostname()) && !allowHTTP {
		v.fault(p, "without TLS, the password and the texts can be read on the way", "use https://, or set options: {allow_http: true}")
	}
	return address != nil && isLoopback(address.Hostname())
}

// baseURL checks a URL that paths are added to, and drops its closing slash. It returns nil after a fault.
func (v *validator) baseURL(p *Path, text *string) *url.URL {
	*text = strings.TrimRight(strings.TrimSpace(*text), "/")
	u, err := url.Parse(*text)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" || u.User != nil || strings.ContainsAny(*text, "?#") {
		v.fault(p, "this is not an https:// or http:// URL without a query or a password", "write it like https://sms.example.net")
		return nil
	}
	return u
}

// localURL is where a program on this host reaches the port. It is empty if that cannot be told.
func (a *API) localURL() string {
	host, port, ok := splitAddress(a.Listen)
	if !ok || port == "0" || a.TLS != nil {
		return ""
	}
	if host == "0.0.0.0" || host == "::" {
		return "http://" + loopback + ":" + port
	}
	return "http://" + a.Listen
}
