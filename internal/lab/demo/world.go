package demo

import (
	_ "embed"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/protocol/cmpp"
	"github.com/shortwire-sms/shortwire/protocol/sgip"
	"github.com/shortwire-sms/shortwire/protocol/smgp"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

const (
	// shop is the tenant that sends over HTTP, and that visitors use.
	shop     = "shop"
	password = "secret12"
)

// Ports are the gateway's addresses. An empty one stands for a free loopback port.
type Ports struct {
	API   string `json:"api"`
	Admin string `json:"admin"`
	SMPP  string `json:"smpp"`
	CMPP  string `json:"cmpp"`
	SGIP  string `json:"sgip"`
	SMGP  string `json:"smgp"`
}

// DefaultPorts are the customary ones, on loopback.
var DefaultPorts = Ports{
	API: "127.0.0.1:8080", Admin: "127.0.0.1:9090",
	SMPP: "127.0.0.1:2775", CMPP: "127.0.0.1:7890", SGIP: "127.0.0.1:8801", SMGP: "127.0.0.1:8890",
}

// identity is how a tenant is known. All have the same password.
type identity struct {
	Name   string `json:"name"`
	APIKey string `json:"api_key"`
	Login  string `json:"login"`
	Sender string `json:"sender"`
}

// World is everything around the gateway: its carriers and its tenants. Its exported
// fields are what the configuration's template reads.
type World struct {
	Ports
	Shop       identity
	Password   string
	WebhookURL string
	Suppliers  []*supplier
	Customers  []*customer
	Providers  []*provider
	// Bounces is the gateway's port for reports on mail.
	Bounces string

	journal journal
	webhook http.Server
	// questions are the texts that a phone will answer.
	questions chan question
}

// NewWorld starts the carriers and the webhook, for a gateway that will have these ports.
func NewWorld(ports Ports, out *printout.Output) (*World, error) {
	w := &World{
		Ports: ports, Password: password, journal: journal{out}, questions: make(chan question, 16),
		Shop: identity{Name: shop, APIKey: "a-long-random-string", Login: "900001", Sender: "10690001"},
		Suppliers: []*supplier{
			{Name: "mobile", Dialect: cmpp.Dialect3}, {Name: "reseller", Dialect: cmpp.Dialect2}, {Name: "unicom", Dialect: sgip.Dialect},
			{Name: "telecom", Dialect: smgp.Dialect}, {Name: "global", Dialect: smpp.Dialect},
		},
	}
	w.Providers = newProviders()
	w.Customers = []*customer{
		{identity: identity{Name: "bank", Login: "900002", Sender: "10690002"}, Dialect: cmpp.Dialect3, Address: &w.CMPP},
		{identity: identity{Name: "airline", Login: "900003", Sender: "10690003"}, Dialect: smpp.Dialect, Address: &w.SMPP},
		{identity: identity{Name: "clinic", Login: "900004", Sender: "10690004"}, Dialect: sgip.Dialect, Address: &w.SGIP},
		{identity: identity{Name: "courier", Login: "900005", Sender: "10690005"}, Dialect: smgp.Dialect, Address: &w.SMGP},
	}
	if err := w.start(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *World) start() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	w.WebhookURL = fmt.Sprintf("http://%s/sms", listener.Addr())
	w.webhook = http.Server{Handler: http.HandlerFunc(w.hearWebhook), ReadHeaderTimeout: time.Minute}
	go func() { _ = w.webhook.Serve(listener) }() // It returns when the world closes.
	if err := w.choosePorts(); err != nil {
		return err
	}
	for _, s := range w.Suppliers {
		if err := s.start(w); err != nil {
			return err
		}
	}
	for _, p := range w.Providers {
		if err := p.start(w); err != nil {
			return err
		}
	}
	for _, c := range w.Customers {
		if err := c.start(w); err != nil {
			return err
		}
	}
	return nil
}

// choosePorts chooses them all at once, so that none is chosen twice.
func (w *World) choosePorts() error {
	addresses := []*string{&w.API, &w.Admin, &w.CMPP, &w.SMPP, &w.SGIP, &w.SMGP, &w.Bounces}
	for _, s := range w.Suppliers {
		if addresses = append(addresses, &s.Address); s.Dialect.Traits().DialBack {
			addresses = append(addresses, &s.DialBack)
		}
	}
	for _, c := range w.Customers {
		if c.Dialect.Traits().DialBack {
			addresses = append(addresses, &c.DialBack)
		}
	}
	return child.FreeAddresses(slices.DeleteFunc(addresses, func(address *string) bool { return *address != "" })...)
}

//go:embed business.yaml.tmpl
var businessYAML string

var business = template.Must(template.New("").Parse(businessYAML))

// Business returns the gateway's listeners, tenants, channels and routes, as YAML.
func (w *World) Business() (string, error) {
	var yaml strings.Builder
	err := business.Execute(&yaml, w)
	return yaml.String(), err
}

// Close ends the carriers and tenants.
func (w *World) Close() {
	for _, c := range w.Customers {
		if c.tenant != nil {
			c.tenant.Close()
		}
	}
	for _, s := range w.Suppliers {
		if s.carrier != nil {
			s.carrier.Close()
		}
	}
	for _, p := range w.Providers {
		if p.running != nil {
			p.running.Close()
		}
	}
	w.webhook.Close()
}
