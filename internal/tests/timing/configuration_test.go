package timing

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/testkit"
)

// BenchmarkImport has as many users as the size says, and a link for each ten.
func BenchmarkImport(b *testing.B) {
	atEachSize(b, []string{embedded}, func(s *site) {
		users := 300 * s.scale
		kannel := "group = core\nadmin-port = 13000\nadmin-password = secret\nsmsbox-port = 13001\n\ngroup = smsbox\nbearerbox-host = 127.0.0.1\nsendsms-port = 13013\n\n" +
			joined(users/10, "\n", func(i int) string {
				return fmt.Sprintf("# Link %d\ngroup = smsc\nsmsc = smpp\nsmsc-id = link%[1]d\nhost = 127.0.0.1\nport = %d\ntransceiver-mode = true\nsmsc-username = %q\n"+
					"smsc-password = secret\nsystem-type = \"\"\nallowed-prefix = \"44%d;33%d\"\n", i, 20000+i, word(i), 1000+i, 1000+s.random.IntN(9000))
			}) + "\n" +
			joined(users, "\n", func(i int) string {
				return fmt.Sprintf("group = sendsms-user\nusername=%s\npassword = \"pw%06d\"\n%s\n\ngroup = sms-service\nkeyword = %[1]s\nget-url = \"http://127.0.0.1:9000/%[1]s?from=%%p\"\n",
					word(i), i, s.pick("max-messages = 3", "concatenation = true", fmt.Sprint("forced-smsc = link", i/10), "faked-sender = S"+word(i)))
			})
		jasmin := "group -a\ngid retail\nok\n" + joined(users/10, "", func(i int) string {
			return fmt.Sprintf("smppccm -a\ncid link%d\nhost 127.0.0.1\nport %d\nusername %s\npassword secret\nok\nsmppccm -1 link%[1]d\nfilter -a\ntype DestinationAddrFilter\nfid to%[1]d\n"+
				"destination_addr ^44%[2]d\nok\nmtrouter -a\ntype StaticMTRoute\norder %[2]d\nfilters to%[1]d\nconnector smppc(link%[1]d)\nrate 0.0%[4]d\nok\n", i, 20000+i, word(i), 1+s.random.IntN(99))
		}) + joined(users, "", func(i int) string {
			return fmt.Sprintf("user -a\nuid %s\ngid retail\nusername %[1]s\npassword pw%06d\n%s\nok\n", word(i), i,
				s.pick("mt_messaging_cred quota balance 25.5", "smpps_cred quota max_bindings 2", "mt_messaging_cred quota http_throughput 5"))
		})
		s.timeAll(users,
			step{"import-kannel/command", "import kannel --offline --country GB " + s.write("kannel.conf", kannel), "", "~ pw0", users},
			step{"import-jasmin/command", "import jasmin " + s.write("site.jcli", jasmin), "", "~ pw0", users},
		)
	})
}

// BenchmarkChannels has as many channels as the size says, each with one connection, and one route over them all.
func BenchmarkChannels(b *testing.B) {
	atEachSize(b, []string{embedded}, func(s *site) {
		size := 20 * s.scale
		s.configure("channels: ["+joined(size, ", ", func(i int) string { return s.channel(word(i), "") })+"]\n"+
			"routes: [{name: all, channels: ["+joined(size, ", ", word)+"]}]", "")
		s.time("start-and-connect/node", size, func() {
			s.start()
			s.carrier.ExpectConnections(s, size)
		})
		s.timeConsole(size)
	})
}

// BenchmarkConfiguration has as many tenants, routes, rewrite rules and keywords as the size says.
// The messages and the replies are 5,000 at both sizes.
func BenchmarkConfiguration(b *testing.B) {
	const messages = 5000
	atEachSize(b, []string{embedded}, func(s *site) {
		size := 300 * s.scale
		list := func(item func(i int) string) string { return "\n  - " + joined(size, "\n  - ", item) + "\n" }
		sections := "numbers: {default_country: CN}\ntenants:" + list(func(i int) string {
			return fmt.Sprintf("{name: %s, api_key: key-of-the-tenant-%[1]s, sender: %s, rate: %d}", word(i), s.pick(fmt.Sprint(10680000+i), "S"+word(i)), 1+s.random.IntN(500))
		}) + "  - {name: shop, sender: 10690001, api_key: " + apiKey + "}\nchannels:\n  - " +
			s.channel("main", "rewrite: ["+joined(size, ", ", func(i int) string {
				return fmt.Sprintf("{match: {prefix: [86%s]}, sender: [%d, %d], transliterate: true}", phone(i)[:8], 10670000+i, 10660000+i)
			})+"]") + "\nroutes:" + list(func(i int) string {
			return fmt.Sprintf("{name: route%d, match: {prefix: [86%s]%s}, channels: [main]}", i, phone(i)[:10], s.pick("", ", class: marketing", ", tenant: "+word(i)))
		}) + "  - {name: rest, channels: [main]}\nkeywords:" + list(func(i int) string {
			return fmt.Sprintf("{tenant: %s, numbers: [12345], words: [%[1]s], answer: {text: Thank you}}", word(i))
		})
		s.configure(sections, "")
		to := "+86" + phone(size+1)
		s.timeAll(size,
			step{"check/command", "check --json", "", "valid", true},
			step{"route-from-file/command", "route --config " + configFile + " --tenant shop --to " + to, "", "~rest", 1},
		)
		s.time("start/node", size, s.start)
		s.carrier.ExpectConnections(s, 1)
		s.configure(strings.Replace(sections, "10690001", "10690002", 1), "")
		s.time("reload/node", size, func() {
			cfg, err := config.Load(filepath.Join(s.dir, configFile))
			require.NoError(s, err)
			require.NoError(s, s.node.Apply(cfg))
		})
		require.Equal(s, "10690002", s.node.Config().TenantNamed("shop").Sender)
		s.timeAll(size,
			step{"route/admin", "GET /admin/route?tenant=shop&to=" + to[3:], "", "outcome", "leaves"},
			step{"route/command", "route --tenant shop --to " + to, "", "~rest", 1},
			step{"live-routes/admin", "GET /admin/routes", "", "items.#", size + 1},
			step{"file-settings-list/admin", "GET /admin/settings/tenants", "", "total", size + 1},
			step{"put-beside-file/admin", "PUT /admin/tenants/stored", `{"sender": "10690009"}`, "version", 1},
			step{"file-export/admin", "GET /admin/config", "", "~Thank you", size},
		)
		s.timeConsole(size)
		s.time("send-through-rules/tenant", size, func() {
			require.Equal(s, messages, s.send(messages, func(i int) string { return fmt.Sprintf(`{"to": %q, "text": "It’s order %d"}`, s.typedPhone(i), i) }))
			s.await("the receipts", func() bool { return s.carrier.Counts().Receipts == messages })
		})
		s.time("keyword-answers/carrier", size, func() {
			for i := range messages {
				text := fmt.Sprintf(s.pick("%s", " %s, please", "“%s!”"), strings.ToUpper(word(s.random.IntN(size))))
				require.NoError(s, s.carrier.SendReply(testkit.Reply{From: "86" + phone(i), To: "12345", Text: text}))
			}
			s.await("the answers", func() bool { return s.carrier.Counts().Accepted == 2*messages })
		})
	})
}
