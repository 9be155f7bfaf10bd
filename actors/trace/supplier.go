package trace

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// addText adds a field, unless it is empty.
func addText(fields *wire.Fields, name, value string) {
	if value != "" {
		fields.Text(name, []byte(strings.ToValidUTF8(value[:min(len(value), maxValue)], "")))
	}
}

// DescribeMessage returns the line for a request to a supplier.
func DescribeMessage(m *supplier.Message, hideText bool) Line {
	line := Line{Kind: protocol.Submit.String(), Sent: true, Length: len(m.Text)}
	addText(&line.Fields, "reference", m.Reference)
	addText(&line.Fields, "medium", m.Medium.String())
	addText(&line.Fields, "template", m.Template)
	addText(&line.Private, "from", m.From)
	addText(&line.Private, "to", m.To)
	addText(&line.Private, "subject", m.Subject)
	addText(&line.Private, "text", m.Text)
	if hideText {
		line.HideText()
	}
	return line
}

// DescribeAnswer returns the line for the end of such a request.
func DescribeAnswer(m *supplier.Message, a *supplier.Answer) Line {
	line := Line{Kind: protocol.Submit.String(), Response: true, ID: strings.Join(a.IDs[:min(len(a.IDs), 1)], "")}
	addText(&line.Fields, "reference", m.Reference)
	if a.Err != nil {
		addText(&line.Fields, "error", a.Err.Error())
	} else {
		addText(&line.Fields, "result", a.Result.String())
		addText(&line.Fields, "code", a.Code)
	}
	return line
}

// DescribeReceipt returns the line for a supplier's receipt.
func DescribeReceipt(r *supplier.Receipt) Line {
	line := Line{Kind: protocol.Receipt.String()}
	addText(&line.Fields, "id", r.ID)
	addText(&line.Fields, "state", r.State.String())
	addText(&line.Fields, "word", r.Word)
	addText(&line.Fields, "error", r.Error)
	return line
}

// DescribeReply returns the line for a reply that a supplier passed on.
func DescribeReply(r *supplier.Reply) Line {
	line := Line{Kind: protocol.Reply.String(), Length: len(r.Text)}
	addText(&line.Private, "from", r.From)
	addText(&line.Private, "to", r.To)
	addText(&line.Private, "text", r.Text)
	return line
}
