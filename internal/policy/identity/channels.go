package identity

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
)

// account is known by its protocol and login. Its Name is its path.
type account struct {
	record
	Family  string `json:"family"`
	Login   string `json:"login"`
	Address string `json:"address"`
	// Channel is the id of the channel that has it.
	Channel string `json:"channel"`
	// ReceiptScope is shared by the accounts that are one login at one address, since
	// the carrier may send a receipt to any of them.
	ReceiptScope string `json:"receipt_scope"`
}

// channel is known by its accounts.
type channel struct {
	record
	// accountsFrom has the ids of the channels that its accounts were in.
	accountsFrom []string
}

// storableAddress gives a digest in place of a URL that may itself be a credential.
func storableAddress(address string) string {
	if !strings.Contains(address, "://") || secret.HideTokens(address) == address {
		return address
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(address)))
}

func (a *account) channelName() string {
	name, _ := model.SplitAccountPath(a.Name)
	return name
}

func (a *account) login() []string     { return key(a.Family, a.Login) }
func (a *account) atAddress() []string { return key(a.Family, a.Login, a.Address) }

func (r *registry) updateChannels(cfg *model.Config, keepScopes bool) error {
	var accounts []*account
	channels, channelOf := make([]*channel, len(cfg.Channels)), map[*account]*channel{}
	for i := range cfg.Channels {
		c := &cfg.Channels[i]
		channels[i] = &channel{record: record{Name: c.Name}}
		for j := range c.Accounts {
			settings := &c.Accounts[j]
			a := &account{record: record{Name: model.AccountPath(c.Name, settings.Name)}, Family: c.Family(), Login: settings.Login, Address: storableAddress(settings.Address)}
			accounts, channelOf[a] = append(accounts, a), channels[i]
		}
	}
	p, err := pairAccounts(r.Accounts, accounts)
	if err != nil {
		return err
	}
	for _, a := range accounts {
		if was, ok := p.pairs[a]; ok {
			a.ReceiptScope = was.ReceiptScope
			if c := channelOf[a]; !slices.Contains(c.accountsFrom, was.Channel) {
				c.accountsFrom = append(c.accountsFrom, was.Channel)
			}
		}
	}
	r.Channels = pairChannels(r.Channels, channels).merge(nameOf)
	r.Accounts = p.merge(func(a *account) string {
		_, name := model.SplitAccountPath(a.Name)
		return model.AccountPath(channelOf[a].ID, name)
	})
	for _, a := range accounts {
		a.Channel = channelOf[a].ID
	}
	setReceiptScopes(accounts, keepScopes)
	return nil
}

func pairAccounts(stored, configured []*account) (*pairing[*account], error) {
	p := newPairing(stored, configured)
	p.matchAny(func(a *account) []string { return key(a.Family, a.Login, a.Address, a.Name) })
	p.matchAny(func(a *account) []string { return key(a.Family, a.Login, a.Address, a.channelName()) })
	p.matchAny((*account).atAddress)
	p.matchAny(func(a *account) []string { return key(a.Family, a.Login, a.Name) })
	p.matchAny(func(a *account) []string { return key(a.Family, a.Login, a.channelName()) })
	p.match(present, (*account).login)
	a, candidates := p.doubtful((*account).login)
	if candidates == nil {
		return p, nil
	}
	names := make([]string, len(candidates))
	for i, candidate := range candidates {
		names[i] = candidate.Name
	}
	return nil, fmt.Errorf("account %s has the protocol and login of %s, and it cannot be told which account is which; change one account's name or address at a time",
		a.Name, strings.Join(names, " and "))
}

func pairChannels(stored, configured []*channel) *pairing[*channel] {
	for _, c := range stored {
		c.accountsFrom = []string{c.ID}
	}
	p := newPairing(stored, configured)
	p.matchAny(func(c *channel) (keys []string) {
		for _, id := range c.accountsFrom {
			keys = append(keys, key(c.Name, id)...)
		}
		return keys
	})
	p.matchAny(func(c *channel) []string { return c.accountsFrom })
	p.match(present, func(c *channel) []string { return key(c.Name) })
	return p
}

func setReceiptScopes(accounts []*account, separate bool) {
	scopes := map[string]string{}
	for _, a := range accounts {
		if a.ReceiptScope != "" {
			scopes[a.atAddress()[0]] = a.ReceiptScope
		}
	}
	for _, a := range accounts {
		if login := a.atAddress()[0]; a.ReceiptScope == "" {
			if separate || scopes[login] == "" {
				scopes[login] = a.Channel
			}
			a.ReceiptScope = scopes[login]
		}
	}
}
