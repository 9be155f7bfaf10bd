package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// submit sends a bound tenant's messages on one connection, until its queue is closed.
func (m *mix) submit(ctx context.Context, t *mixedTenant, connection *testkit.Tenant) (err error) {
	var texts [len(mixedTexts)][]protocol.Message
	for kind, body := range mixedTexts {
		if texts[kind], err = connection.Compose(string(t.sender), firstRecipient, text.Content{Body: body}); err != nil {
			return err
		}
	}
	var current int64
	var unsent []protocol.Message
	var reference uint8
	begin := func(message int64) {
		current, unsent = message, texts[m.textOf(message)]
		reference++
	}
	next := func() (*protocol.Message, int64) {
		if len(unsent) == 0 {
			select {
			case message, open := <-t.queue:
				if !open {
					return nil, 0
				}
				begin(message)
			default:
				return nil, 0
			}
		}
		part := &unsent[0]
		unsent = unsent[1:]
		setRecipient(part.To[0], current)
		if part.Segment.Concat.Total > 1 {
			part.Segment.Concat.Ref = uint16(reference)
		}
		return part, current
	}
	answered := m.onAnswer
	for message := range t.queue {
		begin(message)
		if err := connection.StreamTagged(ctx, next, answered); err != nil {
			return err
		}
	}
	return nil
}

// post sends an HTTP tenant's messages on one connection, until its queue is closed.
func (m *mix) post(ctx context.Context, t *mixedTenant, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var requests [len(mixedTexts)]request
	for kind, body := range mixedTexts {
		requests[kind] = newLoad(LoadOptions{Protocol: HTTP, Address: address, APIKey: t.apiKey, Text: body}).newRequest(1)
	}
	var response fasthttp.Response
	reader := bufio.NewReader(conn)
	for message := range t.queue {
		r := requests[m.textOf(message)]
		setRecipient(r.to[0], message)
		if _, err := conn.Write(r.bytes); err != nil {
			return err
		}
		if err := response.Read(reader); err != nil {
			return fmt.Errorf("reading a response: %w", err)
		}
		if status := response.StatusCode(); status != fasthttp.StatusAccepted {
			return fmt.Errorf("a message was refused with %d %.200q", status, response.Body())
		}
		m.accepted(message, stringAfter(response.Body(), `"id":"`))
	}
	return nil
}

// onWebhook is heard for the HTTP tenants.
func (m *mix) onWebhook(call *fasthttp.RequestCtx) {
	event, state := call.PostBody(), protocol.Unknown
	switch string(stringAfter(event, `"status":"`)) {
	case message.Delivered.String():
		state = protocol.Delivered
	case message.Failed.String():
		state = protocol.Undeliverable
	}
	m.heard(stringAfter(event, `"to":"`), stringAfter(event, `"id":"`), state)
}

// stringAfter reads one value of compact JSON, for far less than decoding it all.
func stringAfter(json []byte, opening string) []byte {
	_, rest, _ := bytes.Cut(json, []byte(opening))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return value
}
