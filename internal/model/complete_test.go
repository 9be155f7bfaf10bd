package model

import (
	"iter"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stated is an Input without lines: the paths that were given, and for those that
// Complete reads, the accounts.
type stated map[string][]Account

func (s stated) Stated(p *Path) bool {
	_, ok := s[p.String()]
	return ok
}

func (stated) Line(*Path) int { return 0 }

func (s stated) Len(p *Path) int { return len(s[p.String()]) }

func (stated) Keys(*Path, []string, string) iter.Seq[string] { return slices.Values([]string{}) }

func (s stated) Read(p *Path, pointer any) {
	if account, ok := pointer.(*Account); ok {
		given := s[p.Parent.String()][p.Index]
		account.Name, account.Login = given.Name, given.Login
	}
}

func (stated) Resolve(file string) string { return file }

func complete(input stated, set func(*Config)) (*Config, error) {
	c, report := Defaults(), &Report{}
	set(c)
	c.Complete(input, report)
	return c, report.Err()
}

func mustComplete(t *testing.T, input stated, set func(*Config)) *Config {
	t.Helper()
	c, err := complete(input, set)
	require.NoError(t, err)
	return c
}

var twoAccounts = stated{"channels[0].accounts": {{Name: "a", Login: "a"}, {Name: "b", Login: "b"}}, "channels[0].address": nil}

func addChannel(c *Config) {
	channel := Channel{Name: "mobile", Protocol: "smpp"}
	channel.SetDefaults()
	channel.Address = "h:1"
	c.Channels = append(c.Channels, channel)
}

func TestFaultsWithoutLinesReferToPaths(t *testing.T) {
	_, err := complete(twoAccounts, func(c *Config) {
		addChannel(c)
		c.Tenants = []*Tenant{{Name: "a"}, {Name: "a"}, {Name: "c", Login: "c"}}
		for _, prefixes := range [][]string{{"86"}, {"44"}, {"86138"}, {"861", "441"}} {
			c.Routes = append(c.Routes, Route{Match: Match{Prefix: prefixes}, Channels: []Share{{Name: "mobile"}}})
		}
	})
	var faults Faults
	require.ErrorAs(t, err, &faults)
	require.Len(t, faults, 4)
	assert.Equal(t, "tenants[1].name: tenants[0] has the same value; give each its own", faults[1].String())
	assert.Equal(t, Fault{Path: "tenants[2].password", Problem: "a value is required", Suggestion: `add one, like password: "${PASSWORD}"`}, faults[0])
	assert.Contains(t, faults[2].Problem, "taken first by the route at routes[0]")
	assert.Contains(t, faults[3].Problem, "taken first by routes[0], routes[1]")
}

func TestAStatedKeyDiffersFromItsDefault(t *testing.T) {
	c := mustComplete(t, stated{"tenants[1].class": nil}, func(c *Config) {
		c.Tenants = []*Tenant{{Name: "a", Class: Transactional}, {Name: "b", Class: Transactional}}
	})
	assert.Equal(t, OTP, c.Tenant("a").PriorityClasses[3])
	assert.Equal(t, Transactional, c.Tenant("b").PriorityClasses[3])
}

func TestAnInheritedFaultIsReportedOnceWhereItIsStated(t *testing.T) {
	_, err := complete(twoAccounts, func(c *Config) {
		addChannel(c)
		c.Channels[0].Address = "h"
	})
	var faults Faults
	require.ErrorAs(t, err, &faults)
	require.Len(t, faults, 1)
	assert.Equal(t, "channels[0].address", faults[0].Path)
}
