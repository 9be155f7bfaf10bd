package migration_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	releasedCommit = "7eb4916"
	patience       = 30 * time.Second
)

var building sync.Mutex

// releasedProgram builds the release whose data is migrated, and keeps it under bin.
func releasedProgram(t *testing.T) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	program := filepath.Join(testenv.Root(), "bin", "test", "shortwire-"+releasedCommit)
	if _, err := os.Stat(program); err == nil {
		return program
	}
	archive, err := exec.Command("git", "-C", testenv.Root(), "archive", releasedCommit).Output()
	if err != nil {
		testenv.Missing(t, "a git checkout with the commit "+releasedCommit)
	}
	dir, unfinished := t.TempDir(), fmt.Sprint(program, ".", os.Getpid())
	for _, args := range [][]string{{"tar", "x"}, {"go", "build", "-buildvcs=false", "-race=false", "-o", unfinished, "./cmd/shortwire"}} {
		command := exec.Command(args[0], args[1:]...)
		command.Dir, command.Stdin = dir, bytes.NewReader(archive)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	require.NoError(t, os.Rename(unfinished, program))
	return program
}

// world is what surrounds a gateway, and outlasts its processes.
type world struct {
	t *testing.T
	// main takes all but the numbers of slow, which is down until the upgrade, and those of strict, which bans.
	main, slow, strict *testkit.Carrier
	webhook            *testkit.Webhook
	// withIndex has fill wait until the released program has a search index, and not only its journal.
	withIndex bool
	settings
}

// settings are what differs between the processes of a test.
type settings struct {
	name, dataDir, postgres string
	api, admin, listener    string
	consul, retryFor        string
}

func newWorld(t *testing.T, postgres string) *world {
	w := &world{t: t, webhook: testkit.NewWebhook(t, nil, "")}
	for _, carrier := range []**testkit.Carrier{&w.main, &w.slow, &w.strict} {
		*carrier = testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect})
	}
	w.dataDir, w.postgres = filepath.Join(t.TempDir(), "data"), postgres
	require.NoError(t, child.FreeAddresses(&w.api, &w.admin, &w.listener))
	return w
}

func (w *world) configText(s settings) string {
	return fmt.Sprintf(`
node: {name: %s, data_dir: %q}
store: {postgres: %q}
api: {listen: %q}
admin: {listen: %q}
cluster: {consul: %q, lease: {beat: 200ms, fence: 2s, kill: 2500ms, takeover: 3s}}
webhooks: {retry_for: %s}
listeners: [{name: in, protocol: smpp, listen: %q}]
tenants:
  - name: shop
    api_key: shop-key-0123456789abcdef
    sender: 10690001
    prices: [{price: 0.05}]
    credit_limit: 100000
    webhook: {url: %q, secret: whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=}
  - {name: bulk, api_key: bulk-key-0123456789abcdef, sender: 10690003, per_phone: {messages: 2, period: 1h}}
  - {name: bound, login: bound, password: secret, sender: 10690002}
channels:
  - name: main
    protocol: smpp
    address: %q
    message_ids: {response: hex, receipt: hex}
    prices: [{price: 0.03}]
    accounts: &accounts
      - {name: one, login: up, password: secret, window: 256, backoff: {initial: 100ms, first_login: 100ms, max: 200ms}, query: {rate: 0}}
  - {name: slow, protocol: smpp, address: %q, accounts: *accounts}
  - {name: strict, protocol: smpp, address: %q, accounts: *accounts, results: {0x45: account-fatal}}
routes:
  - {name: slow, match: {prefix: 86139}, channels: slow}
  - {name: strict, match: {prefix: 86137}, channels: strict}
  - {name: rest, channels: main}
`, cmp.Or(s.name, "first"), s.dataDir, s.postgres, s.api, s.admin, s.consul, cmp.Or(s.retryFor, "24h"), s.listener,
		w.webhook.URL(), w.main.Address(), w.slow.Address(), w.strict.Address())
}

func (w *world) config() *model.Config {
	cfg, err := config.Parse([]byte(w.configText(w.settings)), "")
	require.NoError(w.t, err)
	return cfg
}

// run starts a command of a program, which ends with the test at the latest.
func (w *world) run(program string, s settings, args ...string) *child.Process {
	dir := w.t.TempDir()
	require.NoError(w.t, os.WriteFile(filepath.Join(dir, "shortwire.yaml"), []byte(w.configText(s)), 0o600))
	p, err := child.Start(dir, program, append(args, "--config", "shortwire.yaml")...)
	require.NoError(w.t, err)
	w.t.Cleanup(p.Kill)
	return p
}

func (w *world) serve(program string) *child.Process {
	p := w.run(program, w.settings, "serve")
	w.awaitReady(p, w.admin)
	return p
}

func (w *world) awaitReady(p *child.Process, admin string) {
	w.t.Helper()
	require.NoError(w.t, p.Await(w.t.Context(), "readiness", func() bool {
		response, err := http.Get("http://" + admin + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}))
}

func output(p *child.Process) string {
	text, _ := os.ReadFile(p.Log())
	return string(text)
}

// request goes to the admin port, unless the path begins with a tenant's name and a space.
func (w *world) request(method, path, body string, header ...string) string {
	w.t.Helper()
	address := w.admin
	if tenant, rest, found := strings.Cut(path, " "); found {
		address, path, header = w.api, rest, append(header, "Authorization", "Bearer "+tenant+"-key-0123456789abcdef")
	}
	request, err := http.NewRequest(method, "http://"+address+path, strings.NewReader(body))
	require.NoError(w.t, err)
	request.Close = true
	for ; len(header) > 0; header = header[2:] {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return string(answer)
}

func (w *world) get(path string) string { return w.request(http.MethodGet, path, "") }

func (w *world) post(path, body string, header ...string) string {
	return w.request(http.MethodPost, path, body, header...)
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// send returns the id of the request's first message. fields are those of a JSON object.
func (w *world) send(tenant, fields string, header ...string) string {
	w.t.Helper()
	answer := w.post(tenant+" /v1/messages", "{"+fields+"}", header...)
	sent := parse[struct{ Messages []struct{ ID string } }](w.t, answer)
	require.NotEmpty(w.t, sent.Messages, answer)
	return sent.Messages[0].ID
}

func (w *world) text(to, text string) string {
	w.t.Helper()
	return w.send("shop", fmt.Sprintf(`"to": %q, "text": %q`, to, text))
}

// await waits until a path's answer has a piece of text.
func (w *world) await(path, piece string) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(w.get(path), piece) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	require.Contains(w.t, w.get(path), piece, path)
}

func (w *world) awaitStatus(id, status string) {
	w.t.Helper()
	w.await("/admin/messages/"+id, `"status":"`+status+`"`)
}

func (w *world) eventually(what string, done func() bool) {
	w.t.Helper()
	testkit.Eventually(w.t, patience, what, done)
}

func (w *world) bind(version smpp.Version) *testkit.Tenant {
	return testkit.NewTenant(w.t, testkit.TenantConfig{
		Dialect: smpp.Dialect, Options: &smpp.Options{Version: version}, Address: w.listener, Login: "bound", Password: "secret",
	})
}

// submits returns the parts that a carrier has had whose texts begin alike.
func submits(carrier *testkit.Carrier, beginning string) (parts []testkit.Part) {
	for _, part := range carrier.Submits() {
		if strings.HasPrefix(part.Text(), beginning) {
			parts = append(parts, part)
		}
	}
	return parts
}
