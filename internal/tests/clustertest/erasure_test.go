package clustertest

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/residue"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAnErasedNumberLeavesEveryNodeAndTheDatabasesFiles(t *testing.T) {
	t.Parallel()
	const person, digits, intimate = "+8613912345678", "3912345678", "the test was positive"
	s, carrier := newSite(t), newCarrier(t)
	carrier.OnSubmit(func(p testkit.Part) testkit.Outcome {
		return testkit.Outcome{NoReceipt: string(p.Segment.Body) == intimate+"?"}
	})
	s.start(t, shopYAML+fmt.Sprintf(`  - {name: bank, api_key: the-key-of-the-tenant-bank, sender: "10690002", per_phone: {messages: 9, period: 1h}}
channels: [{name: out, protocol: smpp, address: %q, accounts: [{name: main, login: up, connections: 3}]}]
`, carrier.Address()))
	operator := func(n *node, path, body string) answer {
		return call(t, http.MethodPost, "http://"+n.Env["ADMIN"]+path, body, "Authorization", "Bearer "+adminToken)
	}
	tenant := func(n *node, key, path, body string, headers ...string) answer {
		return call(t, http.MethodPost, "http://"+n.Env["API"]+path, body, append(headers, "Authorization", "Bearer "+key)...)
	}
	send := func(n *node, key, text, more string) protocol.ID {
		body := fmt.Sprintf(`{"to": %q, "text": %q %s}`, person, text, more)
		return decode[view.Sent](t, tenant(n, key, "/v1/messages", body, "Idempotency-Key", fmt.Sprint(len(text)))).Messages[0].ID
	}
	for _, n := range s.nodes {
		eventually(t, "a connection", func() bool { return n.bound(t) == 1 })
		decode[struct{}](t, operator(n, "/admin/trace", `{"channel": "out", "account": "main", "seconds": 600}`))
	}
	delivered, awaiting := send(s.b, shopKey, intimate, ""), send(s.c, shopKey, intimate+"?", "")
	send(s.c, "the-key-of-the-tenant-bank", intimate, `, "class": "otp"`)
	decode[struct{}](t, tenant(s.b, shopKey, "/v1/uploads", "phone,text\n"+person+","+intimate+"\n"))
	require.NoError(t, carrier.SendReply(testkit.Reply{Login: "up", From: person[1:], To: sender, Text: intimate}))
	s.a.awaitStatus(t, delivered, "delivered")
	s.a.awaitStatus(t, awaiting, "sent")
	eventually(t, "the reply", func() bool {
		return len(decode[struct{ Items []struct{} }](t, s.a.get(t, shopKey, "/v1/replies")).Items) == 1
	})

	database, err := pgx.Connect(t.Context(), s.postgres.URL())
	require.NoError(t, err)
	defer database.Close(t.Context())
	_, err = database.Exec(t.Context(), `CREATE VIEW own AS SELECT * FROM messages; CREATE ROLE analyst; GRANT SELECT ON own, waiting TO analyst`)
	require.NoError(t, err)
	shown := func() map[string]string {
		var rows string
		require.NoError(t, database.QueryRow(t.Context(), `SELECT json_agg(own)::text FROM own`).Scan(&rows))
		all := map[string]string{"view": rows, "replies": s.b.get(t, shopKey, "/v1/replies").body}
		for _, n := range s.nodes {
			all["messages"] += n.get(t, shopKey, "/v1/messages").body
			all["traces"] += n.admin(t, http.MethodGet, "/admin/trace?channel=out&account=main&reveal=true").body
		}
		return all
	}
	for name, text := range shown() {
		require.Contains(t, text, digits, name)
	}

	type outcome struct {
		ID, State         string
		Messages, Uploads int
	}
	erasure := decode[outcome](t, operator(s.a, "/admin/erase", `{"address": "`+person+`"}`))
	require.Equal(t, outcome{erasure.ID, "erased", 4, 1}, erasure)
	for name, text := range shown() {
		require.NotContains(t, text, digits, name)
		require.NotContains(t, text, intimate, name)
	}
	_, err = database.Exec(t.Context(), `VACUUM`)
	require.NoError(t, err)
	files := residue.OfPostgres(t, s.postgres.URL())
	require.NotEmpty(t, files.With(person), "deleting and vacuuming are not enough")
	require.NotEmpty(t, files.With(intimate))

	// Messages go on while the tables are replaced.
	var purge answer
	var others []protocol.ID
	purged := make(chan struct{})
	go func() {
		defer close(purged)
		purge = operator(s.c, "/admin/purge", "")
	}()
	for done := false; !done; {
		others = append(others, s.nodes[len(others)%3].send(t, fmt.Sprintf("+86138%08d", len(others)))...)
		select {
		case <-purged:
			done = true
		default:
		}
	}
	require.Equal(t, http.StatusNoContent, purge.status, purge.body)
	require.Equal(t, "purged", decode[outcome](t, s.b.admin(t, http.MethodGet, "/admin/erasures/"+erasure.ID)).State)
	files = residue.OfPostgres(t, s.postgres.URL())
	require.Empty(t, files.With(person))
	require.Empty(t, files.With(intimate))
	require.NotEmpty(t, files.With("+8613800000000"))

	for _, id := range others {
		s.a.awaitStatus(t, id, "delivered")
	}
	submits := carrier.Submits()
	require.Len(t, submits, 3+len(others))
	for _, submit := range submits[:3] {
		if string(submit.Segment.Body) == intimate+"?" {
			require.NoError(t, carrier.SendReceipt(submit, testkit.Receipt{}))
		}
	}
	s.b.awaitStatus(t, awaiting, "delivered")
	_, err = database.Exec(t.Context(), `SET ROLE analyst; SELECT FROM own, waiting; RESET ROLE; REINDEX INDEX waiting_timed`)
	require.NoError(t, err, "views, privileges and names are as they were")
}
