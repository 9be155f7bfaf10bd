package webhook

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/idna"
	"golang.org/x/sync/semaphore"
)

const (
	maxAnswerHeader = 32 << 10
	// Reading this much of an answer lets its connection be used again.
	maxAnswerBody = 64 << 10
)

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// clients are on fasthttp, as net/http's client would cost more than the rest of a message.
// They follow no redirect, which would turn a signed POST into a GET, or send it somewhere else.
type clients struct {
	// trusted calls the URLs in the configuration, and guarded those from tenants.
	trusted, guarded *fasthttp.Client
	// connections counts those that are open, idle ones too.
	connections *semaphore.Weighted
	// ctx ends every connection.
	ctx context.Context
}

func newClients(ctx context.Context, trusted, guarded dialFunc, connections int) *clients {
	c := &clients{ctx: ctx, connections: semaphore.NewWeighted(int64(connections))}
	c.trusted, c.guarded = c.newClient(trusted, connections), c.newClient(guarded, connections)
	return c
}

func (c *clients) newClient(dial dialFunc, connections int) *fasthttp.Client {
	return &fasthttp.Client{
		DialTimeout: func(address string, timeout time.Duration) (net.Conn, error) {
			return c.connect(dial, address, timeout)
		},
		MaxConnsPerHost: 2 * connections, MaxIdleConnDuration: 10 * time.Second, ConnPoolStrategy: fasthttp.LIFO,
		ReadBufferSize: maxAnswerHeader, StreamResponseBody: true, DisablePathNormalizing: true, MaxIdemponentCallAttempts: 2,
		ConfigureClient: func(host *fasthttp.HostClient) error {
			// Only a call finds out that the server has closed an idle connection, and then its others are as old.
			host.RetryIfErr = func(_ *fasthttp.Request, _ int, err error) (resetTimeout, retry bool) {
				if retry = wasClosed(err); retry {
					host.CloseIdleConnections()
				}
				return false, retry
			}
			return nil
		},
	}
}

func wasClosed(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) || errors.Is(err, fasthttp.ErrConnectionClosed) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func (c *clients) closeIdle() {
	c.trusted.CloseIdleConnections()
	c.guarded.CloseIdleConnections()
}

func (c *clients) connect(dial dialFunc, address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	if !c.connections.TryAcquire(1) {
		c.closeIdle()
		if err := c.connections.Acquire(ctx, 1); err != nil {
			return nil, err
		}
	}
	conn, err := dial(ctx, "tcp", address)
	if err != nil {
		c.connections.Release(1)
		return nil, err
	}
	stop := context.AfterFunc(c.ctx, func() { conn.Close() })
	return &connection{conn, sync.OnceFunc(func() {
		stop()
		c.connections.Release(1)
	})}, nil
}

// connection gives its place back when it is closed.
type connection struct {
	net.Conn
	release func()
}

func (c *connection) Close() error {
	defer c.release()
	return c.Conn.Close()
}

// setURL escapes what a request line cannot hold, since fasthttp writes a URL as it is given.
func setURL(request *fasthttp.Request, target string) error {
	parsed, err := url.Parse(target)
	if err != nil {
		return withoutURL(err)
	}
	if parsed.Host, err = idna.ToASCII(strings.ToLower(parsed.Host)); err != nil {
		return err
	}
	// A caller's raw + has become a space.
	parsed.RawQuery, parsed.Fragment = strings.ReplaceAll(parsed.RawQuery, " ", "+"), ""
	request.SetRequestURI(parsed.String())
	return nil
}

// exchange makes a call, and returns the start of the answer's body.
func exchange(client *fasthttp.Client, request *fasthttp.Request, answer *fasthttp.Response) (body []byte, _ error) {
	if err := client.Do(request, answer); err != nil {
		return nil, err
	}
	if stream := answer.BodyStream(); stream != nil && answer.Header.ContentLength() != 0 {
		body, _ = io.ReadAll(io.LimitReader(stream, maxAnswerBody)) // The status has come, and decides.
	}
	return body, answer.CloseBodyStream()
}
