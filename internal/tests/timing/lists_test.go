package timing

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkLists imports networks, prices, numbers and templates.
func BenchmarkLists(b *testing.B) {
	atEachSize(b, []string{embedded, postgres}, func(s *site) {
		s.configure("numbers: {default_country: CN}\nbilling: {currency: EUR}\nchannels: ["+s.channel("main", "")+"]\n"+
			"tenants: [{name: shop, api_key: "+apiKey+", require_template: true}, {name: other}]", "")
		s.start()
		timePrices(s)
		timeNumbers(s)
		timeTemplates(s)
		s.timeConsole(s.scale)
		s.timePortal(s.scale)
	})
}

func timePrices(s *site) {
	size := 3000 * s.scale
	prefix := func(i int) string { return fmt.Sprintf("447%06d", i*7919%1_000_000) }
	networks := func() string {
		return s.csv(s.table("Prefix,MCC,MNC,Operator", size, func(i int) []string {
			mnc := 1 + s.random.IntN(99)
			return []string{prefix(i), "234", fmt.Sprint(mnc), word(mnc)}
		}))
	}
	prices := func() table {
		return s.table("Prefix,Comment,Price (EUR)", size, func(i int) []string {
			return []string{prefix(i), s.pick("", "increase", "no change"), fmt.Sprintf(s.pick("0,%04d", "€ 0,%04d", "0,%04d EUR"), 1+s.random.IntN(9999))}
		})
	}
	text, workbook := s.csv(prices()), s.xlsx(prices())
	s.timeAll(size,
		step{"networks-import/admin", "POST /admin/networks/import", networks(), "added", size},
		step{"networks-import/command", "networks import --yes --json " + s.write("networks.csv", networks()), "", "applied", true},
		step{"prices-preview-csv/admin", "POST /admin/prices/channel/main/preview", text, "added", size},
		step{"prices-preview-xlsx/admin", "POST /admin/prices/channel/main/preview", workbook, "added", size},
		step{"prices-import-csv/admin", "POST /admin/prices/channel/main/import", text, "applied", true},
		step{"prices-import-xlsx/admin", "POST /admin/prices/channel/main/import", workbook, "applied", true},
		step{"prices-import-csv/command", "prices import --yes --json --tenant other " + s.write("prices.csv", text), "", "added", size},
		step{"prices-import-xlsx/command", "prices import --yes --json --tenant other " + s.write("prices.xlsx", workbook), "", "applied", true},
		step{"prices-page/admin", "GET /admin/prices/channel/main", "", "items.#", 100},
		step{"prices-show/command", "prices show --channel main", "", "~+447", size},
	)
}

func timeNumbers(s *site) {
	size := 20_000 * s.scale
	s.timeAll(size,
		step{"block-csv/admin", "POST /admin/lists/blocked/add", s.csv(s.recipients(0, size)), "applied", size},
		step{"blocked-page/admin", "GET /admin/lists/blocked", "", "items.#", 100},
		step{"blocked-number/admin", "GET /admin/lists/blocked?number=" + phone(size/2), "", "listed", true},
		step{"unblock-csv/admin", "POST /admin/lists/blocked/remove", s.csv(s.recipients(0, size)), "applied", size},
	)
	size /= 4
	s.timeAll(size, step{"block-xlsx/admin", "POST /admin/lists/blocked/add?tenant=other", s.xlsx(s.recipients(0, size)), "applied", size})
	s.time("opt-outs/tenant", size, func() {
		for first := 0; first < size; first += 1000 {
			s.call("POST /v1/opt-outs", `{"numbers": ["`+joined(1000, `", "`, func(i int) string { return s.typedPhone(first + i) })+`"]}`)
		}
	})
	s.check(s.call("GET /admin/lists/opt-outs?tenant=shop&number="+phone(size-1), ""), "listed", true)
	s.stop()
	s.time("start-with-lists/node", size, s.start)
}

// timeTemplates sends 5,000 messages at both sizes.
func timeTemplates(s *site) {
	const messages = 5000
	size := 200 * s.scale
	text := func(i int, order string) string {
		return fmt.Sprintf([...]string{"Order %[2]s has left %[1]s", "%[1]s：订单%[2]s已发货", "%[2]s is your order at %[1]s"}[i%3], word(i), order)
	}
	s.time("templates-apply/tenant", size, func() {
		for i := range size {
			s.check(s.call("POST /v1/templates", fmt.Sprintf(`{"name": %q, "class": "transactional", "text": %q}`, word(i), text(i, "{order}"))), "state", "pending")
		}
	})
	s.time("templates-review/admin", size, func() {
		for i := range size {
			s.check(s.call("POST /admin/templates/review", fmt.Sprintf(`{"tenant": "shop", "name": %q, "approve": true}`, word(i))), "state", "approved")
		}
	})
	s.timeAll(size,
		step{"templates-page/tenant", "GET /v1/templates", "", "items.#", 100},
		step{"templates-pending/admin", "GET /admin/templates?state=pending", "", "items.#", 0},
	)
	for _, way := range []struct {
		name    string
		content func(template int) string
	}{
		{"send-by-template/tenant", func(i int) string {
			return fmt.Sprintf(`"template": %q, "variables": {"order": "%d"}`, word(i), s.random.Uint32())
		}},
		{"send-matching-text/tenant", func(i int) string { return fmt.Sprintf(`"text": %q`, text(i, fmt.Sprint(s.random.Uint32()))) }},
	} {
		s.time(way.name, size, func() {
			require.Equal(s, messages, s.send(messages, func(i int) string {
				return fmt.Sprintf(`{"to": %q, %s}`, s.typedPhone(i), way.content(s.random.IntN(size)))
			}))
		})
	}
}
