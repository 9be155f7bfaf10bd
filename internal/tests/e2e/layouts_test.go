package e2e

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// The submits and deliveries of every protocol are laid out here again, from the
// specifications, so that no codec of the product writes or reads what a test compares.

// pdu has the octets of each field. One that is padded has lost its closing zeros, so
// an octet that is 0 is empty.
type pdu map[string]string

func (p pdu) with(changes pdu) pdu {
	changed := maps.Clone(p)
	maps.Copy(changed, changes)
	return changed
}

// layout lists fields as name:size. The size c ends with a zero, n1 and n4 begin with a length
// of so many octets, and * is the rest.
type layout struct {
	command uint32
	fields  string
}

const (
	replaceSM = 0x07

	smppFields = "service:c source_ton:1 source_npi:1 from:c dest_ton:1 dest_npi:1 to:c esm_class:1 pid:1 priority:1 " +
		"schedule:c validity:c registered:1 replace:1 coding:1 canned:1 content:n1 tlvs:*"
)

var (
	submitLayouts = map[string]layout{
		"smpp": {submitSM, smppFields},
		"cmpp2": {4, "id:8 total:1 index:1 registered:1 priority:1 service:10 payer_kind:1 payer:21 pid:1 udhi:1 coding:1 " +
			"company:6 fee_type:2 fee_code:6 validity:17 schedule:17 from:21 count:1 to:21 content:n1 reserve:8"},
		"cmpp3": {4, "id:8 total:1 index:1 registered:1 priority:1 service:10 payer_kind:1 payer:32 payer_type:1 pid:1 udhi:1 coding:1 " +
			"company:6 fee_type:2 fee_code:6 validity:17 schedule:17 from:21 count:1 to:32 to_type:1 content:n1 link:20"},
		"sgip": {3, "from:21 payer:21 count:1 to:21 company:5 service:10 fee_type:1 fee_code:6 given:6 agent:1 cause:1 priority:1 " +
			"validity:16 schedule:16 registered:1 pid:1 udhi:1 coding:1 type:1 content:n4 reserve:8"},
		"smgp": {2, "type:1 registered:1 priority:1 service:10 fee_type:2 fee_code:6 fixed_fee:6 coding:1 validity:17 schedule:17 " +
			"from:21 payer:21 count:1 to:21 content:n1 reserve:8 tlvs:*"},
	}
	deliverLayouts = map[string]layout{
		"smpp":  {deliverSM, smppFields},
		"cmpp2": {5, "id:8 to:21 service:10 pid:1 udhi:1 coding:1 from:21 is_report:1 content:n1 reserve:8"},
		"cmpp3": {5, "id:8 to:21 service:10 pid:1 udhi:1 coding:1 from:32 from_type:1 is_report:1 content:n1 link:20"},
		"sgip":  {4, "from:21 to:21 pid:1 udhi:1 coding:1 content:n4 reserve:8"},
		"smgp":  {3, "id:10 is_report:1 coding:1 received:14 from:21 to:21 content:n1 reserve:8 tlvs:*"},
	}
	sgipReport  = layout{5, "id:12 type:1 from:21 state:1 error:1 reserve:8"}
	smppReplace = layout{replaceSM, "id:c source_ton:1 source_npi:1 from:c schedule:c validity:c registered:1 canned:1 content:n1"}
)

func padded(value string, width int) string { return value + strings.Repeat("\x00", width-len(value)) }

func octet(n int) string { return strings.TrimRight(string([]byte{byte(n)}), "\x00") }

func (p pdu) number(name string) int { return int(padded(p[name], 1)[0]) }

func headerLength(dialect string) int {
	return map[string]int{"smpp": 16, "cmpp2": 12, "cmpp3": 12, "sgip": 20, "smgp": 12}[dialect]
}

func (l layout) frame(dialect string, seq uint32, p pdu) (body string) {
	for field := range strings.FieldsSeq(l.fields) {
		switch name, size, _ := strings.Cut(field, ":"); size {
		case "c":
			body += p[name] + "\x00"
		case "n1":
			body += u32(uint32(len(p[name])))[3:] + p[name]
		case "n4":
			body += u32(uint32(len(p[name]))) + p[name]
		case "*":
			body += p[name]
		default:
			width, _ := strconv.Atoi(size)
			body += padded(p[name], width)
		}
	}
	header := headerLength(dialect)
	return padded(u32(uint32(header+len(body)))+u32(l.command), header-4) + u32(seq) + body
}

