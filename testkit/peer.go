package testkit

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// A read buffer starts small, for idle connections, and grows when it fills.
const minReadBuffer, maxReadBuffer = 512, 128 << 10

// peer is one connection of a carrier or a tenant. Its reader never writes and
// its writer never holds the lock, so two peers cannot block each other.
type peer struct {
	*endpoint
	number int
	conn   net.Conn
	codec  protocol.Codec
	// calls are our requests that await a response.
	calls map[uint32]call

	out, spare              []byte
	loggedIn                bool
	writing, closing, ended bool

	// bind is a carrier's view of the connection, once it has logged in.
	bind *bind
}

// call is what to do with a response.
type call struct {
	kind protocol.Kind
	sent time.Time
	// done, when set, takes the response in place of the side.
	done     func(*protocol.PDU)
	delivery delivery
	// id is the one that we chose for a submit.
	id []byte
}

func (p *peer) readLoop() {
	defer p.do(func() {
		if !p.closing {
			p.cut()
		}
	})
	var pdu protocol.PDU
	buf, held := make([]byte, minReadBuffer), 0
	for {
		n, err := p.conn.Read(buf[held:])
		if err != nil {
			return
		}
		rest, filled := buf[:held+n], held+n == len(buf)
		p.do(func() {
			rest = p.consume(rest, &pdu)
			p.side.batchDone(p)
		})
		if len(rest) == len(buf) || (filled && len(buf) < maxReadBuffer) {
			buf = make([]byte, 4*len(buf))
		}
		held = copy(buf, rest)
	}
}

// consume handles the whole frames in data, and returns what is left.
func (p *peer) consume(data []byte, pdu *protocol.PDU) []byte {
	for !p.ended {
		length, err := p.dialect.FrameLength(data)
		if err != nil {
			p.note(fmt.Errorf("reading a frame: %w", err))
			p.cut()
			break
		}
		if length == 0 || length > len(data) {
			return data
		}
		p.handle(data[:length], pdu)
		data = data[length:]
	}
	return nil
}

func (p *peer) handle(frame []byte, pdu *protocol.PDU) {
	err := p.codec.Decode(frame, pdu, p.now)
	if err != nil {
		p.note(fmt.Errorf("reading a %s: %w", pdu.Kind, err))
	}
	switch {
	case pdu.Response:
		p.settle(pdu)
	case err != nil:
		p.refuse(pdu, protocol.Malformed)
	case p.side.serve(p, pdu):
	case pdu.Kind == protocol.Probe || pdu.Kind == protocol.Notice:
		p.answer(pdu.Request(), 0)
	case pdu.Kind == protocol.Logout:
		p.answer(pdu.Request(), 0)
		p.close()
	default:
		p.refuse(pdu, protocol.BadCommand)
	}
}

func (p *peer) settle(response *protocol.PDU) {
	c, ok := p.calls[response.Seq]
	if !ok {
		return
	}
	delete(p.calls, response.Seq)
	if c.done != nil {
		c.done(response)
	} else {
		p.side.answered(p, c, response)
	}
}

func (p *peer) answer(to protocol.Request, status uint32) {
	p.scratch.Answer(to, status)
	p.respond(&p.scratch)
}

func (p *peer) refuse(request *protocol.PDU, why protocol.Refusal) {
	p.answer(request.Request(), p.dialect.Status(request.Kind, why))
}

// answerLogin closes the connection after a refusal.
func (p *peer) answerLogin(request *protocol.PDU, password string, status uint32) {
	p.scratch.Answer(request.Request(), status)
	p.scratch.Login = protocol.Credentials{Name: request.Login.Name, Password: []byte(password), Mode: request.Login.Mode}
	p.respond(&p.scratch)
	if p.loggedIn = status == 0; !p.loggedIn {
		p.close()
	}
}

func (p *peer) respond(response *protocol.PDU) {
	if err := p.write(response); err != nil && !p.ended {
		p.note(err)
	}
}

