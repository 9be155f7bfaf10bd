package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

func TestATabFollowsItsTokensRole(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.post("/v1/messages", `{"to": "`+phone+`", "text": "A secret"}`)
		s.awaitAdmin("/admin/messages", phone)
		s.Open("messages")
		s.Click("//tbody//a")
		s.Click("//button[.='Show it (audited)']")
		s.See("//blockquote[.='A secret']")

		s.reconfigure("role: operator", "role: viewer")
		s.See("//nav[contains(., 'admin · viewer')][not(a[@href='#audit'])]")
		s.See("//ol[@class='timeline']")
		assert.NotRegexp(t, "A secret|13800138000|Show it", s.Text())

		s.Open("routing")
		s.reconfigure("role: viewer", "role: operator")
		s.Click("//button[.='Pause']")
		s.See("//dialog")
		s.reconfigure("role: operator", "role: support")
		s.See("//body[not(.//button[.='Pause'])]//h2[.='Channels']")

		s.reconfigure(operatorToken, "another-0123456789abcdef")
		s.See("//p[.='That token was not accepted.']")
	})
}

func TestAWrongTokenIsNotAcceptedWhateverItHolds(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.Click("//button[.='Sign out']")
	for _, token := range []string{"a guess", operatorToken + "\u200b", "令牌", "a\x01b"} {
		s.Fill("//input[@name='token']", token)
		browser.Evaluate[bool](s.Tab, "document.querySelector('.notice')?.remove(), true")
		s.Click("//button[.='Sign in']")
		s.See("//p[.='That token was not accepted.']")
	}
	s.SignIn(" " + operatorToken + " ")
}
