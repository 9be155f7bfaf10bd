package main

import (
	"fmt"
	"net"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestTheSettingsOfAProcessTakeEffect(t *testing.T) {
	t.Parallel()
	silent := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, OnSubmit: func(testkit.Part) testkit.Outcome {
		return testkit.Outcome{Silent: true}
	}})
	g := newGateway(t)
	configure := func(level string) {
		g.write("shortwire.yaml", `node: {name: a, data_dir: elsewhere, drain_timeout: 300ms}
log: {format: text, level: `+level+`}
api: {listen: "${API}"}
admin: {listen: "${ADMIN}"}
tenants: [{`+shop+"}]\n"+oneCarrier(silent.Address()))
	}
	configure("info")
	g.start()
	g.succeeds("send", "--to", phone, "--text", "never answered")
	silent.ExpectSubmits(t, 1)
	assert.DirExists(t, filepath.Join(g.dir, "elsewhere"))
	assert.NoDirExists(t, filepath.Join(g.dir, "data"))
	assert.Contains(t, g.node.Tail(), " INF ")

	stopped := time.Now()
	require.NoError(t, g.node.Signal(syscall.SIGTERM))
	_ = g.node.Wait(t.Context()) // A drain that is cut short is reported.
	assert.Less(t, time.Since(stopped), 15*time.Second, "by default it waits 30 s for the answer")

	configure("error")
	before := g.node.Tail()
	g.start()
	assert.Contains(t, []string{"", before}, g.node.Tail(), "a start logs nothing as grave as an error")
}

func TestAChannelDialsFromItsSourceAddress(t *testing.T) {
	t.Parallel()
	const source = "127.0.0.2"
	spare, err := net.Listen("tcp", source+":0")
	if err != nil {
		t.Skip(source + " is not a local address")
	}
	spare.Close()
	carrier, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer carrier.Close()
	g := newGateway(t)
	g.configure(fmt.Sprintf("channels: [{name: mobile, protocol: smpp, address: %q, source_address: %s, accounts: [{name: main, login: up}]}]", carrier.Addr(), source))
	g.start()
	require.NoError(t, carrier.SetDeadline(time.Now().Add(patience)))
	conn, err := carrier.Accept()
	require.NoError(t, err)
	defer conn.Close()
	assert.Contains(t, conn.RemoteAddr().String(), source+":")
}
