package admin

import (
	"bytes"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	prommodel "github.com/prometheus/common/model"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// families are the four families of metrics of carriers' sessions. Counts are since the start.
type families struct {
	Connection struct {
		Bound         float64 `json:"bound"`
		Configured    float64 `json:"configured"`
		Disconnects   float64 `json:"disconnects"`
		LoginFailures float64 `json:"login_failures"`
	} `json:"connection"`
	Reconnect struct {
		Attempts  float64 `json:"attempts"`
		Succeeded float64 `json:"succeeded"`
		InBackoff float64 `json:"in_backoff"`
	} `json:"reconnect"`
	Keepalive struct {
		Sent     float64 `json:"sent"`
		Answered float64 `json:"answered"`
		Timeouts float64 `json:"timeouts"`
		Missing  float64 `json:"missing"`
		Latency  latency `json:"latency"`
	} `json:"keepalive"`
	Messages struct {
		Accepted float64 `json:"accepted"`
		Refused  float64 `json:"refused"`
		Timeouts float64 `json:"timeouts"`
		Pending  float64 `json:"pending"`
		Latency  latency `json:"latency"`
	} `json:"messages"`
}

// latency is a histogram's totals. The mean between two readings follows from them.
type latency struct {
	Seconds float64 `json:"seconds"`
	Count   uint64  `json:"count"`
}

// sample is one series as /metrics shows it, without the prefix of its name.
type sample struct {
	name string
	*dto.Metric
}

// scrape reads the series as Prometheus would, so that the two cannot disagree.
func scrape(all *telemetry.Metrics) ([]sample, error) {
	var text bytes.Buffer
	all.WritePrometheus(&text)
	parser := expfmt.NewTextParser(prommodel.UTF8Validation)
	parsed, err := parser.TextToMetricFamilies(&text)
	var samples []sample
	for name, family := range parsed {
		for _, metric := range family.Metric {
			samples = append(samples, sample{strings.TrimPrefix(name, "shortwire_"), metric})
		}
	}
	return samples, err
}

func (s sample) label(name string) string {
	for _, pair := range s.Label {
		if pair.GetName() == name {
			return pair.GetValue()
		}
	}
	return ""
}

func (s sample) account() string {
	return model.AccountPath(s.label("channel"), s.label("account"))
}

func (s sample) value() float64 { return s.GetCounter().GetValue() + s.GetGauge().GetValue() }

func (f *families) add(s sample) {
	switch s.name {
	case "keepalive_latency_seconds":
		f.Keepalive.Latency.add(s)
	case "submit_latency_seconds":
		f.Messages.Latency.add(s)
	default:
		if sum := f.sumOf(s); sum != nil {
			*sum += s.value()
		}
	}
}

func (l *latency) add(s sample) {
	l.Seconds += s.GetHistogram().GetSampleSum()
	l.Count += s.GetHistogram().GetSampleCount()
}

func (f *families) sumOf(s sample) *float64 {
	switch s.name {
	case "sessions_bound":
		return &f.Connection.Bound
	case "sessions_configured":
		return &f.Connection.Configured
	case "disconnects_total":
		return &f.Connection.Disconnects
	case "login_failures_total":
		return &f.Connection.LoginFailures
	case "connect_attempts_total":
		return &f.Reconnect.Attempts
	case "reconnects_total":
		return &f.Reconnect.Succeeded
	case "sessions":
		if s.label("state") == "backoff" {
			return &f.Reconnect.InBackoff
		}
	case "keepalives_sent_total":
		return &f.Keepalive.Sent
	case "keepalives_answered_total":
		return &f.Keepalive.Answered
	case "keepalive_timeouts_total":
		return &f.Keepalive.Timeouts
	case "keepalive_consecutive_timeouts":
		return &f.Keepalive.Missing
	case "submit_pending":
		return &f.Messages.Pending
	case "submit_results_total":
		return f.sumOfResult(s.label("result"))
	}
	return nil
}

func (f *families) sumOfResult(result string) *float64 {
	switch result {
	case "success":
		return &f.Messages.Accepted
	case "timeout":
		return &f.Messages.Timeouts
	}
	return &f.Messages.Refused
}
