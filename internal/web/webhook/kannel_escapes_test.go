package webhook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestEscapesOfAReply(t *testing.T) {
	event := &message.Event{Kind: message.Reply, From: "0044", Created: 1000,
		Content: text.Content{Body: "@evil a*&x=%p  #b /c", Header: "\x70\x00", Marks: text.Marks{Scheme: 0xD9}}}
	for pattern, want := range map[string]string{
		"http://h/%k?s=%S&r=%r":           "http://h/%40evil?s=a~%26x%3D%25p&r=%23b+%2Fc",
		"http://h?%s,%s,%s,%s,%S,%r":      "http://h?a%2A%26x%3D%25p,%23b,%2Fc,,,",
		"http://h%k/":                     "http://h%k/",
		"http://u:%41@h/?%q,%t,%T":        "http://u:%41@h/?%2B44,1970-01-01+00%3A00%3A01,1",
		"http://h/?%c,%m,%M,%O,%u":        "http://h/?0,-1,1,217,%02p%00",
		"http://h/?%%p,%20,%z,%#a#b#,é %": "http://h/?%p,%20,%z,,%C3%A9%20%",
	} {
		got, err := expand(pattern, newEscapes(pattern, event, &model.Tenant{}, &model.Config{}).value)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestEscapesOfAReceipt(t *testing.T) {
	const pattern = "http://h/?%D,%#smpp#dlr_err#,%#orig_msg#dlr_mask#,%I"
	event := &message.Event{ID: 0x0102030405060708, Flags: 31, CarrierID: "1", Report: message.Report{Error: "7"}}
	got, err := expand(pattern, newEscapes(pattern, event, &model.Tenant{}, &model.Config{}).value)
	require.NoError(t, err)
	assert.Equal(t, "http://h/?%3Forig_msg%3Fdlr_mask%3D31%26%3Fsmpp%3Fdlr_err%3D%2503%2500%2507%26,%03%00%07,31,01020304-0000-4000-8000-000005060708", got)
}

func TestExpansionIsBounded(t *testing.T) {
	pattern := "http://h/?" + strings.Repeat("%R", 1000)
	_, err := expand(pattern, newEscapes(pattern, &message.Event{}, &model.Tenant{}, &model.Config{}).value)
	assert.ErrorContains(t, err, "expands to more than")
}

func TestAPIReceiptsStayStandard(t *testing.T) {
	tenant := &model.Tenant{APIKey: "key", Webhook: &model.Webhook{Format: model.KannelWebhook}}
	event := &message.Event{Via: message.ViaAPI}
	var request fasthttp.Request
	require.NoError(t, formatOf(event, tenant).fill(&request, "http://h/?p=%p", event, tenant, &model.Config{}))
	assert.Equal(t, "application/json", string(request.Header.ContentType()))
	assert.NotEmpty(t, request.Header.Peek("Webhook-Signature"))
}
