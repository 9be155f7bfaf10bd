package store

import "strings"

// TimedPrefix begins the name of each queue whose records wait for a time rather than for a taker.
const TimedPrefix = "t"

// HasOwnTimers reports whether a queue has a share of its own in each answer of Tx.Due,
// so that its records are woken on time however many others are due.
func HasOwnTimers(queue string) bool { return strings.HasPrefix(queue, TimedPrefix) }
