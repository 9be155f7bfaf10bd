package check

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var (
	start  = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	first  = Connection{"main", 1}
	second = Connection{"main", 2}
)

// sound has a delivered message of two parts, to phone 0, and a reply.
func sound() *History {
	h := &History{
		Tenants:      []Tenant{{Name: "shop", Price: 2}, {Name: "bank", Price: 3}},
		Accounts:     []Account{{Channel: "mobile", Login: "main", Connections: 1, Window: 1, Price: 1}, {Channel: "mobile", Login: "spare", Price: 1}},
		Records:      map[string]Record{},
		Unbroken:     map[Connection]bool{},
		Replies:      []Reply{{Phone: "9", Tenant: "shop", Parts: []string{"ye", "s"}}},
		RepliesHeard: []ReplyHeard{{Phone: "9", Tenant: "shop", Text: "yes"}},
		Usage:        []view.UsageRow{{Tenant: "shop", Supplier: &view.Supplier{Channel: "mobile"}}},
	}
	deliver(h, "hel", "lo")
	return h
}

// deliver adds a message with which all goes well.
func deliver(h *History, parts ...string) {
	phone := fmt.Sprint(len(h.Messages))
	m := Message{Phone: phone, Tenant: "shop", Class: model.Marketing, IDs: []string{"id" + phone}, Whole: true, Parts: len(parts)}
	for i, part := range parts {
		m.Text += part
		h.Submits = append(h.Submits, Submit{Connection: first, Time: start, Phone: phone, Text: part, Index: i + 1, Total: len(parts), Fate: Delivered})
	}
	h.Messages = append(h.Messages, m)
	h.Finals = append(h.Finals, Final{phone, "shop", m.IDs[0], message.Delivered})
	h.Records[phone] = Record{Status: message.Delivered, Parts: len(parts), Charged: true}
	h.Usage[0].Accepted++
	h.Usage[0].Delivered++
	charge(h, len(parts))
	bill(h, len(parts))
}

func charge(h *History, parts int) {
	row := &h.Usage[0]
	row.ChargedParts += int64(parts)
	row.Charge = model.Money(2 * row.ChargedParts).String()
}

func bill(h *History, parts int) {
	supplier := h.Usage[0].Supplier
	supplier.BillableParts += int64(parts)
	supplier.Cost = model.Money(supplier.BillableParts).String()
}

// report gives a history the delivery report that agrees with its usage, and returns its row.
func report(h *History) *view.DeliveryRow {
	usage := &h.Usage[0]
	h.Books = Books{h.Usage, []view.DeliveryRow{{DeliverySlice: view.DeliverySlice{Tenant: &usage.Tenant}, DeliveryFigures: view.DeliveryFigures{
		Delivered: usage.Delivered, Retried: new(int64), ChargedParts: usage.ChargedParts, BillableParts: &usage.Supplier.BillableParts,
		Money: []view.DeliveryMoney{{Revenue: usage.Charge, Cost: usage.Supplier.Cost}},
	}}}}
	return &h.Books.Delivery[0]
}

func amend(h *History, phone string, change func(*Record)) {
	record := h.Records[phone]
	change(&record)
	h.Records[phone] = record
}

// end gives the first message another status, wherever that shows.
func end(h *History, status message.Status, count *int64) {
	h.Finals[0].Status = status
	amend(h, "0", func(r *Record) { r.Status = status })
	h.Usage[0].Delivered--
	*count++
}

// resend adds messages that are each taken again on a second connection.
func resend(h *History, count int, marked bool) {
	for range count {
		deliver(h, "again")
		again := h.Submits[len(h.Submits)-1]
		again.Connection = second
		h.Submits = append(h.Submits, again)
		amend(h, again.Phone, func(r *Record) { r.Marked = marked })
		bill(h, 1)
	}
}

// pace spreads messages evenly over an account with a rate of 10 and one part in flight.
func pace(h *History, count int, over time.Duration) {
	h.Accounts[0].Rate = 10
	for i := range count {
		deliver(h, "paced")
		h.Submits[len(h.Submits)-1].Time = start.Add(time.Hour + over*time.Duration(i)/time.Duration(count))
	}
}

func exceed(h *History, afterBreak, length time.Duration) {
	h.Breaks = []Span{{start, start}}
	h.Excesses = []Excess{{"main", Span{start.Add(afterBreak), start.Add(afterBreak + length)}}}
}

