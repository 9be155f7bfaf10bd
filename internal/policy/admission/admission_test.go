package admission

import (
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const mobile = "+8613800138000"

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

type fixture struct {
	*Admission
	t      testing.TB
	config *model.Config
	series *telemetry.Metrics
	now    time.Time
}

// parse reads a configuration in which LINK stands for a channel's usual keys.
// With no channel, it has one.
func parse(t testing.TB, yaml string) *model.Config {
	if !strings.Contains(yaml, "channels:") {
		yaml += "\nchannels: [{name: a, LINK}]"
	}
	link := "protocol: smpp, address: '127.0.0.1:1', accounts: [{name: main, login: u, password: p}]"
	cfg, err := config.Parse([]byte(strings.ReplaceAll(yaml, "LINK", link)), "")
	require.NoError(t, err)
	return cfg
}

func setUp(t testing.TB, yaml string) *fixture {
	return setUpOn(t, catalogtest.Store(t), parse(t, yaml))
}

func setUpOn(t testing.TB, s store.Store, cfg *model.Config) *fixture {
	f := &fixture{t: t, config: cfg, series: telemetry.NewMetrics(), now: noon}
	f.Admission = New(Options{cfg, catalogtest.Open(t, s), protocol.NewIDSource(1), s, f.series, zerolog.Nop()})
	t.Cleanup(f.Close)
	return f
}

func body(s string) text.Content { return text.Content{Body: s} }

func (f *fixture) admit(tenant string, req Request) []Decision {
	if req.To == nil {
		req.To = []string{mobile}
	}
	return f.Admit(nil, f.config.Tenant(tenant), &req, f.now)
}

func (f *fixture) accepted(tenant string, req Request) *message.Message {
	f.t.Helper()
	decision := f.admit(tenant, req)[0]
	require.Nil(f.t, decision.Refusal)
	return decision.Message
}

// code is the first recipient's refusal, or "ok".
func (f *fixture) code(tenant string, req Request) string {
	if refusal := f.admit(tenant, req)[0].Refusal; refusal != nil {
		return refusal.Code
	}
	return "ok"
}

func (f *fixture) approve(name, text string, class model.Class) {
	_, err := f.catalog.ApplyForTemplate(f.t.Context(), catalog.Template{Tenant: "shop", Name: name, Text: text, Class: class})
	require.NoError(f.t, err)
	_, err = f.catalog.ReviewTemplate(f.t.Context(), "ann", "shop", name, catalog.Review{Approve: true})
	require.NoError(f.t, err)
}
