package chaos

import (
	"context"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// behaviour is how a carrier treats submits just now.
type behaviour int32

const (
	behaving behaviour = iota
	throttling
	losingAnswers
	answeringLate
	losingReceipts
	reportingLate
	repeatingReceipts
	reportingEarly
)

// supplier is a channel, the carrier behind it and the link between them.
type supplier struct {
	Name     string
	Dialect  protocol.Dialect
	Accounts []check.Account
	// Address is the link's near end.
	Address string

	world     *world
	carrier   *testkit.Carrier
	link      link
	behaviour atomic.Int32
	// random belongs to the script.
	random *rand.Rand
}

func (s *supplier) start(w *world, random *rand.Rand) {
	s.world, s.random = w, random
	var accounts []testkit.Account
	for _, account := range s.Accounts {
		// The first node gets every dial-back, whichever holds the connections.
		accounts = append(accounts, testkit.Account{Login: account.Login, Password: password, DialBack: w.sites[0]["DIAL_BACK"]})
	}
	s.carrier = testkit.NewCarrier(w.t, testkit.CarrierConfig{Dialect: s.Dialect, Network: w.network, Accounts: accounts, RandomIDs: true, OnSubmit: s.serve})
	s.link = newLink(w.t, w.network, s.carrier.Address())
	s.Address = s.link.Address()
}

func (s *supplier) serve(part testkit.Part) testkit.Outcome {
	concat := part.Segment.Concat
	submit := check.Submit{
		Connection: check.Connection{Login: part.Login, Number: part.Connection}, Time: part.Time,
		Phone: phoneOf(part.Recipient()), Text: part.Text(),
		Ref: int(concat.Ref), Index: max(int(concat.Index), 1), Total: max(int(concat.Total), 1),
	}
	outcome := s.decide(&submit)
	s.world.note(func(h *check.History) { h.Submits = append(h.Submits, submit) })
	return outcome
}

// decide fills in a submit's fate, and returns the outcome that acts it out.
func (s *supplier) decide(submit *check.Submit) testkit.Outcome {
	behaviour, roll := behaviour(s.behaviour.Load()), s.random.IntN(100)
	// A part meets the same end at every carrier, however often it is sent.
	draw := crc32.ChecksumIEEE([]byte(submit.Phone+strconv.Itoa(submit.Index))) % 100
	receipt := testkit.Receipt{Delay: s.receiptDelay()}
	switch submit.Fate = check.Delivered; {
	case behaviour == throttling && roll < 50:
		submit.Fate = check.Throttled
		return testkit.Outcome{Status: s.Dialect.Status(protocol.Submit, protocol.RateExceeded)}
	case draw == 0:
		submit.Fate = check.Refused
		return testkit.Outcome{Status: s.Dialect.Status(protocol.Submit, protocol.BadRecipient)}
	case (roll >= 100-unreportedPercent || behaviour == losingReceipts && roll < 20) && s.world.hasTimeFor(receiptTimeout):
		submit.Fate = check.Unreported
		return testkit.Outcome{NoReceipt: true}
	case draw < 4:
		submit.Fate, receipt.State = check.Undelivered, protocol.Undeliverable
	}
	outcome := misbehave(behaviour, roll, receipt)
	submit.Unanswered = outcome.Silent || outcome.Delay >= responseTimeout
	return outcome
}

// receiptDelay is log-normal, so that receipts come in no order and every fault finds
// many outstanding. Those due after the run's end come just after it instead.
func (s *supplier) receiptDelay() time.Duration {
	delay := time.Duration(float64(medianReceiptDelay) * math.Exp(s.random.NormFloat64()))
	if delay = min(delay, maxReceiptDelay); !s.world.hasTimeFor(delay) {
		return min(delay, max(s.world.timeLeft(), 0)+delay/10)
	}
	return delay
}

// misbehave says how a part that is taken is answered and reported.
func misbehave(behaviour behaviour, roll int, receipt testkit.Receipt) (outcome testkit.Outcome) {
	switch {
	case behaviour == losingAnswers && roll < 5:
		outcome.Silent = true
	case behaviour == answeringLate && roll < 5:
		// Some come before the part is sent again, and some after.
		outcome.Delay = responseTimeout + time.Duration(roll)*time.Second
	case behaviour == reportingLate:
		receipt.Delay, receipt.Elsewhere = receipt.Delay+time.Duration(roll)*40*time.Millisecond, true
	case behaviour == repeatingReceipts:
		// The two are close together or far apart.
		again := receipt
		again.Delay, again.Elsewhere = time.Duration(roll%2)*receipt.Delay+time.Duration(roll)*5*time.Millisecond, true
		outcome.Receipts = append(outcome.Receipts, again)
	case behaviour == reportingEarly:
		outcome.Delay = time.Duration(1+roll) * time.Millisecond
		receipt.Delay, receipt.Early, receipt.Elsewhere = 0, true, roll%2 == 0
	}
	outcome.Receipts = append(outcome.Receipts, receipt)
	return outcome
}

func (s *supplier) sendReply(random *rand.Rand) {
	w := s.world
	to := pick(random, w.customers)
	reply := check.Reply{Phone: w.nextPhone(), Tenant: to.Name}
	parts, err := s.carrier.Compose("86"+reply.Phone, to.Sender, text.Content{Body: textFor(reply.Phone, random)})
	require.NoError(w.t, err)
	for _, part := range parts {
		reply.Parts = append(reply.Parts, testkit.Part{Message: part}.Text())
	}
	w.note(func(h *check.History) { h.Replies = append(h.Replies, reply) })
	require.NoError(w.t, s.carrier.SendReplyParts(pick(random, s.Accounts).Login, parts...))
}

// watch notes each time that an account has too many connections.
func (s *supplier) watch(ctx context.Context, account check.Account) {
	over := func() bool {
		now, _ := s.carrier.Connections(account.Login)
		return now > account.Connections
	}
	for ctx.Err() == nil && s.carrier.Wait(ctx, over) == nil {
		from := time.Now()
		_ = s.carrier.Wait(ctx, func() bool { return !over() }) // The run's end also ends an excess.
		excess := check.Excess{Login: account.Login, Span: check.Span{From: from, To: time.Now()}}
		s.world.note(func(h *check.History) { h.Excesses = append(h.Excesses, excess) })
	}
}

// addObservations adds how things stand at the carrier.
func (s *supplier) addObservations(h *check.History) {
	h.Owed += s.carrier.Counts().Owed
	for _, login := range s.carrier.Logins() {
		// Writing nothing fails only on a connection that has ended.
		h.Unbroken[check.Connection{Login: login.Name, Number: login.Connection}] = s.carrier.SendRaw(login.Connection, nil) == nil
	}
}
