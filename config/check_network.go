package config

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

const loopback = "127.0.0.1"

// boundHost is one use of a port.
type boundHost struct {
	host string
	by   *place
}

// splitAddress returns a host and a port without leading zeros.
func splitAddress(address string) (host, port string, ok bool) {
	host, port, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return host, strconv.FormatUint(number, 10), err == nil && portErr == nil && !strings.ContainsAny(host, " /@")
}

// address checks a host and port to be dialled. Like the other checks here it
// does not quote the value, which may be a URL with a password.
func (l *loader) address(p *place, address string) {
	if !l.require(p, address != "", "sms.example.com:2775") {
		return
	}
	if host, port, ok := splitAddress(address); !ok || host == "" || port == "0" {
		l.fault(p, "this is not a host and a port", "write it like sms.example.com:2775, 192.0.2.7:7890 or \"[2001:db8::1]:2775\"")
	}
}

// listen completes an address to listen on, and checks that nothing else has it.
func (l *loader) listen(p *place, address *string) {
	if !l.require(p, *address != "", "127.0.0.1:2775") {
		return
	}
	if isDigits(*address) {
		*address = ":" + *address
	}
	host, port, ok := splitAddress(*address)
	if !ok {
		l.reject(p, "this is not an address to listen on", "write a port up to 65535, like 2775, or a host and a port, like 0.0.0.0:2775")
		return
	}
	if host == "" {
		host = loopback
	}
	*address = net.JoinHostPort(host, port)
	if host == "localhost" {
		host = loopback
	}
	for _, other := range l.ports[port] {
		if port != "0" && (other.host == host || isWildcard(host) || isWildcard(other.host)) {
			l.fault(p, fmt.Sprintf("%s already uses port %s", other.by.path(), port), "choose another port")
		}
	}
	l.ports[port] = append(l.ports[port], boundHost{host, p})
}

// listenerNames keeps listeners and channels apart, as the tree, metrics and alerts know both by name alone.
func (l *loader) listenerNames(root *place, c *Config) {
	for i := range c.Listeners {
		name := c.Listeners[i].Name
		if j := slices.IndexFunc(c.Channels, func(channel Channel) bool { return channel.Name == name }); j >= 0 {
			l.fault(root.key("listeners").item(i).key("name"),
				fmt.Sprintf("the channel on line %d is also named %q, so a tenant's connection would hide its outage", root.key("channels").item(j).line, name),
				fmt.Sprintf("rename the listener, like %s-in", name))
		}
	}
}

func isWildcard(host string) bool { return net.ParseIP(host).IsUnspecified() }

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (l *loader) sourceAddress(p *place, address string) {
	if _, err := netip.ParseAddr(address); err != nil && address != "" {
		l.fault(p, fmt.Sprintf("%q is not an IP address", address), "write one of this host's addresses, without a port")
	}
}

func (l *loader) url(p *place, text, example string, schemes ...string) {
	if u, err := url.Parse(text); err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) {
		l.fault(p, "this is not a URL that begins with "+strings.Join(schemes, ":// or ")+"://",
			"write it like "+example+", with special characters in a password percent-encoded")
	}
}

func (l *loader) serverTLS(p *place, t *ServerTLS) {
	if t != nil {
		l.keyPair(p, &t.Cert, &t.Key)
		l.authority(p.key("client_ca"), &t.ClientCA)
	}
}

// clientTLS returns a copy with its paths resolved, since t may be inherited.
func (l *loader) clientTLS(p *place, t *ClientTLS) *ClientTLS {
	if t == nil {
		return nil
	}
	resolved := *t
	if t.Cert != "" || t.Key != "" {
		l.keyPair(p, &resolved.Cert, &resolved.Key)
	}
	l.authority(p.key("ca"), &resolved.CA)
	return &resolved
}

func (l *loader) keyPair(p *place, certPath, keyPath *string) {
	cert, hasCert := l.pemFile(p.key("cert"), certPath)
	key, hasKey := l.pemFile(p.key("key"), keyPath)
	if !hasCert || !hasKey {
		return
	}
	if _, err := tls.X509KeyPair(cert, key); err != nil {
		l.fault(p.key("cert"), err.Error(), "give a certificate and its own private key, both in PEM")
	}
}

func (l *loader) authority(p *place, path *string) {
	if *path == "" {
		return
	}
	if text, ok := l.pemFile(p, path); ok && !x509.NewCertPool().AppendCertsFromPEM(text) {
		l.fault(p, "the file holds no certificate", "give the authority's certificate in PEM")
	}
}

func (l *loader) pemFile(p *place, path *string) ([]byte, bool) {
	if !l.require(p, *path != "", p.name+".pem") {
		return nil, false
	}
	if strings.Contains(*path, "-----BEGIN") {
		l.fault(p, "this is a file's content", "give the file's path")
		return nil, false
	}
	*path = l.resolve(*path)
	text, err := os.ReadFile(*path)
	if err != nil {
		l.fault(p, err.Error(), "check the file's path and permissions")
	}
	return text, err == nil
}
