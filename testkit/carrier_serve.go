package testkit

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
)

func (c *Carrier) serve(p *peer, request *protocol.PDU) bool {
	switch request.Kind {
	case protocol.Login:
		c.serveLogin(p, clonePDU(request))
	case protocol.Probe:
		c.serveProbe(p, request.Request())
	case protocol.Submit:
		if p.bind == nil || !p.bind.sends {
			p.refuse(request, protocol.WrongState)
		} else {
			c.serveSubmit(p, request)
		}
	case protocol.Query:
		c.serveQuery(p, request.Request(), string(request.ID))
	case protocol.Replace:
		var response Response
		if c.scripts.replace != nil {
			response = c.scripts.replace(string(request.ID))
		}
		to := request.Request()
		c.after(response.Delay, func() { p.react(to, response, nil) })
	case protocol.Cancel:
		p.refuse(request, protocol.TooLate)
	case protocol.Logout:
		c.counts.Logouts++
		return false
	default:
		return false
	}
	return true
}

func (c *Carrier) serveLogin(p *peer, request *protocol.PDU) {
	login := Login{Time: c.now, Connection: p.number, Name: string(request.Login.Name), Mode: request.Login.Mode}
	login.Status = c.checkLogin(p, login.Name)
	var r Response
	if c.scripts.login != nil {
		r = c.scripts.login(login)
	}
	r.Status = cmp.Or(r.Status, login.Status)
	login.Status = r.Status
	c.counts.Logins++
	if !c.config.CountOnly {
		c.logins = append(c.logins, login)
	}
	c.after(r.Delay, func() {
		switch {
		case p.ended:
		case r.Silent || r.Close || r.Nack:
			p.react(request.Request(), r, nil)
		case r.Status != 0:
			p.answerLogin(request, "", r.Status)
		default:
			a := c.account(login.Name)
			p.answerLogin(request, a.Password, 0)
			c.attach(p, &bind{account: a, counted: true, sends: login.Mode.Sends(), receives: login.Mode.Receives() && !c.dialect.Traits().DialBack})
		}
	})
}

func (c *Carrier) checkLogin(p *peer, name string) uint32 {
	known := slices.ContainsFunc(c.config.Accounts, func(a Account) bool { return a.Login == name })
	a := c.accounts[name]
	switch {
	case p.bind != nil:
		return c.dialect.Status(protocol.Login, protocol.AlreadyLoggedIn)
	case len(c.config.Accounts) == 0:
		return 0
	case !known || !p.codec.Verify(a.Password):
		return c.dialect.Status(protocol.Login, protocol.BadCredentials)
	case a.MaxConnections > 0 && a.connections >= a.MaxConnections:
		return c.dialect.Status(protocol.Login, protocol.TooManyConnections)
	}
	return 0
}

func (c *Carrier) serveProbe(p *peer, request protocol.Request) {
	c.counts.Probes++
	var r Response
	if c.scripts.probe != nil {
		r = c.scripts.probe()
	}
	c.after(r.Delay, func() { p.react(request, r, nil) })
}

func (c *Carrier) serveQuery(p *peer, request protocol.Request, id string) {
	c.counts.Queries++
	state, known := c.states[id]
	outcome := QueryOutcome{State: state}
	if c.scripts.query != nil {
		outcome = c.scripts.query(id)
	} else if !known {
		outcome.Status = c.dialect.Status(protocol.Query, protocol.NoSuchMessage)
	}
	c.after(outcome.Delay, func() {
		p.react(request, outcome.Response, func(response *protocol.PDU) {
			response.ID, response.Report.State = []byte(id), outcome.State
		})
	})
}

