package timing

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/shortwire-sms/shortwire/protocol"
)

const greeting = "Dear {name}, order {order} has left"

// BenchmarkTraffic sends two files, and then reads, erases and copies the history that they leave.
func BenchmarkTraffic(b *testing.B) {
	var later []func()
	atEachSize(b, []string{embedded, postgres}, func(s *site) {
		size := 20_000 * s.scale
		sections := "numbers: {default_country: CN}\nchannels: [" + s.channel("main", "prices: [{price: 0.03}]") + "]\n" +
			"tenants: [{name: shop, api_key: " + apiKey + ", sender: 10690001, prepaid: true, prices: [{price: 0.05}]}]"
		s.configure(sections, "")
		s.start()
		s.call("POST /admin/tenants/shop/top-ups", `{"amount": "100000", "reference": "opening"}`)
		timeFiles(s, size/2)
		sent := time.Now()
		timeReading(s, size)
		s.timeConsole(size)
		s.timePortal(size)
		timeRefusals(s, size/10)
		timeErasure(s, size)
		if s.store == embedded {
			timeCopies(s, size)
		}
		// A text is dropped only once it is a minute old, which the other sites' turns use up.
		later = append(later, func() {
			time.Sleep(time.Until(sent.Add(time.Minute + 2*time.Second)))
			s.configure(sections, "text_retention: 1s")
			timeTextRetention(s, size)
		})
	})
	for _, run := range later {
		run()
	}
}

// timeFiles sends so many rows by an upload and as many by the command, each until all their receipts are stored.
func timeFiles(s *site, rows int) {
	preview := func(format, file string, rows int) (path string) {
		s.time("upload-"+format+"/tenant", rows, func() {
			path = "/v1/uploads/" + gjson.Get(s.call("POST /v1/uploads?name=list."+format, file), "id").Str
			s.check(s.call("GET "+path+"/table", ""), "columns.#", 3)
		})
		s.time("upload-preview-"+format+"/tenant", rows, func() {
			s.call("POST "+path+"/preview", `{"campaign": "uploaded", "text": "`+greeting+`"}`)
			s.awaitValue("GET "+path, "preview.messages", rows)
		})
		return path
	}
	awaitEnd := func(campaign string) {
		s.awaitValue("GET /v1/campaigns/"+campaign, "[totals.accepted,totals.pending]", fmt.Sprintf("[%d,0]", rows))
	}
	workbook := s.xlsx(s.recipients(0, rows/2))
	preview("xlsx", workbook, rows/2)
	s.time("send-file-dry-run-xlsx/command", rows/2, func() {
		s.check(s.command("send --json --dry-run --file "+s.write("list.xlsx", workbook), "--text", greeting), "messages", rows/2)
	})
	path := preview("csv", s.csv(s.recipients(0, rows)), rows)
	s.time("upload-send/tenant", rows, func() {
		s.call("POST "+path+"/send", "")
		awaitEnd("uploaded")
	})
	file := s.write("list.csv", s.csv(s.recipients(rows, rows)))
	s.time("send-file/command", rows, func() {
		s.command("send --yes --campaign typed --file "+file, "--text", greeting)
		awaitEnd("typed")
	})
	s.time("send-file-again/command", rows, func() { s.command("send --yes --campaign typed --file "+file, "--text", greeting) })
	awaitEnd("typed")
}

func timeReading(s *site, size int) {
	s.timeAll(size,
		step{"usage/admin", "GET /admin/usage?format=csv", "", "~main", 1},
		step{"usage/tenant", "GET /v1/usage", "", "items.0.accepted", size},
		step{"campaigns/command", "campaign list", "", "~finished", 2},
		step{"report/admin", "GET /admin/reports/delivery?by=channel,network,province", "", "total.attempts", size},
		step{"report/tenant", "GET /v1/reports/delivery?by=campaign&step=hour", "", "total.attempts", size},
		step{"report-changes/admin", "GET /admin/reports/changes", "", "settled", size},
		step{"search-phone/admin", "GET /admin/messages?phone=" + phone(7), "", "items.#", 1},
		step{"search-phone/tenant", "GET /v1/messages?phone=" + phone(8), "", "items.#", 1},
		step{"search-slice/admin", "GET /admin/messages?network=460-01&outcome=failed", "", "items.#", 100},
		step{"search-nothing/tenant", "GET /v1/messages?status=expired&format=csv", "", "lines", 1},
		step{"search-csv/admin", "GET /admin/messages?format=csv", "", "lines", size + 1},
		step{"search-csv/tenant", "GET /v1/messages?format=csv", "", "lines", size + 1},
	)
	var statement string
	s.time("supplier-statement/admin", size, func() { statement = s.call("GET /admin/statement", "") })
	s.check(statement, "lines", size+1)
	// The supplier's copy has its rows in another order, and lacks ten.
	header, rest, _ := strings.Cut(statement, "\n")
	rows := strings.SplitAfter(rest, "\n")[10:]
	s.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	statement = header + "\n" + strings.Join(rows, "")
	s.timeAll(size,
		step{"reconcile/admin", "POST /admin/channels/main/reconcile?format=csv", statement, "~only_ours", 10},
		step{"reconcile/command", "reconcile --json --channel main " + s.write("statement.csv", statement), "", "differences.#", 10},
	)
}

