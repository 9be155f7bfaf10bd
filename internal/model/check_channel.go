package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/suppliers"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"

	"github.com/shortwire-sms/shortwire/protocol"
)

var chineseFamilies = []string{"cmpp", "sgip", "smgp"}

func (v *validator) listeners(p *Path, c *Config) {
	names := owners{}
	for i := range c.Listeners {
		listener, at := &c.Listeners[i], p.item(i)
		v.name(names, at, listener.Name)
		v.listen(at.key("listen"), &listener.Listen)
		v.serverTLS(at.key("tls"), listener.TLS)
		listener.AdaptiveWindow = !v.given(at.key("window"))
		if listener.Dialect = v.dialect(at.key("protocol"), listener.Protocol); listener.Dialect != nil {
			listener.Options = v.options(at.key("options"), listener.Dialect)
			v.session(at, &listener.Session, listener.Dialect)
		}
	}
}

// channel completes a channel by itself.
func (v *validator) channel(at *Path, channel *Channel, c *Config) {
	v.nameForm(at, channel.Name)
	if channel.Supplier = suppliers.ByName(channel.Protocol); channel.Supplier != nil {
		v.supplierChannel(at, channel)
	} else {
		channel.Dialect = v.dialect(at.key("protocol"), channel.Protocol, suppliers.Names()...)
	}
	v.channelNumbers(at, channel, c.Numbers.DefaultCountry)
	v.currency(at.key("currency"), &channel.Currency, c.Billing.Currency)
	// The accounts come first, so that they inherit only what was written
	// and work out the dependent defaults for themselves.
	v.accounts(at, channel, c)
	v.prices(at.key("prices"), channel.Prices, channel.Media()[0])
	v.link(at, &channel.Link, channel.Dialect)
	v.channelRewrites(at, channel)
	v.dialBackAccess(at.key("accounts"), channel.Accounts)
	v.words(at.key("aliases"), channel.Aliases)
}

func (v *validator) channelRelations(p *Path, c *Config) {
	names, aliases, callbackSecrets := owners{}, owners{}, owners{}
	for i := range c.Channels {
		channel := &c.Channels[i]
		at := v.item(p, i, channel.Name)
		v.unique(names, at, at.key("name"), channel.Name)
		v.rewriteTenants(at, channel.Rewrite, c)
		for j, alias := range channel.Aliases {
			if other := c.ChannelNamed(alias); other != nil && other != channel {
				v.fault(at.key("aliases").item(j), fmt.Sprintf("%q is the name of another channel", alias), "give each its own")
			}
			v.unique(aliases, at, at.key("aliases").item(j), alias)
		}
		for j := range channel.Accounts {
			account, accountAt := &channel.Accounts[j], accountPath(at, j)
			v.tenantNames(accountAt.key("tenants"), account.Tenants, c)
			if options, ok := account.Options.(supplier.Options); ok {
				v.unique(callbackSecrets, accountAt, accountAt.key("options").key("callback_secret"), string(options.Shared().CallbackSecret))
			}
		}
	}
}

// accountPath returns the path of an account, which inherits from its channel.
func accountPath(channel *Path, i int) *Path {
	p := channel.key("accounts").item(i)
	p.inherited = channel
	return p
}

// channelRewrites refuses a TLV that the channel's protocol has no place for.
func (v *validator) channelRewrites(item *Path, channel *Channel) {
	v.rewrites(item, channel.Rewrite, false)
	for i := range channel.Rewrite {
		if len(channel.Rewrite[i].TLVs) > 0 && (channel.Dialect != nil || channel.Supplier != nil) && channel.Family() != protocol.FamilySMPP {
			v.fault(item.key("rewrite").item(i).key("tlvs"), "TLVs are added only in SMPP, and the channel speaks "+channel.Protocol, "remove the key")
		}
	}
}

