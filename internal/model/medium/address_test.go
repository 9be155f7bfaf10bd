package medium_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

func TestAnEmailAddressAsPeoplePasteIt(t *testing.T) {
	for _, typed := range []string{
		"Ann@example.com", " Ann@example.com\u00a0", "\ufeffAnn@EXAMPLE.com\u200b", "mailto:Ann@example.com", "<Ann@example.com>", `"Lee, Ann" <Ann@example.com>`,
	} {
		got, err := medium.Email.ReadAddress(typed)
		assert.NoError(t, err, typed)
		assert.Equal(t, "Ann@example.com", got, typed)
	}
	got, err := medium.Email.ReadAddress("ann@bücher.example")
	assert.NoError(t, err)
	assert.Equal(t, "ann@xn--bcher-kva.example", got)
}

func TestWhatIsNoAddressIsRefused(t *testing.T) {
	for in, all := range map[medium.Medium][]string{
		medium.Email: {"", "ann", "ann@", "ann@localhost", "a@example.com, b@example.com", "a@example.com\r\nBcc: b@example.com", `"a b"@example.com`, "änn@example.com"},
		medium.Push:  {" ", "..", "a/b", "a?b", strings.Repeat("a", medium.MaxAddress+1)},
		medium.Inbox: {"a\x00b", "\xff"},
	} {
		for _, typed := range all {
			_, err := in.ReadAddress(typed)
			assert.Error(t, err, "%v %q", in, typed)
		}
	}
}

func TestAListedAddressKeepsItsMedium(t *testing.T) {
	for in, address := range map[medium.Medium]string{
		medium.SMS: "+8613800138000", medium.Email: "ann@example.com", medium.Push: "a:b", medium.Inbox: "ann@example.com",
	} {
		gotIn, got := medium.OfListed(in.Listed(address))
		assert.Equal(t, in, gotIn)
		assert.Equal(t, address, got)
	}
}
