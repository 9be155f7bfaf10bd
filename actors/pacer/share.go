package pacer

import (
	"math"
	"slices"
	"time"
)

// Share is one node's part of an account's rate. The zero value lets nothing through.
type Share struct {
	// rate is the parts a second. With turns it is the whole account's.
	rate  float64
	turns turns
}

// Whole is the share of a node that sends for the account alone.
func Whole(rate float64) Share { return Share{rate: rate} }

// Divide returns the share of the node that holds some of an account's sending
// connections. held has an item for each of them, in the same order on every node.
//
// The parts of a second are dealt out whole, so that the nodes together reach the rate
// and never pass it. When there are too few to go round, the connections take turns.
func Divide(rate float64, held []bool) Share {
	if !slices.Contains(held, true) {
		return Share{}
	}
	if !slices.Contains(held, false) {
		return Whole(rate)
	}
	parts, dealt := int(math.Ceil(rate)), 0
	if parts < len(held) {
		return Share{rate, held}
	}
	for i, ours := range held {
		if ours {
			dealt += parts*(i+1)/len(held) - parts*i/len(held)
		}
	}
	return Whole(rate * float64(dealt) / float64(parts))
}

// turns says which of the connections that take turns are this node's. The time of day
// is cut into intervals of one part, which go to the connections in order.
type turns []bool

// next returns the start of this node's first turn from a time on.
func (t turns) next(from time.Time, interval time.Duration) time.Time {
	turn := (from.UnixNano() + int64(interval) - 1) / int64(interval)
	for !t[turn%int64(len(t))] {
		turn++
	}
	return time.Unix(0, turn*int64(interval))
}

// fraction returns how much of the time is this node's.
func (t turns) fraction() float64 {
	if t == nil {
		return 1
	}
	ours := 0
	for _, held := range t {
		if held {
			ours++
		}
	}
	return float64(ours) / float64(len(t))
}
