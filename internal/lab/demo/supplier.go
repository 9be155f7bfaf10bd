package demo

import (
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const receiptDelay = 300 * time.Millisecond

// supplier is a channel of the gateway, and the simulated carrier behind it.
type supplier struct {
	Name              string
	Dialect           protocol.Dialect
	Address, DialBack string

	carrier *testkit.Carrier
}

// question is a text that asks for a reply, and the carrier that took it.
type question struct {
	supplier *supplier
	reply    testkit.Reply
}

func (s *supplier) start(w *World) (err error) {
	s.carrier, err = testkit.StartCarrier(testkit.CarrierConfig{
		Dialect: s.Dialect, Address: s.Address, ReceiptDelay: receiptDelay, CountOnly: true,
		Accounts: []testkit.Account{{Login: w.Shop.Login, Password: password, DialBack: s.DialBack}},
		OnSubmit: func(part testkit.Part) testkit.Outcome { return s.handle(part, w.questions) },
	})
	return err
}

func (s *supplier) handle(part testkit.Part, questions chan<- question) testkit.Outcome {
	if strings.HasSuffix(part.Recipient(), deadPhone) && part.Receipt != protocol.NoReceipt {
		return testkit.Outcome{Receipts: []testkit.Receipt{{State: protocol.Undeliverable, Delay: receiptDelay}}}
	}
	if strings.HasSuffix(part.Recipient(), silentPhone) {
		return testkit.Outcome{NoReceipt: true}
	}
	if strings.HasSuffix(part.Text(), askForReply) {
		select {
		case questions <- question{s, testkit.Reply{From: part.Recipient(), To: part.Sender(), Text: "Y, 谢谢"}}:
		default: // A script must not block.
		}
	}
	return testkit.Outcome{}
}
