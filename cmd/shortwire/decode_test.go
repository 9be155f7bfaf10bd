package main

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
)

func TestDecodeGivesTheFieldsOfEachDialectsVectors(t *testing.T) {
	// The codecs' own tests read every vector.
	const every = 10
	for _, name := range []string{"smpp", "cmpp2", "cmpp3", "sgip", "smgp"} {
		t.Run(name, func(t *testing.T) {
			u, vectors := newUser(t), protocoltest.Vectors(t, name+".jsonl")
			for i := 0; i < len(vectors); i += every {
				v := vectors[i]
				fields := parse[map[string]any](t, string(v.Fields))
				// These two are given to the reader, and are not in the frame.
				delete(fields, "secret")
				delete(fields, "request_authenticator")
				require.Subset(t, parse[map[string]any](t, u.succeeds("decode", "--protocol", name, hex.EncodeToString(v.Frame))), fields, v.Name)
			}
		})
	}
}

func TestDecodeTakesHexadecimalAsItIsPasted(t *testing.T) {
	u := newUser(t)
	decode := []string{"decode", "--json", "--protocol", "cmpp3"}
	for _, u.stdin = range []string{
		"0000000C 00000008\r\n00000001\r\n", "00:00:00:0c:00:00:00:08:00:00:00:01", "{0x0, 0x0, 0x0, 0xc, 0x00000008, 0x00000001}",
	} {
		require.JSONEq(t, `{"pdu": "ACTIVE_TEST", "Total_Length": 12, "Command_Id": 8, "Sequence_Id": 1}`, u.succeeds(decode...))
	}
	for pasted, says := range map[string]string{
		"":                           "give the PDU in hexadecimal",
		"0000000O":                   "'O' is not a hexadecimal digit",
		"000":                        "3 hexadecimal digits",
		"0000000c00000008":           "its header says 12 bytes, and there are 8",
		"0000000c000000080000000100": "one PDU at a time",
		"0000000d000000040000000100": "not a well-formed cmpp3 PDU",
		"474554202f20485454502f31":   "does not begin as a cmpp3 PDU",
	} {
		u.stdin = pasted
		u.fails(says, decode...)
	}
}
