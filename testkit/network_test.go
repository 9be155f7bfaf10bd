package testkit_test

import (
	"context"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

type linked struct {
	*testkit.Network
	client, server net.Conn
}

func onLink(t *testing.T, test func(*testing.T, linked)) {
	synctest.Test(t, func(t *testing.T) {
		l := linked{Network: testkit.NewNetwork()}
		listener, err := l.Listen("tcp", carrierAddress)
		require.NoError(t, err)
		l.client, err = l.From(netip.MustParseAddr("192.0.2.7")).DialContext(t.Context(), "tcp", carrierAddress)
		require.NoError(t, err)
		l.server, err = listener.Accept()
		require.NoError(t, err)
		test(t, l)
	})
}

func (l linked) dial(t *testing.T, address string) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := l.DialContext(ctx, "tcp", address)
	return err
}

func write(t *testing.T, conn net.Conn, data string) {
	t.Helper()
	_, err := io.WriteString(conn, data)
	require.NoError(t, err)
}

func readAll(conn net.Conn, patience time.Duration) (string, error) {
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	data, err := io.ReadAll(conn)
	return string(data), err
}

func TestDataArrivesLateAndBeforeTheClose(t *testing.T) {
	onLink(t, func(t *testing.T, l linked) {
		require.Equal(t, "192.0.2.7", l.server.RemoteAddr().(*net.TCPAddr).IP.String())
		l.Delay(carrierAddress, time.Second)
		start := time.Now()
		write(t, l.client, "hello")
		require.NoError(t, l.client.Close())
		got, err := readAll(l.server, time.Minute)
		require.NoError(t, err)
		require.Equal(t, "hello", got)
		require.Equal(t, time.Second, time.Since(start))
		_, err = l.client.Write([]byte{1})
		require.ErrorIs(t, err, net.ErrClosed)
	})
}

func TestRefusalsAndResets(t *testing.T) {
	onLink(t, func(t *testing.T, l linked) {
		_, err := l.Listen("tcp", carrierAddress)
		require.ErrorIs(t, err, syscall.EADDRINUSE)
		require.ErrorIs(t, l.dial(t, "nobody:1"), syscall.ECONNREFUSED)
		l.Refuse(carrierAddress)
		require.ErrorIs(t, l.dial(t, carrierAddress), syscall.ECONNREFUSED)
		write(t, l.client, "lost")
		l.Cut(carrierAddress)
		got, err := readAll(l.server, time.Minute)
		require.ErrorIs(t, err, syscall.ECONNRESET)
		require.Empty(t, got)
	})
}

func TestStallBlocksTheWriterAndLosesNothing(t *testing.T) {
	onLink(t, func(t *testing.T, l linked) {
		l.Stall(carrierAddress)
		require.NoError(t, l.client.SetWriteDeadline(time.Now().Add(time.Second)))
		n, err := l.client.Write(make([]byte, 1<<20))
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		got, _ := readAll(l.server, time.Minute)
		require.Empty(t, got)
		l.Heal(carrierAddress)
		got, _ = readAll(l.server, time.Minute)
		require.Positive(t, n)
		require.Len(t, got, n)
	})
}

func TestBlackHoleLeavesLinksHalfOpen(t *testing.T) {
	onLink(t, func(t *testing.T, l linked) {
		l.BlackHole(carrierAddress)
		require.ErrorIs(t, l.dial(t, carrierAddress), context.DeadlineExceeded)
		l.Heal(carrierAddress)
		require.NoError(t, l.dial(t, carrierAddress))
		write(t, l.client, "lost")
		require.NoError(t, l.client.Close())
		got, err := readAll(l.server, time.Hour)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		require.Empty(t, got)
	})
}
