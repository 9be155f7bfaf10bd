package transport

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"
)

// maxProxyAnswer bounds the header with which an HTTP proxy answers CONNECT.
const maxProxyAnswer = 16 << 10

// proxyKind is how a tunnel is asked for on a connection to a proxy.
type proxyKind struct {
	defaultPort string
	tunnel      func(conn net.Conn, user *url.Userinfo, address string) error
}

var proxyKinds = map[string]proxyKind{"socks5": {"1080", socksTunnel}, "http": {"80", httpTunnel}}

// dialByProxy returns the socket itself, unwrapped, so that Abort reaches it.
func dialByProxy(ctx context.Context, n Network, proxyURL, address string) (net.Conn, error) {
	u, err := url.Parse(proxyURL)
	if err != nil || proxyKinds[u.Scheme].tunnel == nil {
		// The parser's error would quote the password.
		return nil, errors.New("the proxy is not a socks5:// or http:// URL")
	}
	kind := proxyKinds[u.Scheme]
	proxyAddress := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), kind.defaultPort))
	conn, err := n.DialContext(ctx, "tcp", proxyAddress)
	if err != nil {
		return nil, fmt.Errorf("proxy %s: %w", proxyAddress, err)
	}
	stop := context.AfterFunc(ctx, func() { Abort(conn) })
	err = kind.tunnel(conn, u.User, address)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		Abort(conn)
		return nil, fmt.Errorf("proxy %s: %w", proxyAddress, err)
	}
	return conn, nil
}

// dialled hands the SOCKS client a connection that is already open.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

func socksTunnel(conn net.Conn, user *url.Userinfo, address string) error {
	var auth *proxy.Auth
	if user != nil {
		password, _ := user.Password()
		auth = &proxy.Auth{User: user.Username(), Password: password}
	}
	dialer, err := proxy.SOCKS5("tcp", conn.RemoteAddr().String(), auth, dialled{conn})
	if err == nil {
		_, err = dialer.Dial("tcp", address)
	}
	return err
}

func httpTunnel(conn net.Conn, user *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	answer := bufio.NewReader(byteByByte{io.LimitReader(conn, maxProxyAnswer)})
	response, err := http.ReadResponse(answer, request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("CONNECT was refused with %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// byteByByte keeps a buffered reader from taking what follows the header.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }
