package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

const (
	apiKey, adminToken = "a-long-random-string", "another-long-random-string"
	login, password    = "900001", "secret12"
	phone              = "+8613800138000"
	patience           = time.Minute
)

// user runs the program in a folder, with an environment.
type user struct {
	t     *testing.T
	dir   string
	env   []string
	stdin string
}

func newUser(t *testing.T) user {
	t.Parallel()
	return user{t: t, dir: t.TempDir()}
}

func (u user) run(args ...string) (stdout, stderr string, status int) {
	u.t.Helper()
	binary := testenv.Binary(u.t)
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	var out, errs bytes.Buffer
	command := exec.CommandContext(ctx, binary, args...)
	command.Dir, command.Env = u.dir, append([]string{"TMPDIR=" + u.dir}, u.env...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(u.stdin), &out, &errs
	require.NoError(u.t, command.Start())
	_ = command.Wait() // The status says how it ended.
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

func (u user) succeeds(args ...string) string {
	u.t.Helper()
	stdout, stderr, status := u.run(args...)
	require.Zero(u.t, status, "%q: %s%s", args, stdout, stderr)
	return stdout
}

// fails returns the standard output of a command whose error says something.
func (u user) fails(says string, args ...string) string {
	u.t.Helper()
	stdout, stderr, status := u.run(args...)
	require.Equal(u.t, 1, status, "%q: %s%s", args, stdout, stderr)
	require.Contains(u.t, stderr, says, args)
	return stdout
}

func (u user) write(name, content string) {
	u.t.Helper()
	require.NoError(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600))
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// gateway is a node's process, and a user in its folder who knows its ports and keys.
type gateway struct {
	user
	node *localcluster.Node
}

// newGateway has yet to be configured and started. Its file may refer to each of ports.
func newGateway(t *testing.T, ports ...string) gateway {
	t.Helper()
	n, err := localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir(), AdminToken: adminToken}.NewNode("a", ports...)
	require.NoError(t, err)
	t.Cleanup(n.Close)
	env := []string{
		"SHORTWIRE_API=" + n.Env["API"], "SHORTWIRE_ADMIN=" + n.Env["ADMIN"],
		apiKeyVariable + "=" + apiKey, adminTokenVariable + "=" + adminToken, passwordVariable + "=" + password,
	}
	for name, value := range n.Env {
		env = append(env, name+"="+value)
	}
	return gateway{user{t: t, dir: n.Dir, env: env}, n}
}

const shop = `name: shop, api_key: ` + apiKey + `, login: "` + login + `", password: ` + password + `, sender: "10690001"`

// The account of oneCarrier.
const connections, window = 2, 8

func oneCarrier(address string) string {
	return fmt.Sprintf(`channels:
  - {name: mobile, protocol: smpp, address: %q, accounts: [{name: main, login: up, connections: %d, window: %d}]}
`, address, connections, window)
}

// serve starts a gateway with the tenant shop and one SMPP carrier.
func serve(t *testing.T, carrier string) gateway {
	t.Helper()
	g := newGateway(t)
	g.configure("tenants: [{" + shop + "}]\n" + oneCarrier(carrier))
	g.start()
	return g
}

func (g gateway) configure(business string) {
	g.t.Helper()
	require.NoError(g.t, g.node.Configure(business))
}

func (g gateway) start() {
	g.t.Helper()
	require.NoError(g.t, g.node.Start())
	require.NoError(g.t, g.node.AwaitReady(g.t.Context()))
}

func (g gateway) awaitLog(words string) {
	g.t.Helper()
	awaitOutput(g.t, g.node.Process, words)
}

func awaitOutput(t *testing.T, p *child.Process, words string) {
	t.Helper()
	require.NoError(t, p.Await(t.Context(), words, func() bool { return strings.Contains(p.Tail(), words) }))
}

// api makes one try of each call.
func (g gateway) api() *client.Client {
	return &client.Client{URL: "http://" + g.node.Env["API"], Key: apiKey, Patience: -1, HTTP: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
}
