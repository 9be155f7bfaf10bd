package clustertest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// uploadRunners returns the nodes that are sending an upload.
func uploadRunners(t *testing.T, nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool {
		return child.Metric([]byte(n.admin(t, http.MethodGet, "/metrics").body), `shortwire_bound_used{bound="upload_runs"}`) == 0
	})
}

func TestAnUploadMovesFromNodeToNodeAndEachRowIsAcceptedOnce(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	const rows, slowKey = 400, "the-key-of-the-tenant-slow"
	// At this rate the run outlasts any patience, until the rate is lifted.
	config := func(rate string) string {
		return shopYAML + fmt.Sprintf(`  - {name: slow, api_key: %s, sender: "10690002", %s}
channels: [{name: out, protocol: smpp, address: %q, accounts: [{name: main, login: up, connections: 3}]}]
`, slowKey, rate, carrier.Address())
	}
	s.start(t, config("rate: 2"))
	post := func(n *node, path, body string) answer {
		return call(t, http.MethodPost, "http://"+n.Env["API"]+path, body, "Authorization", "Bearer "+slowKey)
	}
	var file strings.Builder
	for i := range rows {
		fmt.Fprintf(&file, "+86138%08d\n", i)
	}
	path := "/v1/uploads/" + decode[struct{ ID string }](t, post(s.a, "/v1/uploads", file.String())).ID
	alive := slices.Clone(s.nodes)
	type shown struct {
		State    uploads.State
		Campaign string
		Progress mailing.Tally
	}
	upload := func() shown { return decode[shown](t, alive[0].get(t, slowKey, path)) }
	decode[shown](t, post(s.b, path+"/preview", `{"text": "Hello"}`))
	eventually(t, "the preview", func() bool { return upload().State == uploads.Previewed })
	require.Equal(t, http.StatusNotFound, s.c.get(t, shopKey, path).status)
	for _, n := range s.nodes {
		decode[shown](t, post(n, path+"/send", ""))
	}

	for _, end := range []func(*node){func(n *node) { n.drain(t) }, func(n *node) { n.Kill() }} {
		before := upload().Progress.Rows
		eventually(t, "the run to go on", func() bool { return upload().Progress.Rows > before })
		var runners []*node
		eventually(t, "one node to have the run", func() bool { runners = uploadRunners(t, alive); return len(runners) == 1 })
		end(runners[0])
		alive = slices.DeleteFunc(alive, func(n *node) bool { return n == runners[0] })
	}
	require.NoError(t, alive[0].Configure(config("")))
	eventually(t, "every row to be sent", func() bool { return upload().State == uploads.Sent })
	// With another rate the rows are grouped anew, so those past the stored progress count as sent before.
	progress := upload().Progress
	require.Equal(t, []int{rows, rows}, []int{progress.Rows, progress.Messages + progress.AlreadySent})
	require.EqualValues(t, rows, decode[view.Campaign](t, alive[0].get(t, slowKey, "/v1/campaigns/"+upload().Campaign)).Totals.Accepted)
	eventually(t, "every phone to be reached", func() bool {
		reached := map[string]bool{}
		for _, text := range carrier.Texts() {
			reached[text.To] = true
		}
		return len(reached) == rows
	})
}
