package lifecycle_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	start message.Time = 1_800_000_000_000

	settings = `
tenants:
  - {name: shop, api_key: shop-key, sender: "10690001", webhook: {url: "http://127.0.0.1:9/", secret: s}}
  - {name: bank, api_key: bank-key, sender: "10690002", bill_on: delivery, webhook: {url: "http://127.0.0.1:9/", secret: s}}
  - {name: poller, api_key: poller-key, sender: "10690003"}
channels:
  - {name: a, protocol: smpp, address: "127.0.0.1:1", accounts: [{name: main, login: a, password: p}]}
  - {name: one, protocol: smpp, address: "127.0.0.1:2", receipts: one, accounts: [{name: main, login: b, password: p}]}
  - {name: paid, protocol: smpp, address: "127.0.0.1:3", bill_on: delivery, accounts: [{name: main, login: c, password: p}]}
  - {name: paid-once, protocol: smpp, address: "127.0.0.1:4", bill_on: delivery, receipts: one, accounts: [{name: main, login: d, password: p}]}
  - {name: paid-mail, protocol: smpp, address: "127.0.0.1:5", bill_on: delivery, accounts: [{name: main, login: e, password: p}]}
routes: [{channels: [{name: a}, {name: one}]}]
`
)

// world plays the committer's part for one message, and for the last event about it.
type world struct {
	*testing.T
	lifecycle.Machine
	defaults *model.Config

	m *message.Message
	// place is where the last command left its subject. Stay is in flight.
	place     lifecycle.Next
	event     *message.Event
	unmatched *message.Receipt
	// sentBy names the attempt of the last claim.
	sentBy lifecycle.PartID
}

func newWorld(t *testing.T) *world {
	defaults, err := config.Parse([]byte(settings), t.TempDir())
	require.NoError(t, err)
	return &world{T: t, defaults: defaults}
}

// do runs a command, and returns what it has to say besides the effects and the place.
func (w *world) do(command string) (remark string) {
	w.Effects.Reset()
	words := append(strings.Fields(command), "", "")
	switch verb, a, b := words[0], words[1], words[2]; verb {
	case "message": // [option[=value]]...
		w.create(words[1:])
		w.place = w.Accepted(w.m)
	case "rejected":
		w.create(words[1:])
		w.place = w.Rejected(w.m, "a part is missing")
	case "reply":
		w.create(words[1:])
		w.m.Inbound, w.m.Origin.Via = true, "a"
		w.place = w.Received(w.m)
	case "claim": // channel/account
		return w.claim(a)
	case "answer": // part, result or fate, [id]
		w.Answered(w.m, w.part(a), w.answer(b, words[3]), keyOf(words[3]))
		if !slices.ContainsFunc(w.m.Current().Parts, isSending) {
			w.place = w.Settled(w.m)
		}
	case "late": // part, result, [id]
		return w.advance(w.AnsweredLate(w.m, w.part(a), w.answer(b, words[3]), keyOf(words[3])))
	case "receipt": // id, state, [how long it has waited]
		return w.advance(w.Reported(w.m, keyOf(a), w.receipt(a, b, words[3])))
	case "forgotten": // id
		return w.advance(w.Forgotten(w.m, a))
	case "abandon": // written or unwritten
		w.place = w.Abandoned(w.m, a == "written")
	case "timer":
		w.Now = max(w.Now, w.place.Wake)
		w.place = w.TimerFired(w.m, w.place.Move != lifecycle.Wait)
	case "pass": // duration
		w.Now = w.Now.Add(w.duration(a))
	case "restore":
		w.RestoredAt = w.Now
	case "cancel":
		next, err := w.Cancelled(w.m)
		if err != nil {
			require.ErrorIs(w, err, lifecycle.ErrTooLate)
			return "too late"
		}
		w.place = next
	case "screen": // until, hold or block; a duration or a name
		w.place = w.Screened(w.m, w.verdict(a, b))
	case "stop":
		w.place = w.Stopped(w.m, w.place.Move == lifecycle.Stay)
	case "requeue":
		w.place = w.Requeued(w.m)
	case "unsendable":
		w.place = w.Unsendable(w.m, "no route")
	case "unmatched":
		w.unmatched = cmp.Or(w.unmatched, new(message.Receipt))
		w.place = w.Unmatched(w.unmatched)
	case "event":
		return w.moveEvent(a, b)
	default:
		w.Fatalf("%q is not a command", command)
	}
	if n := len(w.Effects.Events); n > 0 {
		w.event = w.Effects.Events[n-1]
	}
	return ""
}

func (w *world) create(options []string) {
	cfg := new(*w.defaults)
	w.Machine = lifecycle.Machine{Now: start, Policy: lifecycle.Policy{Config: cfg, OtherChannel: func(*message.Message) bool { return true }}}
	w.HasChannel = func(*message.Message, int) bool { return true }
	m := &message.Message{
		ID: protocol.FirstID(start.Time()), Tenant: "shop", Class: model.Transactional, Parts: 1, Price: 1, Created: start,
		Origin: message.Origin{Via: message.ViaAPI, Receipt: protocol.Always},
	}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		w.setOption(m, name, value)
	}
	for i := range m.Steps {
		m.Steps[i].Parts, m.Steps[i].Price = m.Parts, m.Price
	}
	if w.m, w.unmatched = m, nil; m.Prepaid {
		m.Held = m.MostOwed()
	}
	m.ValidUntil = cmp.Or(m.ValidUntil, max(start, m.SendAt).Add(cfg.Classes.Of(m.Class).Validity))
}

