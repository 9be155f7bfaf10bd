package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	shortestToken     = 16
	shortestSecretKey = 32
	// shortestPassword leaves room within the eight characters that SMPP carries.
	shortestPassword = 6
	// A secret has at least one different character for every so many of its shortest length.
	lengthPerCharacter = 3

	makeToken = "openssl rand -hex 24"
)

var commonPasswords = []string{"123456", "654321", "1234567", "12345678", "123456789", "password", "qwerty", "abc123"}

func guessable(secret Secret, shortest int) bool {
	characters := slices.Sorted(slices.Values([]rune(string(secret))))
	return len(secret) < shortest || len(slices.Compact(characters)) < shortest/lengthPerCharacter
}

// publicPort returns the key of a port that any host may try secrets on, or "".
func publicPort(listen *Path, address string, tls *ServerTLS) string {
	if host, _, ok := splitAddress(address); !ok || isLoopback(host) || tls != nil && tls.ClientCA != "" {
		return ""
	}
	return listen.String()
}

func hasEveryAddress(networks []Network) bool {
	return slices.ContainsFunc(networks, func(n Network) bool { return n.Bits() == 0 })
}

func restricts(allow []Network) bool { return len(allow) > 0 && !hasEveryAddress(allow) }

// token checks an API key or an admin token. port is from publicPort.
func (v *validator) token(p *Path, token Secret, port string) {
	switch text := string(token); {
	case text == "":
	case text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		v.fault(p, "the value begins or ends with a space, or holds an invisible character, so it cannot be typed or sent", "remove that character")
	case port != "" && guessable(token, shortestToken):
		v.fault(p, fmt.Sprintf("the value is too short or too simple, and %s lets other hosts guess it", port),
			fmt.Sprintf("use at least %d random characters, as from: %s", shortestToken, makeToken))
	}
}

// password checks one that logs in on a port from publicPort.
func (v *validator) password(p *Path, login string, password Secret, port string) {
	weak := guessable(password, shortestPassword) || string(password) == login || slices.Contains(commonPasswords, strings.ToLower(string(password)))
	if port != "" && weak {
		v.fault(p, fmt.Sprintf("the password is too short, too common or the same as the login, and %s lets other hosts guess it", port),
			fmt.Sprintf("use at least %d random characters, or list the addresses that may log in under allow", shortestPassword))
	}
}

func apiPort(c *Config) string {
	return publicPort(new(Path).key("api").key("listen"), c.API.Listen, c.API.TLS)
}

func listenerPort(i int, l *Listener) string {
	return publicPort(new(Path).key("listeners").item(i).key("listen"), l.Listen, l.TLS)
}

// proxies checks that no port lets a stranger claim the address that a tenant is held to.
func (v *validator) proxies(root *Path, c *Config) {
	v.trustedProxies(root.key("api"), c.API.TrustedProxies, apiPort(c), c)
	for i := range c.Listeners {
		v.trustedProxies(v.item(root.key("listeners"), i, c.Listeners[i].Name), c.Listeners[i].TrustedProxies, listenerPort(i, &c.Listeners[i]), c)
	}
}

// tenantSecrets checks that a tenant's keys and passwords suit the ports that take them.
func (v *validator) tenantSecrets(at *Path, t *Tenant, c *Config) {
	api := apiPort(c)
	v.apiKey(at.key("api_key"), t.APIKey, api, c)
	v.apiKey(at.key("previous_api_key"), t.PreviousAPIKey, api, c)
	if t.Password == "" || restricts(t.Allow) {
		return
	}
	// The Kannel and Jasmin endpoints take passwords too.
	loginPort := api
	for i := range c.Listeners {
		loginPort = cmp.Or(loginPort, listenerPort(i, &c.Listeners[i]))
	}
	v.password(at.key("password"), t.Login, t.Password, loginPort)
	if t.PreviousPassword != "" {
		v.password(at.key("previous_password"), t.Login, t.PreviousPassword, loginPort)
	}
}

func (v *validator) apiKey(p *Path, key Secret, port string, c *Config) {
	v.token(p, key, port)
	if key != "" && slices.ContainsFunc(c.Admin.Tokens, func(t AdminToken) bool { return t.Token == key }) {
		v.fault(p, "the key is also an admin token, so the tenant could use the admin port", "give the tenant its own, as from: "+makeToken)
	}
}

func (v *validator) dialBackAccess(p *Path, accounts []Account) {
	for i := range accounts {
		if back, at := accounts[i].DialBack, p.item(i).key("dial_back"); back != nil && !restricts(back.Allow) {
			v.password(at.key("password"), back.Login, back.Password, publicPort(at.key("listen"), back.Listen, back.TLS))
		}
	}
}

func (v *validator) trustedProxies(gate *Path, proxies []Network, port string, c *Config) {
	if port != "" && hasEveryAddress(proxies) && slices.ContainsFunc(c.Tenants, func(t *Tenant) bool { return restricts(t.Allow) }) {
		v.fault(gate.key("trusted_proxies"), "any host may claim any address here, so the tenants' allow lists keep nobody out",
			"list only the balancers' addresses")
	}
}
