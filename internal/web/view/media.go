package view

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Body is what the media other than SMS say beside the text.
type Body struct {
	Subject  string    `json:"subject,omitzero"`
	HTML     string    `json:"html,omitzero"`
	URL      string    `json:"url,omitzero"`
	Language string    `json:"language,omitzero"`
	Payload  Variables `json:"payload,omitzero"`
}

// Model returns it without a text.
func (b *Body) Model() medium.Body {
	body := medium.Body{Subject: b.Subject, HTML: b.HTML, URL: b.URL, Language: b.Language}
	if len(b.Payload) > 0 {
		body.Data = medium.Sorted(b.Payload)
	}
	return body
}

// MediumContent is all that a message says in one medium.
type MediumContent struct {
	Text string `json:"text"`
	Body `json:",inline"`
}

// OfBody returns a body's view.
func OfBody(b *medium.Body) MediumContent {
	content := MediumContent{b.Text, Body{Subject: b.Subject, HTML: b.HTML, URL: b.URL, Language: b.Language}}
	if len(b.Data) > 0 {
		content.Payload = medium.ByName(b.Data)
	}
	return content
}

func ofBodies(m *message.Message) (bodies map[medium.Medium]MediumContent) {
	for i := range m.Steps {
		if in := m.Steps[i].Medium; in != medium.SMS {
			if bodies == nil {
				bodies = map[medium.Medium]MediumContent{}
			}
			bodies[in] = OfBody(new(m.BodyIn(in)))
		}
	}
	return bodies
}

// Step is one way of a message's plan.
type Step struct {
	Medium medium.Medium   `json:"medium"`
	To     string          `json:"to"`
	Until  model.Milestone `json:"until"`
	// State is pending, started, skipped (it was passed with no attempt) or unused.
	State string `json:"state"`
	// Wait is in seconds.
	Wait float64 `json:"wait,omitzero"`
	// Price is for all the parts, and is owed once Charged is set.
	Price   string `json:"price"`
	Charged bool   `json:"charged"`
}

// OfSteps returns nil for a message that follows no plan.
func OfSteps(m *message.Message) (steps []Step) {
	for i := 0; m.Plan != "" && i < len(m.Steps); i++ {
		s := &m.Steps[i]
		steps = append(steps, Step{s.Medium, s.Address, s.Until, stateOfStep(m, i), s.Wait.Seconds(), s.Amount().String(), m.IsCharged(i)})
	}
	return steps
}

func stateOfStep(m *message.Message, step int) string {
	switch {
	case slices.ContainsFunc(m.Attempts, func(a message.Attempt) bool { return a.Step == step }):
		return "started"
	case step < m.Step:
		return "skipped"
	case m.Done != 0 || step > m.Step && m.NoMoreSteps:
		return "unused"
	}
	return "pending"
}

// InboxItem is a message in a user's inbox.
type InboxItem struct {
	ID            protocol.ID `json:"id"`
	MediumContent `json:",inline"`
	Read          bool      `json:"read"`
	CreatedAt     time.Time `json:"created_at"`
}