func (c *Carrier) serveSubmit(p *peer, request *protocol.PDU) {
	c.counts.Submits++
	part := Part{Message: request.Message, Time: c.now, Connection: p.number, Login: p.bind.account.Login, Number: c.counts.Submits}
	var outcome Outcome
	if c.scripts.submit != nil {
		outcome = c.scripts.submit(part)
	}
	c.chooseID(p, request, outcome.ID)
	if part.Accepted = outcome.response().succeeds(); part.Accepted {
		c.counts.Accepted++
	}
	if !c.config.CountOnly {
		part.Message, part.ID, part.Status = cloneMessage(part.Message), string(c.id), outcome.Status
		c.submits = append(c.submits, part)
		if part.Accepted {
			c.states[part.ID] = protocol.Enroute
		}
	}
	if c.report(p, c.id, &request.Message, &outcome, true) {
		c.deliver(p.bind.account)
	}
	if outcome.Delay <= 0 {
		c.finishSubmit(p, request, c.id, &outcome)
		return
	}
	kept, id, late := clonePDU(request), bytes.Clone(c.id), outcome
	c.later(outcome.Delay, func() {
		c.finishSubmit(p, kept, id, &late)
		c.deliver(p.bind.account)
	})
}

// chooseID leaves the submit's id in c.id.
func (c *Carrier) chooseID(p *peer, request *protocol.PDU, scripted string) {
	traits := p.codec.Traits()
	switch {
	case scripted != "":
		c.id = append(c.id[:0], scripted...)
		return
	case traits.SenderIDs:
		c.id = append(c.id[:0], request.ID...)
		return
	}
	id := c.ids.Next(c.now, min(max(len(request.Message.To), 1), protocol.MaxRun))
	if c.config.RandomIDs {
		id = c.nextScattered()
	}
	if traits.ShortIDs {
		c.id = append(c.id[:0], id.String()[8:]...)
	} else {
		c.id = c.dialect.AppendID(c.id[:0], id)
	}
}

// nextScattered returns an id of any time in three months, with room to count
// recipients. Each step is one-to-one: ids drawn by chance would repeat in a long run.
func (c *Carrier) nextScattered() protocol.ID {
	const mask = 1<<55/protocol.MaxRun - 1
	c.scattered++
	n := c.scattered * 0x9e3779b97f4a7c15 & mask
	n = (n ^ n>>23) * 0xbf58476d1ce4e5b9 & mask
	return c.started - protocol.ID(n*protocol.MaxRun)
}

func (c *Carrier) finishSubmit(p *peer, request *protocol.PDU, id []byte, outcome *Outcome) {
	p.react(request.Request(), outcome.response(), func(response *protocol.PDU) {
		response.ID, response.Refused = id, outcome.Refused
	})
	usual := outcome.Receipts == nil && !outcome.NoReceipt && outcome.response().succeeds()
	if usual && request.Message.Receipt&protocol.OnSuccess != 0 {
		c.reportEach(p, id, &request.Message, outcome, &Receipt{Delay: c.config.ReceiptDelay})
	}
	c.report(p, id, &request.Message, outcome, false)
}

// report queues the scripted receipts that are early, or those that are not.
func (c *Carrier) report(p *peer, id []byte, m *protocol.Message, outcome *Outcome, early bool) (queued bool) {
	for i := range outcome.Receipts {
		if receipt := &outcome.Receipts[i]; receipt.Early == early {
			c.reportEach(p, id, m, outcome, receipt)
			queued = true
		}
	}
	return queued
}

// reportEach queues a receipt for each recipient that was not refused.
func (c *Carrier) reportEach(p *peer, id []byte, m *protocol.Message, outcome *Outcome, receipt *Receipt) {
	if !c.config.CountOnly {
		c.states[string(id)] = receipt.state()
	}
	for i, to := range m.To {
		if slices.ContainsFunc(outcome.Refused, func(r protocol.RefusedRecipient) bool { return bytes.Equal(r.To, to) }) {
			continue
		}
		c.recipientID = append(c.recipientID[:0], id...)
		if receipt.ID != "" {
			c.recipientID = append(c.recipientID[:0], receipt.ID...)
		} else if i > 0 && p.codec.Traits().RecipientIDs {
			if first, ok := c.dialect.ParseID(id, c.now); ok {
				c.recipientID = c.dialect.AppendID(c.recipientID[:0], first+protocol.ID(i))
			}
		}
		c.queueReceipt(p.bind.account, p, c.recipientID, m.From, to, receipt)
	}
}
