package timing

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/processtest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	embedded, postgres = "embedded", "postgres"
	apiKey             = "the-key-of-the-tenant-shop"
	configFile         = "shortwire.yaml"
	patience           = 3 * time.Minute
)

var server testenv.SharedPostgres

func TestMain(m *testing.M) {
	defer server.Close()
	defer browser.Close()
	m.Run()
}

// site is a node in this process, on loopback and a real disk, with a simulated carrier.
type site struct {
	*testing.B
	// scale is 1 for the usual size, or 10.
	scale           int
	store, database string
	dir, api, admin string
	random          *rand.Rand
	carrier         *testkit.Carrier
	node            *node.Node
	// usual has the time of each step at the usual size, and commandCPU is what the commands have used.
	usual      map[string]time.Duration
	commandCPU time.Duration
}

// atEachSize runs a scenario on a new site for each size and store, and then stops the site's node.
func atEachSize(b *testing.B, stores []string, scenario func(*site)) {
	testenv.Binary(b)
	scales, usual := []int{1, 10}, map[string]time.Duration{}
	if testing.Short() {
		scales = scales[:1]
	}
	for _, scale := range scales {
		for _, store := range stores {
			s := &site{
				B: b, scale: scale, store: store, usual: usual, random: rand.New(rand.NewPCG(19, uint64(scale))),
				dir: b.TempDir(), api: testenv.FreeAddress(b), admin: testenv.FreeAddress(b),
				carrier: testkit.NewCarrier(b, testkit.CarrierConfig{Dialect: smpp.Dialect, RandomIDs: true, CountOnly: true, OnSubmit: failSome}),
			}
			if store == postgres {
				s.database = server.Database(b)
			}
			b.Cleanup(s.stop)
			scenario(s)
			s.stop()
		}
	}
}

// failSome reports the phones that end in 7 as undeliverable.
func failSome(p testkit.Part) (o testkit.Outcome) {
	if strings.HasSuffix(p.Recipient(), "7") {
		o.Receipts = []testkit.Receipt{{Word: "UNDELIV"}}
	}
	return o
}

// time runs one step, and reports it. Its CPU is that of the node, the simulators and the commands, but not PostgreSQL's.
func (s *site) time(name string, size int, step func()) {
	s.Helper()
	cpu := func() time.Duration { return child.OwnCPU() + s.commandCPU }
	began, cpuBefore := time.Now(), cpu()
	step()
	took, used := time.Since(began), cpu()-cpuBefore
	if name += "/" + s.store; s.scale == 1 {
		s.usual[name] = took
	}
	s.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(took.Seconds()*1000, "ms")
		b.ReportMetric(used.Seconds()*1000, "cpu-ms")
		if s.scale > 1 {
			b.ReportMetric(float64(took)/float64(s.usual[name]), "x-usual")
		}
	})
}

// write saves a file in the site's folder, and returns its name.
func (s *site) write(name, content string) string {
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	return name
}

// configure writes the node's file. storeKeys are more keys of its store section.
func (s *site) configure(sections, storeKeys string) {
	if s.database != "" {
		storeKeys = fmt.Sprintf("postgres: %q, %s", s.database, storeKeys)
	}
	s.write(configFile, fmt.Sprintf("node: {data_dir: %q}\napi: {listen: %q}\nadmin: {listen: %q}\nstore: {%s}\n%s",
		filepath.Join(s.dir, "data"), s.api, s.admin, storeKeys, sections))
}

// channel is the carrier's, with more keys.
func (s *site) channel(name, keys string) string {
	return fmt.Sprintf("{name: %s, protocol: smpp, address: %q, accounts: [{name: main, login: %[1]s, password: secret, window: 256}], %[3]s}", name, s.carrier.Address(), keys)
}

func (s *site) start() {
	cfg, err := config.Load(filepath.Join(s.dir, configFile))
	require.NoError(s, err)
	s.node, err = node.Start(context.Background(), node.Options{Config: cfg, Log: zerolog.Nop()})
	require.NoError(s, err)
}

func (s *site) stop() {
	if n := s.node; n != nil {
		s.node = nil
		http.DefaultClient.CloseIdleConnections()
		require.NoError(s, n.Stop(context.Background()))
	}
}

// call makes a request such as "GET /v1/usage", which must succeed. The path tells the port.
func (s *site) call(route, body string) string {
	s.Helper()
	method, path, _ := strings.Cut(route, " ")
	if strings.HasPrefix(path, "/v1/") {
		return processtest.Call(s, s.api, apiKey, method, path, body)
	}
	return processtest.Call(s, s.admin, "", method, path, body)
}

// command runs the program in the site's folder, and returns its output. It must succeed.
func (s *site) command(line string, more ...string) string {
	s.Helper()
	command := exec.CommandContext(s.Context(), testenv.Binary(s), append(strings.Fields(line), more...)...)
	var notes bytes.Buffer
	command.Dir, command.Stderr = s.dir, &notes
	command.Env = append(os.Environ(), "SHORTWIRE_API=http://"+s.api, "SHORTWIRE_ADMIN=http://"+s.admin, "SHORTWIRE_API_KEY="+apiKey)
	output, err := command.Output()
	require.NoError(s, err, "%s: %.1000s%s", line, output, notes.Bytes()[max(0, notes.Len()-2000):])
	s.commandCPU += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return string(output)
}

// check requires a value at a path of an answer. Two other paths count what is not JSON: "lines", and "~TEXT" for a text.
func (s *site) check(answer, path string, want any) {
	s.Helper()
	found := gjson.Get(answer, path).String()
	if text, counted := strings.CutPrefix(path, "~"); counted {
		found = fmt.Sprint(strings.Count(answer, text))
	} else if path == "lines" {
		found = fmt.Sprint(strings.Count(answer, "\n"))
	}
	require.Equal(s, fmt.Sprint(want), found, "%s of %.1500s", path, answer)
}

// step is one request, or a command if its name says so, and what its answer must have.
type step struct {
	name, request, body, path string
	want                      any
}

func (s *site) timeAll(size int, steps ...step) {
	s.Helper()
	for _, one := range steps {
		var answer string
		s.time(one.name, size, func() {
			if strings.HasSuffix(one.name, "/command") {
				answer = s.command(one.request)
			} else {
				answer = s.call(one.request, one.body)
			}
		})
		s.check(answer, one.path, one.want)
	}
}

// await polls at intervals that are a small share of the wait so far.
func (s *site) await(what string, done func() bool) {
	s.Helper()
	for began := time.Now(); !done(); time.Sleep(time.Millisecond + time.Since(began)/50) {
		require.Less(s, time.Since(began), patience, "waiting for %s", what)
	}
}

// awaitValue waits until a route shows a value.
func (s *site) awaitValue(route, path string, want any) {
	s.Helper()
	s.await(fmt.Sprint(route, " ", path, " ", want), func() bool { return gjson.Get(s.call(route, ""), path).String() == fmt.Sprint(want) })
}

// send posts messages, a thousand to a request, and returns how many were accepted.
func (s *site) send(count int, message func(i int) string) (accepted int) {
	s.Helper()
	for first := 0; first < count; first += 1000 {
		messages := joined(min(1000, count-first), ",", func(i int) string { return message(first + i) })
		accepted += int(gjson.Get(s.call("POST /v1/messages", `{"messages": [`+messages+"]}"), "messages.#").Int())
	}
	return accepted
}