func (p *peer) request(request *protocol.PDU, c call) error {
	p.codec.Stamp(request, p.now)
	if err := p.write(request); err != nil {
		return err
	}
	c.kind, c.sent = request.Kind, p.now
	if p.calls == nil {
		p.calls = map[uint32]call{}
	}
	p.calls[request.Seq] = c
	return nil
}

// ask sends a request and waits for a copy of its response. The caller does not
// hold the lock; then, if any, runs with it.
func (p *peer) ask(ctx context.Context, request *protocol.PDU, then func(*protocol.PDU)) (*protocol.PDU, error) {
	var response *protocol.PDU
	var err error
	p.do(func() {
		err = p.request(request, call{done: func(pdu *protocol.PDU) {
			response = clonePDU(pdu)
			if then != nil {
				then(pdu)
			}
		}})
	})
	if err != nil {
		return nil, err
	}
	if err := p.Wait(ctx, func() bool { return read(p.endpoint, func() bool { return response != nil || p.ended }) }); err != nil {
		return nil, fmt.Errorf("no answer to a %s: %w", request.Kind, err)
	}
	if response == nil {
		return nil, ErrNotConnected
	}
	return response, nil
}

func (p *peer) write(pdu *protocol.PDU) (err error) {
	if p.ended {
		return ErrNotConnected
	}
	if p.out, err = p.codec.Append(p.out, pdu, p.now); err != nil {
		return fmt.Errorf("writing a %s: %w", pdu.Kind, err)
	}
	p.flush()
	return nil
}

func (p *peer) writeRaw(data []byte) error {
	if p == nil || p.ended {
		return ErrNotConnected
	}
	p.out = append(p.out, data...)
	p.flush()
	return nil
}

// flush starts the writer, which gets the lock only when the batch is complete.
func (p *peer) flush() {
	if !p.writing {
		p.writing = true
		p.running.Go(p.writeLoop)
	}
}

func (p *peer) writeLoop() {
	p.mu.Lock()
	for len(p.out) > 0 {
		p.out, p.spare = p.spare[:0], p.out
		data := p.spare
		p.mu.Unlock()
		// After a failed write the reader still takes what has arrived, and
		// then meets the same failure.
		_, _ = p.conn.Write(data)
		p.mu.Lock()
	}
	p.writing = false
	if p.closing {
		p.conn.Close()
		delete(p.peers, p.number)
	}
	p.mu.Unlock()
}

// close ends the connection once what is waiting has been written.
func (p *peer) close() {
	if !p.ended {
		p.closing = true
		p.flush()
		p.end()
	}
}

func (p *peer) cut() {
	abort(p.conn)
	delete(p.peers, p.number)
	p.end()
}

func (p *peer) end() {
	if !p.ended {
		p.ended = true
		p.side.lost(p)
		p.calls = nil
	}
}

// setMessage fills a reused PDU, which keeps its own list of recipients.
func setMessage(pdu *protocol.PDU, m *protocol.Message) {
	own := pdu.Message.To[:0]
	own = append(own, m.To...)
	pdu.Message = *m
	pdu.Message.To = own
}

func cloneMessage(m protocol.Message) protocol.Message {
	m.From, m.Service, m.Segment, m.To = bytes.Clone(m.From), bytes.Clone(m.Service), m.Segment.Clone(), slices.Clone(m.To)
	m.ToNumbering = slices.Clone(m.ToNumbering)
	for i, to := range m.To {
		m.To[i] = bytes.Clone(to)
	}
	return m
}

func clonePDU(pdu *protocol.PDU) *protocol.PDU {
	c := *pdu
	c.Scratch, c.Message, c.Refused = nil, cloneMessage(c.Message), slices.Clone(c.Refused)
	fields := []*[]byte{&c.ID, &c.Login.Name, &c.Login.Password, &c.Report.Word, &c.Report.Error, &c.Totals.Day, &c.Totals.Service, &c.Terms, &c.Replacement}
	for i := range c.Refused {
		fields = append(fields, &c.Refused[i].To)
	}
	for _, field := range fields {
		*field = bytes.Clone(*field)
	}
	return &c
}
