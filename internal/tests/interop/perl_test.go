package interop

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestWeBindToAServerOnNetSMPP(t *testing.T) {
	t.Parallel()
	perl := testenv.Program(t, "perl")
	if exec.Command(perl, "-MNet::SMPP", "-e1").Run() != nil {
		testenv.Missing(t, "Net::SMPP")
	}
	address, hook := testenv.FreeAddress(t), testkit.NewWebhook(t, nil, "")
	server, err := child.Start(t.TempDir(), perl, filepath.Join(testenv.Root(), "internal/tests/interop/testdata/smsc.pl"), address)
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	require.NoError(t, server.Await(t.Context(), "the server", func() bool { return strings.Contains(server.Tail(), "listening") }))
	gateway := startGateway(t, address, fmt.Sprintf(`sender: "10690001", webhook: {url: %q, secret: s}`, hook.URL()))

	for i, body := range []string{"5 € @ noon", "验证码 1234"} {
		answer := gateway.API(apiKey, http.MethodPost, "/v1/messages", fmt.Sprintf(`{"to": "+8613800138000", "text": %q}`, body))
		require.Equal(t, http.StatusAccepted, answer.Status)
		calls := hook.ExpectCalls(t, 2*i+2)[2*i:]
		events := string(calls[0].Body) + string(calls[1].Body)
		assert.Contains(t, events, `"type":"message.delivered"`)
		assert.Contains(t, events, `"status":"received","medium":"sms","from":"+8613800138000","to":"10690001"`)
		assert.Contains(t, events, `"text":"`+body+`"`)
	}
	require.NoError(t, server.Await(t.Context(), "our responses", func() bool {
		return strings.Count(server.Tail(), "deliver_sm_resp 0") == 4
	}))
}
