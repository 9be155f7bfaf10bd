// Package window pairs responses with the requests that await them.
package window

import (
	"slices"
	"time"
)

// Remembered is how many requests that timed out can still be answered late.
const Remembered = 1024

// Entry is a request that has been sent.
type Entry[T any] struct {
	Request T
	Sent    time.Time
	// Late is set once it has timed out.
	Late bool
}

// Window holds requests by sequence number. The zero value is empty and owns no memory.
type Window[T any] struct {
	entries map[uint32]Entry[T]
	open    int
	// oldest is no later than the sending of any open request.
	oldest time.Time
	// late lists the requests that timed out, oldest first.
	late []uint32
}

// Len returns the number of requests that are neither answered nor timed out.
func (w *Window[T]) Len() int { return w.open }

// Holds reports whether a sequence number is still in use.
func (w *Window[T]) Holds(seq uint32) bool {
	_, held := w.entries[seq]
	return held
}

// Add notes a request. Its number must not be in use.
func (w *Window[T]) Add(seq uint32, request T, now time.Time) {
	if w.open++; w.open == 1 {
		w.oldest = now
	}
	if w.entries == nil {
		w.entries = map[uint32]Entry[T]{}
	}
	w.entries[seq] = Entry[T]{Request: request, Sent: now}
}

// Answer removes and returns the request that a response names.
func (w *Window[T]) Answer(seq uint32) (Entry[T], bool) {
	entry, held := w.entries[seq]
	if !held {
		return entry, false
	}
	delete(w.entries, seq)
	if entry.Late {
		w.late = slices.DeleteFunc(w.late, func(late uint32) bool { return late == seq })
	} else {
		w.open--
	}
	return entry, true
}

// Deadline returns when to call Expire, or zero when nothing is awaited. It may be early.
func (w *Window[T]) Deadline(timeout time.Duration) time.Time {
	if w.open == 0 {
		return time.Time{}
	}
	return w.oldest.Add(timeout)
}

// Oldest returns when the longest open request was sent, or zero. It looks at every entry.
func (w *Window[T]) Oldest() (sent time.Time) {
	for _, entry := range w.entries {
		if !entry.Late && (sent.IsZero() || entry.Sent.Before(sent)) {
			sent = entry.Sent
		}
	}
	return sent
}

// Expire returns the requests that have waited for timeout, and frees their places.
func (w *Window[T]) Expire(now time.Time, timeout time.Duration) (expired []T) {
	if w.open == 0 || now.Before(w.Deadline(timeout)) {
		return nil
	}
	w.oldest = now
	for seq, entry := range w.entries {
		switch {
		case entry.Late:
		case now.Sub(entry.Sent) >= timeout:
			entry.Late = true
			w.entries[seq] = entry
			w.late, expired = append(w.late, seq), append(expired, entry.Request)
		case entry.Sent.Before(w.oldest):
			w.oldest = entry.Sent
		}
	}
	w.open -= len(expired)
	for ; len(w.late) > Remembered; w.late = w.late[1:] {
		delete(w.entries, w.late[0])
	}
	return expired
}

// Shrink frees the memory of a window that is empty.
func (w *Window[T]) Shrink() {
	if len(w.entries) == 0 {
		*w = Window[T]{}
	}
}
