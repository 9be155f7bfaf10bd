package kannel

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// setNetworks follows Kannel, where user-allow-ip only makes exceptions to user-deny-ip.
func setNetworks(tenant *importer.Tenant, g *importer.Group) {
	allowLine, denyLine := g.Line("user-allow-ip"), g.Line("user-deny-ip")
	everyone := netip.PrefixFrom(netip.IPv4Unspecified(), 0)
	allowed, denied := networks(allowLine), networks(denyLine)
	if len(denied) == 0 {
		if len(allowed) > 0 && !slices.Contains(allowed, everyone) {
			allowLine.LeaveOut("Kannel ignores it without user-deny-ip; to enforce it, list the addresses under allow")
		}
		return
	}
	open := admitted(everyone, allowed, denied)
	if len(open) == 0 {
		tenant.Suspended = true
		denyLine.Note("no address is allowed, so the tenant is suspended")
	} else if open[0] != everyone {
		for _, network := range open {
			tenant.Allow = append(tenant.Allow, network.String())
		}
	}
}

// networks reads addresses whose last numbers may be stars.
func networks(line *importer.Line) (list []netip.Prefix) {
	for _, pattern := range entries(line) {
		fixed := strings.TrimRight(pattern, "*.")
		address, err := netip.ParseAddr(fixed + strings.ReplaceAll(pattern[len(fixed):], "*", "0"))
		if err != nil || !address.Is4() {
			line.Note("%.40q is left out, as it is not an address like 10.0.0.1 or 10.0.*.*", pattern)
			continue
		}
		list = append(list, netip.PrefixFrom(address, 32-8*strings.Count(pattern, "*")))
	}
	return list
}

// admitted returns the parts of a network that are allowed, or not denied.
func admitted(network netip.Prefix, allowed, denied []netip.Prefix) []netip.Prefix {
	holdsIt := func(other netip.Prefix) bool { return other.Overlaps(network) && other.Bits() <= network.Bits() }
	switch {
	case slices.ContainsFunc(allowed, holdsIt) || !slices.ContainsFunc(denied, network.Overlaps):
		return []netip.Prefix{network}
	case slices.ContainsFunc(denied, holdsIt) && !slices.ContainsFunc(allowed, network.Overlaps):
		return nil
	}
	bits, upper := network.Bits(), network.Addr().As4()
	upper[bits/8] |= 0x80 >> (bits % 8)
	return append(admitted(netip.PrefixFrom(network.Addr(), bits+1), allowed, denied),
		admitted(netip.PrefixFrom(netip.AddrFrom4(upper), bits+1), allowed, denied)...)
}
