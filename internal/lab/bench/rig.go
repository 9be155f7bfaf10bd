package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/template"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The tenant and the carrier's account have the same credentials.
const (
	login      = "900001"
	password   = "secret12"
	apiKey     = "a-long-key-for-the-benchmark-only"
	sender     = "10690001"
	nodeName   = "bench"
	tenantName = "shop"
	binds      = 4
	window     = 256
)

// setup is how a row's gateway and carrier differ from the usual.
type setup struct {
	// in and out are the dialects of the listener and the channel. They default
	// to cmpp3 and smpp.
	in, out string
	// Connections and Window default to binds and window.
	Connections, Window int
	// TenantKeys and AccountKeys are each one more line of YAML.
	TenantKeys, AccountKeys string
	// OtherTenants is more items of the list of tenants.
	OtherTenants string
	// limits, unless nil, are the gateway's.
	limits *child.Limits
	// ending is YAML for the end of the file, where the list of channels is still open.
	ending func(*rig) string
	// otherLogins are the accounts that ending adds, with one connection each.
	otherLogins []string
}

// rig is a gateway in a child process, and its carrier in this one.
type rig struct {
	setup
	Name                                          string
	In, Out                                       protocol.Dialect
	API, Admin, Listener, TenantBack, GatewayBack string
	Carrier                                       *testkit.Carrier

	suite   *suite
	dir     string
	gateway *child.Process
}

const configFile = "shortwire.yaml"

// Everything that is not here keeps its default.
var configuration = template.Must(template.New("").Parse(`node: {name: {{.Name}}, data_dir: ./data}
api: {listen: "{{.API}}"}
admin: {listen: "{{.Admin}}"}
listeners:
  - {name: in, protocol: {{.In.Family}}, listen: "{{.Listener}}"}
tenants:
  - name: ` + tenantName + `
    api_key: ` + apiKey + `
    login: "` + login + `"
    password: ` + password + `
    sender: "` + sender + `"
    {{if .In.Traits.DialBack}}dial_back: {address: "{{.TenantBack}}"}{{end}}
    {{.TenantKeys}}
{{.OtherTenants}}
channels:
  - name: out
    protocol: {{.Out.Name}}
    address: "{{.Carrier.Address}}"
    accounts:
      - name: main
        login: "` + login + `"
        password: ` + password + `
        connections: {{.Connections}}
        window: {{.Window}}
        {{if .Out.Traits.DialBack}}dial_back: {listen: "{{.GatewayBack}}"}{{end}}
        {{.AccountKeys}}
`))

// onRig makes the body of a row that measures a fresh gateway.
func onRig(config setup, measure func(context.Context, *rig) (measurement, error)) func(context.Context, *suite) (measurement, error) {
	config.Connections, config.Window = cmp.Or(config.Connections, binds), cmp.Or(config.Window, window)
	return func(ctx context.Context, s *suite) (m measurement, err error) {
		r := &rig{setup: config, Name: nodeName, suite: s}
		if r.dir, err = s.tempDir(); err != nil {
			return m, err
		}
		defer os.RemoveAll(r.dir)
		if err := r.startCarrier(); err != nil {
			return m, err
		}
		defer r.Carrier.Close()
		if err := r.configure(); err != nil {
			return m, err
		}
		if err := r.startGateway(); err != nil {
			return m, err
		}
		defer func() { r.gateway.Kill() }()
		if err := r.gateway.Await(ctx, "the gateway to be ready and bound", r.ready); err != nil {
			return m, err
		}
		var profiling errgroup.Group
		measuring, measured := context.WithCancel(ctx)
		if s.Profiles != "" {
			profiling.Go(func() error { return r.profile(measuring) })
		}
		m, err = measure(ctx, r)
		measured()
		return m, errors.Join(err, profiling.Wait(), r.Carrier.Err())
	}
}

func (s *suite) tempDir() (string, error) { return os.MkdirTemp(s.Dir, "shortwire-bench-") }

func (r *rig) startCarrier() (err error) {
	if r.In, err = dialects.Named(cmp.Or(r.in, "cmpp3")); err != nil {
		return err
	}
	if r.Out, err = dialects.Named(cmp.Or(r.out, "smpp")); err != nil {
		return err
	}
	var address string
	if err := child.FreeAddresses(&address, &r.API, &r.Admin, &r.Listener, &r.TenantBack, &r.GatewayBack); err != nil {
		return err
	}
	accounts := []testkit.Account{{Login: login, Password: password, DialBack: r.GatewayBack, DialBackConnections: r.Connections}}
	for _, other := range r.otherLogins {
		accounts = append(accounts, testkit.Account{Login: other, Password: password})
	}
	r.Carrier, err = testkit.StartCarrier(testkit.CarrierConfig{
		Dialect: r.Out, Address: address, CountOnly: true, Accounts: accounts,
	})
	return err
}