func (v *validator) channelNumbers(p *Path, channel *Channel, defaultCountry string) {
	v.digits(p.key("base_number"), channel.BaseNumber)
	if !v.given(p.key("max_extension")) {
		channel.MaxExtension = longestSender - len(channel.BaseNumber)
	}
	switch {
	case channel.Country != "":
		v.country(p.key("country"), &channel.Country)
	case channel.Dialect != nil && slices.Contains(chineseFamilies, channel.Dialect.Family()):
		channel.Country = "CN"
	case defaultCountry != "":
		channel.Country = defaultCountry
	case channel.NumberFormat == National:
		v.fault(p.key("number_format"), "national numbers need a country", "add one to the channel, like country: CN")
	}
}

func (v *validator) accounts(channelAt *Path, channel *Channel, c *Config) {
	p := channelAt.key("accounts")
	if v.input.Stated(p) {
		channel.Accounts = make([]Account, v.input.Len(p))
	}
	v.require(p, len(channel.Accounts) > 0, "[{name: main, login: user, password: secret}]")
	names := owners{}
	for i := range channel.Accounts {
		account, at := &channel.Accounts[i], p.item(i)
		*account = Account{Link: channel.Link, Connections: 1}
		v.input.Read(at, account)
		v.name(names, at, account.Name)
		v.require(at.key("login"), account.Login != "" || channel.Supplier != nil, "900001")
		v.words(at.key("nodes"), account.Nodes)
		if channel.Dialect != nil {
			v.credentials(at, account.Login, account.Password, channel.Dialect)
			v.receivers(at.key("receivers"), account, channel.Dialect)
			v.dialBack(at.key("dial_back"), account, channel.Dialect)
		}

		at.inherited = channelAt
		switch {
		case channel.Supplier != nil:
			v.supplierAccount(at, account, channel, c)
		case account.Address == "" && !v.given(at.key("address")):
			v.address(channelAt.key("address"), "")
		default:
			v.address(at.key("address"), account.Address)
		}
		v.link(at, &account.Link, channel.Dialect)
	}
}

func (v *validator) receivers(p *Path, account *Account, dialect protocol.Dialect) {
	switch {
	case account.Receivers == 0:
	case !dialect.Traits().Modes:
		v.fault(p, dialect.Name()+" has no receive-only connections", "remove the key")
	case account.Receivers >= account.Connections:
		v.fault(p, "no connection is left to send", fmt.Sprintf("set connections to more than %d", account.Receivers))
	}
}

func (v *validator) dialBack(p *Path, account *Account, dialect protocol.Dialect) {
	back := account.DialBack
	if back == nil {
		return
	}
	if !dialect.Traits().DialBack {
		v.reject(p, "a carrier does not dial back in "+dialect.Name(), "remove the key")
	}
	v.listen(p.key("listen"), &back.Listen)
	v.serverTLS(p.key("tls"), back.TLS)
	v.credentials(p, back.Login, back.Password, dialect)
	back.Login, back.Password = cmp.Or(back.Login, account.Login), cmp.Or(back.Password, account.Password)
}

func (v *validator) link(p *Path, link *Link, dialect protocol.Dialect) {
	for i, address := range link.BackupAddresses {
		v.address(v.source(p.key("backup_addresses")).item(i), address)
	}
	v.sourceAddress(p.key("source_address"), link.SourceAddress)
	if link.Proxy != "" {
		v.url(p.key("proxy"), string(link.Proxy), "socks5://10.0.0.1:1080", "socks5", "http")
	}
	link.TLS = v.clientTLS(p.key("tls"), link.TLS)
	v.backoff(p.key("backoff"), &link.Backoff)
	if dialect != nil {
		link.Options = v.options(p.key("options"), dialect)
		v.session(p, &link.Session, dialect)
	}
}

func (v *validator) backoff(p *Path, b *Backoff) {
	if !v.given(p.key("initial")) {
		b.Initial = min(b.Initial, b.Max)
	} else if b.Initial > b.Max {
		v.fault(p.key("initial"), fmt.Sprintf("the first delay is longer than max (%s)", b.Max), "shorten it or raise max")
	}
	if !v.given(p.key("first_login")) {
		b.FirstLogin = min(b.FirstLogin, b.Max)
	}
}
