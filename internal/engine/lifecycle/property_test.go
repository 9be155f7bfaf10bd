package lifecycle_test

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/protocol"
)

// life is one random life, with an account of it that is kept apart from the message's own.
type life struct {
	*world
	random *rand.Rand
	// story is a transcript that replays it.
	story []string
	ids   []string

	sent, ended, finals, billable, attemptsEnded int
	charged, released, unheld                    model.Money
	// closed is set once no step may begin: it was delivered, or stopped. step is the one that it then had.
	closed bool
	step   int
	status message.Status
	unsent bool
	// copies counts the tries that a carrier has or may have, by step and part.
	copies map[[2]int]int
	// answeredAttempts has the indexes of the attempts that a carrier answered or may have had.
	answeredAttempts map[int]bool
	facts            reports.Tally
}

func TestRandomLivesKeepTheGuarantees(t *testing.T) {
	w, ends := newWorld(t), map[message.Status]int{}
	var reported reports.Counts
	var journal store.Batch
	for seed := range uint64(10_000) {
		l := &life{world: w, random: rand.New(rand.NewPCG(seed, 1)), copies: map[[2]int]int{}, answeredAttempts: map[int]bool{}}
		for l.play(l.randomMessage()); l.place.Move != lifecycle.Archive; {
			l.expect(len(l.story) < 2000, "it ends")
			l.play(l.randomCommand())
		}
		l.checkEnd()
		l.checkFacts(&reported)
		journal.Entries = append(journal.Entries, l.facts.Journal(protocol.ID(seed)))
		ends[l.status]++
	}
	requireReported(t, w.defaults, &journal, reported)
	for status := message.Sent; status <= message.Unknown; status++ {
		if ends[status] < 100 {
			t.Errorf("only %d lives ended as %s", ends[status], status)
		}
	}
}

func (l *life) expect(holds bool, rule string) {
	if !holds {
		l.Fatalf("broken: %s\n%s", rule, strings.Join(l.story, "\n"))
	}
}

func (l *life) pick(choices ...string) string { return choices[l.random.IntN(len(choices))] }

func (l *life) randomMessage() string {
	return strings.Join([]string{
		"message", l.pick("", "otp"), l.pick("", "tenant=bank"), l.pick("", "", "parts=2", "parts=3"), l.pick("", "reserved", "prepaid"),
		l.pick("", "", "", "receipts=none"), l.pick("", "", "send_at=1m", "validity=2m"), l.pick("", "", "steps=40s", "steps=5s,20m"),
		l.pick("", "on_accepted on_progress"), l.pick("", "", "never_resend", "max_resends=1"), l.pick("", "", "only_channel"),
		l.pick("", "max_retries=1 max_throttles=1"), l.pick("", "", "", "until_accepted", "each_step", "no_later_channel"),
	}, " ")
}

func (l *life) randomCommand() string {
	part, oldID := fmt.Sprint(1+l.random.IntN(l.m.Parts)), l.pick(append(l.ids, "none")...)
	switch n := l.random.IntN(100); {
	case n < 25:
		return "receipt " + oldID + " " + l.pick("DELIVRD", "DELIVRD", "DELIVRD", "DELIVRD", "ENROUTE", "UNDELIV", "EXPIRED")
	case n < 30:
		return "late " + part + " success " + l.newID()
	case n < 32:
		return "forgotten " + oldID
	case n < 38:
		return l.pick("pass 1s", "pass 1s", "pass 20s", "pass 1m", "pass 5m")
	case l.place.Move == lifecycle.Stay && n < 42:
		return l.pick("abandon written", "abandon unwritten")
	case l.place.Move == lifecycle.Stay:
		return l.randomAnswer()
	case n < 41:
		return l.pick("cancel", "cancel", "restore", "stop")
	case l.place.Move == lifecycle.Hold:
		return l.pick("requeue", "requeue", "timer")
	case l.place.Move == lifecycle.Wait || n < 45:
		return "timer"
	case n < 49:
		return l.pick("screen until 1m", "screen hold paused", "screen block", "unsendable")
	case l.place.SameAccount:
		return "claim " + l.m.Current().Account
	}
	if l.m.Steps != nil {
		return "claim " + l.pick("a/1", "a/2", "one/1", "mail/1", "push/1")
	}
	return "claim " + l.pick("a/1", "a/1", "a/2", "one/1")
}

