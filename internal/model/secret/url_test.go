package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTokensInAURLAreHiddenAndWordsAreNot(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com/services/T024BE7LD/B01K2/x7Gq0PzR4mTn8WvY": "https://example.com/services/[hidden]/B01K2/[hidden]",
		"https://example.com/bot123456:ABC-DEF1234ghIkl/sendMessage":    "https://example.com/[hidden]/sendMessage",
		"https://example.com/123e4567-e89b-12d3-a456-426614174000":      "https://example.com/[hidden]",
		"https://example.com/in/qwhzkvmxbtrnplsdjfgc?k=98127364":        "https://example.com/in/[hidden]?k=[hidden]",
		"/v1/9f86d081884c7d65/send":                                     "/v1/[hidden]/send",
	} {
		assert.Equal(t, want, HideTokens(url))
		assert.Equal(t, want, HideTokens(want))
	}
	for _, url := range []string{
		"https://a1b2c3d4e5f6.example.com:8443", "https://example.com/2010-04-01/delivery_reports/SendSMS.php", "http://127.0.0.1/cgi-bin/sendsms?status=%d&id=%I%F&to=%p",
		"/accounts/{{.Secrets.a1b2c3d4}}/Messages.json", "https://example.com/${HOOK_TOKEN_2027X}", "https://example.com/webhooks/v2/SMSGateway?text=hello%20everybody",
	} {
		assert.Equal(t, url, HideTokens(url))
	}
}
