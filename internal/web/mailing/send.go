package mailing

import (
	"context"
	"crypto/rand"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Progress is how far a run has got. A run that goes on from it counts each row once.
type Progress struct {
	Tally `json:",inline"`
	// Through is the line down to which every row has been dealt with. Ahead are
	// the lines past it that were accepted while the run was stopping, in order.
	Through int   `json:"through"`
	Ahead   []int `json:"ahead,omitzero"`
	// Keys begins the run's idempotency keys, by which a request whose answer was lost gets it again.
	Keys string `json:"keys"`
}

// Start returns the progress of a run that has yet to begin.
func Start() Progress { return Progress{Keys: newKeys()} }

// Keys that rise cost the store least.
func newKeys() string { return strconv.FormatInt(time.Now().UnixMilli(), 36) + rand.Text() }

func (p *Progress) has(line int) bool {
	_, ahead := slices.BinarySearch(p.Ahead, line)
	return line <= p.Through || ahead
}

// keyOf is the same only for the same rows.
func (p *Progress) keyOf(k *chunk) string {
	hash := fnv.New64a()
	var digits []byte
	for _, line := range k.lines {
		digits = append(strconv.AppendInt(digits[:0], int64(line), 10), ',')
		hash.Write(digits)
	}
	return fmt.Sprintf("%s-%08x-%x", p.Keys, k.after, hash.Sum64())
}

// Result is what a run achieved.
type Result struct {
	Campaign string                `json:"campaign"`
	State    catalog.CampaignState `json:"state"`
	Tally    `json:",inline"`
}

// Send submits every row past from that the campaign has not reached, and tells advanced of each answer.
// With an error it returns what is known to have been accepted.
func (m *Mailing) Send(ctx context.Context, from Progress, advanced func(Progress)) (*Result, error) {
	m.state.Phones = m.Findings.Phones
	started, rate, err := m.record(ctx)
	result := &Result{Campaign: m.id, State: started.State, Tally: from.Tally}
	if err != nil {
		return result, err
	}
	send := func(ctx context.Context, k *chunk) (view.Sent, error) {
		return m.gateway.Send(ctx, from.keyOf(k), &k.request)
	}
	m.state = runState{Phones: m.state.Phones} // Sending finds the bad rows again, and may find more.
	progress, paced := from, paceFor(rate, m.Findings.PartsPerRow)
	if m.oneAtATime {
		paced.requests = 1
	}
	err = pass(ctx, m, paced, from, send, func(k *chunk, sent *view.Sent) error {
		refusal := m.count(k, sent, &progress)
		advanced(progress)
		return refusal
	})
	if result.Tally = progress.Tally; err != nil {
		return result, err
	}
	result.addHidden(m.file.HiddenRows)
	m.state.Ended = time.Now().UTC().Truncate(time.Second)
	_, _, err = m.record(ctx)
	return result, err
}

// count adds an answer to the progress. It leaves the old Ahead as it is, since earlier copies share it.
func (m *Mailing) count(k *chunk, sent *view.Sent, p *Progress) (refusal error) {
	p.Messages += len(sent.Messages)
	for _, accepted := range sent.Messages {
		p.Parts += accepted.Parts
	}
	if refusal = refusalOfAll(sent.Rejected); refusal != nil {
		p.Keys = newKeys() // Or the next run would be given this refusal again.
	}
	if refusal == nil && k.after == p.Through {
		m.sort(k, sent.Rejected, &p.Tally)
		passed, _ := slices.BinarySearch(p.Ahead, k.last)
		p.Through, p.Ahead = k.last, p.Ahead[passed:]
		return nil
	}
	ahead, rejected := slices.Clone(p.Ahead), sent.Rejected
	for index, line := range k.lines {
		if len(rejected) > 0 && rejected[0].Index == index {
			rejected = rejected[1:]
		} else {
			ahead = append(ahead, line)
		}
	}
	slices.Sort(ahead)
	p.Ahead, p.Rows = ahead, p.Rows+len(sent.Messages)
	return refusal
}

// record creates the campaign if it is new, and stores the state of this run with it.
func (m *Mailing) record(ctx context.Context) (_ view.Campaign, rate float64, _ error) {
	return m.gateway.RecordCampaign(ctx, view.NewCampaign{ID: m.id, Name: m.name, ResumeState: m.state.encode()})
}
