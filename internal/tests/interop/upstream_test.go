package interop

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// startWith runs a node that has one tenant and one channel.
func startWith(t *testing.T, api, channel string) (*nodetest.Node, *testkit.Webhook) {
	hook := testkit.NewWebhook(t, nil, "")
	return nodetest.Start(t, testkit.TCP{}, fmt.Sprintf(`
api: {listen: %q}
admin: {listen: %q}
tenants: [{name: shop, api_key: %s, sender: "10690001", webhook: {url: %q, secret: hook-secret-0123456789}}]
channels: [%s]
`, api, testenv.FreeAddress(t), apiKey, hook.URL(), channel)), hook
}

func post(t *testing.T, gateway *nodetest.Node, status int, body string) {
	t.Helper()
	answer := gateway.API(apiKey, http.MethodPost, "/v1/messages", body)
	require.Equal(t, status, answer.Status, "%s", answer.Body)
}

// nthEvent waits for the nth, from 1, and returns what a path finds in its data.
func nthEvent(t *testing.T, hook *testkit.Webhook, n int, path string) string {
	t.Helper()
	return gjson.GetBytes(hook.ExpectCalls(t, n)[n-1].Body, "data."+path).Raw
}

func TestKannelServesAsAnUpstream(t *testing.T) {
	t.Parallel()
	const secret = "a-callback-secret-for-kannel"
	carrier, api := startCarrier(t), testenv.FreeAddress(t)
	upstream := startKannel(t, kannel.Config{
		SMSC: carrier.Address(), Login: "up", Password: "secret", ReplyURL: "http://" + api + "/callbacks/" + secret + "/replies?id=%I&from=%p&to=%P&text=%b&charset=%C",
	})
	gateway, hook := startWith(t, api, fmt.Sprintf(
		`{name: up, protocol: http, address: "http://%s", options: {preset: kannel, callback_secret: %s}, accounts: [{name: main, login: %s, password: %s}]}`,
		upstream.Address, secret, kannel.Username, kannel.Password))

	for i, body := range []string{"5€ & a+b=c %p", "验证码 1234", strings.Repeat("long ", 40)} {
		post(t, gateway, http.StatusAccepted, fmt.Sprintf(`{"to": "+8613800138000", "text": %q}`, body))
		require.Equal(t, body, carrier.ExpectTexts(t, i+1)[i].Body)
		require.Equal(t, `"delivered"`, nthEvent(t, hook, i+1, "status"))
	}
	carrier.OnSubmit(func(testkit.Part) testkit.Outcome {
		return testkit.Outcome{Receipts: []testkit.Receipt{{State: protocol.Undeliverable, Error: "013", Delay: 100 * time.Millisecond}}}
	})
	post(t, gateway, http.StatusAccepted, `{"to": "+8613800138000", "text": "lost"}`)
	require.Equal(t, `["failed","013"]`, nthEvent(t, hook, 4, "[status,carrier_error]"))

	for i, body := range []string{"Yes, café", "谢谢"} {
		require.NoError(t, carrier.SendReply(testkit.Reply{From: "+8613800138000", To: "10690001", Text: body}))
		require.Equal(t, `["+8613800138000","`+body+`"]`, nthEvent(t, hook, 5+i, "[from,text]"))
	}
}

// startPostfix runs one that insists on STARTTLS. It sends mail for bounces.example to bounces, and all other to next.
func startPostfix(t *testing.T, next, bounces string) (address, certificate string) {
	postfix := testenv.Program(t, "postfix", "/usr/sbin")
	if os.Geteuid() != 0 {
		t.Skip("Postfix starts only as root")
	}
	// Its processes drop their rights, and could not enter a test's own folder.
	dir, err := os.MkdirTemp("", "shortwire-postfix-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	address = testenv.FreeAddress(t)
	certificate, key := testenv.Certificate(t, dir)
	route := func(to string) string { return "smtp:[" + strings.Replace(to, ":", "]:", 1) }
	settings := strings.ReplaceAll(`compatibility_level = 3.6
queue_directory = DIR/queue
data_directory = DIR/data
maillog_file_prefixes = DIR
maillog_file = DIR/log
myhostname = postfix.example
mydestination =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.0/8
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
smtp_host_lookup = native
smtpd_tls_security_level = encrypt
`, "DIR", dir) + fmt.Sprintf("smtpd_tls_cert_file = %s\nsmtpd_tls_key_file = %s\ndefault_transport = %s\ntransport_maps = inline:{bounces.example=%s}\n",
		certificate, key, route(next), route(bounces))
	services := address + " inet n - n - - smtpd\nqmgr unix n - n 300 1 qmgr\ntlsmgr unix - - n 1000? 1 tlsmgr\npostlog unix-dgram n - n - 1 postlogd\n" +
		"cleanup unix n - n - 0 cleanup\nrewrite unix - - n - - trivial-rewrite\nproxymap unix - - n - - proxymap\nsmtp unix - - n - - smtp\nscache unix - - n - 1 scache\n" +
		"bounce unix - - n - 0 bounce\ndefer unix - - n - 0 bounce\ntrace unix - - n - 0 bounce\n"
	settled := time.Now().Add(-time.Minute) // Postfix waits for a file that has just been changed.
	for name, text := range map[string]string{"main.cf": settings, "master.cf": services} {
		require.NoError(t, errors.Join(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644), os.Chtimes(filepath.Join(dir, name), settled, settled)))
	}
	require.NoError(t, errors.Join(os.Chmod(dir, 0o755), os.Mkdir(filepath.Join(dir, "queue"), 0o755)))
	t.Cleanup(func() {
		assert.NoError(t, exec.Command(postfix, "-c", dir, "stop").Run())
		if log, _ := os.ReadFile(filepath.Join(dir, "log")); t.Failed() {
			t.Logf("Postfix logged:\n%s", log)
		}
	})
	require.NoError(t, exec.Command(postfix, "-c", dir, "start").Run())
	return address, certificate
}

func TestMailGoesThroughPostfixAndItsBounceComesBack(t *testing.T) {
	t.Parallel()
	mailboxes, err := providers.Start(providers.Config{Protocol: "smtp"})
	require.NoError(t, err)
	t.Cleanup(mailboxes.Close)
	bounces := testenv.FreeAddress(t)
	address, certificate := startPostfix(t, mailboxes.Address, bounces)
	gateway, hook := startWith(t, testenv.FreeAddress(t), fmt.Sprintf(
		`{name: mail, protocol: smtp, address: %q, tls: {ca: %q}, options: {from: codes@example.com, bounces: {address: bounce@bounces.example, listen: %q}}, accounts: [{name: main}]}`,
		address, certificate, bounces))

	post(t, gateway, http.StatusAccepted, `{"medium": "email", "to": "ann@example.com", "subject": "验证码", "text": "Your code is 1234", "html": "<b>1234</b>"}`)
	testkit.Eventually(t, time.Minute, "the mail", func() bool { return len(mailboxes.Messages()) == 1 })
	got := mailboxes.Messages()[0]
	require.Equal(t, []string{"验证码", "Your code is 1234"}, []string{got.Subject, got.Text})
	require.Contains(t, got.Raw, "with ESMTPS")

	const toNobody = `{"medium": "email", "to": "nobody@example.com", "text": "Hello"}`
	post(t, gateway, http.StatusAccepted, toNobody)
	require.Equal(t, `["nobody@example.com","failed","5.1.1","no_such_address"]`, nthEvent(t, hook, 1, "[to,status,carrier_error,reason_code]"))
	post(t, gateway, http.StatusForbidden, toNobody)
}
