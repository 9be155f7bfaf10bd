package actors

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// maxInquiries bounds the reads of the store that one tenant may have waiting on a listener.
	maxInquiries   = 1024
	inquiryTimeout = 10 * time.Second
)

var errBadDay = errors.New("the day is not YYYYMMDD")

// inquiry is a tenant's request that needs the store, and so is served outside
// the actor. It comes back as a message.
type inquiry struct {
	conn      *connection
	committer *committer.Committer
	tenant    string
	// recipient narrows the request to one phone, unless it is empty. typed is how it was written.
	recipient, typed string
	// replacement is set for a Replace.
	replacement *replacement
	response    protocol.PDU
	err         error
}

// inquiries serve each kind of inquiry, and may block. They find the request's id,
// day and service already repeated in the response.
var inquiries = [protocol.Nack + 1]func(context.Context, *inquiry) error{
	protocol.Query: queryMessage, protocol.Cancel: cancelMessage, protocol.Replace: replaceMessage, protocol.Totals: countDay,
}

func (n *tenantSession) inquire(p *protocol.PDU) {
	s, a, serve := n.session, n.session.account, inquiries[p.Kind]
	why := n.refusal()
	if why == 0 && n.tenant.inquiries.Load() >= maxInquiries {
		why = protocol.RateExceeded
	}
	if why != 0 {
		s.conn.refuse(p.Request(), why)
		return
	}
	q := &inquiry{conn: s.conn, committer: a.gateway.env.Committer, tenant: a.key.id}
	q.response.Answer(p.Request(), 0)
	q.response.ID = bytes.Clone(p.ID)
	q.response.Totals.Day, q.response.Totals.Service = bytes.Clone(p.Totals.Day), bytes.Clone(p.Totals.Service)
	if len(p.Message.To) > 0 {
		typed := string(p.Message.To[0])
		number, _ := a.gateway.env.Admission.Number(typed) // What is no number matches as typed.
		q.recipient, q.typed = cmp.Or(number, typed), typed
	}
	if p.Kind == protocol.Replace {
		q.replacement = newReplacement(a.gateway.env.Admission, p)
	}
	s.conn.owed++
	n.tenant.inquiries.Add(1)
	name := s.step.settings.tenant.Name
	go func() {
		q.err = q.run(a.gateway.env.Bounds, name, serve)
		n.tenant.inquiries.Add(-1)
		s.post(q)
	}()
}

func (q *inquiry) run(bounds *edge.Bounds, tenantName string, serve func(context.Context, *inquiry) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), inquiryTimeout)
	defer cancel()
	turns := bounds.Lookups
	if q.response.Kind == protocol.Totals {
		turns = bounds.Searches
	}
	turn, err := turns.Take(ctx, tenantName)
	if err != nil {
		return err
	}
	defer turn.End()
	return serve(ctx, q)
}

// answer sends the response of an inquiry that has come back to its session.
func (q *inquiry) answer() {
	c := q.conn
	c.owed--
	refusal, refused := errors.AsType[*message.Refusal](q.err)
	switch request := q.response.Request(); {
	case q.err == nil:
		c.respond(&q.response)
	case refused:
		c.refuse(request, refusal.Why)
	case errors.Is(q.err, history.ErrNotFound):
		c.refuse(request, protocol.NoSuchMessage)
	case errors.Is(q.err, lifecycle.ErrTooLate):
		c.refuse(request, protocol.TooLate)
	case errors.Is(q.err, edge.ErrNoTurn):
		c.refuse(request, protocol.RateExceeded)
	case errors.Is(q.err, errBadDay):
		c.refuse(request, protocol.Malformed)
	default:
		c.session.account.noisy.Warn().Err(q.err).Stringer("kind", request.Kind).Msg("cannot answer a tenant from the store")
		c.refuse(request, protocol.Unavailable)
	}
}

// find returns the tenant's messages that the request names: all the recipients of
// a submit that share the id, or the one of them that it names too.
func (q *inquiry) find(ctx context.Context) (found []*message.Message, _ error) {
	ids, err := q.committer.Resolve(ctx, q.tenant, string(q.response.ID))
	if err != nil {
		return nil, err
	}
	if id, ours := q.conn.dialect.ParseID(q.response.ID, time.Now()); ours && len(ids) == 0 {
		ids = append(ids, id)
	}
	for _, id := range ids {
		m, err := q.committer.Message(ctx, id)
		if err != nil && !errors.Is(err, history.ErrNotFound) {
			return nil, err
		}
		if err == nil && m.Tenant == q.tenant && !m.Inbound && (q.recipient == "" || q.recipient == m.To || q.typed == m.To || q.typed == m.Origin.To) {
			found = append(found, m)
		}
	}
	if len(found) == 0 {
		return nil, history.ErrNotFound
	}
	return found, nil
}

// queryMessage reports the recipient that is furthest from delivery.
func queryMessage(ctx context.Context, q *inquiry) error {
	messages, err := q.find(ctx)
	if err != nil {
		return err
	}
	report := &q.response.Report
	*report = protocol.Report{State: protocol.Delivered, Submitted: messages[0].Created.Time()}
	var done message.Time
	for _, m := range messages {
		if m.Done == 0 {
			report.State = m.State()
			return nil
		}
		if done = max(done, m.Done); report.State == protocol.Delivered {
			report.State = m.State()
		}
	}
	report.Done = done.Time()
	return nil
}

func cancelMessage(ctx context.Context, q *inquiry) error {
	messages, err := q.find(ctx)
	if err != nil {
		return err
	}
	ids := make([]protocol.ID, len(messages))
	for i, m := range messages {
		ids[i] = m.ID
	}
	return q.committer.Cancel(ctx, q.tenant, ids...)
}

func countDay(ctx context.Context, q *inquiry) error {
	asked := q.response.Totals
	if _, err := time.Parse("20060102", string(asked.Day)); err != nil {
		return errBadDay
	}
	totals, err := q.committer.Totals(ctx, q.tenant, string(asked.Day), string(asked.Service))
	totals.Day, totals.Service = asked.Day, asked.Service
	q.response.Totals = totals
	return err
}
