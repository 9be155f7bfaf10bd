// Package processtest runs a node as a process of its own for a test, and calls its ports.
package processtest

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

// Start starts a node until the test ends, and does not wait for it to be ready. A failed test gets the end of its log.
func Start(t *testing.T, n *localcluster.Node) {
	require.NoError(t, n.Start())
	t.Cleanup(func() {
		if n.Close(); t.Failed() {
			t.Logf("the log of node %s ends:\n%s", n.Name, n.Tail())
		}
	})
}

// Call makes a request that must succeed, and returns the answer's body. token may be empty.
func Call(t testing.TB, address, token, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+address+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Less(t, response.StatusCode, http.StatusMultipleChoices, "%s", answer)
	return string(answer)
}

// Await waits until the answer to a GET has some text.
func Await(t *testing.T, address, token, path, text string) {
	t.Helper()
	for deadline := time.Now().Add(browser.Patience); ; time.Sleep(50 * time.Millisecond) {
		answer := Call(t, address, token, http.MethodGet, path, "")
		if strings.Contains(answer, text) {
			return
		}
		require.True(t, time.Now().Before(deadline), "%s never had %s: %s", path, text, answer)
	}
}
