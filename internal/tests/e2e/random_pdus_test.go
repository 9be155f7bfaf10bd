package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/warthog618/sms/encoding/gsm7"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// dice make valid submits and replies in one dialect.
type dice struct {
	*rand.Rand
	dialect string
}

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) sometimes(value string) string { return oneOf(d, "", "", value) }

func (d dice) below(n int) string { return octet(d.IntN(n)) }

func (d dice) from(alphabet string, n int) string {
	letters, chosen := []rune(alphabet), make([]rune, n)
	for i := range chosen {
		chosen[i] = oneOf(d, letters...)
	}
	return string(chosen)
}

func (d dice) digits(n int) string { return d.from("0123456789", n) }

func (d dice) label(width int) string { return d.from("ABCxyz019", d.IntN(width+1)) }

func (d dice) octets(n int) string {
	octets := make([]byte, n)
	for i := range octets {
		octets[i] = byte(d.Uint32())
	}
	return string(octets)
}

// validity is empty, relative, or absolute in any zone.
func (d dice) validity() string {
	quarters := d.IntN(49)
	absolute := time.Now().Add(time.Duration(60+d.IntN(200_000)) * time.Second).In(time.FixedZone("", quarters*900))
	return oneOf(d, "", fmt.Sprintf("00000%d%02d%02d30000R", d.IntN(3), d.IntN(24), d.IntN(60)),
		fmt.Sprintf("%s0%02d+", absolute.Format("060102150405"), quarters))
}

// charset is how a coding's octets are read. An empty alphabet is binary, and no encoding is GSM.
type charset struct {
	alphabet string
	encoding encoding.Encoding
}

var (
	gsmText     = charset{alphabet: "ab Z09@£$_üΔ€[~\n"}
	turkishText = charset{alphabet: "ab 09şğıİç"}
	asciiText   = charset{"ab Z09@$_~`\\", charmap.ISO8859_1}
	ucs2Text    = charset{"a0 ж中€😀", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}

	smppCharsets = map[int]charset{
		0: gsmText, 1: asciiText, 2: {}, 3: {"ab é¼ÿ§", charmap.ISO8859_1}, 4: {}, 5: {}, 6: {"ab жЯ", charmap.ISO8859_5},
		7: {"ab שא", charmap.ISO8859_8}, 8: ucs2Text, 0x10: gsmText, 0x15: {}, 0x18: ucs2Text, 0xC8: gsmText, 0xD9: gsmText,
		0xE8: ucs2Text, 0xF0: gsmText, 0xF1: gsmText, 0xF5: {}, 0xF6: {},
	}
	chineseCharsets = map[int]charset{
		0: asciiText, 3: {}, 4: {}, 8: ucs2Text, 15: {"a0 中文。", simplifiedchinese.GB18030}, 0x18: ucs2Text, 0xF5: {}, 0xF6: {},
	}
)

func charsetsOf(dialect string) map[int]charset {
	if dialect == "smpp" {
		return smppCharsets
	}
	return chineseCharsets
}

// body returns from one character to so many octets. language is that of a GSM text's tables.
func (d dice) body(c charset, language, room int) (coded string) {
	if c.alphabet == "" {
		return d.octets(oneOf(d, room, 1+d.IntN(room)))
	}
	for length := oneOf(d, room, 4+d.IntN(room-4)); len(coded)+4 <= length; {
		letter := []byte(d.from(c.alphabet, 1))
		if c.encoding != nil {
			letter, _ = c.encoding.NewEncoder().Bytes(letter)
		} else {
			letter, _ = gsm7.Encode(letter, gsm7.WithExtCharset(language))
		}
		coded += string(letter)
	}
	return coded
}