func (w *world) setOption(m *message.Message, name, value string) {
	number, _ := strconv.Atoi(value)
	switch limits, class := &w.Config.Messages, w.Config.Classes.Of(m.Class); name {
	case "":
	case "otp":
		m.Class = model.OTP
	case "tenant":
		m.Tenant = value
	case "parts":
		m.Parts = number
	case "reserved":
		m.Reserved = true
	case "prepaid":
		m.Prepaid = true
	case "send_at":
		m.SendAt = start.Add(w.duration(value))
	case "validity":
		m.ValidUntil, m.ValidityAsked = start.Add(w.duration(value)), true
	case "steps":
		for wait := range strings.SplitSeq(value, ",") {
			m.Steps = append(m.Steps, message.Step{Wait: w.duration(wait)})
		}
		m.Steps = append(m.Steps, message.Step{})
	case "until_accepted":
		for i := range m.Steps {
			m.Steps[i].Until = model.UntilAccepted
		}
	case "each_step":
		m.ChargeRule = model.EachStep
	case "no_later_channel":
		w.HasChannel = func(*message.Message, int) bool { return false }
	case "receipts":
		m.Origin.Receipt = map[string]protocol.ReceiptWish{"none": protocol.NoReceipt, "failure": protocol.OnFailure, "success": protocol.OnSuccess}[value]
	case "on_accepted":
		m.Origin.Accepted = true
	case "on_progress":
		m.Origin.Progress = true
	case "bound":
		m.Origin.Via, m.Origin.IDs = "smpp", strings.Split(value, ",")
	case "callback":
		m.Origin.Callback = "http://127.0.0.1:9/"
	case "only_channel":
		w.OtherChannel = func(*message.Message) bool { return false }
	case "never_resend":
		class.InDoubt = model.EndUnknown
	case "max_resends":
		class.MaxResends = number
	case "max_retries":
		limits.MaxRetries = number
	case "max_throttles":
		limits.MaxThrottles = number
	default:
		w.Fatalf("%q is not an option", name)
	}
}

func (w *world) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	require.NoError(w, err)
	return d
}

func keyOf(id string) message.ReceiptKey { return message.ReceiptKey(xxhash.Sum64String(id)) }

func isSending(part message.Part) bool { return part.State == message.Sending }

func (w *world) claim(account string) (remark string) {
	require.Equal(w, lifecycle.Enqueue, w.place.Move, "only what is queued is claimed")
	if w.place = w.Screened(w.m, lifecycle.Verdict{}); w.place.Move == lifecycle.Stay {
		channel, _, _ := strings.Cut(account, "/")
		reports := map[string]supplier.Reporting{"mail": supplier.Failures, "paid-mail": supplier.Failures, "push": supplier.Nothing}[channel]
		claim := lifecycle.Claim{Channel: channel, Account: account, Parts: w.m.Parts, Reports: reports}
		if settings := w.Config.Channel(channel); settings != nil {
			claim.Terms = message.TermsOf(settings)
		}
		w.place = w.Claimed(w.m, &claim)
	}
	if w.place.Move != lifecycle.Stay {
		return ""
	}
	w.sentBy, remark = lifecycle.PartID{Attempt: len(w.m.Attempts) - 1, Account: account}, "send"
	for i, part := range w.m.Current().Parts {
		if isSending(part) {
			remark += fmt.Sprint(" ", i+1)
		}
	}
	if w.m.MaybeDuplicate {
		remark += " marked"
	}
	return remark
}

func (w *world) part(number string) lifecycle.PartID {
	id := w.sentBy
	n, err := strconv.Atoi(number)
	require.NoError(w, err)
	id.Part = n - 1
	return id
}

func (w *world) answer(word, id string) *lifecycle.Answer {
	fates := map[string]lifecycle.Fate{"timeout": lifecycle.TimedOut, "lost": lifecycle.Lost, "unsent": lifecycle.Unsent}
	a := &lifecycle.Answer{Fate: fates[word], CarrierID: id}
	if a.Fate == lifecycle.Answered {
		require.NoError(w, a.Result.UnmarshalText([]byte(word)))
	}
	if a.Fate == lifecycle.Answered && !a.Taken() {
		a.Code = strings.ToUpper(word)
	}
	return a
}

func (w *world) receipt(id, word, waited string) *message.Receipt {
	r := &message.Receipt{CarrierID: id}
	for r.Report.State.String() != word {
		r.Report.State++
	}
	if waited != "" {
		r.Arrived = w.Now.Add(-w.duration(waited))
	}
	return r
}

// advance moves on a message that has had news, unless a sender still has it.
func (w *world) advance(news bool) (remark string) {
	if !news {
		return "ignored"
	}
	if w.place.Move != lifecycle.Stay {
		w.place = w.Settled(w.m)
	}
	return ""
}

func (w *world) verdict(kind, value string) lifecycle.Verdict {
	switch kind {
	case "until":
		return lifecycle.Verdict{Until: w.Now.Add(w.duration(value)), Reason: "quiet_hours"}
	case "hold":
		return lifecycle.Verdict{Hold: value, Reason: "paused"}
	}
	return lifecycle.Verdict{End: message.Failed, Reason: "blocked"}
}

// moveEvent takes offer, replay or unsendable; or webhook or link, and how a try by it failed.
func (w *world) moveEvent(verb, failure string) (lastError string) {
	switch verb {
	case "offer":
		w.place = w.Offer(w.event)
	case "replay":
		w.place = w.Replay(w.event)
	case "unsendable":
		w.place = w.EventUnsendable(w.event, "too long")
	default:
		w.place = w.EventFailed(w.event, w.answer(failure, ""), verb == "webhook")
	}
	return w.event.LastError
}