// timeRefusals has one message accepted in each request, which would otherwise fail.
func timeRefusals(s *site, size int) {
	const first = 50_000_000
	s.call("POST /admin/lists/blocked/add", s.csv(s.recipients(first, size)))
	s.call("POST /admin/lists/blocked/remove", joined(size/1000, "\n", func(i int) string { return phone(first + i*1000) }))
	s.time("refuse/tenant", size, func() {
		require.Equal(s, size/1000, s.send(size, func(i int) string {
			return fmt.Sprintf(`{"to": %q, "class": "otp", "text": "Code %d"}`, s.typedPhone(first+i), i)
		}))
	})
	search := "/messages?phone=" + phone(first+size-1)
	s.time("refusals-stored/tenant", size, func() {
		s.await("the last refusal, or a gap", func() bool {
			found := gjson.Get(s.call("GET /v1"+search, ""), "refusals")
			return found.Get("items.0").Exists() || found.Get("gaps.0").Exists()
		})
	})
	s.timeAll(size,
		step{"search-refused/admin", "GET /admin" + search, "", "refusals.items.0.code", "blocked"},
		step{"search-refused/tenant", "GET /v1" + search, "", "refusals.items.0.code", "blocked"},
	)
}

func timeErasure(s *site, size int) {
	address := func(i int) string { return fmt.Sprintf(`{"address": %q}`, s.typedPhone(i)) }
	s.timeAll(size,
		step{"export-address/admin", "POST /admin/export", address(11), "messages.#", 1},
		step{"export-address/tenant", "POST /v1/export", address(12), "messages.#", 1},
		step{"erase/admin", "POST /admin/erase", address(11), "messages", 1},
		step{"erase/tenant", "POST /v1/erase", address(size - 12), "messages", 1},
	)
	erasure := gjson.Get(s.call("POST /admin/erase", address(13)), "id").Str
	s.time("purge/admin", size, func() { s.call("POST /admin/purge", "") })
	s.check(s.call("GET /admin/erasures/"+erasure, ""), "state", "purged")
}

func timeCopies(s *site, size int) {
	messages := size + size/10/1000
	s.timeAll(size,
		step{"backup/command", "store backup backup", "", "~was copied", 1},
		step{"verify/command", "store verify --json backup", "", "messages", messages},
		step{"repair/command", "store repair --json backup repaired", "", "messages", messages},
	)
	target := s.write("copy.yaml", fmt.Sprintf("node: {data_dir: repaired}\nstore: {postgres: %q}", server.Database(s)))
	s.time("copy-to-postgres/command", size, func() {
		require.Greater(s, gjson.Get(s.command("store copy --json --config "+target), "items").Int(), int64(size))
	})
}

// timeTextRetention reads the store, since the interfaces hide an old text before it has been dropped.
func timeTextRetention(s *site, size int) {
	s.time("start-and-drop-texts/node", size, func() {
		s.start()
		last, err := protocol.ParseID(gjson.Get(s.call("GET /v1/messages?campaign=typed&limit=1", ""), "items.0.id").Str)
		require.NoError(s, err)
		s.await("the last text to go", func() bool {
			records, err := s.node.Store.Records(s.Context(), []protocol.ID{last})
			require.NoError(s, err)
			return records[0].Message.Ephemeral
		})
	})
	s.time("purge-texts/admin", size, func() { s.call("POST /admin/purge", "") })
	s.stop()
}
