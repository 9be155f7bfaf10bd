package smtp

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io"
	"strings"
	"testing"

	"github.com/emersion/go-msgauth/dkim"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/stretchr/testify/require"
)

func TestMailIsSignedOverItsUnsubscribeHeaders(t *testing.T) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	o := &options{From: "Shop <codes@example.com>"}
	o.DKIM.Selector, o.DKIM.Key = "s1", secret.Text(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
	require.NoError(t, o.Validate())

	link := "https://sms.example.net/unsubscribe/" + strings.Repeat("a", 200)
	m := &supplier.Message{To: "ann@example.com", Body: medium.Body{Subject: "验证码", Text: "a\nb ", HTML: "<p>a</p>"}, Unsubscribe: link}
	signed, err := Protocol.New(&supplier.Account{Options: o}).(*client).compose(m)
	require.NoError(t, err)
	require.Contains(t, string(signed), "<"+link+">", "a link is not folded")
	found, err := dkim.VerifyWithOptions(bytes.NewReader(signed), &dkim.VerifyOptions{LookupTXT: func(name string) ([]string, error) {
		require.Equal(t, "s1._domainkey.example.com", name)
		return []string{"v=DKIM1; k=ed25519; p=" + base64.StdEncoding.EncodeToString(public)}, nil
	}})
	require.NoError(t, err)
	require.NoError(t, found[0].Err)
	require.Subset(t, found[0].HeaderKeys, []string{"From", "Subject", "List-Unsubscribe", "List-Unsubscribe-Post"})
}

func TestAReportCountsOnlyWithOurToken(t *testing.T) {
	o := &options{From: "codes@example.com"}
	o.Bounces.Address = "bounce@example.com"
	r := &reporter{client: Protocol.New(&supplier.Account{Options: o, Key: "key"}).(*client)}
	status := func(envelope, action, code string) io.Reader {
		return strings.NewReader("Original-Envelope-Id: " + envelope + "\r\n\r\nAction: " + action + "\r\nStatus: " + code + " (why)\r\n")
	}
	require.Error(t, r.Rcpt("bounce+0a-1.0000000000000000@example.com", nil))
	require.NoError(t, r.Rcpt("Bounce@example.com", nil))
	require.Empty(t, r.read(status("0a-1", "failed", "5.1.1")).Receipts)

	token := strings.ToUpper(r.token("0a-1"))
	for _, want := range []supplier.Receipt{
		{ID: "0a-1", State: protocol.Undeliverable, Word: "failed", Error: "5.1.1", Reason: reason.NoSuchAddress},
		{ID: "0a-1", State: protocol.Undeliverable, Word: "failed", Error: "5.7.1"},
		{ID: "0a-1", State: protocol.Enroute, Word: "relayed", Error: "2.0.0"},
	} {
		require.Equal(t, []supplier.Receipt{want}, r.read(status(token, want.Word, want.Error)).Receipts)
	}
}
