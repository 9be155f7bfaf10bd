package node_test

import (
	"net"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

func TestIdleStrangersOnAnyPortKeepNobodyOut(t *testing.T) {
	for _, port := range []string{apiPort, adminPort, smppPort, proxiedPort, dialBackPort} {
		run(t, nil, func(w *world) {
			regular := w.dial(apiPort)
			regular.send(post("shop", "/v1/messages", code)).answer().is(http.StatusAccepted)
			var strangers []*client
			for range small.Descriptors {
				strangers = append(strangers, w.dial(port))
			}
			time.Sleep(time.Second)
			used, limit := w.bound("strangers")
			require.Equal(w, limit, used)
			require.Less(w, limit, small.Descriptors/2)
			require.True(w, strangers[0].closed())
			require.False(w, strangers[len(strangers)-1].closed())

			regular.send(post("shop", "/v1/messages", code)).answer().is(http.StatusAccepted)
			w.sendsCode("shop")
			_, err := w.bind("shop")
			require.NoError(w, err)
			require.Equal(w, map[string]string{"strangers": "strangers"}, w.pressing())
		})
	}
}

func TestATenantCannotTakeEveryConnection(t *testing.T) {
	run(t, nil, func(w *world) {
		_, limit := w.bound("connections")
		var held []*client
		for range limit {
			c := w.dial(apiPort)
			c.send(head("hog", "GET /v1/templates")).answer().is(http.StatusOK)
			held = append(held, c)
		}
		w.call(apiPort, head("hog", "GET /v1/templates")).saysTryLater(http.StatusTooManyRequests, "too_many_connections")
		_, err := w.bind("hog")
		require.ErrorContains(w, err, "login refused")
		w.sendsCode("hog")

		_, err = w.bind("shop")
		require.NoError(w, err)
		require.True(w, held[0].closed())
		held[1].send(head("hog", "GET /v1/templates")).answer().is(http.StatusOK)
		_, err = w.bind("shop")
		require.NoError(w, err)
		require.False(w, held[1].closed(), "it was in use")
		require.True(w, held[2].closed())
		require.Equal(w, map[string]string{"tenant hog": "connections"}, w.pressing())

		for _, c := range held {
			c.Close()
		}
		require.Equal(w, 2, w.used("connections"))
	})
}

// faultyPorts fails the first accepts of each port, and keeps the API's listener.
type faultyPorts struct {
	transport.Network
	api net.Listener
}

type faultyListener struct {
	net.Listener
	tries atomic.Int32
}

func (f *faultyPorts) Listen(network, address string) (net.Listener, error) {
	listener, err := f.Network.Listen(network, address)
	if address == apiPort {
		f.api = listener
	}
	return &faultyListener{Listener: listener}, err
}

func (l *faultyListener) Accept() (net.Conn, error) {
	if l.tries.Add(1) <= 3 {
		return nil, syscall.EMFILE
	}
	return l.Listener.Accept()
}

func TestAFailedAcceptIsRetriedAndALostPortIsAnError(t *testing.T) {
	ports := new(faultyPorts)
	run(t, func(o *node.Options) { ports.Network, o.Network = o.Network, ports }, func(w *world) {
		w.sendsCode("shop")
		w.call(adminPort, head("", "GET /readyz")).is(http.StatusOK)
		_, err := w.bind("shop")
		require.NoError(w, err)

		ports.api.Close()
		<-w.Draining()
		require.ErrorContains(w, w.Stop(w.Context()), "the api port has failed")
	})
}
