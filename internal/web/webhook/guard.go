package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// MaxURL is the longest callback URL that a tenant may give, in bytes.
const MaxURL = 2048

// ErrPrivateAddress refuses a tenant's callback to an address inside the operator's network.
var ErrPrivateAddress = errors.New("a callback may not reach a loopback, private or link-local address " +
	"unless webhooks.allow_networks lists it")

// These are not public, or lead to an IPv4 address that may not be, though netip
// counts them as global.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"), netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b::/32"), netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
}

func reachable(addr netip.Addr, settings *model.Webhooks) bool {
	addr = addr.Unmap().WithZone("")
	if slices.ContainsFunc(settings.AllowNetworks, func(n model.Network) bool { return n.Contains(addr) }) {
		return true
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// CheckURL says early what is wrong with a tenant's callback URL. A host's name
// is checked only when it is dialled, as its address may change until then.
func CheckURL(raw string, settings *model.Webhooks) error {
	if len(raw) > MaxURL {
		return fmt.Errorf("it has %d bytes, and the limit is %d", len(raw), MaxURL)
	}
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("it must be an http:// or https:// URL")
	}
	if addr, err := netip.ParseAddr(parsed.Hostname()); err == nil && !reachable(addr, settings) {
		return ErrPrivateAddress
	}
	return nil
}

// guard dials the very addresses that it has checked, so that a second look-up
// cannot give another.
func (s *Sender) guard(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if err != nil {
			return nil, err
		}
		err = ErrPrivateAddress
		for _, addr := range addrs {
			if reachable(addr, &s.config.Load().Webhooks) {
				var conn net.Conn
				if conn, err = dial(ctx, network, net.JoinHostPort(addr.Unmap().String(), port)); err == nil {
					return conn, nil
				}
			}
		}
		return nil, err
	}
}
