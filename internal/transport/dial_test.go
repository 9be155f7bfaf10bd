package transport

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

// serve handles each connection to a new loopback port, and returns its address.
func serve(t *testing.T, gate model.Gate, handle func(net.Conn)) string {
	listener, err := Listen(OS, "127.0.0.1:0", gate)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func tellAddress(conn net.Conn) { _, _ = io.WriteString(conn, RemoteAddr(conn).String()) }

// fetch returns all that the target sends.
func fetch(t *testing.T, target Target) (string, error) {
	conn, err := Dial(t.Context(), OS, target)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	text, err := io.ReadAll(conn)
	return string(text), err
}

func TestDialUsesBackupAndSourceAddress(t *testing.T) {
	if spare, err := net.Listen("tcp", "127.0.0.2:0"); err != nil {
		t.Skip("127.0.0.2 is not a local address")
	} else {
		spare.Close()
	}
	backup := serve(t, model.Gate{}, tellAddress)
	seen, err := fetch(t, Target{Addresses: []string{testenv.FreeAddress(t), backup}, SourceAddress: "127.0.0.2"})
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.2", seen)
}

// silentNetwork connects every dial to a peer that never answers.
type silentNetwork struct {
	Network
	dials []time.Time
}

func (n *silentNetwork) DialContext(context.Context, string, string) (net.Conn, error) {
	n.dials = append(n.dials, time.Now())
	conn, _ := net.Pipe()
	return conn, nil
}

func TestAddressesShareTheDeadline(t *testing.T) {
	for _, target := range []Target{{Proxy: "socks5://proxy"}, {Proxy: "http://proxy"}, {TLS: &model.ClientTLS{}}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 9*time.Second)
			defer cancel()
			network, start := &silentNetwork{}, time.Now()
			target.Addresses = []string{"a:1", "b:1", "c:1"}
			_, err := Dial(ctx, network, target)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, []time.Time{start, start.Add(3 * time.Second), start.Add(6 * time.Second)}, network.dials)
		})
	}
}

func TestHTTPProxy(t *testing.T) {
	proxy := serve(t, model.Gate{}, func(conn net.Conn) {
		request, err := http.ReadRequest(bufio.NewReader(conn))
		if err == nil && request.Method == http.MethodConnect && request.Header.Get("Proxy-Authorization") == "Basic dTpw" {
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"+request.Host)
		} else {
			_, _ = io.WriteString(conn, "HTTP/1.1 407 No\r\n\r\n")
		}
	})
	through := func(user string) (string, error) {
		return fetch(t, Target{Addresses: []string{"carrier:2775"}, Proxy: "http://" + user + "@" + proxy})
	}
	reached, err := through("u:p")
	require.NoError(t, err)
	assert.Equal(t, "carrier:2775", reached)
	for user, says := range map[string]string{"u:hunter2": "407", "u:hunter2%": "not a socks5"} {
		_, err = through(user)
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestSOCKSProxy(t *testing.T) {
	proxy := serve(t, model.Gate{}, func(conn net.Conn) {
		for _, step := range [][2]string{
			{"\x05\x02\x00\x02", "\x05\x02"},
			{"\x01\x01u\x01p", "\x01\x00"},
			{"\x05\x01\x00\x03\x07carrier\x0a\xd7", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00hello"},
		} {
			got := make([]byte, len(step[0]))
			if _, err := io.ReadFull(conn, got); err != nil || string(got) != step[0] {
				return
			}
			_, _ = io.WriteString(conn, step[1])
		}
	})
	greeting, err := fetch(t, Target{Addresses: []string{"carrier:2775"}, Proxy: "socks5://u:p@" + proxy})
	require.NoError(t, err)
	assert.Equal(t, "hello", greeting)
}

func TestAbortResetsThroughEveryWrapping(t *testing.T) {
	gate := trusting(t, "127.0.0.1")
	gate.TLS = writeCertificate(t, t.TempDir())
	_, err := fetch(t, Target{Addresses: []string{serve(t, gate, Abort)}})
	assert.ErrorIs(t, err, syscall.ECONNRESET)
}
