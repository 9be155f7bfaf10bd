package identity_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
)

func emptyStore(t *testing.T) store.Store {
	s, err := pebblestore.OpenInMemory()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// assignInTurn applies each file as a new process would, and returns the outcome of the last.
func assignInTurn(t *testing.T, s store.Store, files ...string) (cfg *model.Config, err error) {
	for _, file := range files {
		require.NoError(t, err)
		cfg, err = identity.NewAssigner(s).Assign(t.Context(), rig.Parse(t, file))
	}
	return cfg, err
}

func TestTenantsAreKnownByTheirCredentials(t *testing.T) {
	const first = "{name: a, api_key: k1, login: l1, password: p1}"
	for what, c := range map[string]struct {
		later      []string
		ids, fault string
	}{
		"renamed":                         {later: []string{"{name: b, api_key: k1}"}, ids: "a"},
		"renamed during a rotation":       {later: []string{"{name: b, api_key: k2, previous_api_key: k1}"}, ids: "a"},
		"renamed, keeping its login":      {later: []string{"{name: b, api_key: k2, login: l1, password: p1}"}, ids: "a"},
		"new secrets":                     {later: []string{"{name: a, api_key: k2, login: l1, password: p2}"}, ids: "a"},
		"its name is taken over":          {later: []string{"{name: a, api_key: k2}, {name: b, api_key: k1}"}, ids: "a~2 a"},
		"removed and back":                {later: []string{"", first}, ids: "a"},
		"removed, and a newcomer":         {later: []string{"", "{name: a, api_key: k2, login: l1, password: p1}"}, ids: "a~2"},
		"back beside the newcomer":        {later: []string{"", "{name: a, api_key: k2}", "{name: a, api_key: k2}, {name: b, api_key: k1}"}, ids: "a~2 a"},
		"said to be the same":             {later: []string{"", "{name: b, api_key: k2, formerly: a}"}, ids: "a"},
		"said so late, and left to stand": {later: []string{"", "{name: a, api_key: k2}", "{name: a, api_key: k2, formerly: a}", "{name: a, api_key: k3, formerly: a}"}, ids: "a"},
		"only the name is the same":       {later: []string{"{name: a, api_key: k2, login: l2, password: p2}"}, fault: "formerly: a"},
		"only the login is the same":      {later: []string{"{name: b, api_key: k2, login: l1, password: another}"}, fault: "formerly: a"},
	} {
		t.Run(what, func(t *testing.T) {
			files := []string{"tenants: [" + first + "]"}
			for _, tenants := range c.later {
				files = append(files, "tenants: ["+tenants+"]")
			}
			cfg, err := assignInTurn(t, emptyStore(t), files...)
			if c.fault != "" {
				require.ErrorContains(t, err, c.fault)
				return
			}
			require.NoError(t, err)
			var ids []string
			for _, tenant := range cfg.Tenants {
				ids = append(ids, tenant.ID)
				assert.Equal(t, tenant.Name, cfg.Tenant(tenant.ID).Name)
				assert.Equal(t, tenant.Name, cfg.Names.Tenants.Name(tenant.ID))
			}
			assert.Equal(t, c.ids, strings.Join(ids, " "))
		})
	}
}

// channels is a file with a channel for each "channel account login host".
func channels(lines ...string) string {
	var file, names strings.Builder
	for _, line := range lines {
		f := strings.Fields(line)
		fmt.Fprintf(&file, "{name: %s, protocol: smpp, address: '%s:1', accounts: [{name: %s, login: %s}]},", f[0], f[3], f[1], f[2])
		names.WriteString(f[0] + ",")
	}
	return "channels: [" + file.String() + "]\nroutes: [{channels: [" + names.String() + "]}]"
}

func TestAccountsAreKnownByTheirLogins(t *testing.T) {
	for what, c := range map[string]struct {
		files []string
		// want is the last channel's id, its account's, and that account's scope.
		want string
	}{
		"renamed and readdressed":   {[]string{channels("b n up two")}, "a a/m a"},
		"another login":             {[]string{channels("a m other one")}, "a a/m~2 a"},
		"a twin":                    {[]string{channels("a m up one", "b m up one")}, "b b/m a"},
		"the login at another host": {[]string{channels("a m up one", "b m up two")}, "b b/m b"},
		"removed and back":          {[]string{"tenants: []", channels("b n up one")}, "a a/m a"},
		"removed, and a newcomer":   {[]string{"tenants: []", channels("a m other two")}, "a~2 a~2/m a~2"},
	} {
		t.Run(what, func(t *testing.T) {
			cfg, err := assignInTurn(t, emptyStore(t), append([]string{channels("a m up one")}, c.files...)...)
			require.NoError(t, err)
			last := cfg.Channels[len(cfg.Channels)-1]
			assert.Equal(t, c.want, last.ID+" "+last.Accounts[0].ID+" "+last.Accounts[0].ReceiptScope)
		})
	}
}

func TestARouteIsKnownByItsNameOrItsMatch(t *testing.T) {
	file := func(tenant, routes string) string {
		return fmt.Sprintf("tenants: [{name: %s, api_key: k}]\nchannels: [{name: c, protocol: smpp, address: 'h:1', accounts: [{name: m, login: l}]}]\nroutes: [{channels: [c], %s}]", tenant, routes)
	}
	s := emptyStore(t)
	for _, step := range []struct{ file, id string }{
		{file("a", "name: r, match: {tenant: a}"), "r"},
		{file("b", "match: {tenant: b}"), "r"},
		{file("b", "name: r, match: {tenant: b}"), "r"},
		{file("b", "name: r, match: {class: otp}"), "r"},
		{file("b", "name: s"), "s"},
		{file("b", "name: r, match: {class: marketing}"), "r~2"},
	} {
		cfg, err := assignInTurn(t, s, step.file)
		require.NoError(t, err)
		assert.Equal(t, step.id, cfg.Routes[0].ID, step.file)
	}
}

func TestAStoreWithNoRegistryKeepsItsKeysAndItsRemovedTenants(t *testing.T) {
	s := emptyStore(t)
	usage := store.Addition{Name: strings.Join([]string{"usage", "20270101", "gone", "", "CNY", "", "", "a"}, "\x1f"), Delta: 1}
	require.NoError(t, store.Write(t.Context(), s, &store.Batch{Counters: []store.Addition{usage}}))
	twins := channels("a m up one", "b m up one")
	cfg, err := assignInTurn(t, s, twins, twins+"\ntenants: [{name: gone, api_key: k}]")
	require.NoError(t, err)
	assert.Equal(t, "b", cfg.Channels[1].Accounts[0].ReceiptScope)
	assert.Equal(t, "gone~2", cfg.Tenants[0].ID)
	assert.Equal(t, "gone~1", cfg.Names.Tenants.Name("gone"))
}

func TestOnlyAChangeOfIdentitiesNeedsTheStore(t *testing.T) {
	s := &rig.FaultyStore{Store: emptyStore(t)}
	assigner := identity.NewAssigner(s)
	assign := func(tenant string) error {
		_, err := assigner.Assign(t.Context(), rig.Parse(t, "tenants: ["+tenant+"]"))
		return err
	}
	require.NoError(t, assign("{name: a, api_key: k}"))
	s.Fail(io.ErrClosedPipe)
	require.NoError(t, assign("{name: a, api_key: k, rate: 5}"))
	require.ErrorIs(t, assign("{name: b, api_key: k}"), io.ErrClosedPipe)
}
