package model

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const loopback = "127.0.0.1"

// boundHost is one use of a port.
type boundHost struct {
	host string
	by   *Path
}

// splitAddress returns a host and a port without leading zeros.
func splitAddress(address string) (host, port string, ok bool) {
	host, port, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return host, strconv.FormatUint(number, 10), err == nil && portErr == nil && !strings.ContainsAny(host, " /@")
}

// address checks a host and port to be dialled. Like the other checks here it
// does not quote the value, which may be a URL with a password.
func (v *validator) address(p *Path, address string) {
	if !v.require(p, address != "", "sms.example.com:2775") {
		return
	}
	if host, port, ok := splitAddress(address); !ok || host == "" || port == "0" {
		v.fault(p, "this is not a host and a port", "write it like sms.example.com:2775, 192.0.2.7:7890 or \"[2001:db8::1]:2775\"")
	}
}

// listen completes an address to listen on.
func (v *validator) listen(p *Path, address *string) {
	if !v.require(p, *address != "", "127.0.0.1:2775") {
		return
	}
	if isDigits(*address) {
		*address = ":" + *address
	}
	host, port, ok := splitAddress(*address)
	if !ok {
		v.reject(p, "this is not an address to listen on", "write a port up to 65535, like 2775, or a host and a port, like 0.0.0.0:2775")
		return
	}
	if host == "" {
		host = loopback
	}
	*address = net.JoinHostPort(host, port)
}

// ports checks that no two addresses to listen on clash.
func (v *validator) ports(root *Path, c *Config) {
	bound := map[string][]boundHost{}
	claim := func(p *Path, address string) {
		host, port, ok := splitAddress(address)
		if !ok || port == "0" {
			return
		}
		if host == "localhost" {
			host = loopback
		}
		for _, other := range bound[port] {
			if other.host == host || isWildcard(host) || isWildcard(other.host) {
				v.fault(p, fmt.Sprintf("%s already uses port %s", other.by.String(), port), "choose another port")
			}
		}
		bound[port] = append(bound[port], boundHost{host, p})
	}
	claim(root.key("api").key("listen"), c.API.Listen)
	claim(root.key("admin").key("listen"), c.Admin.Listen)
	for i := range c.Listeners {
		claim(v.item(root.key("listeners"), i, c.Listeners[i].Name).key("listen"), c.Listeners[i].Listen)
	}
	for i := range c.Channels {
		for j := range c.Channels[i].Accounts {
			account, at := &c.Channels[i].Accounts[j], accountPath(v.item(root.key("channels"), i, c.Channels[i].Name), j)
			if account.DialBack != nil {
				claim(at.key("dial_back").key("listen"), account.DialBack.Listen)
			}
			claim(at.key("options").key("listen"), account.Traits.Listen)
		}
	}
}

// listenerNames keeps listeners and channels apart, as the tree, metrics and alerts know both by name alone.
func (v *validator) listenerNames(root *Path, c *Config) {
	for i := range c.Listeners {
		name := c.Listeners[i].Name
		if j := slices.IndexFunc(c.Channels, func(channel Channel) bool { return channel.Name == name }); j >= 0 {
			v.fault(v.item(root.key("listeners"), i, name).key("name"),
				fmt.Sprintf("the channel %s is also named %q, so a tenant's connection would hide its outage", v.where(v.item(root.key("channels"), j, name)), name),
				fmt.Sprintf("rename the listener, like %s-in", name))
		}
	}
}

func isWildcard(host string) bool { return net.ParseIP(host).IsUnspecified() }

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (v *validator) sourceAddress(p *Path, address string) {
	if _, err := netip.ParseAddr(address); err != nil && address != "" {
		v.fault(p, fmt.Sprintf("%q is not an IP address", address), "write one of this host's addresses, without a port")
	}
}

func (v *validator) url(p *Path, text, example string, schemes ...string) {
	if u, err := url.Parse(text); err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) {
		v.fault(p, "this is not a URL that begins with "+strings.Join(schemes, ":// or ")+"://",
			"write it like "+example+", with special characters in a password percent-encoded")
	}
}

func (v *validator) serverTLS(p *Path, t *ServerTLS) {
	if t != nil {
		v.keyPair(p, &t.Cert, &t.Key)
		v.authority(p.key("client_ca"), &t.ClientCA)
	}
}

// clientTLS returns a copy with its paths resolved, since t may be inherited.
func (v *validator) clientTLS(p *Path, t *ClientTLS) *ClientTLS {
	if t == nil {
		return nil
	}
	resolved := *t
	if t.Cert != "" || t.Key != "" {
		v.keyPair(p, &resolved.Cert, &resolved.Key)
	}
	v.authority(p.key("ca"), &resolved.CA)
	return &resolved
}

func (v *validator) keyPair(p *Path, certPath, keyPath *string) {
	cert, hasCert := v.pemFile(p.key("cert"), certPath)
	key, hasKey := v.pemFile(p.key("key"), keyPath)
	if !hasCert || !hasKey {
		return
	}
	if _, err := tls.X509KeyPair(cert, key); err != nil {
		v.fault(p.key("cert"), err.Error(), "give a certificate and its own private key, both in PEM")
	}
}

func (v *validator) authority(p *Path, path *string) {
	if *path == "" {
		return
	}
	if text, ok := v.pemFile(p, path); ok && !x509.NewCertPool().AppendCertsFromPEM(text) {
		v.fault(p, "the file holds no certificate", "give the authority's certificate in PEM")
	}
}

func (v *validator) pemFile(p *Path, path *string) ([]byte, bool) {
	if !v.require(p, *path != "", p.Name+".pem") {
		return nil, false
	}
	if strings.Contains(*path, "-----BEGIN") {
		v.fault(p, "this is a file's content", "give the file's path")
		return nil, false
	}
	if v.certificates != "" {
		if !filepath.IsLocal(*path) {
			v.fault(p, "only a file within node.certificates can be named here", "put it in that folder on each node, and give its name alone, like "+p.Name+".pem")
			return nil, false
		}
		*path = filepath.Join(v.certificates, *path)
	}
	*path = v.input.Resolve(*path)
	text, err := os.ReadFile(*path)
	if err != nil {
		v.fault(p, err.Error(), "check the file's path and permissions")
	}
	return text, err == nil
}
