package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATabFollowsItsTokensRole(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.post("/v1/messages", `{"to": "`+phone+`", "text": "A secret"}`)
		s.awaitAdmin("/admin/messages", phone)
		s.open("messages")
		s.click("//tbody//a")
		s.click("//button[.='Show it (audited)']")
		s.see("//blockquote[.='A secret']")

		s.reconfigure("role: operator", "role: viewer")
		s.see("//nav[contains(., 'admin · viewer')][not(a[@href='#audit'])]")
		s.see("//ol[@class='timeline']")
		assert.NotRegexp(t, "A secret|13800138000|Show it", s.text())

		s.open("routes")
		s.reconfigure("role: viewer", "role: operator")
		s.click("//button[.='Pause']")
		s.see("//dialog")
		s.reconfigure("role: operator", "role: support")
		s.see("//body[not(.//button[.='Pause'])]//h2[.='Channels']")

		s.reconfigure(operatorToken, "another-0123456789abcdef")
		s.see("//p[.='That token was not accepted.']")
	})
}

func TestAWrongTokenIsNotAcceptedWhateverItHolds(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.click("//button[.='Sign out']")
	for _, token := range []string{"a guess", operatorToken + "\u200b", "令牌", "a\x01b"} {
		s.fill("//input[@name='token']", token)
		evaluate[bool](s.browser, "document.querySelector('.notice')?.remove(), true")
		s.click("//button[.='Sign in']")
		s.see("//p[.='That token was not accepted.']")
	}
	s.signIn(" " + operatorToken + " ")
}
