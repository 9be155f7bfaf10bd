package model

import "fmt"

// messageRules checks the rules and choices that name both tenants and channels, once all of those are known.
func (v *validator) messageRules(root *Path, c *Config) {
	for i := range c.Tenants {
		t, at := &c.Tenants[i], root.key("tenants").item(i)
		v.rewrites(at, t.Rewrite, true, c)
		v.channelNames(at.key("channels"), t.Channels, c)
	}
	aliases := owners{}
	for i := range c.Channels {
		channel, at := &c.Channels[i], root.key("channels").item(i)
		v.channelRewrites(at, channel, c)
		v.words(at.key("aliases"), channel.Aliases)
		for j, alias := range channel.Aliases {
			if other := c.ChannelNamed(alias); other != nil && other != channel {
				v.fault(at.key("aliases").item(j), fmt.Sprintf("%q is the name of another channel", alias), "give each its own")
			}
			v.unique(aliases, at, at.key("aliases").item(j), alias)
		}
	}
	v.keywords(root.key("keywords"), c.Keywords, c)
}

// channelRewrites refuses a TLV that the channel's protocol has no place for.
func (v *validator) channelRewrites(item *Path, channel *Channel, c *Config) {
	v.rewrites(item, channel.Rewrite, false, c)
	for i := range channel.Rewrite {
		if len(channel.Rewrite[i].TLVs) > 0 && (channel.Dialect != nil || channel.Supplier != nil) && channel.Family() != "smpp" {
			v.fault(item.key("rewrite").item(i).key("tlvs"), "TLVs are added only in SMPP, and the channel speaks "+channel.Protocol, "remove the key")
		}
	}
}

func (v *validator) channelNames(p *Path, names []string, c *Config) {
	for i, name := range names {
		if c.ChannelNamed(name) == nil {
			v.undefined(p.item(i), "channel", name, namesOf(c.Channels, func(c *Channel) string { return c.Name }))
		}
	}
}