func (l layout) read(body string) pdu {
	p := pdu{}
	take := func(n int) (taken string) {
		taken, body = body[:n], body[n:]
		return taken
	}
	for field := range strings.FieldsSeq(l.fields) {
		switch name, size, _ := strings.Cut(field, ":"); size {
		case "c":
			p[name], body, _ = strings.Cut(body, "\x00")
		case "n1":
			p[name] = take(int(take(1)[0]))
		case "n4":
			p[name] = take(int(binary.BigEndian.Uint32([]byte(take(4)))))
		case "*":
			p[name] = take(len(body))
		default:
			width, _ := strconv.Atoi(size)
			p[name] = strings.TrimRight(take(width), "\x00")
		}
	}
	return p
}

// frames returns those with a command, and forgets all that the tap has read.
func (t *tap) frames(command uint32) (frames []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.read.Len() > 0 {
		frame := t.read.Next(int(binary.BigEndian.Uint32(t.read.Bytes())))
		if binary.BigEndian.Uint32(frame[4:]) == command {
			frames = append(frames, string(frame))
		}
	}
	return frames
}

func (t *tap) take(dialect string, l layout) (pdus []pdu) {
	for _, frame := range t.frames(l.command) {
		pdus = append(pdus, l.read(frame[headerLength(dialect):]))
	}
	return pdus
}

// diallingTap keeps what is read from the connections that it opens, too.
type diallingTap struct{ *tap }

func (t diallingTap) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := t.Transport.DialContext(ctx, network, address)
	return tappedConn{conn, t.tap}, err
}

// relay is a world whose bound shop and first carrier write PDUs by hand.
type relay struct {
	*world
	tenant   *testkit.Tenant
	atTenant *tap
	seq      uint32
}

func (w *world) relay() *relay {
	r := &relay{world: w, atTenant: &tap{Transport: w.net}, seq: 1000}
	r.tenant = w.bind(shop, func(c *testkit.TenantConfig) { c.Network = diallingTap{r.atTenant} })
	return r
}

func (r *relay) tenantWrites(l layout, parts ...pdu) {
	r.t.Helper()
	for _, part := range parts {
		r.seq++
		require.NoError(r.t, r.tenant.SendRaw([]byte(l.frame(r.in, r.seq, part))))
	}
	testkit.Advance(time.Second)
}

func (r *relay) carrierWrites(l layout, parts ...pdu) {
	r.t.Helper()
	for _, part := range parts {
		r.seq++
		r.inject(l.frame(r.out, r.seq, part))
	}
	testkit.Advance(time.Second)
}

// submits returns what the carrier gets for the shop's submits.
func (r *relay) submits(parts ...pdu) []pdu {
	r.t.Helper()
	r.tenantWrites(submitLayouts[r.in], parts...)
	return r.wire.take(r.out, submitLayouts[r.out])
}

// delivers returns what the shop gets for the carrier's deliveries.
func (r *relay) delivers(parts ...pdu) []pdu {
	r.t.Helper()
	r.atTenant.frames(0)
	r.carrierWrites(deliverLayouts[r.out], parts...)
	return r.atTenant.take(r.in, deliverLayouts[r.in])
}

// smppAnswer returns the status and the id that answer a request of the shop's.
func (r *relay) smppAnswer(l layout, request pdu) (status int, id string) {
	r.t.Helper()
	r.atTenant.frames(0)
	r.tenantWrites(l, request)
	answer := only(r.t, r.atTenant.frames(response|l.command))
	return int(binary.BigEndian.Uint32([]byte(answer[8:]))), strings.TrimSuffix(answer[16:], "\x00")
}

func only[T any](t require.TestingT, list []T) T {
	require.Len(t, list, 1)
	return list[0]
}

// tlvsOf returns the values under each tag.
func tlvsOf(coded string) map[uint32][]string {
	values := map[uint32][]string{}
	for coded != "" {
		head := binary.BigEndian.Uint32([]byte(coded[:4]))
		end := 4 + head&0xFFFF
		values[head>>16], coded = append(values[head>>16], coded[4:end]), coded[end:]
	}
	return values
}

func unhex(t require.TestingT, digits string) string {
	octets, err := hex.DecodeString(digits)
	require.NoError(t, err)
	return string(octets)
}

func u64(t require.TestingT, decimal string) string {
	n, err := strconv.ParseUint(decimal, 10, 64)
	require.NoError(t, err)
	return string(binary.BigEndian.AppendUint64(nil, n))
}
