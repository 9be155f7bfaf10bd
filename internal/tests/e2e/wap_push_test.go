package e2e

import (
	"encoding/binary"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (w *world) postFields(fields string) (status int, body string) {
	answer := w.API(shop.key, http.MethodPost, "/v1/messages", `{"to": "+8613800138000", `+fields+`}`)
	return answer.Status, string(answer.Body)
}

// submitFrames returns the submit_sm PDUs that the carrier reads for some requests.
func submitFrames(t *testing.T, requests ...string) (frames [][]byte) {
	inWorld(t, setup{}, func(t *testing.T, w *world) {
		for _, fields := range requests {
			status, body := w.postFields(fields)
			require.Equal(t, http.StatusAccepted, status, body)
			testkit.Advance(time.Second)
		}
		synctest.Wait()
		for rest := []byte(w.wire.String()); len(rest) > 0; rest = rest[binary.BigEndian.Uint32(rest):] {
			if frame := rest[:binary.BigEndian.Uint32(rest)]; binary.BigEndian.Uint32(frame[4:]) == 4 {
				frames = append(frames, frame)
			}
		}
	})
	return frames
}

func TestWiresharkReadsAWAPPush(t *testing.T) {
	t.Parallel()
	frames := submitFrames(t,
		`"wap_push": {"url": "https://example.com/a?b=c", "title": "优惠 <b>", "action": "signal-high", "id": "n1", "expires_at": "2027-03-10T08:00:00+08:00"}`,
		`"wap_push": {"url": "http://example.com/", "action": "execute-low"}`)
	read := protocoltest.Tshark(t, "smpp", frames, "gsm_sms.destination_port", "wsp.header.content_type", "wbxml.public_id.known", "wbxml.known_attrstart", "wbxml.str_i", "wbxml.opaque_data")
	assert.Equal(t, [][]string{
		{"2948", "application/vnd.wap.sic", "0x00000005", "action='signal-high',href='https://',si-id=,si-expires=", "example.com/a?b=c,n1,优惠 <b>", "c30420270310"},
		{"2948", "application/vnd.wap.slc", "0x00000006", "action='execute-low',href='http://'", "example.com/", ""},
	}, read)
}

func TestWiresharkReadsAnMMSNotification(t *testing.T) {
	t.Parallel()
	long := "http://m.example/" + strings.Repeat("2", 120)
	frames := submitFrames(t,
		`"from": "10690001", "mms_notification": {"url": "http://m.example/1", "size": 70000, "subject": "Photo", "class": "advertisement", "expires_in": 3600, "transaction_id": "t1"}`,
		`"mms_notification": {"url": "`+long+`", "size": 1, "subject": "照片照片照片照片照片照"}`)
	read := protocoltest.Tshark(t, "smpp", frames, "mmse.message_type", "mmse.transaction_id", "mmse.from", "mmse.subject", "mmse.message_class.id",
		"mmse.message_size", "mmse.expiry.rel", "mmse.content_location")
	require.Len(t, read, 3)
	assert.Equal(t, []string{"0x82", "t1", "10690001/TYPE=PLMN", "Photo", "0x81", "70000", "3600.000000000", "http://m.example/1"}, read[0])
	// Wireshark joins the second's two parts. It does not decode a subject's character set, which is UTF-8 (0xEA).
	assert.Equal(t, []string{"0x80", "1", "259200.000000000", long}, read[2][4:])
	assert.Contains(t, string(frames[1]), "\x96\x1f\x24\xea\x7f照片照片照片照片照片照\x00")
}

func TestAPushThatCannotBeSentIsRefusedByItsField(t *testing.T) {
	story(t, setup{shop: "forbidden_words: [casino]"}, func(t *testing.T, w *world) {
		for fields, want := range map[string]string{
			`"wap_push": {"url": "example.com"}`:                                        `"field":"wap_push.url"`,
			`"wap_push": {"url": "http://example.com/a b"}`:                             `"field":"wap_push.url"`,
			`"wap_push": {"url": "http://example.com", "title": "a\u0000b"}`:            `"field":"wap_push.title"`,
			`"wap_push": {"url": "http://example.com", "action": "ring"}`:               `"field":"wap_push.action"`,
			`"wap_push": {"url": "http://example.com", "action": "cache", "title":"a"}`: `"field":"wap_push.action"`,
			`"wap_push": {"url": "http://example.com"}, "text": "a"`:                    `only one of`,
			`"wap_push": {"url": "http://example.com", "title": "Our CASINO"}`:          `forbidden_word`,
			`"mms_notification": {"url": "http://example.com"}`:                         `"field":"mms_notification.size"`,
			`"text": "a", "tlvs": [{"tag": "nobody", "text": "a"}]`:                     `bad_tlv`,
			`"text": "a", "tlvs": [{"tag": 5120, "hex": "0"}]`:                          `bad_tlv`,
		} {
			status, body := w.postFields(fields)
			assert.Equal(t, 4, status/100, fields)
			assert.Contains(t, body, want, fields)
		}
		assert.Empty(t, w.smsc.Submits())
	})
}
