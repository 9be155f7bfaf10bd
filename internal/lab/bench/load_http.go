package bench

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	httpConnections = 64
	keyHeader       = "Idempotency-Key"
)

// request is the bytes of an HTTP request, and the places of its recipients and key.
type request struct {
	bytes []byte
	to    [][]byte
	key   []byte
}

func (l *load) newRequest(count int) request {
	var r fasthttp.Request
	r.Header.SetHost(l.Address)
	// The recipients come before anything that the user typed.
	marker := `{"to":`
	if l.Protocol == HTTP {
		r.Header.SetMethod(fasthttp.MethodPost)
		r.SetRequestURI("/v1/messages")
		r.Header.SetContentType("application/json")
		r.Header.Set(fasthttp.HeaderAuthorization, "Bearer "+l.APIKey)
		if l.keyed {
			r.Header.Set(keyHeader, firstRecipient)
		}
		r.SetBody(l.body(count))
	} else {
		path, textName := "/cgi-bin/sendsms", "text"
		if marker = "?to="; l.Protocol == Jasmin {
			path, textName = "/send", "content"
		}
		query := url.Values{"username": {l.Login}, "password": {l.Password}, textName: {l.Text}}
		if l.From != "" {
			query.Set("from", l.From)
		}
		if l.dlrURL != "" {
			query.Set("dlr-mask", "3")
			query.Set("dlr-url", l.dlrURL)
		}
		r.SetRequestURI(path + marker + firstRecipient + "&" + query.Encode())
	}
	text := r.String()
	built, at := request{bytes: []byte(text)}, strings.Index(text, marker)
	for range count {
		at += strings.Index(text[at:], firstRecipient) + len(firstRecipient)
		built.to = append(built.to, built.bytes[at-len(firstRecipient):at])
	}
	if l.keyed {
		built.key = built.bytes[strings.Index(text, keyHeader)+len(keyHeader+": "):][:len(firstRecipient)]
	}
	return built
}

func (l *load) body(count int) []byte {
	to := strings.Join(slices.Repeat([]string{`"+` + firstRecipient + `"`}, count), ",")
	if l.Batch > 1 {
		to = "[" + to + "]"
	}
	draft := struct {
		To        json.RawMessage   `json:"to"`
		From      string            `json:"from,omitempty"`
		Text      string            `json:"text,omitempty"`
		Class     string            `json:"class,omitempty"`
		Template  string            `json:"template,omitempty"`
		Variables map[string]string `json:"variables,omitempty"`
	}{To: json.RawMessage(to), From: l.From, Text: l.Text, Class: l.Class, Template: l.template}
	if l.template != "" {
		draft.Text, draft.Variables = "", map[string]string{"text": l.Text}
	}
	body, _ := json.Marshal(draft) // Strings and valid JSON always marshal.
	return body
}

func (l *load) runHTTP(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	conns := make([]net.Conn, cmp.Or(l.Connections, httpConnections))
	for i := range conns {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.Address)
		if err != nil {
			return err
		}
		defer conn.Close()
		context.AfterFunc(ctx, func() { conn.Close() })
		conns[i] = conn
	}
	l.begin()
	for _, conn := range conns {
		group.Go(func() error { return l.post(ctx, conn) })
	}
	return group.Wait()
}

// post sends one request after another on a connection.
func (l *load) post(ctx context.Context, conn net.Conn) error {
	var r request
	var response fasthttp.Response
	var renewed time.Time
	accepted := fasthttp.StatusAccepted
	if l.Protocol == Jasmin {
		accepted = fasthttp.StatusOK
	}
	reader := bufio.NewReader(conn)
	for first, count := l.claim(l.Batch); count > 0; first, count = l.claim(l.Batch) {
		if count != len(r.to) {
			r = l.newRequest(count)
		}
		for i, to := range r.to {
			setRecipient(to, first+int64(i))
		}
		if l.keyed {
			setRecipient(r.key, first)
		}
		// At a fixed rate, time spent behind the schedule counts as latency.
		sent := time.Now()
		if l.Rate > 0 {
			sent = l.due(first)
			if err := pause.For(ctx, time.Until(sent)); err != nil || l.stopped.Load() {
				return err
			}
		}
		if sent.Sub(renewed) > l.Patience/10 || l.Rate > 0 {
			renewed = sent
			_ = conn.SetDeadline(time.Now().Add(l.Patience)) // The write reports a closed connection.
		}
		if _, err := conn.Write(r.bytes); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if err := response.Read(reader); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("reading a response: %w", err))
		}
		l.answers.add(time.Since(sent))
		if status := response.StatusCode(); status == accepted {
			l.accepted.Add(int64(count))
		} else {
			l.refuse(count, func() string { return fmt.Sprintf("%d %.200q", status, response.Body()) })
		}
	}
	return nil
}
