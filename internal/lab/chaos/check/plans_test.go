package check

import (
	"slices"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/stretchr/testify/require"
)

func TestEachRuleForPlansCanBeBroken(t *testing.T) {
	at := func(seconds int) time.Time { return time.Unix(int64(1000+seconds), 0) }
	// The first SMS is never reported, and the second is delivered after the email has left.
	sound := func() *Planned {
		return &Planned{
			Posted: at(0), Wait: 4 * time.Second, Finals: map[string]bool{"evt": true},
			Requests: map[string][]providers.Message{
				"a": {{ID: "1", At: at(0), Fate: providers.Unreported}}, "b": {{ID: "2", At: at(4), Heard: at(9)}}, MailChannel: {{At: at(8)}},
			},
			Record: view.Message{Final: true, Status: message.Delivered, Attempts: []view.Attempt{
				{Step: 1, Channel: "a", StartedAt: at(0), Parts: []view.Part{{CarrierID: "1", AnsweredAt: at(0)}}},
				{Step: 2, Channel: "b", StartedAt: at(4), Parts: []view.Part{{CarrierID: "2", AnsweredAt: at(4)}}},
				{Step: 3, Channel: MailChannel, StartedAt: at(8), Parts: []view.Part{{}}},
			}},
		}
	}
	require.Empty(t, Plan(sound()))
	for _, c := range []struct {
		rule  Rule
		spoil func(*Planned)
	}{
		{StepSkipped, func(p *Planned) { p.Requests[MailChannel][0].At = at(5) }},
		{StepRepeated, func(p *Planned) { p.Requests["a"] = slices.Repeat(p.Requests["a"], 2) }},
		{StepTooLate, func(p *Planned) { p.Requests["b"][0].Heard = at(5) }},
		{PlanEnd, func(p *Planned) { p.Finals["another"] = true }},
		{PlanEnd, func(p *Planned) { p.Record.Status = message.Sent }},
	} {
		spoilt := sound()
		c.spoil(spoilt)
		broken := Plan(spoilt)
		require.Len(t, broken, 1, c.rule)
		require.Equal(t, c.rule, broken[0].Rule)
	}
}
