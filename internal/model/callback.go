package model

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// CallbackPath begins the path of each supplier's callbacks. A secret follows it.
const CallbackPath = "/callbacks/"

const keySize = 16

// accountKey returns a secret for one purpose, which stays while the account's id does.
func (i *Identities) accountKey(purpose, account string) Secret {
	mac := hmac.New(sha256.New, []byte(i.Salt))
	mac.Write([]byte(purpose + "\x00" + account))
	return Secret(hex.EncodeToString(mac.Sum(nil)[:keySize]))
}

// AccountByCallback returns the supplier's account whose callback URL has a secret, or nil.
func (c *Config) AccountByCallback(secret string) *Account {
	return c.index.callbacks[sha256.Sum256([]byte(secret))]
}

// indexCallbacks also gives the accounts their secrets.
func indexCallbacks(c *Config) {
	c.index.callbacks = map[[sha256.Size]byte]*Account{}
	for i := range c.Channels {
		for j := 0; c.Channels[i].Supplier != nil && j < len(c.Channels[i].Accounts); j++ {
			a := &c.Channels[i].Accounts[j]
			// Receipts for earlier messages may still come under the generated secret after one is chosen.
			generated := c.Names.accountKey("callback", a.ID)
			current := cmp.Or(a.Options.(supplier.Options).Shared().CallbackSecret, generated)
			c.index.callbacks[sha256.Sum256([]byte(generated))], c.index.callbacks[sha256.Sum256([]byte(current))] = a, a
			if a.Key = c.Names.accountKey("signing", a.ID); a.PublicURL != "" {
				a.CallbackURL = a.PublicURL + CallbackPath + string(current)
			}
		}
	}
}

// UnsubscribePath begins the path at which a person opts out. An UnsubscribeToken follows it.
const UnsubscribePath = "/unsubscribe/"

// UnsubscribeToken names a tenant and an address, and is signed so that nobody opts out another.
func (i *Identities) UnsubscribeToken(tenant, address string) string {
	named := tenant + "\x00" + address
	return string(i.accountKey("unsubscribe", named)) + base64.RawURLEncoding.EncodeToString([]byte(named))
}

// ReadUnsubscribeToken is the reverse of UnsubscribeToken.
func (i *Identities) ReadUnsubscribeToken(token string) (tenant, address string, ok bool) {
	named, _ := base64.RawURLEncoding.DecodeString(token[min(len(token), 2*keySize):])
	tenant, address, _ = strings.Cut(string(named), "\x00")
	return tenant, address, hmac.Equal([]byte(token), []byte(i.UnsubscribeToken(tenant, address)))
}
