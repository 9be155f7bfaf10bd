package config

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "shortwire.yaml")
		write := func(path, text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
		write(path, "node: {name: a}")
		outcomes := make(chan string, 10)
		reload := Watch(t.Context(), path, func(c *Config, err error) {
			if err != nil {
				outcomes <- err.Error()
			} else {
				outcomes <- c.Node.Name
			}
		})
		expect := func(want string) {
			t.Helper()
			time.Sleep(time.Minute)
			require.Len(t, outcomes, 1)
			assert.Regexp(t, want, <-outcomes)
		}

		write(path, "")
		time.Sleep(time.Second)
		write(path, "node: {na")
		time.Sleep(settleTime - time.Millisecond)
		write(path, "node: {name: b}")
		expect("^b$")

		write(path+".target", "node: {name: c}")
		require.NoError(t, os.Symlink(path+".target", path+".link"))
		require.NoError(t, os.Rename(path+".link", path))
		expect("^c$")

		reload()
		expect("^c$")
		write(path, "")
		expect("empty")
		write(path, "nod: {}")
		expect("unknown key")
	})
}

func TestCheckLiveChange(t *testing.T) {
	running := mustParse(t, "")
	assert.NoError(t, running.CheckLiveChange(mustParse(t, oneChannel+"store: {retention: 1d}")))
	assert.ErrorContains(t, running.CheckLiveChange(mustParse(t, "node: {data_dir: x}\nadmin: {listen: 1}")), "node, admin.listen cannot")
	assert.ErrorContains(t, running.CheckLiveChange(mustParse(t, "store: {postgres: 'host=h'}\ncluster: {consul: 'h:1'}")), "store.postgres, cluster cannot")
}

func TestWhatIsReadOnlyAtTheStartCannotChangeLive(t *testing.T) {
	secured := func(text, clientCA string) *Config {
		c := mustParse(t, text)
		c.API.TLS, c.Admin.TLS = &ServerTLS{ClientCA: clientCA}, &ServerTLS{ClientCA: clientCA}
		return c
	}
	running := secured("", "")
	assert.NoError(t, running.CheckLiveChange(secured("log: {level: debug}", "")))
	assert.ErrorContains(t, running.CheckLiveChange(secured("log: {format: text}\napi: {trusted_proxies: 10.0.0.0/8}", "ca.pem")),
		"log.format, api.tls, api.trusted_proxies, admin.tls cannot")
}
