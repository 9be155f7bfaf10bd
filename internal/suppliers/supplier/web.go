package supplier

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// MaxBody is the most bytes of a provider's answer or callback.
const MaxBody = 1 << 20

// Web is the HTTP client of one account. Embedded in a Supplier, it gives Connect and Close.
type Web struct {
	account   *Account
	transport *http.Transport
}

// NewWeb returns a client that follows no redirect, since that would send the credentials elsewhere.
func NewWeb(a *Account) *Web {
	return &Web{a, &http.Transport{
		DialContext:     func(ctx context.Context, _, address string) (net.Conn, error) { return a.Dial(ctx, address) },
		TLSClientConfig: a.TLS, ForceAttemptHTTP2: true, TLSHandshakeTimeout: 10 * time.Second,
		// Many servers close a connection after five idle seconds. A request that meets that close is in doubt.
		IdleConnTimeout: 4 * time.Second, MaxIdleConnsPerHost: a.Window,
		DisableCompression: true, MaxResponseHeaderBytes: 64 << 10,
	}}
}

// KeepConnections is for a provider that wants an HTTP/2 connection to stay open between messages.
func (w *Web) KeepConnections() *Web {
	w.transport.IdleConnTimeout, w.transport.HTTP2 = 10*time.Minute, &http.HTTP2Config{SendPingTimeout: time.Minute}
	return w
}

// Connect opens a connection to the account's address, and closes it.
func (w *Web) Connect(ctx context.Context) error {
	address, err := url.Parse(w.account.Address)
	if err != nil {
		return err
	}
	port := "443"
	if address.Scheme == "http" {
		port = "80"
	}
	conn, err := w.account.Dial(ctx, net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), port)))
	if err != nil {
		return err
	}
	return conn.Close()
}

// Close implements a part of Supplier.
func (w *Web) Close() { w.transport.CloseIdleConnections() }

// Client is for a library that makes its own requests, such as for a token.
func (w *Web) Client() *http.Client {
	return &http.Client{Transport: w.transport, Timeout: 10 * time.Second}
}

// WebAnswer is an HTTP response that has been read.
type WebAnswer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Exchange makes a request once, and has read say what the response means. unmade is the error of building the request.
func (w *Web) Exchange(request *http.Request, unmade error, read func(*WebAnswer) Answer) Answer {
	if unmade != nil {
		return Unmade(unmade)
	}
	answer, written, err := w.do(request)
	switch {
	case err == nil:
		return read(answer)
	case written:
		return Doubt(err)
	}
	return Answer{Fate: NotSent, Err: err}
}

// Fetch makes a request that sends no message.
func (w *Web) Fetch(request *http.Request) (*WebAnswer, error) {
	answer, _, err := w.do(request)
	return answer, err
}

var errAnswerTooLong = fmt.Errorf("the answer is longer than %d bytes", MaxBody)

func (w *Web) do(request *http.Request) (_ *WebAnswer, written bool, _ error) {
	var wrote atomic.Bool
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		WroteHeaders: func() { wrote.Store(true) },
	}))
	// net/http repeats a GET whose connection broke, unless it has a body that cannot be read again.
	if request.Body == nil && request.Method == http.MethodGet {
		request.Body = io.NopCloser(http.NoBody)
	}
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		return nil, wrote.Load(), err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxBody+1))
	if err == nil && len(body) > MaxBody {
		err = errAnswerTooLong
	}
	return &WebAnswer{response.StatusCode, response.Header, body}, true, err
}

// ByStatus is the answer for a response whose body says nothing that is understood.
func (a *WebAnswer) ByStatus() Answer {
	code := "HTTP " + strconv.Itoa(a.Status)
	switch a.Status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden:
		return Refused(protocol.AccountFatal, code, "")
	case http.StatusTooManyRequests:
		return Refused(protocol.Throttle, code, "")
	case http.StatusRequestTimeout, http.StatusServiceUnavailable:
		return Refused(protocol.Retry, code, "")
	}
	if a.Status >= 300 && a.Status < 500 {
		return Refused(protocol.Reroute, code, "")
	}
	return Doubt(errors.New(code + ", with a body that is not understood"))
}

// PostJSON makes a request, and returns its body too, for signing.
func PostJSON[T any](ctx context.Context, target string, content T) (*http.Request, []byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(content); err != nil {
		return nil, nil, err
	}
	encoded := bytes.TrimSpace(body.Bytes())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(encoded))
	if err != nil {
		return nil, nil, errors.New("the URL is not valid") // The cause would quote it, and it may hold a token.
	}
	request.Header.Set("Content-Type", "application/json")
	return request, encoded, nil
}
