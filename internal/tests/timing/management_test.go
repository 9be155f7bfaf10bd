package timing

import (
	"fmt"
	"testing"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

// BenchmarkManagement stores as many tenants as the size says. A step that ends in 100 is that many requests at both sizes.
func BenchmarkManagement(b *testing.B) {
	atEachSize(b, []string{embedded, postgres}, func(s *site) {
		tenants := 1000 * s.scale
		s.configure("listeners: [{name: in, protocol: smpp, listen: "+testenv.FreeAddress(s)+"}]\nchannels: ["+s.channel("main", "")+"]\n"+
			"tenants: [{name: shop, api_key: "+apiKey+", prepaid: true, prices: [{price: 0.05}]}]", "")
		s.start()
		settings := func(i, rate int) string {
			return fmt.Sprintf(`{"sender": %q, "login": "9%05d", "password": "pw%05[2]d", "rate": %d, "prepaid": true, "prices": [{"price": "0.05"}]}`,
				s.pick(fmt.Sprint(10690000+i*7), "S"+word(i)), i, rate)
		}
		repeat := func(name string, count int, one func(i int) step) {
			s.time(name, tenants, func() {
				for i := range count {
					call := one(i)
					s.check(s.call(call.request, call.body), call.path, call.want)
				}
			})
		}
		route := func(method string, i int, rest string) string { return method + " /admin/tenants/" + word(i) + rest }
		repeat("create-all/admin", tenants, func(i int) step { return step{"", route("PUT", i, ""), settings(i, 1), "version", 1} })
		repeat("preview-100/admin", 100, func(i int) step { return step{"", route("POST", i, "/preview"), settings(i, 2), "valid", true} })
		repeat("change-100/admin", 100, func(i int) step { return step{"", route("PUT", i, ""), settings(i, 2), "version", 2} })
		repeat("versions-100/admin", 100, func(i int) step { return step{"", route("GET", i, "/versions"), "", "items.#", 2} })
		repeat("undo-100/admin", 100, func(i int) step { return step{"", route("POST", i, "/undo"), "", "version", 3} })
		repeat("delete-100/admin", 100, func(i int) step { return step{"", route("DELETE", tenants-1-i, ""), "", "lines", 0} })
		repeat("key-for-each-fifth/admin", tenants/5, func(i int) step { return step{"", route("POST", i, "/keys"), "{}", "scope", "manage"} })
		repeat("keys-100/tenant", 100, func(int) step { return step{"", "POST /v1/keys", `{"scope": "send"}`, "scope", "send"} })
		topUps := tenants / 5
		repeat("top-up-for-each-fifth/admin", topUps, func(i int) step {
			return step{"", "POST /admin/tenants/shop/top-ups", fmt.Sprintf(`{"amount": "1.00", "reference": " invoice %s"}`, word(i)), "balance", i + 1}
		})
		left := tenants - 100
		s.timeAll(tenants,
			step{"list/admin", "GET /admin/settings/tenants", "", "total", left + 1},
			step{"keys/tenant", "GET /v1/keys", "", "items.#", 100},
			step{"balances/admin", "GET /admin/balances", "", "items.#", 100},
			step{"balance/tenant", "GET /v1/balance", "", "balance", topUps},
			step{"money-statement/tenant", "GET /v1/statement", "", "entries.#", topUps},
			step{"money-statement-csv/admin", "GET /admin/tenants/shop/statement?format=csv", "", "~invoice", topUps},
			step{"audit/admin", "GET /admin/audit", "", "items.#", 100},
			step{"overview/admin", "GET /admin/overview", "", "troubles.#", 0},
			step{"export/admin", "GET /admin/config", "", "~prepaid:", left + 1},
			step{"export/command", "config export", "", "~prepaid:", left + 1},
		)
		s.timeConsole(tenants)
		s.timePortal(tenants)
		s.stop()
		s.time("start/node", tenants, s.start)
		s.check(s.call("GET /admin/settings/tenants", ""), "total", left+1)
	})
}
