package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/warthog618/sms/encoding/gsm7"
)

const (
	tagReference       = 0x0204
	tagSourcePort      = 0x020A
	tagDestinationPort = 0x020B
	tagSARRef          = 0x020C
	tagSARTotal        = 0x020E
	tagSARIndex        = 0x020F
)

// meaning is what a part says, with each thing that can be written in several ways written in one.
type meaning struct {
	Fields pdu
	TLVs   map[uint32][]string
	// Header lacks the elements that tie parts together or choose an alphabet.
	Header []string
	Text   string
	Data   string

	ref          string
	total, index int
}

func meaningOf(dialect string, p pdu, now time.Time) meaning {
	m := meaning{Fields: maps.Clone(p), TLVs: tlvsOf(p["tlvs"])}
	f, take := m.Fields, func(tag uint32) string {
		defer delete(m.TLVs, tag)
		return strings.Join(m.TLVs[tag], "")
	}
	switch dialect {
	case "smpp":
		f["content"] += take(tagPayload)
		f["udhi"], f["esm_class"] = octet(p.number("esm_class")&0x40), octet(p.number("esm_class")&^0x40)
		if ports := take(tagDestinationPort) + take(tagSourcePort); ports != "" {
			m.Header = []string{"\x05\x04" + ports}
		}
		if m.ref = take(tagSARRef); m.ref != "" {
			m.total, m.index = int(take(tagSARTotal)[0]), int(take(tagSARIndex)[0])
		}
	case "smgp":
		f["pid"], f["udhi"] = strings.Trim(take(1), "\x00"), strings.Trim(take(2), "\x00")
		f["total"], f["index"] = take(9), take(10)
	}
	if dialect != "smpp" {
		f["from"], f["to"] = strings.TrimPrefix(f["from"], "86"), strings.TrimPrefix(f["to"], "86")
	}
	m.readContent(charsetsOf(dialect)[p.number("coding")])
	if m.total > 1 && f["total"] != "" && (f.number("total") != m.total || f.number("index") != m.index) {
		f["misnumbered"] = "yes"
	}
	f["coding"], f["registered"] = marksOf(dialect, p.number("coding")), wishOf(dialect, p.number("registered"))
	f["validity"] = instantOf(p["validity"], now)
	for _, name := range []string{"tlvs", "content", "udhi", "id", "total", "index"} {
		delete(f, name)
	}
	return m
}

func (m *meaning) readContent(c charset) {
	body, language := m.Fields["content"], 0
	if m.Fields["udhi"] != "" {
		header := body[1 : 1+body[0]]
		for body = body[1+len(header):]; header != ""; {
			element := header[:2+header[1]]
			switch header = header[len(element):]; element[0] {
			case 0x00, 0x08:
				last := len(element) - 1
				m.ref, m.total, m.index = element[:last-1], int(element[last-1]), int(element[last])
			case 0x24:
				language = int(element[2])
			default:
				m.Header = append(m.Header, element)
			}
		}
	}
	switch slices.Sort(m.Header); {
	case c.alphabet == "":
		m.Data = body
	case c.encoding != nil:
		m.Text, _ = c.encoding.NewDecoder().String(body)
	default:
		decoded, _ := gsm7.Decode([]byte(body), gsm7.WithExtCharset(language))
		m.Text = string(decoded)
	}
}

// marksOf is what a coding says besides the character set.
func marksOf(dialect string, coding int) string {
	c, known := charsetsOf(dialect)[coding]
	switch {
	case coding>>4 == 0x1, coding>>4 == 0xF:
		return fmt.Sprint("class ", coding&3)
	case known && coding < 0x10 && c.alphabet != "", coding == 2, coding == 4:
		return ""
	}
	return fmt.Sprint("coding ", coding)
}

// wishOf allows for the gateway's asking for every result on behalf of a tenant that wants any.
func wishOf(dialect string, flag int) string {
	if dialect == "sgip" {
		return fmt.Sprint(flag != 2)
	}
	return fmt.Sprint(flag&0x13 != 0, flag&0x1C)
}

func instantOf(written string, now time.Time) string {
	if written == "" {
		return ""
	}
	pair := func(at int) int {
		n, _ := strconv.Atoi(written[at : at+2])
		return n
	}
	if written[15] == 'R' {
		return fmt.Sprint(now.Unix() + int64(((pair(4)*24+pair(6))*60+pair(8))*60+pair(10)))
	}
	local, _ := time.Parse("060102150405", written[:12])
	return fmt.Sprint(local.Unix() - int64(pair(13))*900)
}

// meaningsOf reads the parts of one message. A text may be cut anywhere, so it becomes one.
func meaningsOf(t *testing.T, dialect string, parts []pdu, now time.Time) (all []meaning) {
	for _, part := range parts {
		all = append(all, meaningOf(dialect, part, now))
	}
	slices.SortFunc(all, func(a, b meaning) int { return cmp.Compare(a.index, b.index) })
	ref, whole := all[0].ref, ""
	for i := range all {
		m := &all[i]
		if len(all) > 1 || m.total > 0 {
			require.Equal(t, meaning{ref: ref, total: len(all), index: i + 1}, meaning{ref: m.ref, total: m.total, index: m.index})
		}
		whole, m.Text, m.ref, m.total, m.index = whole+m.Text, "", "", 0, 0
	}
	if whole == "" {
		return all
	}
	for _, later := range all[1:] {
		require.Equal(t, all[0], later, "every part of a text says the same besides")
	}
	all[0].Text = whole
	return all[:1]
}

func TestRandomPDUsMeanTheSameAtBothEnds(t *testing.T) {
	t.Parallel()
	const seed, rounds = 20260314, 300
	for i, name := range everyDialect {
		s := setup{
			in: name, out: name, channel: "options: {" + passingEverything(name) + "}",
			// A high priority would make an otp, which is given a validity.
			shop: "priority_classes: [transactional, transactional, transactional, transactional], senders: [Acme-Shop, BÖRSE, '+447700900001']",
		}
		if name == "smpp" {
			s.shop += ", options: {smpp: {" + passingEverything(name) + "}}"
		}
		t.Run(name, func(t *testing.T) {
			story(t, s, func(t *testing.T, w *world) {
				w.smsc.OnSubmit(always(noReceipt))
				r, d := w.relay(), dice{rand.New(rand.NewPCG(seed, uint64(i))), name}
				check := func(round int, l layout, sent []pdu, pass func(...pdu) []pdu) {
					now := time.Now()
					for j, part := range sent {
						sent[j] = l.read(l.frame(name, 0, part)[headerLength(name):])
					}
					got := pass(sent...)
					require.NotEmpty(t, got, "round %d: nothing was relayed for %q", round, sent)
					require.Equal(t, meaningsOf(t, name, sent, now), meaningsOf(t, name, got, now), "round %d: %q became %q", round, sent, got)
				}
				for round := range rounds {
					check(round, submitLayouts[name], d.submit(), r.submits)
					check(round, deliverLayouts[name], d.reply(), r.delivers)
				}
			})
		})
	}
}
