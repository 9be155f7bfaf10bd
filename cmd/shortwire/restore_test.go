package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func TestWhatWaitedInABackupIsInDoubtAfterARestore(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	carrier.Down()
	g := serve(t, carrier.Address())
	settings := `tenants: [{name: shop, api_key: ` + apiKey + `, sender: "10690001"}]` + "\nclasses: {marketing: {in_doubt: unknown}}\n" + oneCarrier(carrier.Address())
	send := func(class, text string) view.Accepted {
		return parse[view.Accepted](t, g.succeeds("send", "--json", "--to", phone, "--class", class, "--text", text))
	}
	outcome := func(sent view.Accepted) (message.Status, bool) {
		m, err := g.api().Await(t.Context(), sent.ID)
		require.NoError(t, err)
		return m.Status, m.PossibleDuplicate
	}
	resent, withheld := send("transactional", "2"), send("marketing", "4")
	g.succeeds("store", "backup", "copy")
	g.node.Kill()
	require.NoError(t, os.RemoveAll(filepath.Join(g.dir, "data")))
	require.NoError(t, os.Rename(filepath.Join(g.dir, "copy"), filepath.Join(g.dir, "data")))
	g.configure(settings)
	g.start()
	later := send("marketing", "6")
	g.node.Kill()
	require.NoError(t, carrier.Up())
	g.start()

	status, marked := outcome(resent)
	require.Equal(t, message.Delivered, status)
	require.True(t, marked)
	status, _ = outcome(withheld)
	require.Equal(t, message.Unknown, status)
	status, marked = outcome(later)
	require.Equal(t, message.Delivered, status)
	require.False(t, marked, "a second start is no second restore")
	require.Len(t, carrier.Submits(), 2)
}
