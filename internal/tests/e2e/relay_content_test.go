package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Turkish "Kaş", by the single shift and by the locking one.
const singleShifted, lockingShifted = "\x03\x24\x01\x01Ka\x1b\x73", "\x03\x25\x01\x01Ka\x1d"

func TestNationalTablesAreRead(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		for content, want := range map[string]string{
			singleShifted:              "\x00K\x00a\x01\x5f",
			lockingShifted:             "\x00K\x00a\x01\x5f",
			"\x03\x24\x01\x02\x1b\x61": "\x00\xe1", // Spanish á
			"\x03\x25\x01\x03\x7b":     "\x00\xe3", // Portuguese ã
			"\x03\x25\x01\x06\x15":     "\x09\x15", // Hindi क
			"\x03\x25\x01\x0b\x15":     "\x0b\x95", // Tamil க
		} {
			change := pdu{"esm_class": "\x40", "content": content}
			for _, got := range []pdu{only(t, r.submits(smppSubmit.with(change))), only(t, r.delivers(smppReply.with(change)))} {
				assert.Equal(t, []string{"", "\x08", want}, []string{got["esm_class"], got["coding"], got["content"]})
			}
		}
	})
}

func TestAChannelMayWriteNationalTables(t *testing.T) {
	story(t, setup{channel: "options: {national_languages: [turkish]}"}, func(t *testing.T, w *world) {
		r := w.relay()
		got := only(t, r.submits(smppSubmit.with(pdu{"esm_class": "\x40", "content": lockingShifted})))
		assert.Equal(t, []string{"\x40", "", singleShifted}, []string{got["esm_class"], got["coding"], got["content"]})

		w.becomes(w.send(strings.Repeat("ş", 155)), "delivered")
		assert.Equal(t, "\x03\x25\x01\x01"+strings.Repeat("\x1d", 155), only(t, w.wire.take("smpp", submitLayouts["smpp"]))["content"])
		w.becomes(w.send("şж"), "delivered")
		assert.Equal(t, "\x08", only(t, w.wire.take("smpp", submitLayouts["smpp"]))["coding"])
	})
}

func TestAChannelMayWriteItsDefaultAlphabetInUTF8(t *testing.T) {
	story(t, setup{channel: "options: {alphabet: utf8, messaging_mode: store-and-forward}"}, func(t *testing.T, w *world) {
		r := w.relay()
		got := only(t, r.submits(smppSubmit.with(pdu{"content": "5\x1b\x65 \x00"})))
		assert.Equal(t, []string{"\x03", "", "5€ @"}, []string{got["esm_class"], got["coding"], got["content"]})
		assert.Equal(t, "5\x1b\x65 \x00", only(t, r.delivers(smppReply.with(pdu{"content": "5€ @"})))["content"])
	})
}

func TestASIMMessageLeavesAsItWasCut(t *testing.T) {
	t.Parallel()
	first, second := strings.Repeat("\xa1", 132), strings.Repeat("\xb2", 134)
	sim := smppSubmit.with(pdu{"esm_class": "\x40", "pid": "\x7f", "coding": "\xf6"})
	for name, s := range map[string]setup{
		"udh": {}, "sar": {channel: "options: {long_messages: sar}"}, "payload": {channel: "options: {long_messages: payload}"},
		"cmpp": {out: "cmpp3"}, "sgip": {out: "sgip"}, "smgp": {out: "smgp"},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, s, func(t *testing.T, w *world) {
				got := w.relay().submits(
					sim.with(pdu{"content": "\x05\x00\x03\x09\x02\x02" + second}), sim.with(pdu{"content": "\x07\x00\x03\x09\x02\x01\x70\x00" + first}))
				require.Len(t, got, 2)
				ref := got[0]["content"][3:4]
				assert.Equal(t, "\x07\x00\x03"+ref+"\x02\x01\x70\x00"+first, got[0]["content"])
				assert.Equal(t, "\x05\x00\x03"+ref+"\x02\x02"+second, got[1]["content"])
				assert.Equal(t, "\xf6", got[1]["coding"])
			})
		})
	}
}
