package bench

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	undeliverablePercent = 10
	// auditPatience is how long an audited row waits when nothing moves.
	auditPatience = 2 * time.Minute
)

// audit decides what the carrier says of each message, and checks what its tenant
// hears. Ids and statuses are computed from the message's number, so it keeps only
// four bytes a message.
type audit struct {
	// key makes each run's ids and statuses its own.
	key  uint64
	seed maphash.Seed
	// unreportedPercent of the messages get no receipt.
	unreportedPercent uint64
	// balances has, for each message, the hashes of the ids in its answers less those
	// in its receipts. Either may come first, and zero means that they agree.
	balances []atomic.Uint32
	// answers and receipts count what tenants have heard, and due the receipts that they should.
	answers, receipts, due atomic.Int64
	// fail ends the row.
	fail context.CancelCauseFunc
}

// newAudit also returns a context that ends at the first wrong answer or receipt, with that as its cause.
func newAudit(ctx context.Context, messages int64) (context.Context, *audit) {
	ctx, fail := context.WithCancelCause(ctx)
	return ctx, &audit{key: rand.Uint64(), seed: maphash.MakeSeed(), balances: make([]atomic.Uint32, messages), fail: fail}
}

// trait names one of the independent random numbers that each message has.
type trait uint64

const (
	traitStatus trait = iota
	traitUnreported
	traitTenant
	traitLong
	traitChinese
	// traitID is the id of the first part, and those after it are the further parts'.
	traitID
)

// draw is SplitMix64's output function. It is one-to-one, so no id comes twice.
func (a *audit) draw(message int64, t trait) uint64 {
	n := (uint64(message)<<16|uint64(t))*0x9e3779b97f4a7c15 + a.key
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

func (a *audit) has(message int64, t trait, percent uint64) bool {
	return a.draw(message, t)%100 < percent
}

func (a *audit) reported(message int64) bool {
	return !a.has(message, traitUnreported, a.unreportedPercent)
}

func (a *audit) state(message int64) protocol.State {
	if a.has(message, traitStatus, undeliverablePercent) {
		return protocol.Undeliverable
	}
	return protocol.Delivered
}

// partKey is a part of a message. The index is 0 in a message of one part.
type partKey struct {
	message int64
	index   uint8
}

func keyOf(submit *testkit.Part) partKey {
	return partKey{messageOf(submit.To[0]), submit.Segment.Concat.Index}
}

// carrierID is a part's random 64-bit id, in hexadecimal.
func (a *audit) carrierID(part partKey) string {
	var raw [8]byte
	var id [16]byte
	binary.BigEndian.PutUint64(raw[:], a.draw(part.message, traitID+trait(part.index)))
	hex.Encode(id[:], raw[:])
	return string(id[:])
}

// describe fills in a part's receipt, and the id and recipient of its submit.
func (a *audit) describe(part partKey, submit *testkit.Part, receipt *testkit.Receipt) {
	if submit.To == nil {
		submit.To = []protocol.Address{[]byte(firstRecipient)}
	}
	setRecipient(submit.To[0], part.message)
	submit.ID, receipt.State = a.carrierID(part), a.state(part.message)
}

func (a *audit) hash(id []byte) uint32 { return uint32(maphash.Bytes(a.seed, id)) | 1 }

// accepted notes an id that a tenant was given.
func (a *audit) accepted(message int64, id []byte) {
	if a.reported(message) {
		a.balances[message].Add(a.hash(id))
		a.due.Add(1)
	}
	a.answers.Add(1)
}

// heard notes a receipt that a tenant got.
func (a *audit) heard(to, id []byte, state protocol.State) {
	switch message := messageOf(to); {
	case message < 0 || message >= int64(len(a.balances)) || !a.reported(message):
		a.fail(fmt.Errorf("a receipt came for %s, for which the carrier sent none", to))
	case state != a.state(message):
		a.fail(fmt.Errorf("the receipt for %s says %v, and the carrier said %v", to, state, a.state(message)))
	default:
		a.balances[message].Add(-a.hash(id))
		a.receipts.Add(1)
	}
}

// onAnswer is accepted for a bound tenant. A refusal fails the row.
func (a *audit) onAnswer(message int64, response *protocol.PDU) {
	if response.Status != 0 {
		a.fail(fmt.Errorf("a submit was refused with status %d", response.Status))
		return
	}
	a.accepted(message, response.ID)
}

// onDelivery is heard for a bound tenant.
func (a *audit) onDelivery(pdu *protocol.PDU) testkit.Response {
	if pdu.Kind == protocol.Receipt {
		var to []byte
		if len(pdu.Message.To) > 0 {
			to = pdu.Message.To[0]
		}
		a.heard(to, pdu.ID, pdu.Report.State)
	}
	return testkit.Response{}
}

// verify fails unless each id that a tenant was given came back in one receipt.
func (a *audit) verify() error {
	for message := range a.balances {
		if a.balances[message].Load() != 0 {
			to := []byte(firstRecipient)
			setRecipient(to, int64(message))
			return fmt.Errorf("the receipts for %s do not name, once each, the ids that it was accepted under", to)
		}
	}
	return nil
}
