package e2e

import (
	"bytes"
	"encoding/binary"
	"net"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// tap keeps what is read from the connections that it accepts.
type tap struct {
	testkit.Transport
	mu   sync.Mutex
	read bytes.Buffer
}

func (t *tap) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.read.String()
}

func (t *tap) Listen(network, address string) (net.Listener, error) {
	listener, err := t.Transport.Listen(network, address)
	return tappedListener{listener, t}, err
}

type tappedListener struct {
	net.Listener
	tap *tap
}

func (l tappedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return tappedConn{conn, l.tap}, err
}

type tappedConn struct {
	net.Conn
	tap *tap
}

func (c tappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	c.tap.read.Write(p[:n])
	return n, err
}

// SMPP is also written by hand, so that the codec is not on both ends of a test.
const (
	submitSM    = 0x04
	deliverSM   = 0x05
	enquireLink = 0x15
	dataSM      = 0x103
	response    = 0x80000000
	genericNack = response

	tagReceiptedID = 0x001E
	tagPayload     = 0x0424
	tagState       = 0x0427
)

func u32(n uint32) string { return string(binary.BigEndian.AppendUint32(nil, n)) }

func smppPDU(command, status, seq uint32, body string) string {
	return u32(uint32(16+len(body))) + u32(command) + u32(status) + u32(seq) + body
}

func tlv(tag uint32, value string) string { return u32(tag<<16|uint32(len(value))) + value }

const (
	fromPhone = "\x00\x01\x018613800138000\x00\x00\x0110690001\x00"
	toPhone   = "\x00\x00\x0110690001\x00\x01\x018613800138000\x00"
)

// shortMessage is the body of a submit_sm or deliver_sm, up to its TLVs.
func shortMessage(addresses string, esmClass, coding byte, content string) string {
	return addresses + string([]byte{esmClass, 0, 0, 0, 0, 0, 0, coding, 0, byte(len(content))}) + content
}

func receiptPDU(esmClass byte, content, tlvs string) string {
	return smppPDU(deliverSM, 0, 900, shortMessage(fromPhone, esmClass, 0, content)+tlvs)
}

// inject writes bytes as the first carrier.
func (w *world) inject(data string) {
	w.t.Helper()
	require.NoError(w.t, w.smsc.SendRaw(0, []byte(data)))
}

// sequences returns the numbers of the SMPP PDUs with a command that the carrier has read.
func (w *world) sequences(command uint32) (numbers []uint32) {
	for rest := []byte(w.wire.String()); len(rest) > 0; rest = rest[binary.BigEndian.Uint32(rest):] {
		if binary.BigEndian.Uint32(rest[4:]) == command {
			numbers = append(numbers, binary.BigEndian.Uint32(rest[12:]))
		}
	}
	return numbers
}
