package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"
	"strings"
	"time"
)

const (
	mixedTenants, mixedChannels = 200, 20
	// One tenant in httpEvery sends over HTTP and takes webhooks. The others bind.
	httpEvery = 5

	longPercent, chinesePercent, mixedUnreportedPercent = 15, 40, 3

	answerDelay                         = 30 * time.Millisecond
	medianReceiptDelay, maxReceiptDelay = 4 * time.Second, 5 * time.Minute
)

// textKind indexes mixedTexts.
type textKind int

const (
	longText textKind = 1 << iota
	inChinese
)

// A long text has three parts.
var mixedTexts = [...]string{
	0: defaultText, longText: strings.Repeat(defaultText, 6),
	inChinese: chineseText, longText | inChinese: strings.Repeat(chineseText, 6),
}

// mix says who sends each message of the mixed row, and with what text.
type mix struct {
	*audit
	tenants []*mixedTenant
}

type mixedTenant struct {
	name, login, apiKey string
	sender              []byte
	overHTTP            bool
	// share is its fraction of the messages, and shareThrough that of all tenants up to and including it.
	share, shareThrough float64
	// queue has the messages that it is to send next.
	queue chan int64
}

// newMix sizes the tenants by Zipf's law: the nth sends 1/n as much as the first.
func newMix(a *audit) *mix {
	m := &mix{audit: a}
	var total, through float64
	for rank := range mixedTenants {
		total += 1 / float64(rank+1)
	}
	for rank := 1; rank <= mixedTenants; rank++ {
		share := 1 / float64(rank) / total
		through += share
		m.tenants = append(m.tenants, &mixedTenant{
			name: fmt.Sprint("t", rank), login: fmt.Sprintf("8%05d", rank), apiKey: fmt.Sprintf("%s-%03d", apiKey, rank),
			sender: fmt.Appendf(nil, "1068%04d", rank), overHTTP: rank%httpEvery == 0,
			share: share, shareThrough: through, queue: make(chan int64, window),
		})
	}
	return m
}

func (m *mix) tenantOf(message int64) *mixedTenant {
	at := float64(m.draw(message, traitTenant)) / math.MaxUint64
	return m.tenants[sort.Search(len(m.tenants)-1, func(i int) bool { return m.tenants[i].shareThrough > at })]
}

func (m *mix) textOf(message int64) (kind textKind) {
	if m.has(message, traitLong, longPercent) {
		kind |= longText
	}
	if m.has(message, traitChinese, chinesePercent) {
		kind |= inChinese
	}
	return kind
}

func (k textKind) parts() int64 {
	if k&longText != 0 {
		return 3
	}
	return 1
}

// connections gives a larger tenant more. An HTTP connection carries one message at a time.
func (t *mixedTenant) connections() int {
	if t.overHTTP {
		return 1 + int(t.share*2000)
	}
	return 1 + int(t.share*20)
}

// receiptDelay is log-normal: one in ten takes over 14 s, and one in a hundred over 40 s.
func receiptDelay() time.Duration {
	return min(time.Duration(float64(medianReceiptDelay)*math.Exp(rand.NormFloat64())), maxReceiptDelay)
}

// setup gives every tenant and channel a price, and deals 100 prefixes out to the channels.
func (m *mix) setup(webhookAddress string) setup {
	const prefixes, price = 100, "prices: [{price: 0.03}]"
	config := setup{Connections: 1, Window: 2 * window, otherLogins: channelNames(mixedChannels)}
	for _, t := range m.tenants {
		access := fmt.Sprintf("login: %q, password: %s", t.login, password)
		if t.overHTTP {
			access = "api_key: " + t.apiKey + ", " + webhookKeys(webhookAddress)
		}
		config.TenantKeys += fmt.Sprintf("\n  - {name: %s, sender: %q, prices: [{price: 0.05}], %s}", t.name, t.sender, access)
	}
	config.ending = func(r *rig) string {
		yaml := "    " + price + "\n" + r.otherChannels(price) + "routes:\n"
		for i, name := range append([]string{"out"}, r.otherLogins...) {
			var own []string
			for prefix := i; prefix < prefixes; prefix += mixedChannels {
				own = append(own, fmt.Sprintf("86138%02d", prefix))
			}
			yaml += fmt.Sprintf("  - {name: %s, channels: [%[1]s], match: {prefix: [%s]}}\n", name, strings.Join(own, ","))
		}
		return yaml
	}
	return config
}
