package model

import (
	"regexp"
	"time"
)

// Keyword gives the replies that it matches to a tenant. Each condition that is set must hold.
type Keyword struct {
	// Tenant is a name.
	Tenant string `key:"tenant"`
	// Name is unique among the tenant's keywords. It defaults to the first of Words, or "default".
	Name string `key:"name"`
	// Words are what a reply may begin with.
	Words []string `key:"words"`
	// Numbers are prefixes of the number dialled, and the tenant may send as them.
	// Without them, the number must not be another tenant's.
	Numbers []string `key:"numbers"`
	// Channels are the names of those that the reply may come by.
	Channels []string `key:"channels"`
	// The patterns of the phone and of the number dialled see no plus.
	TextPattern   *regexp.Regexp `key:"text_pattern"`
	PhonePattern  *regexp.Regexp `key:"phone_pattern"`
	NumberPattern *regexp.Regexp `key:"number_pattern"`

	// Webhook takes the place of the tenant's connections and webhook.
	Webhook *Webhook `key:"webhook"`
	Answer  *Answer  `key:"answer"`
}

// Answer is the message that goes back to a phone.
type Answer struct {
	// The content is Text or, with FromURL, the body of the webhook's response.
	Text    string `key:"text"`
	FromURL bool   `key:"from_url"`
	// KannelHeaders lets the response's X-Kannel headers change the message.
	KannelHeaders bool `key:"kannel_headers"`
	// IfEmpty stands for an empty body. Without it, nothing is sent.
	IfEmpty string `key:"if_empty"`
	Header  string `key:"header"`
	Footer  string `key:"footer"`
	// MaxParts, when set, is what the text is cut to fit.
	MaxParts int `key:"max_parts" min:"1" max:"255"`
	// Sender defaults to the number dialled.
	Sender string `key:"sender"`
	// SameChannel sends it by the channel that the reply came by.
	SameChannel bool `key:"same_channel"`
	// Only keeps the reply from the tenant, which has no more to do.
	Only bool `key:"only"`
	// Limit bounds the tenant's answers to one phone, which may be a machine that answers too.
	Limit Frequency `key:"limit"`
}

var defaultAnswerLimit = Frequency{Messages: 20, Period: time.Hour}

// KeywordOf returns the keyword with a name of the tenant with an id, or nil.
func (c *Config) KeywordOf(tenant, name string) *Keyword {
	if name == "" {
		return nil
	}
	tenant = c.Names.Tenants.Name(tenant)
	for i := range c.Keywords {
		if k := &c.Keywords[i]; k.Name == name && k.Tenant == tenant {
			return k
		}
	}
	return nil
}

// NeedsWebhook reports whether the replies of the keyword, which may be nil, must not go to a tenant's connection.
func (k *Keyword) NeedsWebhook() bool {
	return k != nil && (k.Webhook != nil || k.Answer != nil && k.Answer.FromURL)
}
