package model

import "github.com/shortwire-sms/shortwire/internal/model/phone"

// NumberReader returns how typed numbers are read under this configuration.
func (c *Config) NumberReader() *phone.Reader {
	return phone.NewReader(c.Numbers.DefaultCountry, namesOf(c.Channels, func(channel *Channel) string { return channel.Country }))
}
