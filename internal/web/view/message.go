// Package view is what the HTTP ports, their client and webhooks read and write:
// JSON bodies, query parameters and CSV.
package view

import (
	"encoding/hex"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// JSON encodes a view. A carrier's id or status word may be any bytes, which must
// not stop the rest from being shown.
func JSON(v any) ([]byte, error) { return json.Marshal(v, jsontext.AllowInvalidUTF8(true)) }

// Content is what a message says: Text, or Data for bytes that are not text.
type Content struct {
	Text  *string `json:"text,omitzero"`
	Data  string  `json:"data,omitzero"`
	UDH   string  `json:"udh,omitzero"`
	Flash bool    `json:"flash,omitzero"`
	TLVs  []TLV   `json:"tlvs,omitzero"`
	// Bodies are a message's, in the media other than SMS.
	Bodies map[medium.Medium]MediumContent `json:"bodies,omitzero"`
}

func ofContent(c *text.Content, extras *protocol.Extras) Content {
	view := Content{Flash: c.Marks.Class == text.Flash, TLVs: ofTLVs(extras)}
	if c.Binary {
		view.Data = hex.EncodeToString([]byte(c.Body))
	} else {
		view.Text = &c.Body
	}
	if c.Header != "" {
		view.UDH = hex.EncodeToString(append([]byte{byte(len(c.Header))}, c.Header...))
	}
	return view
}

// Failure is why a message did not arrive. It is empty for any other.
type Failure struct {
	ReasonCode reason.Code `json:"reason_code,omitzero"`
	ReasonText reason.Text `json:"reason_text,omitzero"`
}

func ofFailure(code reason.Code) Failure { return Failure{code, code.Text()} }

// Message is a message with its whole history.
type Message struct {
	ID protocol.ID `json:"id"`
	// Direction is "outbound", or "inbound" for a reply.
	Direction string         `json:"direction"`
	Tenant    string         `json:"tenant"`
	Status    message.Status `json:"status"`
	// Medium is that of the step that decides the status.
	Medium  medium.Medium `json:"medium"`
	Plan    string        `json:"plan,omitzero"`
	Steps   []Step        `json:"steps,omitzero"`
	Stopped bool          `json:"stopped,omitzero"`
	// Final is true once the tenant has been told the status. Only a message in another medium, or with a plan, can be corrected after that.
	Final             bool   `json:"final"`
	Reason            string `json:"reason,omitzero"`
	Failure           `json:",inline"`
	PossibleDuplicate bool   `json:"possible_duplicate"`
	Incomplete        bool   `json:"incomplete,omitzero"`
	From              string `json:"from"`
	To                string `json:"to"`
	Content           `json:",inline"`
	// Erased is true once the person's addresses have been removed.
	Erased bool `json:"erased,omitzero"`
	// TextNotKept stands in place of content that its class does not keep, that is too old, or that was erased.
	TextNotKept bool         `json:"text_not_kept,omitzero"`
	Class       *model.Class `json:"class,omitzero"`
	Parts       int          `json:"parts"`
	// Price is for all the parts, and is present once it is owed.
	Price      string    `json:"price,omitzero"`
	Currency   string    `json:"currency,omitzero"`
	Via        string    `json:"via,omitzero"`
	Reference  string    `json:"reference,omitzero"`
	Label      string    `json:"label,omitzero"`
	Campaign   string    `json:"campaign,omitzero"`
	Template   string    `json:"template,omitzero"`
	CreatedAt  time.Time `json:"created_at"`
	SendAt     time.Time `json:"send_at,omitzero"`
	ValidUntil time.Time `json:"valid_until,omitzero"`
	DoneAt     time.Time `json:"done_at,omitzero"`
	Attempts   []Attempt `json:"attempts"`
}

// Attempt is one carrier account's try at a message.
type Attempt struct {
	// Step counts a plan's from 1.
	Step   int           `json:"step,omitzero"`
	Medium medium.Medium `json:"medium"`
	// Cost is what the supplier may bill. Only operators are shown it.
	Cost         string     `json:"cost,omitzero"`
	CostCurrency string     `json:"cost_currency,omitzero"`
	Channel      string     `json:"channel,omitzero"`
	Account      string     `json:"account,omitzero"`
	From         string     `json:"from"`
	Rewritten    *Rewritten `json:"rewritten,omitzero"`
	LeftOut      []string   `json:"left_out,omitzero"`
	StartedAt    time.Time  `json:"started_at"`
	Parts        []Part     `json:"parts"`
}

// Part is one PDU of an attempt.
type Part struct {
	Number     int       `json:"number"`
	State      string    `json:"state"`
	CarrierID  string    `json:"carrier_id,omitzero"`
	AnsweredAt time.Time `json:"answered_at,omitzero"`
	// Code and CodeNumber are the carrier's last refusal.
	Code       string   `json:"code,omitzero"`
	CodeNumber uint32   `json:"code_number,omitzero"`
	Retries    int      `json:"retries,omitzero"`
	Throttles  int      `json:"throttles,omitzero"`
	Unanswered int      `json:"unanswered,omitzero"`
	Receipt    *Receipt `json:"receipt,omitzero"`
}

// Receipt is a carrier's report on a part, in its own words and in ours.
type Receipt struct {
	ID            string    `json:"id"`
	State         string    `json:"state"`
	CarrierStatus string    `json:"carrier_status,omitzero"`
	CarrierError  string    `json:"carrier_error,omitzero"`
	At            time.Time `json:"at"`
	Read          bool      `json:"read,omitzero"`
}

// ForTenant is ForOperator without the names of channels and accounts, unless the tenant may see them.
func ForTenant(m *message.Message, cfg *model.Config, tenant *model.Tenant) Message {
	view := ForOperator(m, cfg)
	view.AddRewritten(m, cfg)
	if tenant.SeesSuppliers {
		return view
	}
	if m.Inbound {
		view.Via = ""
	}
	for i := range view.Attempts {
		view.Attempts[i].Channel, view.Attempts[i].Account = "", ""
		view.Attempts[i].Rewritten.hideSupplier(m.AtStep(m.Attempts[i].Step).To)
	}
	return view
}

// AddRewritten shows how rules changed each attempt. It shows the text that left only if the view has the text.
func (v *Message) AddRewritten(m *message.Message, cfg *model.Config) {
	for i := range v.Attempts {
		v.Attempts[i].Rewritten = ofRewritten(&m.Attempts[i], v.Text, cfg)
	}
}

// AddCosts shows what suppliers may bill for each attempt.
func (v *Message) AddCosts(m *message.Message) {
	for i := range v.Attempts {
		attempt := &m.Attempts[i]
		if cost := attempt.Cost * model.Money(attempt.BilledParts(attempt.AllBillableTries())); cost > 0 {
			v.Attempts[i].Cost, v.Attempts[i].CostCurrency = cost.String(), attempt.Currency
		}
	}
}

// ForOperator returns a message's view. It shows nothing of what suppliers charge,
// and a text that will not be kept is withheld from the start.
func ForOperator(m *message.Message, cfg *model.Config) Message {
	view := Message{
		ID: m.ID, Direction: "inbound", Tenant: cfg.Names.Tenants.Name(m.Tenant), Status: m.Status, Final: m.Done != 0, Reason: m.Reason,
		Failure: ofFailure(m.ReasonCode), PossibleDuplicate: m.MaybeDuplicate, Incomplete: m.Incomplete, From: m.From, To: m.KnownPhone(),
		Content: ofContent(&m.Content, m.Extras), Parts: m.Parts, Via: m.Origin.Via,
		Reference: m.Reference, Label: m.Label, Campaign: m.Campaign, Template: m.Template,
		CreatedAt: m.Created.Time(), SendAt: m.SendAt.Time(), ValidUntil: m.ValidUntil.Time(), DoneAt: m.Done.Time(),
	}
	view.Medium, view.Plan, view.Steps, view.Stopped, view.Bodies = m.Medium(), m.Plan, OfSteps(m), m.Stopped, ofBodies(m)
	if deciding := m.Deciding(); deciding != nil {
		view.Medium = m.MediumAt(deciding.Step)
	}
	if m.Inbound {
		view.Via = cfg.Names.Channels.Name(m.Origin.Via)
	} else {
		view.Direction, view.Class = "outbound", &m.Class
	}
	if view.Erased = m.Erased; m.TextDropped || view.CreatedAt.Before(cfg.Store.TextsSince(time.Now())) || !m.Inbound && !cfg.Classes.Of(m.Class).KeepText {
		view.Content, view.TextNotKept = Content{Flash: view.Flash}, true
	}
	if m.Charged {
		view.Price, view.Currency = m.Owed().String(), m.Currency
	}
	for i := range m.Attempts {
		attempt, step := ofAttempt(&m.Attempts[i], &cfg.Names), m.Attempts[i].Step
		if attempt.Medium = m.MediumAt(step); m.Plan != "" {
			attempt.Step = step + 1
		}
		view.Attempts = append(view.Attempts, attempt)
	}
	return view
}

func ofAttempt(a *message.Attempt, names *model.Identities) Attempt {
	view := Attempt{Channel: names.Channels.Name(a.Channel), Account: names.AccountName(a.Account), From: a.From, StartedAt: a.Started.Time()}
	view.LeftOut = a.LeftOut
	for i := range a.Parts {
		p := &a.Parts[i]
		part := Part{
			Number: i + 1, State: p.State.String(), CarrierID: p.CarrierID, AnsweredAt: p.Answered.Time(),
			Code: p.Code, CodeNumber: p.Status, Retries: p.Retries, Throttles: p.Throttles, Unanswered: p.Doubts,
		}
		if r := &p.Report; r.At != 0 {
			part.Receipt = &Receipt{p.ReceiptID, r.State.String(), r.Word, r.Error, r.At.Time(), r.Read}
		}
		view.Parts = append(view.Parts, part)
	}
	return view
}
