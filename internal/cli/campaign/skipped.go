package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/printout"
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

func (s Skipped) String() string {
	if s.To == "" || strings.HasPrefix(s.Detail, strconv.Quote(s.To)) {
		return printout.Plain(fmt.Sprintf("line %d: %s", s.Line, s.Detail))
	}
	return printout.Plain(fmt.Sprintf("line %d: %.40s: %s", s.Line, s.To, s.Detail))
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

// String leaves out the counts that are zero.
func (t Tally) String() string {
	text := fmt.Sprintf("%s: %s in %s", printout.Count(t.Rows, "row"), printout.Count(t.Messages, "message"), printout.Count(t.Parts, "part"))
	for _, other := range []struct {
		count int
		label string
	}{{t.Repeated, "repeated"}, {t.AlreadySent, "already sent"}, {t.Excluded, "opted out or blocked"}, {t.Hidden, "hidden"}, {t.Bad, "bad"}} {
		if other.count > 0 {
			text += fmt.Sprintf(", %d %s", other.count, other.label)
		}
	}
	return text
}

// sharedFields are the same in every row, so no row is to blame for them.
var sharedFields = []string{"", "template", "campaign", "label", "send_at", "valid_until", "valid_for"}

// concernsAll reports whether the rows that follow would be refused too.
func concernsAll(r *view.Rejected) bool {
	field := r.Field[strings.LastIndexByte(r.Field, '.')+1:]
	return slices.Contains(sharedFields, field) || r.Code == "bad_sender" || r.Code == "sender_not_allowed"
}

// sort counts a chunk's rows that get no message, and reports them in order.
func (c *Campaign) sort(k *chunk, rejected []view.Rejected, tally *Tally) (stop error) {
	skipped := k.skipped
	tally.Rows += k.rows()
	for i := range rejected {
		switch r := &rejected[i]; {
		case r.Code == committer.AlreadySent:
			tally.AlreadySent++
		case concernsAll(r):
			tally.Rows--
			if stop == nil {
				stop = errors.New(printout.Plain(r.Detail))
			}
		case r.Code == committer.OtherTextSent:
			skipped = append(skipped, Skipped{k.lines[r.Index], r.To, r.Code, r.Detail + "; --repeat-phones or a new --campaign sends this one too"})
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
			c.state.addBad(s.Line, k.digestOf(s.Line))
		}
		c.reportOnce(s)
	}
	return stop
}

// reportOnce keeps the sending from repeating what the preview has said.
func (c *Campaign) reportOnce(s Skipped) {
	if !c.reported.has(s.Line) {
		c.reported.add(s.Line)
		c.report(s)
	}
}