func TestEachRuleFailsAlone(t *testing.T) {
	const none = Rule("")
	for _, c := range []struct {
		name   string
		broken Rule
		change func(*History)
	}{
		{"nothing wrong", none, func(*History) {}},

		{"an acknowledged message is lost", Heard, func(h *History) { h.Messages = append(h.Messages, Message{Phone: "1", IDs: []string{"x"}}) }},
		{"an unacknowledged message is lost", none, func(h *History) { h.Messages = append(h.Messages, Message{Phone: "1"}) }},
		{"an unacknowledged message is sent and forgotten", Heard, func(h *History) {
			h.Messages = append(h.Messages, Message{Phone: "1"})
			h.Submits = append(h.Submits, Submit{Connection: first, Phone: "1", Fate: Refused})
		}},
		{"one part gets no receipt", Heard, func(h *History) { h.Messages[0].IDs = []string{"id0", "x"} }},
		{"a carrier's receipt is never taken", Heard, func(h *History) { h.Owed = 1 }},

		{"a final status is repeated", none, func(h *History) { h.Finals = append(h.Finals, h.Finals[0]) }},
		{"two final statuses", OneFinal, func(h *History) { h.Finals = append(h.Finals, Final{"0", "shop", "id0", message.Failed}) }},
		{"one request makes two messages", OneFinal, func(h *History) { h.Finals = append(h.Finals, Final{"0", "shop", "x", message.Delivered}) }},
		{"the API disagrees", OneFinal, func(h *History) {
			end(h, message.Unknown, &h.Usage[0].Unknown)
			h.Finals[0].Status = message.Delivered
		}},

		{"delivered with a part undelivered", Truthful, func(h *History) { h.Submits[1].Fate = Undelivered }},
		{"delivered with a part unreported", Truthful, func(h *History) { h.Submits[1].Fate = Unreported }},
		{"delivered with another text", Truthful, func(h *History) { h.Tenants[0].BillOn, h.Submits[1].Text = model.OnDelivery, "p" }},
		{"delivered by two accounts", Truthful, func(h *History) { h.Tenants[0].BillOn, h.Submits[1].Login = model.OnDelivery, "spare" }},
		{"delivered with two references", Truthful, func(h *History) { h.Tenants[0].BillOn, h.Submits[1].Ref = model.OnDelivery, 7 }},
		{"unknown though reported", Truthful, func(h *History) { end(h, message.Unknown, &h.Usage[0].Unknown) }},
		{"unknown after a lost receipt", none, func(h *History) { end(h, message.Unknown, &h.Usage[0].Unknown); h.Submits[0].Fate = Unreported }},
		{"failed though delivered", Truthful, func(h *History) { end(h, message.Failed, &h.Usage[0].Failed) }},
		{"failed on a receipt", none, func(h *History) { end(h, message.Failed, &h.Usage[0].Failed); h.Submits[0].Fate = Undelivered }},
		{"expired", Truthful, func(h *History) { end(h, message.Expired, &h.Usage[0].Expired) }},

		{"a reply is lost", Replies, func(h *History) { h.RepliesHeard = nil }},
		{"a reply loses a part", Replies, func(h *History) { h.RepliesHeard[0].Text = "ye" }},
		{"a reply also reaches a stranger", Replies, func(h *History) { h.RepliesHeard = append(h.RepliesHeard, ReplyHeard{"9", "bank", "yes"}) }},

		{"two windows are sent again", none, func(h *History) { resend(h, 2, true) }},
		{"a duplicate is not marked", Marked, func(h *History) { resend(h, 1, false) }},
		{"more are sent again", Duplicates, func(h *History) { resend(h, 3, true) }},
		{"more, as the carrier withheld an answer", none, func(h *History) { resend(h, 3, true); h.Submits[2].Unanswered = true }},
		{"a duplicate without a break", Duplicates, func(h *History) { resend(h, 1, true); h.Unbroken[first], h.Unbroken[second] = true, true }},
		{"a dying connection delivers the original late", none, func(h *History) { resend(h, 1, true); h.Unbroken[first] = true }},
		{"and more than two windows of them", Duplicates, func(h *History) { resend(h, 3, true); h.Unbroken[first] = true }},
		{"two stalled connections deliver originals after a crash", none, func(h *History) { releaseStalled(h, 2) }},
		{"and one of them more than two windows", Duplicates, func(h *History) { releaseStalled(h, 3) }},
		{"a duplicate on a connection that breaks much later", Duplicates, func(h *History) {
			resend(h, 1, true)
			deliver(h, "later")
			later := &h.Submits[len(h.Submits)-1]
			later.Connection, later.Time, h.Unbroken[first] = second, start.Add(time.Minute), true
		}},

		{"a close is seen late", none, func(h *History) { exceed(h, 0, time.Millisecond) }},
		{"an excess lasts", Connections, func(h *History) { exceed(h, 0, 2*time.Second) }},
		{"an excess without a break", Connections, func(h *History) { exceed(h, time.Minute, time.Millisecond) }},

		{"at the rate", none, func(h *History) { pace(h, 200, 20*time.Second) }},
		{"a burst", Rate, func(h *History) { pace(h, 12, time.Second) }},
		{"a little too fast for long", Rate, func(h *History) { pace(h, 210, 20*time.Second) }},

		{"marketing on an account for codes", Isolation, func(h *History) { h.Accounts[0].Classes = []model.Class{model.OTP} }},
		{"another tenant's account", Isolation, func(h *History) { h.Accounts[0].Tenants = []string{"bank"} }},
		{"another tenant's receipt", Isolation, func(h *History) { h.Finals = append(h.Finals, Final{"0", "bank", "id0", message.Delivered}) }},
		{"a message from nobody", Isolation, func(h *History) { h.Submits = append(h.Submits, Submit{Connection: first, Phone: "8"}) }},

		{"a tenant that behaves is refused", Neighbours, func(h *History) {
			h.Messages = append(h.Messages, Message{Phone: "1", Tenant: "shop", Refusals: []string{"queue_full"}})
		}},
		{"it is refused, and accepted at a later try", Neighbours, func(h *History) { h.Messages[0].Refusals = []string{"queue_full"} }},

		{"charged twice", Charges, func(h *History) { charge(h, 2) }},
		{"at another price", Charges, func(h *History) { h.Tenants[0].Price++ }},
		{"counted twice", Charges, func(h *History) { h.Usage[0].Accepted++ }},
		{"not charged", Charges, func(h *History) { amend(h, "0", func(r *Record) { r.Charged = false }); charge(h, -2) }},
		{"charged for other parts", Charges, func(h *History) { h.Messages[0].Parts = 1 }},
		{"charged on a delivery that failed", Charges, func(h *History) {
			end(h, message.Failed, &h.Usage[0].Failed)
			h.Tenants[0].BillOn, h.Submits[0].Fate = model.OnDelivery, Undelivered
		}},

		{"a part is missing from the supplier's ledger", Costs, func(h *History) { bill(h, -1) }},
		{"a part too many", Costs, func(h *History) { bill(h, 1) }},
		{"a part in doubt", none, func(h *History) { bill(h, 1); amend(h, "0", func(r *Record) { r.InDoubt = []string{"mobile"} }) }},
		{"at another cost", Costs, func(h *History) { h.Usage[0].Supplier.Cost = "1" }},

		{"a retried attempt in the delivery report", none, func(h *History) { row := report(h); row.Unknown, *row.Retried = 1, 1 }},
		{"a delivery reported twice", Reports, func(h *History) { report(h).Delivered++ }},
		{"a failure that usage lacks", Reports, func(h *History) { report(h).Failed++ }},
		{"another revenue", Reports, func(h *History) { report(h).Money[0].Revenue = "1" }},
		{"a tenant with no delivery report", Reports, func(h *History) { report(h); h.Books.Delivery = nil }},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := sound()
			c.change(h)
			found := Check(h)
			assert.Equal(t, c.broken == none, len(found) == 0, "%v", found)
			assert.Empty(t, slices.DeleteFunc(found, func(v Violation) bool { return v.Rule == c.broken }))
		})
	}
}

func TestSettledWaitsForWhatOnlyTheReportKnows(t *testing.T) {
	h := sound()
	assert.True(t, Settled(h))
	h.Usage[0].Accepted++
	assert.False(t, Settled(h))
}

// releaseStalled has two stalled connections each deliver some messages, long after
// the first connection has sent them again and ended.
func releaseStalled(h *History, each int) {
	before := len(h.Submits)
	resend(h, 2*each, true)
	h.Breaks = []Span{{start.Add(-time.Second), start.Add(5 * time.Second)}}
	held := 0
	for i := before; i < len(h.Submits); i++ {
		if s := &h.Submits[i]; s.Connection == second {
			s.Connection, s.Time = Connection{"main", 2 + held%2}, h.Breaks[0].To
			held++
		}
	}
}
