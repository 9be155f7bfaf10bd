package nuisance

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// bind is an SMPP connection that reads only when it is asked to.
type bind struct {
	*run
	conn   net.Conn
	codec  protocol.Codec
	frames *bufio.Scanner
}

// bound logs in on so many connections, and takes turns on each until one fails or
// the client has no room left.
func (r *run) bound(connections int, version smpp.Version, start func(*bind) (turn func() error)) {
	r.spawn(connections, func() {
		r.stayConnected(r.SMPP, func(conn net.Conn) bool {
			b := &bind{run: r, conn: conn, codec: smpp.Dialect.NewCodec(protocol.Client, &smpp.Options{Version: version}, nil), frames: bufio.NewScanner(conn)}
			b.frames.Split(splitFrames)
			err := b.logIn()
			if err == nil {
				for turn := start(b); err == nil && r.hasRoom(); {
					err = turn()
				}
			}
			if err != nil {
				r.note(Closed)
			}
			return err != nil
		})
	})
}

func splitFrames(buffered []byte, _ bool) (int, []byte, error) {
	length, err := smpp.Dialect.FrameLength(buffered)
	if err != nil || length == 0 || length > len(buffered) {
		return 0, nil, err
	}
	return length, buffered[:length], nil
}

func (b *bind) logIn() (refused error) {
	login := protocol.PDU{Kind: protocol.Login, Login: protocol.Credentials{Name: []byte(b.login()), Password: []byte(password)}}
	err := b.ask(b.encode(nil, &login, 1), 1, func(response *protocol.PDU) {
		if response.Status != 0 {
			refused = fmt.Errorf("the login was refused with %#x", response.Status)
		}
	})
	return cmp.Or(err, refused)
}

// encode appends a request so many times, each with a sequence number of its own.
func (b *bind) encode(to []byte, request *protocol.PDU, count int) []byte {
	for range count {
		b.codec.Stamp(request, time.Now())
		to, _ = b.codec.Append(to, request, time.Now()) // Every field is ours, and fits.
	}
	return to
}

// submit asks for no receipt, so the gateway has nothing to send but answers.
func (b *bind) submit(body string, priority uint8) *protocol.PDU {
	return &protocol.PDU{Kind: protocol.Submit, Message: protocol.Message{
		From: []byte(b.sender()), To: []protocol.Address{[]byte(phone(0))}, Priority: priority,
		Segment: text.Segment{Coding: text.ASCII, Body: []byte(body)},
	}}
}

// ask writes so many requests at once, and hears the response to each.
func (b *bind) ask(requests []byte, count int, hear func(*protocol.PDU)) error {
	if _, err := b.conn.Write(requests); err != nil {
		return err
	}
	var pdu protocol.PDU
	for now := time.Now(); count > 0; {
		if !b.frames.Scan() {
			return cmp.Or(b.frames.Err(), net.ErrClosed)
		}
		if err := b.codec.Decode(b.frames.Bytes(), &pdu, now); err != nil {
			return err
		}
		if pdu.Response {
			count--
			hear(&pdu)
		}
	}
	return nil
}

func answerOf(response *protocol.PDU) string {
	if response.Status == 0 {
		return Accepted
	}
	return smpp.Dialect.StatusName(protocol.Submit, response.Status)
}

// noteSubmit counts a submit that is part of the misbehaviour.
func (b *bind) noteSubmit(response *protocol.PDU) {
	if b.note(answerOf(response)); response.Status == 0 {
		b.stored.Add(1)
	}
}
