package interop

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestKannelBindsToOurListener(t *testing.T) {
	t.Parallel()
	carrier, hook := startCarrier(t), testkit.NewWebhook(t, nil, "")
	gateway := startGateway(t, carrier.Address(), `sender: "10690001"`)
	k := startKannel(t, kannel.Config{
		SMSC: gateway.Config().Listeners[0].Listen, Login: kannel.Username, Password: kannel.Password,
		ReplyURL: hook.URL() + "/reply?from=%p&to=%P&text=%b",
	})

	texts := []struct{ body, coding string }{
		{"Your code is 1234 €", "0"}, {strings.Repeat("long text ", 40), "0"}, {strings.Repeat("验证码", 40), "2"},
	}
	for i, sent := range texts {
		query := url.Values{
			"text": {sent.body}, "coding": {sent.coding}, "charset": {"UTF-8"},
			"dlr-mask": {"3"}, "dlr-url": {hook.URL() + "/dlr?type=%d&to=%p&text=%A"},
		}
		require.Equal(t, acceptedReply, request{query: valid + "&" + query.Encode()}.send(t, k.Address))
		arrived := carrier.ExpectTexts(t, i+1)[i]
		assert.Equal(t, []string{"10690001", "+8613800138000", sent.body}, []string{arrived.From, arrived.To, arrived.Body})
		receipt := hook.ExpectCalls(t, i+1)[i].URL.Query()
		assert.Equal(t, []string{"1", "+8613800138000"}, []string{receipt.Get("type"), receipt.Get("to")})
		assert.Contains(t, receipt.Get("text"), "stat:DELIVRD")
	}

	answer := strings.Repeat("a long answer ", 20) + "end"
	require.NoError(t, carrier.SendReply(testkit.Reply{From: "+8613800138000", To: "10690001", Text: answer}))
	assert.Equal(t, url.Values{"from": {"+8613800138000"}, "to": {"10690001"}, "text": {answer}},
		hook.ExpectCalls(t, len(texts)+1)[len(texts)].URL.Query())
}
