package smgp

import (
	"bytes"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// The values that follow a report's id, in order.
const (
	valueSub = iota
	valueDlvrd
	valueSubmitted
	valueDone
	valueStat
	valueErr
	valueText
	valueCount
)

const (
	idLabel  = "id:"
	errWidth = 3
)

// reportValues gives each value's name in a listing, its label and its width.
var reportValues = [valueCount]struct {
	name, label string
	width       int
}{
	{"sub", "sub", 3}, {"dlvrd", "dlvrd", 3},
	{"submit_date", "submit date", 10}, {"done_date", "done date", 10},
	{"stat", "stat", china.WordWidth}, {"err", "err", errWidth}, {"text", "text", 20},
}

// report is the content of a Deliver that is a status report. It is written at
// fixed offsets and read by its labels, since peers keep to neither.
type report struct {
	id     []byte
	values [valueCount][]byte
}

func (r *report) append(dst []byte) []byte {
	dst = append(append(dst, idLabel...), r.id...)
	for i, value := range r.values {
		dst = append(append(append(dst, ' '), reportValues[i].label...), ':')
		dst = append(append(dst, value...), make([]byte, reportValues[i].width-len(value))...)
	}
	return dst
}

func (r *report) parse(content []byte) error {
	if len(content) < len(idLabel)+idWidth {
		return china.Bad(names.Content, "the report ends inside its id")
	}
	*r = report{id: content[len(idLabel):][:idWidth]}
	for rest := content[len(idLabel)+idWidth:]; ; {
		colon := bytes.IndexByte(rest, ':')
		if colon < 0 {
			break
		}
		which := labelled(rest[:colon])
		rest = rest[colon+1:]
		if which == valueText { // The sender's own words, which may look like labels.
			r.values[which] = bytes.TrimRight(rest, "\x00")
			break
		}
		if which >= 0 && r.values[which] == nil {
			r.values[which] = firstWord(rest, reportValues[which].width)
		}
	}
	if r.values[valueStat] == nil {
		return china.Bad(names.Content, "the report has no stat")
	}
	return nil
}

// labelled returns the value whose label ends text, or -1.
func labelled(text []byte) int {
	for i := range reportValues {
		if endsWith(text, reportValues[i].label) {
			return i
		}
	}
	if endsWith(text, "txt") {
		return valueText
	}
	return -1
}

// endsWith ignores case, and takes an underscore for a space.
func endsWith(text []byte, label string) bool {
	const lowerCase = 0x20
	if len(text) < len(label) {
		return false
	}
	for i, c := range text[len(text)-len(label):] {
		if c|lowerCase != label[i] && (c != '_' || label[i] != ' ') {
			return false
		}
	}
	return true
}

// firstWord returns a value that ends at a space, a zero or its width. One that
// overruns its width, and then ends, is returned whole.
func firstWord(text []byte, width int) []byte {
	end := 0
	for end < len(text) && text[end] > ' ' {
		end++
	}
	if end > width && bytes.IndexByte(text[width:end], ':') >= 0 {
		end = width // The next label follows without its space.
	}
	return text[:end:end]
}

func (r *report) fields() wire.Fields {
	var fields wire.Fields
	fields.Hex("id", r.id)
	for i, value := range r.values[:valueText] {
		fields.Text(reportValues[i].name, value)
	}
	fields.Hex("text", r.values[valueText])
	return fields
}

func (c *codec) decodeReport(content []byte, p *protocol.PDU) error {
	if err := c.report.parse(content); err != nil {
		return err
	}
	values := &c.report.values
	p.ID = idText(p, c.report.id)
	p.Report = protocol.Report{
		State: protocol.ParseState(values[valueStat]), Word: values[valueStat], Error: values[valueErr],
		Submitted: beijing.ParseMinute(values[valueSubmitted]), Done: beijing.ParseMinute(values[valueDone]),
	}
	return nil
}

var one, none = []byte("001"), []byte("000")

func (c *codec) encodeReport(p *protocol.PDU, now time.Time) []byte {
	f, r := &c.framer, &p.Report
	c.report = report{c.msgID(p.ID), [valueCount][]byte{
		valueSub: one, valueDlvrd: one, valueSubmitted: f.Minute(r.Submitted, now), valueDone: f.Minute(r.Done, now),
		valueStat: f.Word(r), valueErr: f.Keep(digits.Append(f.Scratch, errorCode(r), errWidth)),
		valueText: none, // The length of the text quoted: we quote nothing.
	}}
	return f.Keep(c.report.append(f.Scratch))
}

// errorCode is the carrier's own where it fits, since a failure must have one.
func errorCode(r *protocol.Report) uint64 {
	const unreachable, systemError, unknown = 1, 6, 999
	code, _ := digits.Parse(r.Error)
	switch {
	case r.State <= protocol.Delivered:
		return 0
	case code > 0 && code < unknown:
		return code
	case r.State == protocol.Expired:
		return unreachable
	case r.State == protocol.Unknown:
		return unknown
	}
	return systemError
}
