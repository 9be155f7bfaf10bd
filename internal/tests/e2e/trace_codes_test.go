package e2e

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestARevealedTraceShowsOnlyTheTextsThatAreKept(t *testing.T) {
	const body = "code 481516"
	for name, each := range map[string]struct {
		setup
		shown bool
	}{
		"a code":              {setup{shop: "class: otp"}, false},
		"a notice":            {setup{shop: "class: transactional"}, true},
		"a code that is kept": {setup{shop: "class: otp", top: "classes: {otp: {keep_text: true}}"}, true},
	} {
		test := func(t *testing.T, w *world) {
			tenant := w.bind(shop)
			testkit.Advance(time.Second)
			accounts := map[string]string{"a": "main", dialect(w.in).Family() + "-in": "shop"}
			for channel, account := range accounts {
				w.operator(http.MethodPost, "/admin/trace", fmt.Sprintf(`{"channel": %q, "account": %q}`, channel, account))
			}
			parts, err := tenant.Compose(shop.sender, phone, text.Content{Body: body})
			require.NoError(t, err)
			_, err = tenant.Submit(parts[0])
			require.NoError(t, err)
			testkit.Advance(time.Second)
			for channel, account := range accounts {
				lines := w.operator(http.MethodGet, "/admin/trace?reveal=true&channel="+channel+"&account="+account, "").Raw
				require.Contains(t, lines, phone[3:])
				for _, form := range []string{body, hex.EncodeToString([]byte(body))} {
					if each.shown {
						require.Contains(t, lines, form)
					} else {
						require.NotContains(t, lines, form)
					}
				}
			}
		}
		t.Run(name, func(t *testing.T) { stories(t, everyDialect, each.setup, test) })
	}
}