// parts gives content to a PDU, as one part or several, in any of the dialect's ways.
func (d dice) parts(shared pdu) (parts []pdu) {
	charsets, coding := charsetsOf(d.dialect), d.IntN(256)
	for _, valid := charsets[coding]; !valid; _, valid = charsets[coding] {
		coding = oneOf(d, 0, d.IntN(256))
	}
	c, language, total, ref := charsets[coding], 0, oneOf(d, 1, 1, 2, 3), d.octets(2)
	header, isSMPP := d.sometimes("\x05\x04"+d.octets(4)), d.dialect == "smpp"
	if isSMPP && coding == 0 && d.IntN(4) == 0 {
		c, language, header = turkishText, 1, header+"\x24\x01\x01"
	}
	if isSMPP && header == "" {
		shared["tlvs"] += d.sometimes(tlv(tagSourcePort, d.octets(2)) + tlv(tagDestinationPort, d.octets(2)))
	}
	bySAR, byPayload := isSMPP && header == "" && d.IntN(3) == 0, isSMPP && d.IntN(4) == 0
	concat := oneOf(d, "\x00\x03"+ref[:1], "\x08\x04"+ref)
	shared["coding"], shared["pid"] = octet(coding), d.sometimes(d.below(256))
	for index := 1; index <= total; index++ {
		part, elements := shared.with(pdu{"total": octet(total), "index": octet(index)}), header
		if total > 1 && bySAR {
			part["tlvs"] += tlv(tagSARRef, ref) + tlv(tagSARTotal, part["total"]) + tlv(tagSARIndex, part["index"])
		} else if total > 1 {
			elements = concat + part["total"] + part["index"] + elements
		}
		if c.alphabet == "" && !bySAR {
			elements += d.sometimes(oneOf(d, "\x70\x00", "\x0b\x02"+d.octets(2)))
		}
		if elements != "" {
			part["content"], part["udhi"], part["esm_class"] = octet(len(elements))+elements, "\x01", octet(part.number("esm_class")|0x40)
		}
		room := 140 - len(part["content"])
		if isSMPP && header == "" {
			room -= 13 // A header must be made for the ports and the place that TLVs give.
		}
		part["content"] += d.body(c, language, room)
		parts = append(parts, d.placeContent(part, byPayload))
	}
	d.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return parts
}

// placeContent writes as TLVs what the dialect has no field for.
func (d dice) placeContent(part pdu, byPayload bool) pdu {
	if byPayload {
		part["tlvs"], part["content"] = part["tlvs"]+tlv(tagPayload, part["content"]), ""
	}
	if d.dialect == "smgp" {
		part["tlvs"] += tlv(1, padded(part["pid"], 1)) + tlv(2, padded(part["udhi"], 1))
		if part["count"] != "" {
			part["tlvs"] += tlv(9, part["total"]) + tlv(10, part["index"])
		}
	}
	return part
}

// tlvs chooses among some standard tags, each with its size, and adds vendors'.
func (d dice) tlvs(sizes ...[2]int) (coded string) {
	for _, standard := range sizes {
		coded += d.sometimes(tlv(uint32(standard[0]), d.from("\x01\x02\x03A", standard[1])))
	}
	for range d.IntN(3) {
		coded += tlv(uint32(0x1400+d.IntN(0x2C00)), d.octets(d.IntN(30)))
	}
	return coded
}

// smppTags are those of 3.4's submit_sm and deliver_sm that are not content, and 5.0's for billing.
var smppTags = [][2]int{
	{0x000D, 1}, {0x0019, 1}, {0x0030, 1}, {0x0201, 1}, {0x0202, 5}, {0x0203, 5}, {0x0204, 2}, {0x0205, 1}, {0x020D, 1},
	{0x0302, 1}, {0x0303, 9}, {0x0304, 1}, {0x0381, 12}, {0x0426, 1}, {0x0501, 1}, {0x060B, 6}, {0x1201, 1}, {0x1203, 2},
	{0x1204, 1}, {0x130C, 0}, {0x1380, 1}, {0x1383, 2},
}

type smppAddress struct {
	ton, npi int
	value    string
}

func (d dice) smppPhone() smppAddress {
	return oneOf(d, smppAddress{1, 1, "4477009" + d.digits(5)}, smppAddress{1, 1, "86138" + d.digits(8)}, smppAddress{2, 1, "202555" + d.digits(4)},
		smppAddress{3, 9, "7" + d.digits(8)}, smppAddress{4, 1, "555" + d.digits(4)}, smppAddress{6, 0, "6" + d.digits(3)},
		smppAddress{0, 1, "6" + d.digits(4)}, smppAddress{0, 9, "3" + d.digits(9)})
}

