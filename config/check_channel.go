package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
)

var chineseFamilies = []string{"cmpp", "sgip", "smgp"}

func (l *loader) listeners(p *place, c *Config) {
	names := owners{}
	for i := range c.Listeners {
		listener, at := &c.Listeners[i], p.item(i)
		l.name(names, at, listener.Name)
		l.listen(at.key("listen"), &listener.Listen)
		l.serverTLS(at.key("tls"), listener.TLS)
		listener.AdaptiveWindow = !at.key("window").given()
		if listener.Dialect = l.dialect(at.key("protocol"), listener.Protocol); listener.Dialect != nil {
			listener.Options = l.options(at.key("options"), listener.Dialect)
			l.session(at, &listener.Session, listener.Dialect)
		}
	}
}

func (l *loader) channels(p *place, c *Config) {
	names := owners{}
	c.index.channelNames = make(map[string]*Channel, len(c.Channels))
	for i := range c.Channels {
		channel, at := &c.Channels[i], p.item(i)
		l.name(names, at, channel.Name)
		c.index.channelNames[channel.Name] = channel
		channel.Dialect = l.dialect(at.key("protocol"), channel.Protocol)
		l.channelNumbers(at, channel, c.Numbers.DefaultCountry)
		l.prices(at.key("prices"), channel.Prices)
		l.currency(at.key("currency"), &channel.Currency, c.Billing.Currency)
		// The accounts come first, so that they inherit only what was written
		// and work out the dependent defaults for themselves.
		l.accounts(at, channel, c)
		l.link(at, &channel.Link, channel.Dialect)
	}
}

func (l *loader) channelNumbers(p *place, channel *Channel, defaultCountry string) {
	l.digits(p.key("base_number"), channel.BaseNumber)
	if !p.key("max_extension").given() {
		channel.MaxExtension = longestSender - len(channel.BaseNumber)
	}
	switch {
	case channel.Country != "":
		l.country(p.key("country"), &channel.Country)
	case channel.Dialect != nil && slices.Contains(chineseFamilies, channel.Dialect.Family()):
		channel.Country = "CN"
	case defaultCountry != "":
		channel.Country = defaultCountry
	case channel.NumberFormat == National:
		l.fault(p.key("number_format"), "national numbers need a country", "add one to the channel, like country: CN")
	}
}

func (l *loader) accounts(channelAt *place, channel *Channel, c *Config) {
	p := channelAt.key("accounts")
	if p.written() {
		channel.Accounts = make([]Account, itemCount(p.node))
	}
	l.require(p, len(channel.Accounts) > 0, "[{name: main, login: user, password: secret}]")
	names := owners{}
	for i := range channel.Accounts {
		account, at := &channel.Accounts[i], p.item(i)
		*account = Account{Link: channel.Link, Connections: 1}
		l.decodeInto(at, account)
		l.name(names, at, account.Name)
		l.require(at.key("login"), account.Login != "", "900001")
		l.tenantNames(at.key("tenants"), account.Tenants, c)
		l.words(at.key("nodes"), account.Nodes)
		if channel.Dialect != nil {
			l.credentials(at, account.Login, account.Password, channel.Dialect)
			l.receivers(at.key("receivers"), account, channel.Dialect)
			l.dialBack(at.key("dial_back"), account, channel.Dialect)
		}

		at.inherited = channelAt
		if account.Address == "" && !at.key("address").given() {
			l.address(channelAt.key("address"), "")
		} else {
			l.address(at.key("address"), account.Address)
		}
		l.link(at, &account.Link, channel.Dialect)
	}
}

func (l *loader) receivers(p *place, account *Account, dialect protocol.Dialect) {
	switch {
	case account.Receivers == 0:
	case !dialect.Traits().Modes:
		l.fault(p, dialect.Name()+" has no receive-only connections", "remove the key")
	case account.Receivers >= account.Connections:
		l.fault(p, "no connection is left to send", fmt.Sprintf("set connections to more than %d", account.Receivers))
	}
}

func (l *loader) dialBack(p *place, account *Account, dialect protocol.Dialect) {
	back := account.DialBack
	if back == nil {
		return
	}
	if !dialect.Traits().DialBack {
		l.reject(p, "a carrier does not dial back in "+dialect.Name(), "remove the key")
	}
	l.listen(p.key("listen"), &back.Listen)
	l.serverTLS(p.key("tls"), back.TLS)
	l.credentials(p, back.Login, back.Password, dialect)
	back.Login, back.Password = cmp.Or(back.Login, account.Login), cmp.Or(back.Password, account.Password)
}

func (l *loader) link(p *place, link *Link, dialect protocol.Dialect) {
	for i, address := range link.BackupAddresses {
		l.address(p.key("backup_addresses").item(i), address)
	}
	l.sourceAddress(p.key("source_address"), link.SourceAddress)
	if link.Proxy != "" {
		l.url(p.key("proxy"), string(link.Proxy), "socks5://10.0.0.1:1080", "socks5", "http")
	}
	link.TLS = l.clientTLS(p.key("tls"), link.TLS)
	l.backoff(p.key("backoff"), &link.Backoff)
	if dialect != nil {
		link.Options = l.options(p.key("options"), dialect)
		l.session(p, &link.Session, dialect)
	}
}

func (l *loader) backoff(p *place, b *Backoff) {
	if !p.key("initial").given() {
		b.Initial = min(b.Initial, b.Max)
	} else if b.Initial > b.Max {
		l.fault(p.key("initial"), fmt.Sprintf("the first delay is longer than max (%s)", b.Max), "shorten it or raise max")
	}
	if !p.key("first_login").given() {
		b.FirstLogin = min(b.FirstLogin, b.Max)
	}
}