func (r *rig) configure() error {
	file, err := os.Create(filepath.Join(r.dir, configFile))
	if err != nil {
		return err
	}
	if err = configuration.Execute(file, r); err == nil && r.ending != nil {
		_, err = file.WriteString(r.ending(r))
	}
	return errors.Join(err, file.Close())
}

// channelNames returns the otherLogins of a rig that has so many channels, its own included.
func channelNames(channels int) (names []string) {
	for i := 1; i < channels; i++ {
		names = append(names, fmt.Sprint("out", i))
	}
	return names
}

// otherChannels is the YAML of a channel for each of otherLogins, with any further keys.
func (r *rig) otherChannels(keys string) (yaml string) {
	for _, name := range r.otherLogins {
		yaml += fmt.Sprintf("  - {name: %s, protocol: %s, address: %q, accounts: [{name: main, login: %[1]s, password: %[4]s, window: %d}], %s}\n",
			name, r.Out.Name(), r.Carrier.Address(), password, r.Window, keys)
	}
	return yaml
}

func (r *rig) startGateway() error {
	start := child.Start
	if r.limits != nil {
		start = r.limits.Start
	}
	gateway, err := start(r.dir, r.suite.Binary, "serve", "--config", configFile)
	if err == nil {
		r.gateway = gateway
	}
	return err
}

func (r *rig) ready() bool {
	status, _, err := fasthttp.GetTimeout(nil, "http://"+r.Admin+"/readyz", time.Second)
	// Without a keepalive, a dialect may connect only when it has work.
	bound := r.Carrier.Counts().Connections == r.Connections+len(r.otherLogins) || !r.Out.Traits().Probes
	return err == nil && status == fasthttp.StatusOK && bound
}

// newLoad aims a load at the rig. With no protocol it uses the listener.
func (r *rig) newLoad(o LoadOptions) *load {
	o.Address = r.API
	if o.Protocol == "" {
		o.Protocol, o.Address, o.DialBack = r.In.Name(), r.Listener, r.TenantBack
	}
	o.APIKey, o.Login, o.Password, o.From = apiKey, login, password, sender
	if o.Count == 0 {
		o.Duration = r.suite.Duration
	}
	return newLoad(o)
}

// The ends at which the carrier sees a message finish.
func (r *rig) submitted() int64 { return r.Carrier.Counts().Accepted }
func (r *rig) reported() int64  { return r.Carrier.Counts().Receipts }

// finish runs a load, and waits until finished has counted all that was accepted.
// A refusal fails it, since no row asks for more than the gateway should take.
func (l *load) finish(ctx context.Context, finished func() int64) (accepted int64, err error) {
	result, err := l.run(ctx)
	switch {
	case err != nil:
		return 0, err
	case result.Refused > 0 || result.Accepted == 0:
		return 0, errors.New(result.String())
	}
	return result.Accepted, awaitCount(ctx, l.Patience, "accepted messages finished", result.Accepted, finished)
}

// meter is a server whose consumption can be read.
type meter interface{ Usage() (child.Usage, error) }

// metered measures work that returns how many messages it finished.
func metered(server meter, work func() (int64, error)) (m measurement, err error) {
	before, err := server.Usage()
	if err != nil {
		return m, err
	}
	start, loadBefore := time.Now(), child.OwnCPU()
	count, err := work()
	elapsed, loadCPU := time.Since(start), child.OwnCPU()-loadBefore
	after, usageErr := server.Usage()
	if err = errors.Join(err, usageErr); err != nil {
		return m, err
	}
	if count == 0 {
		return m, errors.New("no message finished")
	}
	return measurement{
		rate: float64(count) / elapsed.Seconds(), peak: after.Peak,
		cpu: (after.CPU - before.CPU) / time.Duration(count), loadCPU: loadCPU / time.Duration(count),
	}, nil
}

// throughput measures a load from its first message to its last one's end.
// Connecting is left out: Kannel's short accept queue makes that take seconds.
func throughput(ctx context.Context, server meter, l *load, finished func() int64) (measurement, error) {
	m, err := metered(server, func() (int64, error) { return l.finish(ctx, finished) })
	if err == nil {
		m.rate = float64(l.accepted.Load()) / time.Since(*l.started.Load()).Seconds()
	}
	return m, err
}

// loadRow makes the body of a row that sends as fast as it can, with receipts.
func loadRow(config setup, options LoadOptions) func(context.Context, *suite) (measurement, error) {
	return onRig(config, func(ctx context.Context, r *rig) (measurement, error) {
		return throughput(ctx, r.gateway, r.newLoad(options), r.reported)
	})
}
