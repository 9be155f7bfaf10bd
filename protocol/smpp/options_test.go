package smpp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func load(document string) (*Options, error) {
	options := newOptions()
	if err := yaml.Unmarshal([]byte(document), options); err != nil {
		return nil, err
	}
	return options, options.Validate()
}

func TestVendorTLVsEndEverySubmit(t *testing.T) {
	options, err := load(`{version: 3.4, tlvs: [{tag: 0x1400, text: ab}, {tag: 0x1401, hex: "00ff"}]}`)
	require.NoError(t, err)
	frame := encode(t, client(func(o *Options) { *o = *options }), newSubmit())
	assert.Equal(t, "\x14\x00\x00\x02ab\x14\x01\x00\x02\x00\xff", string(frame[len(frame)-12:]))
}

func TestBadOptionsNameTheirFault(t *testing.T) {
	for document, want := range map[string]string{
		`{version: 5.0}`:                       "3.3, 3.4",
		`{alphabet: utf7}`:                     "gsm, gsm-packed, latin1, ascii",
		`{long_messages: split}`:               "udh, sar, payload",
		`{service_type: NOTICE}`:               "service_type: must be at most 5",
		`{version: 3.3, long_messages: sar}`:   "long_messages: sar needs",
		`{version: 3.3, tlvs: [{tag: 1}]}`:     "tlvs: they need",
		`{tlvs: [{text: a}]}`:                  "tlvs[0].tag",
		`{tlvs: [{tag: 0x424}]}`:               "tlvs[0].tag: message_payload",
		`{tlvs: [{tag: 1, hex: abc}]}`:         "tlvs[0].hex",
		`{tlvs: [{tag: 1, hex: ab, text: a}]}`: "not both",
	} {
		_, err := load(document)
		assert.ErrorContains(t, err, want)
	}
}
