package config

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "shortwire.yaml")
		write := func(path, text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
		write(path, "node: {name: a}")
		outcomes := make(chan string, 10)
		reload := Watch(t.Context(), path, func(c *model.Config, err error) {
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
