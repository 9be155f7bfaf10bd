package mailing

import (
	"hash/fnv"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// correctionTime ends before a daily, weekly or monthly list comes round again, in
	// which a row that was bad last time may well be right.
	correctionTime = 12 * time.Hour
	// maxBadLines keeps a runState within what the gateway stores.
	maxBadLines = 100
)

// runState tells an unfinished run from a new one. The gateway keeps it with the campaign.
type runState struct {
	// Phones is the sum of the rows' digests, and so the same in any order.
	Phones uint64 `json:"phones"`
	// BadLines are the first of the bad rows, and BadPhones is their part of Phones.
	BadLines  []int  `json:"bad_lines,omitzero"`
	BadPhones uint64 `json:"bad_phones,omitzero"`
	// Ended is zero until every row has been submitted.
	Ended time.Time `json:"ended,omitzero"`
}

// phoneDigest ignores what a spreadsheet changes when it saves a number again.
func phoneDigest(cell string) uint64 {
	hash, isAddress := fnv.New64a(), strings.Contains(cell, "@")
	for _, r := range strings.TrimLeft(cell, `+0'=" (`) {
		if unicode.IsDigit(r) || isAddress {
			hash.Write([]byte{byte(r)})
		}
	}
	// Numbers that differ in the last digit have hashes so close that their sums would collide.
	sum := hash.Sum64()
	return (sum ^ sum>>32) * sum
}

func (s *runState) addBad(line int, digest uint64) {
	if len(s.BadLines) < maxBadLines {
		s.BadLines, s.BadPhones = append(s.BadLines, line), s.BadPhones+digest
	}
}

func (s *runState) encode() *string {
	encoded, _ := json.Marshal(s) // It has only numbers and the present time.
	return new(string(encoded))
}

// earlierRun is what a campaign had done when this run began.
type earlierRun struct {
	accepted int64
	created  time.Time
	// state is nil when the campaign was sent by other means.
	state *runState
	// nowOnBadLines sums the digests that this file has on the state's bad lines.
	nowOnBadLines uint64
}

func earlierRunOf(c *view.Campaign) earlierRun {
	earlier := earlierRun{accepted: c.Totals.Accepted, created: c.Created}
	if json.Unmarshal([]byte(c.ResumeState), &earlier.state) != nil {
		earlier.state = nil
	}
	return earlier
}

// compare is given every row of the file.
func (e *earlierRun) compare(rows []rowDigest) {
	if e.state == nil {
		return
	}
	for _, row := range rows {
		if slices.Contains(e.state.BadLines, row.line) {
			e.nowOnBadLines += row.digest
		}
	}
}

// resumedBy reports whether a run has the same list as one that was interrupted, or
// corrects the bad rows of one that has just ended.
func (e *earlierRun) resumedBy(now *runState) bool {
	if e.state == nil {
		return false
	}
	sameGoodRows := now.Phones-e.nowOnBadLines == e.state.Phones-e.state.BadPhones
	if e.state.Ended.IsZero() {
		return sameGoodRows || now.Phones == e.state.Phones
	}
	corrected := slices.ContainsFunc(e.state.BadLines, func(line int) bool { return !slices.Contains(now.BadLines, line) })
	return sameGoodRows && corrected && time.Since(e.state.Ended) < correctionTime
}

// InDoubt reports whether it would be a guess that the phones which a derived id has reached
// are to be skipped, and since when it has reached any. Call it after Preview.
func (m *Mailing) InDoubt() (since time.Time, _ bool) {
	return m.earlier.created, !m.named && m.earlier.accepted > 0 && !m.earlier.resumedBy(&m.state)
}
