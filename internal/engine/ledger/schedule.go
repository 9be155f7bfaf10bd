package ledger

import (
	"math"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// never is later than any wake, yet far from overflowing a time.Duration.
const never = message.Time(math.MaxInt64 / int64(2*time.Millisecond))

// schedule holds when each of the ledger's own duties is next due. An idle
// ledger has none, and sleeps. The zero value has them all due.
type schedule struct {
	// wake is no later than the earliest timer in the store, and fired is when one last ran out.
	wake, fired message.Time
	// recover is when to look for the claims of dead processes.
	recover message.Time
	// survey is when to read the depths of the queues and the free space.
	survey message.Time
	// dispatch is when to run a round though nothing has happened.
	dispatch message.Time
	// pause holds all of them back after a failure.
	pause message.Time
}

func (s *schedule) next() message.Time {
	return max(min(s.wake, s.recover, s.survey, s.dispatch), s.pause)
}
