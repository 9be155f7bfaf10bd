package testkit

import (
	"cmp"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Response says how a request is answered. The zero value is success, at once.
type Response struct {
	// Status refuses the request with a code of the dialect.
	Status uint32
	// Nack answers with a generic refusal that carries Status, where there is one.
	Nack bool
	// Silent gives no answer. Close closes the connection instead of answering.
	Silent, Close bool
	Delay         time.Duration
}

func (r Response) succeeds() bool { return r.Status == 0 && !r.Nack && !r.Silent && !r.Close }

// Outcome says what becomes of a submit. The zero value accepts it, and reports
// it delivered if a receipt was asked for.
type Outcome struct {
	// Status, Nack, Silent, Close and Delay are as in Response.
	Status        uint32
	Nack          bool
	Silent, Close bool
	Delay         time.Duration
	// ID replaces the id that the carrier would give.
	ID string
	// Refused leaves recipients out, where Traits.PartialSubmit holds.
	Refused []protocol.RefusedRecipient
	// Receipts are sent in place of the usual one, asked for or not, and even
	// if the submit is never answered. List one twice to repeat it.
	Receipts []Receipt
	// NoReceipt drops the usual one.
	NoReceipt bool
}

func (o *Outcome) response() Response { return Response{o.Status, o.Nack, o.Silent, o.Close, o.Delay} }

// Receipt is one that a Carrier is to send. The zero value says DELIVRD.
type Receipt struct {
	// ID replaces the id of the submit.
	ID string
	// Word is the status word, such as UNDELIV, ENROUTE or MK:0012.
	Word string
	// State is what Word means unless it is set. As Enroute is zero, ask for
	// that by its Word.
	State protocol.State
	Error string
	// Delay counts from the answer to the submit or, when Early, from its arrival.
	Delay time.Duration
	// Early sends it ahead of the answer.
	Early bool
	// Elsewhere sends it on another connection of the login, if there is one.
	Elsewhere bool
}

func (r *Receipt) state() protocol.State {
	switch {
	case r.State != protocol.Enroute:
		return r.State
	case r.Word == "":
		return protocol.Delivered
	}
	return protocol.ParseState([]byte(r.Word))
}

// QueryOutcome is the answer to a query.
type QueryOutcome struct {
	Response
	State protocol.State
}

// scripts run one at a time with the carrier locked, so they may share
// variables, and must neither block nor call the carrier.
type scripts struct {
	submit  func(Part) Outcome
	login   func(Login) Response
	probe   func() Response
	query   func(id string) QueryOutcome
	replace func(id string) Response
}

// OnSubmit sets the script for submits; nil removes it. Scripts run one at a
// time, and must neither block nor call the carrier.
func (c *Carrier) OnSubmit(script func(Part) Outcome) { c.do(func() { c.scripts.submit = script }) }

// OnLogin sets the script for logins. It cannot let a bad password in.
func (c *Carrier) OnLogin(script func(Login) Response) { c.do(func() { c.scripts.login = script }) }

// OnProbe sets the script for keepalives.
func (c *Carrier) OnProbe(script func() Response) { c.do(func() { c.scripts.probe = script }) }

// OnQuery sets the script for queries. Without one, a recorded submit has the
// state of its last receipt, or Enroute, and any other id is unknown.
func (c *Carrier) OnQuery(script func(id string) QueryOutcome) {
	c.do(func() { c.scripts.query = script })
}

// OnReplace sets the script for replacements. Without one, they all succeed.
func (c *Carrier) OnReplace(script func(id string) Response) {
	c.do(func() { c.scripts.replace = script })
}

// react answers as a script says. fill completes a successful response.
func (p *peer) react(to protocol.Request, r Response, fill func(*protocol.PDU)) {
	switch {
	case r.Close:
		p.close()
	case r.Silent:
	case r.Nack:
		to.Kind = protocol.Nack
		p.answer(to, cmp.Or(r.Status, p.dialect.Status(protocol.Unsupported, protocol.BadCommand)))
	default:
		p.scratch.Answer(to, r.Status)
		if fill != nil && r.Status == 0 {
			fill(&p.scratch)
		}
		p.respond(&p.scratch)
	}
}

// after runs f now, or later if there is a delay.
func (e *endpoint) after(delay time.Duration, f func()) {
	if delay > 0 {
		e.later(delay, f)
	} else {
		f()
	}
}
