package chaos

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/cmpp"
	"github.com/shortwire-sms/shortwire/protocol/sgip"
	"github.com/shortwire-sms/shortwire/protocol/smgp"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

const (
	password        = "secret"
	responseTimeout = 5 * time.Second
	// A receipt takes its own time, and a few in a hundred never come.
	medianReceiptDelay, maxReceiptDelay = 4 * time.Second, 30 * time.Second
	unreportedPercent                   = 3
	// receiptTimeout outlasts the latest receipt and any chain of faults, so only a lost receipt meets it.
	receiptTimeout = maxReceiptDelay + 45*time.Second
	// assemblyTimeout outlasts a freeze between two parts, which would make two messages of one.
	assemblyTimeout = 20 * time.Second
)

func newCustomers() []*customer {
	dialects := []protocol.Dialect{nil, smpp.Dialect, cmpp.Dialect3, smgp.Dialect}
	fundings := []funding{scarce, ample, ample, postpaid}
	var customers []*customer
	for i, tenant := range []check.Tenant{
		{Name: "shop", Price: 45_000},
		{Name: "bank", Price: 50_000, BillOn: model.OnDelivery},
		{Name: "games", Price: 41_000},
		{Name: "school", Price: 38_000},
	} {
		customers = append(customers, &customer{
			Tenant: tenant, Dialect: dialects[i], Funding: fundings[i],
			APIKey: "the-chaos-key-of-" + tenant.Name, Login: fmt.Sprint(900001 + i), Sender: fmt.Sprint(10690001 + i),
		})
	}
	return customers
}

// newSuppliers has limits of fewer connections than three nodes, as many, and more.
func newSuppliers() []*supplier {
	return []*supplier{
		{Name: "global", Dialect: smpp.Dialect, Accounts: []check.Account{
			{Channel: "global", Login: "bulk", Connections: 4, Window: 8, Price: 30_000},
			{Channel: "global", Login: "codes", Connections: 1, Window: 4, Price: 30_000, Classes: []model.Class{model.OTP}},
		}},
		{Name: "mobile", Dialect: cmpp.Dialect3, Accounts: []check.Account{
			{Channel: "mobile", Login: "paced", Connections: 3, Window: 4, Price: 28_000, Rate: 50},
			{Channel: "mobile", Login: "bank", Connections: 1, Window: 4, Price: 28_000, Tenants: []string{"bank"}},
		}},
		{Name: "unicom", Dialect: sgip.Dialect, Accounts: []check.Account{
			{Channel: "unicom", Login: "dialed", Connections: 2, Window: 8, Price: 33_000},
		}},
	}
}

// site has one node's addresses: API, ADMIN and those of ports.
type site map[string]string

var ports = []string{"DIAL_BACK", "smpp", "cmpp", "smgp"}

//go:embed business.yaml.tmpl
var businessText string

var business = template.Must(template.New("").Parse(businessText))

// configuration returns a node's tenants, channels and routes as of the latest reload.
func (w *world) configuration(node site) string {
	var text strings.Builder
	require.NoError(w.t, business.Execute(&text, struct {
		Node                                             site
		Customers                                        []*customer
		Suppliers                                        []*supplier
		Neighbours                                       neighbours
		Planner                                          *planner
		StepWait                                         time.Duration
		Password, WebhookURL                             string
		Version                                          int
		MaxQueued                                        int64
		ResponseTimeout, ReceiptTimeout, AssemblyTimeout time.Duration
	}{
		node, w.customers, w.suppliers, w.neighbours, w.planner, stepWait, password, w.webhookURL, w.reloads % len(w.suppliers), w.maxQueued(),
		responseTimeout, receiptTimeout, assemblyTimeout,
	}))
	return text.String()
}