func (d dice) smppMessage(from, to smppAddress) pdu {
	return pdu{
		"service": d.label(5), "priority": d.below(4), "esm_class": octet(oneOf(d, 0, 0, 0x08, 0x10) | oneOf(d, 0, 0x80)),
		"source_ton": octet(from.ton), "source_npi": octet(from.npi), "from": from.value,
		"dest_ton": octet(to.ton), "dest_npi": octet(to.npi), "to": to.value, "tlvs": d.tlvs(smppTags...),
	}
}

func (d dice) chineseMessage() pdu {
	return pdu{
		"from": shop.sender + d.digits(d.IntN(5)), "to": oneOf(d, "138"+d.digits(8), "86189"+d.digits(8), "4477009"+d.digits(5)),
		"service": d.label(10), "reserve": d.sometimes(d.octets(7) + "x"), "link": d.label(20),
	}
}

func (d dice) submit() []pdu {
	if d.dialect == "smpp" {
		from := oneOf(d, smppAddress{5, 0, "Acme-Shop"}, smppAddress{5, 0, "B\x5cRSE"}, smppAddress{1, 1, "447700900001"},
			smppAddress{d.IntN(5), oneOf(d, 0, 1, 8, 9), shop.sender + d.digits(2)})
		p := d.smppMessage(from, d.smppPhone())
		return d.parts(p.with(pdu{
			"validity": d.validity(), "replace": d.below(2), "registered": octet(d.IntN(3) | d.IntN(8)<<2),
			"esm_class": octet(p.number("esm_class") | oneOf(d, 0, 1, 3)),
		}))
	}
	p := d.chineseMessage().with(pdu{
		"count": "\x01", "validity": d.validity(), "registered": d.below(2), "priority": d.below(10), "payer_kind": d.below(4),
		"payer": d.sometimes("139" + d.digits(8)), "payer_type": d.below(2), "company": "9" + d.digits(4),
		"fee_type": "0" + d.from("123", 1), "fee_code": d.digits(5),
	})
	switch d.dialect {
	case "sgip":
		p = p.with(pdu{"fee_type": d.below(5), "given": d.digits(3), "agent": d.below(2), "cause": d.below(4), "registered": d.below(3)})
	case "smgp":
		p = p.with(pdu{"type": oneOf(d, "\x06", "\x07"), "priority": d.below(4), "fixed_fee": d.digits(6)})
		p["tlvs"] = d.tlvs([2]int{3, 20}, [2]int{4, 1}, [2]int{5, 1}, [2]int{6, 11}, [2]int{11, 1}, [2]int{12, 1}, [2]int{16, 8}, [2]int{18, 21})
	}
	return d.parts(p)
}

func (d dice) reply() []pdu {
	if d.dialect == "smpp" {
		from := oneOf(d, d.smppPhone(), d.smppPhone(), smppAddress{5, 0, "Carrier"}, smppAddress{1, 6, "23415" + d.digits(10)})
		ours := shop.sender + d.digits(d.IntN(3))
		p := d.smppMessage(from, oneOf(d, smppAddress{0, 1, ours}, smppAddress{3, 9, ours}, smppAddress{5, 0, "Acme-Shop"}))
		return d.parts(p.with(pdu{"registered": octet(d.IntN(4) << 2)}))
	}
	p := d.chineseMessage()
	return d.parts(p.with(pdu{
		"from": p["to"], "to": p["from"], "id": d.octets(8), "from_type": d.below(2),
		"received": time.Now().Add(-time.Duration(d.IntN(9999)) * time.Second).Format("20060102150405"),
		"tlvs":     d.tlvs([2]int{3, 20}, [2]int{11, 1}, [2]int{12, 1}, [2]int{13, 1}, [2]int{14, 11}),
	}))
}

// passingEverything lists, as a channel's options, all that passes only when it is listed.
func passingEverything(dialect string) string {
	return map[string]string{
		"smpp": "pass_tlvs: [others, billing_identification]",
		"cmpp": "pass_fields: [service_id, company_code, fee_user_type, fee_terminal_id, fee_type, fee_code]",
		"sgip": "pass_fields: [company_code, service_id, charge_number, fee_type, fee_value, given_value, agent_flag, mt_flag]",
		"smgp": "pass_fields: [msg_type, service_id, company_code, product_id, fee_user_type, charge_number, fee_type, fee_code, " +
			"fixed_fee, subscription]",
	}[strings.TrimRight(dialect, "23")]
}
