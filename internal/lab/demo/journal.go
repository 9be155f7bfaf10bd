package demo

import (
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/cli/printout"
)

type eventKind string

const (
	ready   eventKind = "ready"
	sent    eventKind = "sent"
	unsent  eventKind = "unsent"
	receipt eventKind = "receipt"
	reply   eventKind = "reply"
	cut     eventKind = "cut"
)

// event is one line of the demo's output.
type event struct {
	Event  eventKind `json:"event"`
	Tenant string    `json:"tenant,omitzero"`
	Via    string    `json:"via"`
	ID     string    `json:"id,omitzero"`
	Phone  string    `json:"phone,omitzero"`
	Parts  int       `json:"parts,omitzero"`
	Text   string    `json:"text"`
}

const shownText = 60

func (e event) String() string {
	text := e.Text
	if runes := []rune(text); e.Event == sent && len(runes) > shownText {
		text = string(runes[:shownText]) + "…"
	}
	if e.Parts > 1 {
		text += fmt.Sprintf(" (%d parts)", e.Parts)
	}
	return printout.Plain(fmt.Sprintf("%-7s  %-7s %-5s  %-15.15s  %-30s  %s", e.Event, e.Tenant, e.Via, e.Phone, e.ID, text))
}

type journal struct{ out *printout.Output }

func (j journal) note(e event) {
	_ = j.out.Print(e, time.Now().Format(time.TimeOnly)+"  "+e.String()) // The traffic goes on unwatched.
}

// welcome tells the visitor how to join in.
type welcome struct {
	Event    eventKind `json:"event"`
	Ports    Ports     `json:"ports"`
	Tenant   identity  `json:"tenant"`
	Password string    `json:"password"`
}

func (w welcome) String() string {
	return fmt.Sprintf(`Shortwire is running with simulated carriers and providers. No message leaves this machine.

  Console    http://%s/
  Portal     http://%s/portal/ with the key %s
  Listeners  smpp %s, cmpp %s, sgip %s, smgp %s
             login %s, password %s

Send a message of your own, and its receipt appears here:

  curl http://%s/v1/messages -H 'Authorization: Bearer %s' -d '{"to": "+8613800138000", "text": "Hello"}'

Press Ctrl-C to stop.`, w.Ports.Admin, w.Ports.API, w.Tenant.APIKey, w.Ports.SMPP, w.Ports.CMPP, w.Ports.SGIP, w.Ports.SMGP,
		w.Tenant.Login, w.Password, w.Ports.API, w.Tenant.APIKey)
}