func (l *life) newID() string {
	l.ids = append(l.ids, fmt.Sprint("m", len(l.story)))
	return l.ids[len(l.ids)-1]
}

func (l *life) randomAnswer() string {
	answer := fmt.Sprint("answer ", 1+slices.IndexFunc(l.m.Current().Parts, isSending), " ")
	if n := l.random.IntN(20); n < 10 {
		return answer + "success " + l.newID()
	} else if n < 12 {
		return answer + "timeout " + l.newID()
	}
	return answer + l.pick("timeout", "lost", "lost", "unsent", "retry", "throttle", "session-invalid", "account-fatal", "reroute", "reroute", "permanent")
}

func (l *life) play(command string) {
	const all = "money facts"
	var fromTicket string
	if strings.HasPrefix(command, "receipt") && l.place.Move != lifecycle.Stay && l.m.NeverLeavesAgain() {
		brief := l.briefCopy()
		fromTicket = brief.outcome(brief.do(command), all)
	}
	l.noteTries(strings.Fields(command))
	remark := l.do(command)
	outcome := l.outcome(remark, all)
	l.story = append(l.story, command+" -> "+outcome)
	l.expect(cmp.Or(fromTicket, outcome) == outcome, "a ticket is enough for a receipt, and gives "+fromTicket)
	if strings.HasPrefix(remark, "send") {
		l.checkClaim()
	}
	l.noteEffects()
	l.facts.Enter(l.m, &l.Machine)
	switch l.place.Move {
	case lifecycle.Stay:
		l.expect(l.m.Done == 0, "what has ended is not in flight")
	case lifecycle.Archive:
	default:
		l.expect(l.place.Wake != 0 && l.place.Wake < message.Never, "what waits has a wake")
		l.expect(command != "timer" || l.place.Wake > l.Now, "a timer that has run out is not set again")
		l.expect(l.m.Done == 0 || l.place.Move == lifecycle.Wait, "what has ended is in no queue")
	}
}

func (l *life) briefCopy() *world {
	w := *l.world
	m, err := encoding.DecodeTicket(l.m.ID, encoding.AppendTicket(nil, l.m))
	l.expect(err == nil && encoding.DecodeState(&store.Record{Message: m}, encoding.MessageKind, encoding.AppendState(nil, &store.Record{Message: l.m})) == nil, "its ticket can be read")
	w.m, w.Effects = m, lifecycle.Effects{}
	return &w
}

// noteTries learns from a command that is about to run what the carriers may have.
func (l *life) noteTries(words []string) {
	if words[0] != "answer" && words[0] != "abandon" || slices.Contains(words, "unsent") || slices.Contains(words, "unwritten") {
		return
	}
	l.answeredAttempts[l.sentBy.Attempt] = true
	for i, part := range l.m.Current().Parts {
		if words[0] == "abandon" && isSending(part) || words[1] == fmt.Sprint(i+1) && slices.Contains([]string{"success", "timeout", "lost"}, words[2]) {
			l.copies[[2]int{l.m.Step, i}]++
		}
	}
}

