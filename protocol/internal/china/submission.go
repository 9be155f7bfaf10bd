package china

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
)

// Submission is what the submits of all three protocols have.
type Submission struct {
	Sender, Service    []byte
	Recipients         [][]byte
	ValidUntil, SendAt []byte
	Content            Content
	// OmitValidity has WriteSubmit leave ValidUntil empty.
	OmitValidity bool
}

// Names are what a protocol calls the fields that may be found at fault.
type Names struct{ ValidUntil, SendAt, Format, Content string }

// ReadSubmit reads body, of which s is a part, and fills p's message from s.
func (f *Framer) ReadSubmit(body Body, s *Submission, p *protocol.PDU, now time.Time) error {
	const notATime = "must be a time in the form YYMMDDhhmmss032+"
	s.Recipients = f.numbers
	if err := f.Read(body); err != nil {
		return err
	}
	f.numbers = s.Recipients
	m := &p.Message
	m.From, m.Service = ReadName(p, s.Sender), s.Service
	for _, number := range s.Recipients {
		m.To = append(m.To, Handset(p, number))
	}
	var ok bool
	if m.ValidUntil, ok = beijing.ParseSchedule(s.ValidUntil, now); !ok {
		return Bad(f.Format.Names.ValidUntil, notATime)
	}
	if m.SendAt, ok = beijing.ParseSchedule(s.SendAt, now); !ok {
		return Bad(f.Format.Names.SendAt, notATime)
	}
	return f.ReadContent(&s.Content, p)
}

// WriteSubmit fills s from m. handset writes a recipient's number. s keeps the
// link's service label unless that is listed to pass, since a carrier takes a wrong one
// for a fault of the account.
func (f *Framer) WriteSubmit(s *Submission, m *protocol.Message, handset func(protocol.Address) []byte) {
	f.numbers = f.numbers[:0]
	for _, address := range m.To {
		f.numbers = append(f.numbers, handset(address))
	}
	s.Sender, s.Recipients = f.Name(m.From), f.numbers
	if !s.OmitValidity {
		s.ValidUntil = f.schedule(f.Format.Names.ValidUntil, m.ValidUntil)
	}
	s.SendAt = f.schedule(f.Format.Names.SendAt, m.SendAt)
	s.Content = f.Content(m)
}

func (f *Framer) schedule(name string, t time.Time) []byte {
	grown, ok := beijing.AppendSchedule(f.Scratch, t)
	if !ok {
		f.Fail(name, "the year must be from 2000 to 2099")
	}
	return f.Keep(grown)
}
