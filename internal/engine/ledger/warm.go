package ledger

import (
	"runtime"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// A loan and its message have left the processor's cache by the time they are next used,
// and each is a chain of pointers. Followed one message at a time, every link is a wait.
// These read one link of all the chains at a time, so that the waits overlap.

// Warm readies loans for being sent.
func Warm(loans []*Loan) {
	sum := 0
	for _, loan := range loans {
		sum += len(loan.Parts) + len(loan.To) + int(loan.ValidUntil) + int(loan.lent)
	}
	for _, loan := range loans {
		sum += first(loan.To) + first(loan.Parts[0].Segment.Body)
		if e := loan.Event; e != nil {
			sum += len(e.TenantID) + len(e.To) + len(e.Report.Word) + int(e.Created)
		}
	}
	for _, loan := range loans {
		if e := loan.Event; e != nil {
			sum += first(e.TenantID) + first(e.To)
		}
	}
	runtime.KeepAlive(sum)
}

// warm readies the loans that have outcomes, and their messages.
func warm(outcomes []Outcome) {
	sum := 0
	for i := range outcomes {
		sum += len(outcomes[i].Loan.Parts) + outcomes[i].Loan.open
	}
	for i := range outcomes {
		loan := outcomes[i].Loan
		sum += int(loan.item.id) + int(loan.item.PartOf) + int(loan.Parts[0].index)
	}
	for _, read := range [...]func(*message.Message) int{readFields, readPointees, readParts} {
		for i := range outcomes {
			if m := outcomes[i].Loan.item.Message; m != nil {
				sum += read(m)
			}
		}
	}
	runtime.KeepAlive(sum)
}

func readFields(m *message.Message) int {
	return int(m.ID) + len(m.Content.Body) + m.Parts + len(m.Zone) + len(m.Label) + len(m.Origin.Via) + len(m.Origin.Callback) + len(m.Attempts)
}

func readPointees(m *message.Message) int {
	sum := first(m.To) + first(m.Content.Body) + first(m.Origin.To)
	for _, id := range m.Origin.IDs {
		sum += len(id)
	}
	for i := range m.Attempts {
		sum += len(m.Attempts[i].Channel) + len(m.Attempts[i].Parts)
	}
	return sum
}

func readParts(m *message.Message) (sum int) {
	for _, id := range m.Origin.IDs {
		sum += first(id)
	}
	if attempt := m.Current(); attempt != nil {
		sum += int(attempt.Parts[0].State) + len(attempt.Parts[0].CarrierID) + int(attempt.Parts[0].Report.At)
	}
	return sum
}

func first[T string | []byte](text T) int {
	if len(text) == 0 {
		return 0
	}
	return int(text[0])
}
