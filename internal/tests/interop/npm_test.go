package interop

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The package writes the first three in GSM 03.38 under data_coding 1, then Latin-1, then UCS-2.
var npmTexts = []string{"Hi @home $5 a_b", "5€ für [Müller]", "plain text", "façade", "验证码 1234"}

// startNPMPeer runs testdata/peer.js, which finds the package in the repository's node_modules.
func startNPMPeer(t *testing.T, role, address string, args ...string) *child.Process {
	node := testenv.Program(t, "node")
	find := exec.Command(node, "-e", "require('smpp')")
	if find.Dir = testenv.Root(); find.Run() != nil {
		testenv.Missing(t, "the npm package smpp (npm ci)")
	}
	_, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	script := filepath.Join(testenv.Root(), "internal/tests/interop/testdata/peer.js")
	peer, err := child.Start(t.TempDir(), node, append([]string{script, role, port}, args...)...)
	require.NoError(t, err)
	t.Cleanup(peer.Kill)
	return peer
}

func TestAClientOnNPMSMPPBindsToOurListener(t *testing.T) {
	t.Parallel()
	carrier := startCarrier(t)
	gateway := startGateway(t, carrier.Address(), `sender: "10690001"`)
	client := startNPMPeer(t, "esme", gateway.Config().Listeners[0].Listen, append([]string{kannel.Username, kannel.Password}, npmTexts...)...)

	var arrived []string
	for _, text := range carrier.ExpectTexts(t, len(npmTexts)) {
		arrived = append(arrived, text.Body)
	}
	assert.ElementsMatch(t, npmTexts, arrived)

	for _, body := range npmTexts {
		require.NoError(t, carrier.SendReply(testkit.Reply{From: "+8613800138000", To: "10690001", Text: body}))
		require.NoError(t, client.Await(t.Context(), body, func() bool { return strings.Contains(client.Tail(), `"`+body+`"`) }))
	}
}

func TestWeBindToAServerOnNPMSMPP(t *testing.T) {
	t.Parallel()
	address, hook := testenv.FreeAddress(t), testkit.NewWebhook(t, nil, "")
	server := startNPMPeer(t, "smsc", address)
	require.NoError(t, server.Await(t.Context(), "the server", func() bool { return strings.Contains(server.Tail(), "listening") }))
	gateway := startGateway(t, address, fmt.Sprintf(`sender: "10690001", webhook: {url: %q, secret: hook-secret-0123456789}`, hook.URL()))

	for i, body := range npmTexts {
		answer := gateway.API(apiKey, http.MethodPost, "/v1/messages", fmt.Sprintf(`{"to": "+8613800138000", "text": %q}`, body))
		require.Equal(t, http.StatusAccepted, answer.Status)
		calls := hook.ExpectCalls(t, 2*i+2)[2*i:]
		events := string(calls[0].Body) + string(calls[1].Body)
		assert.Contains(t, events, `"type":"message.delivered"`)
		assert.Contains(t, events, `"text":"`+body+`"`)
	}
}
