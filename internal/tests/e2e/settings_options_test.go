package e2e

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// pdusAtCarrier returns what the carrier has read, as `shortwire decode` shows it.
func (w *world) pdusAtCarrier() (pdus []string) {
	for rest := []byte(w.wire.String()); len(rest) > 0; {
		length, err := dialect(w.out).FrameLength(rest)
		require.NoError(w.t, err)
		fields, err := dialect(w.out).Describe(rest[:length])
		require.NoError(w.t, err)
		pdus, rest = append(pdus, string(fields.JSON())), rest[length:]
	}
	return pdus
}

// fieldsSentFor observes the login and the submits of a text.
func fieldsSentFor(body string) func(*world) string {
	return func(w *world) string {
		w.send(body)
		testkit.Advance(time.Second)
		return strings.Join(w.pdusAtCarrier(), "\n")
	}
}

func TestAProtocolsOptionsReachTheCarrier(t *testing.T) {
	t.Parallel()
	for out, fields := range map[string]map[string]string{
		"smpp": {
			"version: 3.3":                       `"interface_version":51`,
			"system_type: VMA":                   `"system_type":"VMA"`,
			"address_range: '^1069'":             `"address_range":"^1069"`,
			"service_type: CMT":                  `"service_type":"CMT"`,
			"destination_ton: 2":                 `"dest_addr_ton":2`,
			"destination_npi: 8":                 `"dest_addr_npi":8`,
			"tlvs: [{tag: 0x1400, text: ab}]":    `"value_hex":"6162"`,
			"tlvs: [{tag: 0x1401, hex: '00ff'}]": `"value_hex":"00ff"`,
		},
		"cmpp3": {
			"service_id: NOTICE":             `"Service_Id":"NOTICE"`,
			"company_code: 012345":           `"Msg_src":"012345"`,
			"fee_user_type: 0":               `"Fee_UserType":0`,
			"fee_terminal_id: '13900139000'": `"Fee_terminal_Id":"13900139000"`,
			"fee_type: 02":                   `"FeeType":"02"`,
			"fee_code: 000010":               `"FeeCode":"000010"`,
			"wide_coding: gb18030":           `"Msg_Fmt":15`,
		},
		"sgip": {
			"node_id: 3010012345":          `"SequenceNumber":[3010012345,`,
			"node_id: 3010054321":          `"CorpId":"54321"`,
			"company_code: 01234":          `"CorpId":"01234"`,
			"service_id: NOTICE":           `"ServiceType":"NOTICE"`,
			"charge_number: ''":            `"ChargeNumber":""`,
			"charge_number: 8613000130000": `"ChargeNumber":"8613000130000"`,
			"fee_type: 2":                  `"FeeType":2`,
			"fee_value: 10":                `"FeeValue":"10"`,
			"given_value: 5":               `"GivenValue":"5"`,
			"agent_flag: 1":                `"AgentFlag":1`,
			"mt_flag: 0":                   `"MorelatetoMTFlag":0`,
			"wide_coding: gb18030":         `"MessageCoding":15`,
		},
		"smgp": {
			"service_id: NOTICE":            `"ServiceID":"NOTICE"`,
			"company_code: 1234":            `{"tag":16,"value":"3132333400000000"}`,
			"product_id: ab":                `{"tag":18,"value":"616200`,
			"fee_user_type: 2":              `{"tag":4,"value":"02"}`,
			"charge_number: 18900189000":    `"ChargeTermID":"18900189000"`,
			"fee_type: 01":                  `"FeeType":"01"`,
			"fee_code: 000010":              `"FeeCode":"000010"`,
			"fixed_fee: 000500":             `"FixedFee":"000500"`,
			"tlvs: [{tag: 5120, text: ab}]": `{"tag":5120,"value":"6162"}`,
			"wide_coding: gb18030":          `"MsgFormat":15`,
		},
	} {
		for option, field := range fields {
			givesText(t, setup{out: out}, onChannel("options: {"+option+"}"), fieldsSentFor("你好"), field)
		}
	}
	givesText(t, setup{out: "cmpp3"}, onAccount("options: {short_ascii: true}"), fieldsSentFor(strings.Repeat("a", 141)), `"Pk_total":2`)
	gives(t, setup{out: "cmpp"}, onChannel("options: {version: 2.0}"), func(w *world) bool {
		return strings.Contains(w.pdusAtCarrier()[0], `"Version":32`)
	}, true)
}

func TestAListenersOptionsApplyToItsTenants(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.Reload(strings.Replace(w.yaml(), "name: smpp-in,", "name: smpp-in, options: {alphabet: latin1},", 1))
		require.NoError(t, w.bind(shop).SendRaw([]byte(smppPDU(submitSM, 0, 900, shortMessage(toPhone, 0, 0, "caf\xe9")))))
		assert.Equal(t, "café", w.smsc.ExpectTexts(t, 1)[0].Body)
	})
}

func TestAccountHashChoosesHowAShortLoginIsHashed(t *testing.T) {
	t.Parallel()
	// hashes observes whether the first login as 8001 hashes a prefix, the password and the time.
	hashes := func(prefix string) func(*world) bool {
		return func(w *world) bool {
			w.Reload(strings.Replace(w.yaml(), "login: "+carrierLogin, "login: 8001", 1))
			testkit.Advance(10 * time.Second)
			pdus := w.pdusAtCarrier()
			first := slices.IndexFunc(pdus, func(pdu string) bool { return strings.Contains(pdu, `"8001"`) })
			require.NotEqual(w.t, -1, first)
			var login struct{ Timestamp int }
			require.NoError(w.t, json.Unmarshal([]byte(pdus[first]), &login))
			return strings.Contains(pdus[first], fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, "%s%s%010d", prefix, carrierPassword, login.Timestamp))))
		}
	}
	gives(t, setup{out: "cmpp3"}, onChannel("options: {account_hash: unpadded}"), hashes("8001"+strings.Repeat("\x00", 9)), true)
	gives(t, setup{out: "smgp"}, onChannel("options: {account_hash: padded}"), hashes("8001"+strings.Repeat("\x00", 4+7)), true)
}

func TestCheckServerRefusesACarrierThatDoesNotProveThePassword(t *testing.T) {
	t.Parallel()
	for _, out := range []string{"cmpp3", "smgp"} {
		gives(t, setup{out: out}, onChannel("options: {check_server: true}"), func(w *world) float64 {
			require.EqualValues(w.t, 1, w.metric("sessions_bound", `channel="a"`), "a carrier that proves it")
			w.smsc.Close()
			listener, err := w.net.Listen("tcp", carrierAddress(0))
			require.NoError(w.t, err)
			defer listener.Close()
			conn, err := listener.Accept()
			require.NoError(w.t, err)
			defer conn.Close()
			header := make([]byte, 12)
			_, err = io.ReadFull(conn, header)
			require.NoError(w.t, err)
			// Both protocols answer with a status, 16 bytes of proof and a version.
			_, err = io.WriteString(conn, u32(33)+u32(response|1)+string(header[8:])+u32(0)+"not a valid hash\x30")
			require.NoError(w.t, err)
			testkit.Advance(100 * time.Millisecond)
			return w.metric("sessions_bound", `channel="a"`)
		}, 0)
	}
}
