package clustertest

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestAReloadReadsTheSecretsFile(t *testing.T) {
	t.Parallel()
	n := newNode(t, localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir()}, "a")
	secrets := filepath.Join(n.Dir, "secrets")
	// As under systemd, the process also has what the file held at its start.
	n.Env["SHORTWIRE_SECRETS_FILE"], n.Env["SHOP_KEY"] = secrets, "old"
	require.NoError(t, os.WriteFile(secrets, []byte("SHOP_KEY=old\n"), 0o600))
	const shop = "tenants:\n  - {name: shop, api_key: '${SHOP_KEY}'}\n"
	require.NoError(t, n.Configure(shop))
	n.start(t)
	opens := func(key string) bool { return n.get(t, key, "/v1/usage").status == http.StatusOK }

	require.NoError(t, os.WriteFile(secrets, []byte("SHOP_KEY=new\nBANK_KEY=added\n"), 0o600))
	require.NoError(t, n.Signal(syscall.SIGHUP))
	eventually(t, "the key to change", func() bool { return opens("new") && !opens("old") })

	require.NoError(t, n.Configure(shop+"  - {name: bank, api_key: '${BANK_KEY}'}\n"))
	_, err := n.Run(t.Context(), "check")
	require.NoError(t, err)
	eventually(t, "the tenant to be added", func() bool { return opens("added") })
}
