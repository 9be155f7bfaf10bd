package mailing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Skipped is a row that gets no message.
type Skipped struct {
	Line int `json:"line"`
	// To is as the file has it.
	To     string `json:"to"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// Tally counts a file's rows by what becomes of them.
type Tally struct {
	Rows     int `json:"rows"`
	Messages int `json:"messages"`
	Parts    int `json:"parts"`
	// Repeated have the phone and the text of an earlier line.
	Repeated int `json:"repeated"`
	// AlreadySent were accepted in an earlier run.
	AlreadySent int `json:"already_sent"`
	// Excluded have opted out or are blocked, which is no fault of the file.
	Excluded int `json:"excluded"`
	// Hidden are hidden or filtered out in their workbook.
	Hidden int `json:"hidden"`
	Bad    int `json:"bad"`
}

func (t *Tally) addHidden(rows int) { t.Rows, t.Hidden = t.Rows+rows, rows }

// sharedFields are the same in every row, so no row is to blame for them.
var sharedFields = []string{"", "template", "campaign", "label", "send_at", "valid_until", "valid_for"}

// Refusal ends a preview or a run, since the rows that follow would be refused too.
type Refusal struct{ Code, Field, Detail string }

func (r *Refusal) Error() string { return r.Detail }

// refusalOfAll returns a *Refusal, or nil.
func refusalOfAll(rejected []view.Rejected) error {
	for _, r := range rejected {
		field := r.Field[strings.LastIndexByte(r.Field, '.')+1:]
		if slices.Contains(sharedFields, field) || r.Code == "bad_sender" || r.Code == "sender_not_allowed" {
			return &Refusal{r.Code, field, r.Detail}
		}
	}
	return nil
}

// sort counts a chunk's rows that get no message, and reports them in order.
func (m *Mailing) sort(k *chunk, rejected []view.Rejected, tally *Tally) {
	skipped := k.skipped
	tally.Rows += k.rows()
	for i := range rejected {
		switch r := &rejected[i]; r.Code {
		case committer.AlreadySent:
			tally.AlreadySent++
		case committer.OtherTextSent:
			advice := fmt.Sprintf("; %s or a new %s sends this one too", m.content.spell(RepeatPhones, ""), m.content.spell(Campaign, ""))
			skipped = append(skipped, Skipped{k.lines[r.Index], r.To, r.Code, r.Detail + advice})
		default:
			skipped = append(skipped, Skipped{k.lines[r.Index], r.To, r.Code, r.Detail})
		}
	}
	slices.SortFunc(skipped, func(a, b Skipped) int { return cmp.Compare(a.Line, b.Line) })
	for _, s := range skipped {
		switch s.Code {
		case repeatedRow.code:
			tally.Repeated++
			continue
		case "opted_out", "blocked":
			tally.Excluded++
		default:
			tally.Bad++
			m.state.addBad(s.Line, k.digestOf(s.Line))
		}
		m.reportOnce(s)
	}
}

// reportOnce keeps the sending from repeating what the preview has said.
func (m *Mailing) reportOnce(s Skipped) {
	if !m.reported.has(s.Line) {
		m.reported.add(s.Line)
		m.report(s)
	}
}
