package message

import "time"

// Medium is a way to reach a person. The values are stored.
type Medium uint8

// SMS is the medium of a message that has no steps.
const SMS Medium = iota

// Step is one way to try. The next begins when it fails, or when Wait has passed with no delivery.
type Step struct {
	Medium  Medium
	Address string
	Route   string
	Wait    time.Duration
}

// CurrentStep returns the step under way.
func (m *Message) CurrentStep() Step {
	if len(m.Steps) == 0 {
		return Step{Medium: SMS, Address: m.To, Route: m.Route}
	}
	return m.Steps[m.Step]
}

// HasNextStep reports whether there is another way to try.
func (m *Message) HasNextStep() bool { return m.Step+1 < len(m.Steps) }