func (l *life) checkClaim() {
	policy := l.Config.Classes.Of(l.m.Class)
	for i, part := range l.m.Current().Parts {
		if copies := l.copies[[2]int{l.m.Step, i}]; isSending(part) && (copies > 0 || max(l.m.Created, l.m.SendAt) < l.RestoredAt) {
			l.expect(l.m.MaybeDuplicate, "what may leave twice is marked")
			l.expect(policy.InDoubt == model.Resend, "a class that is never sent again is not")
			l.expect(l.m.Parts > 1 || copies <= policy.MaxResends, "resends are bounded")
		}
	}
	l.expect(l.Now < l.m.ValidUntil && l.Now >= l.m.SendAt, "it leaves only in its time")
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

func (l *life) noteEffects() {
	e := &l.Effects
	l.sent, l.ended, l.billable = l.sent+count(e.Sent), l.ended+count(e.Ended), l.billable+e.BillableTries
	l.charged, l.released = l.charged+model.Money(bits.OnesCount8(uint8(e.Charged))*l.m.Parts), l.released+e.Released
	l.unheld += e.Unheld
	l.expect(!l.m.Prepaid || l.unheld+l.m.Held == l.m.MostOwed() && l.m.Held >= 0, "the effects account for all that was held")
	l.expect(!l.m.Prepaid || e.Unheld >= model.Money(bits.OnesCount8(uint8(e.Charged))*l.m.Parts), "every charge, however late, is paid from what is held")
	l.expect(!l.closed || l.m.Step == l.step, "no step begins after a success or a stop")
	l.expect(l.m.Step >= l.step, "steps go in order")
	l.closed, l.step = l.m.Stopped || l.m.Status == message.Delivered, l.m.Step
	for _, event := range e.Events {
		l.expect((l.finals == 0) != (event.Kind == message.Correction), "only a correction follows the final event")
		l.finals += count(event.Kind == message.Final)
	}
	for _, fact := range e.Facts {
		l.attemptsEnded += count(fact.Kind == lifecycle.AttemptEnded)
		l.expect(fact.Latency >= 0 && fact.Latency <= l.Now.Sub(start), "a latency lies within the life")
	}
	if e.Corrected {
		l.expect(e.Was == l.status && l.m.Steps != nil, "only a plan is corrected")
		l.status = l.m.Status
	}
	if e.Ended {
		l.status, l.unsent = l.m.Status, e.Unsent
		l.expect(e.Unsent == (l.sent == 0), "it ends unsent unless it was sent")
	}
}

func (l *life) checkEnd() {
	m, copies := l.m, 0
	for _, n := range l.copies {
		copies += n
	}
	l.expect(l.ended == 1 && m.Status == l.status, "it ends once, and its status stays")
	l.expect(l.sent <= 1 && (l.sent == 1 || m.Status != message.Delivered), "it is sent once, before it is delivered")
	l.expect(l.finals == count(m.Origin.Receipt != 0 || m.Origin.Accepted && l.unsent), "whoever asked gets one final event")
	if owes := m.Status == message.Delivered || m.Tenant == "shop" && l.sent == 1 || m.Status == message.Sent; m.Steps == nil {
		l.expect(l.charged == model.Money(count(owes)*m.Parts), "it is charged once, as its tenant is billed")
	} else {
		l.expect((!owes || l.charged > 0) && l.charged == m.Owed() && l.charged <= m.MostOwed(), "a plan is charged what its record shows, within its quote")
	}
	l.expect(l.released == model.Money(count(m.Reserved))*(m.MostOwed()-l.charged), "what was reserved is charged or released")
	l.expect(m.Held == 0, "nothing stays held")
	l.expect(l.billable == copies, "the supplier may bill each try that it may have")
	l.expect(l.attemptsEnded == len(l.answeredAttempts), "each attempt that counts ends once")
	l.expect(m.Status != message.Cancelled || copies == 0, "what may have left is not cancelled")
	if m.Status == message.Expired && m.Parts == 1 && m.Steps == nil {
		l.expect(copies == 0 || m.Reason == "the carrier reported EXPIRED", "only a carrier says that what may have left has expired")
	}
	l.expect(m.TextDropped == (m.Class == model.OTP), "only a code's text is dropped")
}
