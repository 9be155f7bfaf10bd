package api

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// exportOf sends three pages of messages, and begins their download.
func exportOf(u user) *bufio.Reader {
	for range 3 {
		u.send(batchOf(1000, fmt.Sprintf(`{"to":%q,"text":%q}`, phone, strings.Repeat("x", 1000)))).sent()
	}
	request, err := http.NewRequestWithContext(u.t.Context(), http.MethodGet, "http://"+address+"/v1/messages?format=csv", nil)
	require.NoError(u.t, err)
	request.Header.Set("Authorization", "Bearer "+u.key)
	response, err := u.http.Do(request) //nolint:bodyclose // The test's end closes it.
	require.NoError(u.t, err)
	u.t.Cleanup(func() { response.Body.Close() })
	return bufio.NewReader(response.Body)
}

func TestAnExportLastsAsLongAsItsClientReads(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		table := exportOf(u)
		for range 1 + 3000 {
			_, err := table.ReadString('\n')
			require.NoError(t, err)
			time.Sleep(100 * time.Millisecond)
		}
		_, err := table.ReadByte()
		require.ErrorIs(t, err, io.EOF)
		u.send(hello).sent()
	})
}

func TestAnExportIsCutWhenItsKeyGoes(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		table := exportOf(u)
		testkit.Advance(time.Second)
		u.server.Apply(u.Reload(strings.Replace(configWith(""), shopKey, "another-key-0123456789", 1)))
		_, err := io.Copy(io.Discard, table)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	})
}
