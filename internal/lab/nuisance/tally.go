package nuisance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// The answers that are not a gateway's own words.
const (
	// Accepted is any answer of success.
	Accepted = "accepted"
	// Held is a connection that the client has begun to leave waiting.
	Held = "held"
	// Closed is a connection that ended with no answer.
	Closed = "closed"
)

// Tally is what a client heard.
type Tally struct {
	// Answers are to its misbehaviour, and Codes to the one-time codes that it sent meanwhile.
	Answers, Codes Answers
}

// Answers counts answers by name, such as "429 rate_exceeded". It is safe for concurrent use.
type Answers struct {
	mu     sync.Mutex
	counts map[string]int64
}

func (a *Answers) add(answer string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.counts == nil {
		a.counts = map[string]int64{}
	}
	a.counts[answer]++
}

// Count returns how often an answer came, and how often any other did.
func (a *Answers) Count(answer string) (count, others int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, n := range a.counts {
		others += n
	}
	return a.counts[answer], others - a.counts[answer]
}

// MarshalJSON carries the counts from the clients' process.
func (a *Answers) MarshalJSON() ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return json.Marshal(a.counts)
}

// UnmarshalJSON undoes MarshalJSON.
func (a *Answers) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &a.counts) }

func (a *Answers) String() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var list []string
	for _, answer := range slices.Sorted(maps.Keys(a.counts)) {
		list = append(list, fmt.Sprintf("%d × %s", a.counts[answer], answer))
	}
	if list == nil {
		return "no answer"
	}
	return strings.Join(list, ", ")
}
