package rewriting

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestAPoolSharesPhonesEvenlyAndMovesOnlyThoseThatItMust(t *testing.T) {
	pool := []string{"+447700900001", "+447700900002", "+447700900003", "+447700900004"}
	reversed := slices.Clone(pool)
	slices.Reverse(reversed)
	counts := map[string]int{}
	for i := range 4000 {
		phone := fmt.Sprintf("+86139%08d", i)
		sender := choose(pool, phone)
		counts[sender]++
		assert.Equal(t, sender, choose(reversed, phone))
		assert.Contains(t, []string{sender, "Acme"}, choose(append(pool[:4:4], "Acme"), phone))
		if sender != pool[0] {
			assert.Equal(t, sender, choose(pool[1:], phone))
		}
	}
	for _, sender := range pool {
		assert.InDelta(t, 1000, counts[sender], 100)
	}
}

// Another release must give each phone the sender that it has now.
func TestAPoolsChoiceNeverChanges(t *testing.T) {
	var chosen string
	for i := range 20 {
		chosen += choose([]string{"1", "2", "3"}, fmt.Sprintf("+4477009001%02d", i))
	}
	assert.Equal(t, "12313211113323111331", chosen)
}

func TestEachRuleSeesWhatTheEarlierOnesLeft(t *testing.T) {
	var trace []Change
	m := Message{From: "Acme", Phone: "+5215512345678", Trace: &trace}
	m.Apply(model.Rewrites{
		{Prefix: &model.PrefixChange{From: []string{"+5", "+521"}, To: "+52"}},
		{Match: model.RewriteMatch{Prefix: []string{"521"}}, Sender: []string{"Old"}},
		{Name: "mx", Match: model.RewriteMatch{Country: []string{"MX"}, SenderKind: []model.SenderKind{model.NameSender}}, Sender: []string{"777"}},
		{Match: model.RewriteMatch{Sender: []string{"Acme"}}, Transliterate: true},
		{TLVs: []model.AddedTLV{{Tag: 0x1400, Text: "a"}}},
		{Match: model.RewriteMatch{Sender: []string{"+77"}}, TLVs: []model.AddedTLV{{Tag: 0x1400, Hex: "\x01\xff"}}},
	}, OfRoute, "r")
	assert.Equal(t, []Change{
		{OfRoute, "r", 1, "", To, "+5215512345678", "+525512345678"},
		{OfRoute, "r", 3, "mx", From, "Acme", "777"},
		{OfRoute, "r", 5, "", TLV, "", `0x1400="a"`},
		{OfRoute, "r", 6, "", TLV, "", "0x1400=01ff"},
	}, trace)
	assert.Equal(t, []model.AddedTLV{{Tag: 0x1400, Hex: "\x01\xff"}}, m.TLVs)
}

func TestTransliterationKeepsWhatGSMHas(t *testing.T) {
	for body, want := range map[string]string{
		"It’s “on” – 5 €…":               `It's "on" - 5 €...`,
		"Tu número está aquí, señor":     "Tu numero esta aqui, señor",
		"Łódź, Straße, İstanbul":         "Lodz, Straße, Istanbul",
		"cafe\u0301\u00a0à\u200b 9\t`h`": "café à 9 'h'",
		"“https://example.com/a”":        `"https://example.com/a"`,
		"Acme™ • ＯＫ":                     "Acme(tm) * OK",
	} {
		got, ok := Transliterate(text.Content{Body: body, Wide: true}, text.Standard)
		assert.True(t, ok, body)
		assert.Equal(t, text.Content{Body: want}, got)
	}
}

func TestATextThatWouldNotSurviveTransliterationIsLeftWhole(t *testing.T) {
	for _, body := range []string{
		"It’s 你好", "It’s Привет", "It’s 👍", "It’s ₹500", "It’s 10²", "It’s 1½", "【Acme】It’s", "It’s Azərbaycan",
		"See https://example.com/ação", "joão@example.com", strings.Repeat("…", 70), "Plain already",
	} {
		got, ok := Transliterate(text.Content{Body: body}, text.Standard)
		assert.False(t, ok, body)
		assert.Equal(t, body, got.Body)
	}
	_, ok := Transliterate(text.Content{Body: "’", Binary: true}, text.Standard)
	assert.False(t, ok)
	signing := text.Standard
	signing.Reserve = 4
	_, ok = Transliterate(text.Content{Body: "It’s"}, signing)
	assert.False(t, ok, "the carrier's signature makes it wide anyway")
}
