package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestSendReportsWhatBecameOfOneMessage(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	g := serve(t, carrier.Address())
	send := func(flags ...string) []string { return append([]string{"send", "--to", phone}, flags...) }
	require.Contains(t, g.succeeds(send("--text", strings.Repeat("好", 71), "--dry-run")...), "ucs2, 2 parts")
	g.fails("may not send as", send("--text", "0", "--from", "999")...)
	g.fails("check that it is the right port", send("--text", "0", "--api", g.node.Env["ADMIN"], "--api-key", adminToken)...)
	require.Contains(t, g.fails("not delivered", send("--text", "1", "--wait")...), "UNDELIV")
	once := send("--text", "2", "--wait", "--idempotency-key", "order-2")
	require.Equal(t, g.succeeds(once...), g.succeeds(once...))
	require.Len(t, carrier.Submits(), 2)

	g.node.Kill()
	g.fails("no answer from the gateway at "+g.node.Env["API"], send("--text", "0", "--patience", "0")...)
}

func TestACampaignIsSentFollowedAndCancelled(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	g := serve(t, carrier.Address())
	// The header is 手机号;编号.
	g.write("list.csv", "\xca\xd6\xbb\xfa\xba\xc5;\xb1\xe0\xba\xc5\r\n8613800138001;1\r\n8613800138002;2\r\n8.6138E+12;4\r\n")
	send := []string{"send", "--file", "list.csv", "--text", "{编号}", "--campaign", "spring", "--encoding", "gb18030"}
	g.fails("--encoding gb18030", send[:len(send)-2]...)
	require.Contains(t, g.fails(`line 4: "8.6138E+12"`, send...), "Accepted from 3 rows: 2 messages")
	require.Contains(t, g.fails("1 bad row", send...), "0 messages in 0 parts, 2 already sent")
	testkit.Eventually(t, patience, "the receipts", func() bool {
		return parse[view.Campaign](t, g.succeeds("campaign", "status", "spring", "--json")).Totals.Pending == 0
	})
	require.Regexp(t, `spring +finished +\S+ \S+ +2 +0 +1 +1 +0 +0 +0 +0 +list.csv`, g.succeeds("campaign", "list"))
	for _, step := range [][2]string{{"pause", "paused"}, {"resume", "finished"}, {"cancel", "cancelled"}} {
		require.Regexp(t, "spring +"+step[1], g.succeeds("campaign", step[0], "spring"))
	}
	g.fails("no such campaign", "campaign", "status", "autumn")
	require.Len(t, carrier.Submits(), 2)
}

func TestTreeAndRouteAskARunningNode(t *testing.T) {
	t.Parallel()
	g := serve(t, fickleCarrier(t).Address())
	testkit.Eventually(t, patience, "bound sessions", func() bool { return strings.Count(g.succeeds("tree"), " bound ") == connections })
	require.Len(t, parse[status.Node](t, g.succeeds("tree", "mobile/main", "--json")).Children, connections)
	require.Contains(t, g.succeeds("tree", "mobile/main", "--limit", "1"), "see tree mobile/main --offset 1")
	g.fails("no such actor", "tree", "unicom")
	g.fails("check that it is the right port", "tree", "--admin", g.node.Env["API"], "--token", apiKey)
	require.Regexp(t, `mobile +active +1 +100%`, g.succeeds("route", "--to", phone, "--tenant", "shop"))
}

func TestMailAndPlansAreSentFromTheCommandLine(t *testing.T) {
	t.Parallel()
	mail, err := providers.Start(providers.Config{Protocol: "smtp"})
	require.NoError(t, err)
	t.Cleanup(mail.Close)
	g := newGateway(t)
	g.configure("tenants: [{" + shop + "}]\n" + oneCarrier(fickleCarrier(t).Address()) + "  - " + mail.Channel("mail", "", "") + `
routes: [{channels: [mobile]}, {match: {medium: email}, channels: [mail]}]
plans: [{name: reach, steps: [{medium: sms, wait: 1m}, {medium: email}]}]
`)
	g.start()
	expect := func(n int) (got []string) {
		testkit.Eventually(t, patience, "the mail", func() bool { return len(mail.Messages()) >= n })
		for _, m := range mail.Messages() {
			got = append(got, m.To+" "+strings.TrimSpace(m.Text))
		}
		return got
	}
	// The carrier does not deliver the text 1.
	g.succeeds("send", "--plan", "reach", "--to", phone, "--address", "email= ann@example.com", "--subject", "Code", "--text", "1")
	require.Equal(t, []string{"ann@example.com 1"}, expect(1))

	g.write("list.csv", "\ufeffName;E-mail\r\nBo; Bo <bo@EXAMPLE.com> \r\nCy;cy@\r\n")
	send := []string{"send", "--file", "list.csv", "--medium", "email", "--subject", "Hello", "--text", "Hi {Name}", "--campaign", "letter"}
	require.Contains(t, g.fails(`line 3: "cy@"`, send...), "1 message")
	require.Contains(t, g.fails("1 bad row", send...), "1 already sent")
	g.write("both.csv", "phone,email\n"+phone+",di@example.com\n")
	g.succeeds("send", "--file", "both.csv", "--plan", "reach", "--subject", "Code", "--text", "1", "--campaign", "both")
	require.ElementsMatch(t, []string{"ann@example.com 1", "bo@example.com Hi Bo", "di@example.com 1"}, expect(3))
}
