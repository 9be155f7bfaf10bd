package reports

import (
	"slices"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Tally gathers what one commit changes in the facts.
type Tally struct {
	// Operator says who serves a number.
	Operator func(number string) phone.Operator

	table table
	// minutes and networks spare formatting a word for each fact.
	minutes  map[minute]int32
	networks map[phone.Network]string
}

// minute is Unix time in minutes.
type minute int64

func minuteOf(t time.Time) minute { return minute(t.Unix() / 60) }

func (m minute) time() time.Time { return time.Unix(int64(m)*60, 0) }

func (m minute) word() string { return strconv.FormatInt(int64(m), 10) }

func minuteIn(word string) minute {
	m, _ := strconv.ParseInt(word, 10, 64) // Only minute.word writes these.
	return minute(m)
}

// Enter counts what the machine's effects have changed in a message's attempts, and notes that in the message.
func (t *Tally) Enter(m *message.Message, life *lifecycle.Machine) {
	e := &life.Effects
	if dropped := e.Dropped; dropped != nil {
		t.recount(m, dropped, life, news{standing: lifecycle.RetriedStanding(dropped)})
	}
	uncharged, tried := e.Charged, false
	for i := range slices.Backward(m.Attempts) {
		attempt := &m.Attempts[i]
		if !lifecycle.Tried(attempt) {
			t.withdraw(m, attempt)
			continue
		}
		n := news{standing: life.Standing(m, i), charged: uncharged.Has(attempt.Step)}
		if i == e.Billed {
			n.billableParts = attempt.BilledParts(e.BillableTries)
		}
		uncharged, tried = uncharged&^(1<<attempt.Step), true
		t.recount(m, attempt, life, n)
	}
	if e.Ended && !tried {
		none := unattempted(m)
		none.Counted = t.locate(m, m.Step)
		none.Counted.Status, none.Counted.Reason, m.Unattempted = m.Status, m.ReasonCode, none.Counted
		t.Add(m, &none, 1)
	}
}

// news is what may have changed in an attempt.
type news struct {
	standing      message.Standing
	charged       bool
	billableParts int
}

func (t *Tally) recount(m *message.Message, attempt *message.Attempt, life *lifecycle.Machine, n news) {
	c, first := attempt.Counted, attempt.Counted == nil
	if first {
		c = t.locate(m, attempt.Step)
		attempt.Counted = c
	} else if n == (news{standing: c.Standing}) {
		return
	}
	var row int32
	if !first {
		row = t.rowOf(m, attempt)
		t.addTo(row, m, attempt, -1)
	}
	reasonBefore := c.Reason
	if c.Standing != n.standing {
		c.Standing, c.Reason, c.Delay = n.standing, life.ReasonFor(m, attempt, n.standing), 0
		if c.Status == message.Delivered {
			c.Delay = DelayBucket(life.Now.Sub(attempt.Started))
		}
	}
	c.Charged, c.BillableParts = c.Charged || n.charged, c.BillableParts+n.billableParts
	if first || c.Reason != reasonBefore { // No other dimension of a fact changes.
		row = t.rowOf(m, attempt)
	}
	t.addTo(row, m, attempt, 1)
}

// withdraw takes back an attempt that was in doubt, and has turned out never to have left.
func (t *Tally) withdraw(m *message.Message, attempt *message.Attempt) {
	if attempt.Counted != nil {
		t.Add(m, attempt, -1)
		attempt.Counted = nil
	}
}

// Locate says where a step goes, but for its network. number is empty unless it goes to a phone of some country.
func Locate(m *message.Message, step int) (_ *message.Counted, number string) {
	m = m.AtStep(step)
	c := &message.Counted{Route: m.CurrentStep().Route, Template: m.Template}
	if number = m.Routed(); !m.Medium().UsesPhone() || len(number) < 2 || number[0] != '+' {
		return c, ""
	}
	c.Country, c.Province = phone.Country(number), phone.ProvinceOf(number)
	return c, number
}

func (t *Tally) locate(m *message.Message, step int) *message.Counted {
	c, number := Locate(m, step)
	if number != "" {
		c.Network = t.networkOf(t.Operator(number))
	}
	return c
}

func (t *Tally) networkOf(operator phone.Operator) string {
	if operator.Network == 0 {
		return operator.Key
	}
	word, known := t.networks[operator.Network]
	if !known {
		if t.networks == nil {
			t.networks = map[phone.Network]string{}
		}
		word = operator.Network.String()
		t.networks[operator.Network] = word
	}
	return word
}

// Add counts the fact that an attempt's Counted describes, so many times. -1 takes it back.
func (t *Tally) Add(m *message.Message, attempt *message.Attempt, times int64) {
	t.addTo(t.rowOf(m, attempt), m, attempt, times)
}

func (t *Tally) rowOf(m *message.Message, attempt *message.Attempt) int32 {
	var slice Slice
	var key rowKey
	slice.set(m, attempt)
	words := &t.table.words
	for d := range Dimensions {
		key[d] = words[d].code(slice[d])
	}
	key[chargeCurrency], key[costCurrency] = words[chargeCurrency].code(m.Currency), words[costCurrency].code(attempt.Currency)
	key[when] = t.minuteCode(minuteOf(attempt.Started.Time()))
	return t.table.row(&key)
}

func (t *Tally) addTo(row int32, m *message.Message, attempt *message.Attempt, times int64) {
	c := attempt.Counted
	add := func(measure Measure, amount int64) {
		if amount != 0 {
			t.table.column(measure)[row] += times * amount
		}
	}
	add(measureOf(c.Standing), 1)
	add(BillableParts, int64(c.BillableParts))
	add(cost, int64(c.BillableParts)*int64(attempt.Cost))
	if c.Charged {
		step := m.StepAt(attempt.Step)
		add(ChargedParts, int64(step.Parts))
		add(charge, int64(step.Amount()))
	}
	if c.Status == message.Delivered {
		t.table.delays.reserve(t.Len())
		t.table.delays.add([]int32{row}, []int64{int64(c.Delay)}, []int64{times})
	}
}

func measureOf(standing message.Standing) Measure {
	switch {
	case !standing.Retried:
		return Measure(standing.Status)
	case standing.Status == message.Unknown:
		return RetriedUnknown
	}
	return RetriedFailed
}

func (t *Tally) minuteCode(m minute) int32 {
	code, known := t.minutes[m]
	if !known {
		if t.minutes == nil {
			t.minutes = map[minute]int32{}
		}
		code = t.table.words[when].code(m.word())
		t.minutes[m] = code
	}
	return code
}

// Len is the number of rows that Journal would store, at most.
func (t *Tally) Len() int { return len(t.table.keys) }

// Journal returns the entry that stores the tally, under a fresh id.
func (t *Tally) Journal(id protocol.ID) store.EntryWrite {
	return store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Deliveries, Name: id.String()}, Value: t.table.encode(t.table.liveRows())}}
}

// Reset empties the tally.
func (t *Tally) Reset() {
	if t.Len() > 0 {
		t.table.reset()
		clear(t.minutes)
	}
}
