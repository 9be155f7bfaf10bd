package interop

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	kannelconf "github.com/shortwire-sms/shortwire/internal/cli/importer/kannel"
	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const patience = time.Minute

// site is one gateway's surroundings. Its exported fields fill in the files of testdata/kannel.
type site struct {
	Admin, Box, API, A, B, C, Hook, Lists string

	dir      string
	carriers map[string]*testkit.Carrier
	hook     *testkit.Webhook
	// seen counts what earlier steps have taken, of each carrier and of the hook.
	seen map[string]int
}

func newSite(t *testing.T, shape string) *site {
	s := &site{dir: t.TempDir(), carriers: map[string]*testkit.Carrier{}, hook: testkit.NewWebhook(t, nil, ""), seen: map[string]int{}}
	for name, address := range map[string]*string{"A": &s.A, "B": &s.B, "C": &s.C} {
		s.carriers[name] = startCarrier(t)
		s.carriers[name].OnSubmit(func(part testkit.Part) testkit.Outcome {
			return testkit.Outcome{ID: fmt.Sprintf("a%x", part.Number), NoReceipt: true}
		})
		*address = s.carriers[name].Address()
	}
	lists := testkit.NewWebhook(t, nil, "")
	for _, server := range []*testkit.Webhook{s.hook, lists} {
		server.OnCall(func(call testkit.Call) testkit.CallOutcome {
			return testkit.CallOutcome{Header: http.Header{"Content-Type": {"text/plain"}}, Body: pages[call.URL.Path]}
		})
	}
	s.Hook, s.Lists = s.hook.URL(), lists.URL()
	require.NoError(t, child.FreeAddresses(&s.Admin, &s.Box, &s.API))
	s.write(t, shape)
	return s
}

var pages = map[string]string{
	"/weather/Paris": "Sunny", "/code": "Thank you",
	"/black": "# complaints\n+44 7700 900-666: twice\n447700900667\n", "/white": "447700900001\n447700900666\n",
}

func (s *site) write(t *testing.T, shape string) {
	require.NoError(t, os.CopyFS(s.dir, os.DirFS(filepath.Join("testdata/kannel", shape))))
	port := template.FuncMap{"port": func(address string) (string, error) { _, port, err := net.SplitHostPort(address); return port, err }}
	require.NoError(t, filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var text strings.Builder
		require.NoError(t, template.Must(template.New(entry.Name()).Funcs(port).ParseFiles(path, "testdata/kannel/common.tmpl")).Execute(&text, s))
		return os.WriteFile(path, []byte(text.String()), 0o600)
	}))
}

// A step makes something happen, and returns the gateway's answer if it gives one.
type step struct {
	do func(*testing.T, *site) string
	// want has a piece of each thing that is then seen, in the order of observe.
	want []string
}

// observe takes the step, and returns the answer, the submits and the calls.
func (s *site) observe(t *testing.T, step step) (seen []string) {
	if answer := step.do(t, s); answer != "" {
		seen = append(seen, answer)
	}
	answers := len(seen)
	for deadline := time.Now().Add(patience); len(seen) < len(step.want) && time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if seen = append(seen, s.news()...); answers > 0 && len(seen) == 1 && !strings.Contains(seen[0], step.want[0]) {
			break
		}
	}
	slices.Sort(seen[answers:])
	return seen
}

func (s *site) news() (news []string) {
	for name, carrier := range s.carriers {
		for _, part := range carrier.Submits()[s.seen[name]:] {
			news = append(news, name+" "+describePart(part))
			s.seen[name]++
		}
	}
	for _, call := range s.hook.Calls()[s.seen["hook"]:] {
		news = append(news, describeCall(call))
		s.seen["hook"]++
	}
	return news
}

// describePart leaves out the reference that each side picks, and more_messages_to_send, which only Kannel adds.
func describePart(p testkit.Part) string {
	const moreMessages = 0x0426
	var tlvs []string
	for tlv := range p.Extras.Value().TLVs.All() {
		if tlv.Tag != moreMessages {
			tlvs = append(tlvs, fmt.Sprintf("%04x=%q", tlv.Tag, tlv.Value))
		}
	}
	slices.Sort(tlvs)
	to := protocol.NumberingAt(p.ToNumbering, 0)
	return fmt.Sprintf("%s(%d/%d)>%s(%d/%d) part %d %q %v; login %s %v service %q receipt %d priority %d fields %x",
		p.From, p.FromNumbering.TON, p.FromNumbering.NPI, p.To[0], to.TON, to.NPI, p.Segment.Concat.Index, p.Segment.Body, tlvs,
		p.Login, p.Segment.Coding, p.Service, p.Receipt, p.Priority, p.Extras.Value().Fields)
}

func describeCall(call testkit.Call) string {
	var headers []string
	for name, values := range call.Header {
		if strings.HasPrefix(name, "X-Kannel-") && name != "X-Kannel-Time" || name == "Content-Type" && len(call.Body) > 0 {
			headers = append(headers, name+"="+values[0])
		}
	}
	slices.Sort(headers)
	return fmt.Sprintf("%s %s?%s %q %v", call.Method, call.URL.Path, call.URL.Query().Encode(), call.Body, headers)
}

func (s *site) logins() (logins []string) {
	for name, carrier := range s.carriers {
		for _, login := range carrier.Logins() {
			logins = append(logins, fmt.Sprint(name, " ", login.Name, " ", login.Mode))
		}
	}
	slices.Sort(logins)
	return logins
}

// compare runs Kannel on a configuration, and a gateway on its import, through the same steps.
func compare(t *testing.T, shape string, binds int, steps ...step) {
	t.Parallel()
	testenv.Program(t, "bearerbox", "/usr/sbin")
	theirs := newSite(t, shape)
	k, err := kannel.StartIn(t.Context(), theirs.dir, theirs.Admin, theirs.API, binds)
	require.NoError(t, err)
	t.Cleanup(k.Stop)

	ours := newSite(t, shape)
	imported, err := kannelconf.Import(t.Context(), filepath.Join(ours.dir, "kannel.conf"), importer.Options{})
	require.NoError(t, err)
	require.Empty(t, imported.Faults)
	t.Log(imported.YAML, imported.Remarks)
	node := nodetest.Start(t, testkit.TCP{}, imported.YAML)
	require.Eventually(t, func() bool { return boundSessions(node) == binds }, patience, 5*time.Millisecond)
	assert.Equal(t, theirs.logins(), ours.logins())

	for i, step := range steps {
		want := theirs.observe(t, step)
		assert.Equal(t, want, ours.observe(t, step), "step %d", i+1)
		require.Len(t, want, len(step.want), "step %d", i+1)
		for j, piece := range step.want {
			assert.Contains(t, want[j], piece, "step %d", i+1)
		}
	}
	assert.Empty(t, append(theirs.news(), ours.news()...))
}

// boundSessions asks the gateway, since a route takes its backup until it knows that a link is up.
func boundSessions(node *nodetest.Node) int {
	return strings.Count(string(node.Admin("GET", "/debug/actors", "", "Authorization", "Bearer "+kannel.Password).Body), `"state":"bound"`)
}
