// Package trace keeps an account's latest PDUs for a while, described field by field.
package trace

import (
	"encoding/json"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	// Capacity is the number of lines that a ring keeps.
	Capacity = 1000
	// maxValue is the longest value that is kept, in bytes of JSON.
	maxValue = 2048
)

// Line is one PDU.
type Line struct {
	// Number counts the lines of one trace from 1.
	Number   uint64    `json:"number"`
	At       time.Time `json:"at"`
	Session  string    `json:"session"`
	Sent     bool      `json:"sent"`
	Kind     string    `json:"kind"`
	Response bool      `json:"response"`
	Seq      uint32    `json:"seq"`
	Status   uint32    `json:"status"`
	ID       string    `json:"id,omitempty"`
	Length   int       `json:"length"`
	// Fields are the integers. Private holds all else, and so any text and phone
	// numbers; set it to nil to hide them. Neither holds a password.
	Fields  wire.Fields `json:"fields"`
	Private wire.Fields `json:"private,omitempty"`
	// Malformed is set when the PDU could not be read to its end.
	Malformed bool `json:"malformed,omitempty"`
}

// Anonymise removes all that may have an address or a text, which a supplier's own words may quote.
func (l *Line) Anonymise() {
	l.Private = nil
	l.Fields = slices.DeleteFunc(slices.Clone(l.Fields), func(f wire.Field) bool { return slices.Contains([]string{"error", "code", "word"}, f.Name) })
}

var secretName = regexp.MustCompile(`(?i)passw|authenticator|secret`)

// Describe returns the line for a frame, of which p is the decoded form.
func Describe(dialect protocol.Dialect, frame []byte, p *protocol.PDU) Line {
	fields, err := dialect.Describe(frame)
	line := Line{
		Kind: p.Kind.String(), Response: p.Response, Seq: p.Seq, Status: p.Status,
		ID: string(p.ID), Length: len(frame), Malformed: err != nil,
	}
	for _, field := range fields {
		switch {
		case secretName.MatchString(field.Name):
			line.Fields.Text(field.Name, []byte(secret.Hidden))
		case field.Value[0] >= '0' && field.Value[0] <= '9':
			line.Fields = append(line.Fields, field)
		case p.Kind == protocol.Unsupported || p.Kind == protocol.Login && err != nil:
			// A password could be anywhere in these.
		case len(field.Value) > maxValue:
			line.Private = append(line.Private, wire.Field{Name: field.Name, Value: json.RawMessage(`"[too long]"`)})
		default:
			line.Private = append(line.Private, field)
		}
	}
	if p.Kind == protocol.Receipt || p.Kind == protocol.Reply && len(p.ID) > 0 {
		line.hideQuotation()
	}
	return line
}

// Ring holds the latest lines of one trace. It is safe for concurrent use.
type Ring struct {
	until atomic.Pointer[time.Time]

	mu    sync.Mutex
	lines [Capacity]Line
	added uint64
}

// NewRing returns a ring that takes lines until a time.
func NewRing(until time.Time) *Ring {
	r := new(Ring)
	r.SetUntil(until)
	return r
}

// SetUntil moves the end of the trace, and keeps its lines.
func (r *Ring) SetUntil(until time.Time) { r.until.Store(&until) }

// Until returns when the trace ends.
func (r *Ring) Until() time.Time { return *r.until.Load() }

// On reports whether lines are wanted. A nil ring wants none.
func (r *Ring) On(now time.Time) bool { return r != nil && now.Before(r.Until()) }

// Add numbers a line and keeps it, in place of the oldest when full.
func (r *Ring) Add(line Line) {
	r.mu.Lock()
	defer r.mu.Unlock()
	line.Number = r.added + 1
	r.lines[r.added%Capacity] = line
	r.added++
}

// Lines returns the lines numbered above after, oldest first.
func (r *Ring) Lines(after uint64) []Line {
	lines := []Line{}
	if r == nil {
		return lines
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for n := max(after, r.added-min(r.added, Capacity)); n < r.added; n++ {
		lines = append(lines, r.lines[n%Capacity])
	}
	return lines
}
