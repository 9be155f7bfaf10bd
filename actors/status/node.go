package status

import "time"

// Node is one actor as the tree shows it.
type Node struct {
	Name string `json:"name"`
	// Path names it in a Query.
	Path  string `json:"path"`
	Kind  string `json:"kind"`
	State string `json:"state"`

	// Direction is outbound for carriers and inbound for listeners.
	Direction string `json:"direction,omitempty"`
	Protocol  string `json:"protocol,omitempty"`
	Peer      string `json:"peer,omitempty"`
	Mode      string `json:"mode,omitempty"`
	// Breaker and Rate, the parts a second now allowed, are a carrier account's.
	Breaker string  `json:"breaker,omitempty"`
	Rate    float64 `json:"rate,omitempty"`

	Mailbox Mailbox `json:"mailbox"`
	Window  *Window `json:"window,omitempty"`
	// BusySince is when it took the message that it is handling.
	BusySince time.Time `json:"busy_since,omitzero"`

	Restarts int       `json:"restarts"`
	History  []Failure `json:"history,omitempty"`
	// LastError and LastCause are those of the latest failure, until the actor recovers.
	LastCause string    `json:"last_cause,omitempty"`
	LastError string    `json:"last_error,omitempty"`
	NextRetry time.Time `json:"next_retry,omitzero"`

	// Children is one page of ChildTotal, which ChildStates counts by state.
	Children    []Node         `json:"children"`
	ChildTotal  int            `json:"child_total"`
	ChildStates map[string]int `json:"child_states,omitempty"`
}

// Mailbox is the depth of each lane.
type Mailbox struct {
	Control       int `json:"control"`
	OTP           int `json:"otp"`
	Transactional int `json:"transactional"`
	Marketing     int `json:"marketing"`
}

// Window counts a session's unanswered requests.
type Window struct {
	Used int `json:"used"`
	Size int `json:"size"`
}

// Failure is one entry of an actor's history.
type Failure struct {
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
	// Cause is Reason, or for a refused login the meaning of its code.
	Cause string `json:"cause,omitempty"`
	Error string `json:"error"`
}

// Query chooses a part of the tree. The zero value is the top of all of it.
type Query struct {
	// Path is names joined by slashes, such as mobile/main; empty is the root.
	Path string
	// Name and State keep only those children of the node at Path whose name or peer
	// contains Name, and that are in State. ChildStates still counts them all.
	Name, State string
	// Offset skips children of the node at Path.
	Offset int
	// Limit is the most children shown for each node. Default DefaultLimit.
	Limit int
	// Depth is the number of levels shown below Path. Default: all.
	Depth int
}

const (
	// DefaultLimit is the size of a page.
	DefaultLimit = 100
	// MaxNodes bounds one answer, whatever the query.
	MaxNodes = 10_000
)
