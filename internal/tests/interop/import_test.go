package interop

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	taken       = "202"
	notRoutable = "403 text/html Not routable"
	onAList     = "400 text/html Number(s) has/have been denied"
)

// sends is a request of a user. HOOK stands for the site's own.
func sends(user, query string, want ...string) step {
	return step{want: want, do: func(t *testing.T, s *site) string {
		return request{query: "username=" + user + "&password=secret12&" + strings.ReplaceAll(query, "HOOK", s.Hook) + "&text=hi"}.send(t, s.API)
	}}
}

// reports is a receipt for a carrier's latest submit.
func reports(carrier string, receipt testkit.Receipt, want ...string) step {
	return step{want: want, do: func(t *testing.T, s *site) string {
		submits := s.carriers[carrier].Submits()
		require.NoError(t, s.carriers[carrier].SendReceipt(submits[len(submits)-1], receipt))
		return ""
	}}
}

func receives(carrier string, reply protocol.Message, want ...string) step {
	return step{want: want, do: func(t *testing.T, s *site) string {
		require.NoError(t, s.carriers[carrier].SendReplyParts("", reply))
		return ""
	}}
}

func phoneWrites(from, to, body string) protocol.Message {
	return protocol.Message{From: []byte(from), To: []protocol.Address{[]byte(to)}, Segment: text.Segment{Coding: text.GSM, Body: []byte(body)}}
}

func TestImportOfOneSupplier(t *testing.T) {
	const to = "to=447700900123"
	compare(t, "single", 2,
		sends("shop", to+"&text=caf%C3%A9@&dlr-mask=13", taken, `A 13013(0/1)>+447700900123(0/0) part 0 "caf\xe9@"`, "GET /dlr/8?P=13013&i=main&n=shop&p=447700900123"),
		reports("A", testkit.Receipt{ID: "161", Word: "DELIVRD"}, "GET /dlr/1?"),
		sends("shop", to+"&from=%2B447700900999&rpi=1&priority=3", taken, "A +447700900999(1/1)>"),
		sends("shop", to+"&from=447700900999&smsc=anything", taken, "A 447700900999(0/1)>"),
		sends("shop", to+"&from=Shop&text="+strings.Repeat("x", 200), taken, "part 1", "part 2"),
		sends("bank", to+"&from=Other", taken, "A Bank(5/0)>"),
		sends("far", to, "403 text/html Authorization failed"),
		sends("shop", "to=61234", taken, ">+61234"),
	)
}

func TestImportOfPrefixes(t *testing.T) {
	compare(t, "prefixes", 3,
		sends("shop", "to=07700900123", taken, "A Shop(5/0)>07700900123(2/1)"),
		sends("shop", "to=00447700900123", taken, "A Shop(5/0)>07700900123(2/1)"),
		sends("shop", "to=447700900123", taken, "A Shop(5/0)>07700900123(2/1)"),
		sends("shop", "to=%2B33612345678&from=12345", taken, "B 12345(2/1)>33612345678(2/1)"),
		sends("shop", "to=004915112345678", taken, "B Shop(5/0)>4915112345678(2/1)"),
		sends("shop", "to=0012025550143&smsc=home", taken, "C Shop(5/0)>+12025550143"),
		sends("shop", "to=%2B79161234567", notRoutable),
		sends("shop", "to=%2B8613800138000", taken, "C Shop(5/0)>+8613800138000"),
	)
}

func TestImportOfChosenLinks(t *testing.T) {
	const home, abroad = "to=447700900123", "to=33612345678"
	compare(t, "labels", 4,
		sends("shop", home, taken, "B 13013(2/1)>447700900123(2/1)"),
		sends("shop", home+"&smsc=gold&dlr-mask=8&dlr-url=HOOK/%3Fi%3D%25i", taken, "A ", "GET /?i=gold"),
		sends("shop", home+"&smsc=premium", taken, "A "),
		sends("shop", home+"&smsc=local", taken, "C "),
		sends("shop", home+"&smsc=unknown", taken, "B "),
		sends("bank", home, taken, "A "),
		sends("bank", home+"&smsc=bulk", taken, "B "),
		sends("town", abroad, notRoutable),
		sends("town", home+"&smsc=gold", taken, "C "),
	)
}

func TestImportOfTLVs(t *testing.T) {
	metaData := "&meta-data=" + url.QueryEscape("?smpp?entity=1101+a%26b&template=1107&network=258")
	plain := phoneWrites("+919876543210", "56767", "hello")
	tagged := plain
	tagged.Service, tagged.Extras = []byte("WAP"), protocol.ExtrasOf(protocol.TLV{Tag: 0x1402, Value: "\x01\x02"}, protocol.TLV{Tag: 0x1500, Value: "x"})
	compare(t, "tlvs", 2,
		sends("shop", "to=919876543210"+metaData, taken, `[1400="1101 a&b" 1401="1107\x00" 1402="\x01\x02"]`),
		sends("shop", "to=447700900123&from=B%C3%96RSE&text=%C3%A9"+metaData, taken, `"é" [1400="1101 a&b" 1402="\x01\x02" 1403="fixed"]`),
		sends("shop", "to=919876543210&dlr-mask=11&dlr-url=HOOK/%3FD%3D%25D", taken, "A ", "GET"),
		reports("A", testkit.Receipt{Word: "UNDELIV", Error: "011"}, "dlr_err"),
		receives("A", tagged, "network=258"),
		receives("A", plain, "GET /mo"),
	)
}

func TestImportOfServices(t *testing.T) {
	const phone, code = "+447700900123", "12345"
	compare(t, "services", 2,
		receives("A", phoneWrites(phone, code, "Help"), `A Helpdesk(5/0)>+447700900123(0/0) part 0 "Try WEATHER and a town"`),
		receives("B", phoneWrites(phone, code, " INFORM"), "B Helpdesk"),
		receives("A", phoneWrites(phone, code, "help me"), `"Send HELP"`),
		receives("B", phoneWrites(phone, code, "weather Paris"), `"(Sunny)"`, "GET /weather/Paris?P=12345&i=second&k=weather&n=forecast"),
		receives("A", phoneWrites(phone, code, "weather"), `"Send HELP"`),
		receives("B", phoneWrites(phone, code, "vote for Ann"), "GET /vote?r=for+Ann"),
		receives("A", phoneWrites(phone, code, "vote for Ann"), `"Send HELP"`),
		receives("B", phoneWrites("+33612345678", code, "vote 1"), `"Send HELP"`),
		receives("B", phoneWrites(phone, "999", "vote 1"), `"Send HELP"`),
		receives("A", phoneWrites(phone, code, "1234 go"), `"Thank you"`, `POST /code? "1234 go"`),
		receives("A", phoneWrites(phone, code, "quiet"), "<Empty reply", "GET /empty"),
	)
}

func TestImportOfLists(t *testing.T) {
	compare(t, "lists", 1,
		sends("shop", "to=447700900666", onAList),
		sends("shop", "to=%2B447700900667+449012345678+447700900668", taken, ">447700900668"),
		sends("tester", "to=447700900002", onAList),
		sends("tester", "to=447700900666", onAList),
		sends("tester", "to=447700900001", taken, ">447700900001"),
		sends("town", "to=353851234567", taken, ">353851234567"),
		sends("town", "to=33612345678", onAList),
		sends("world", "to=447700900001", taken, ">447700900001"), // Kannel ignores a user's denied-prefix.
	)
}
