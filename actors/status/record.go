// Package status is a tree of records that mirrors the actors. Reading it sends
// no message, so it answers when an actor is stuck or suspended.
package status

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// ErrNotFound means that no actor has the path.
var ErrNotFound = errors.New("no such actor")

const historyLength = 8

// Subject is what a record describes. Its methods are called on any goroutine,
// and must not wait for the actor.
type Subject interface {
	State() string
	// Inspect completes what the record has filled in.
	Inspect(*Node)
}

// Record is one actor's place in the tree. It is safe for concurrent use.
type Record struct {
	name    atomic.Pointer[string]
	kind    string
	subject Subject
	parent  *Record
	// serial orders siblings, oldest first.
	serial uint64

	mu       sync.Mutex
	children map[*Record]struct{}
	restarts int
	history  []Failure
	// failing is set from a failure until the recovery.
	failing   bool
	nextRetry time.Time
}

var serials atomic.Uint64

// Add makes a record under r. With a nil r it makes a root.
func (r *Record) Add(name, kind string, subject Subject) *Record {
	child := &Record{kind: kind, subject: subject, parent: r, serial: serials.Add(1)}
	child.Rename(name)
	if r == nil {
		return child
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.children == nil {
		r.children = map[*Record]struct{}{}
	}
	r.children[child] = struct{}{}
	return child
}

// Remove takes r out of the tree.
func (r *Record) Remove() {
	if r.parent == nil {
		return
	}
	r.parent.mu.Lock()
	defer r.parent.mu.Unlock()
	delete(r.parent.children, r)
}

// Name returns the record's own name.
func (r *Record) Name() string { return *r.name.Load() }

// Rename changes it.
func (r *Record) Rename(name string) { r.name.Store(&name) }

// Subject returns what the record describes.
func (r *Record) Subject() Subject { return r.subject }

// Path returns the names from the root down to r.
func (r *Record) Path() string {
	if r.parent == nil {
		return ""
	}
	return path.Join(r.parent.Path(), r.Name())
}

// Failed notes a failure, and when the actor will be restarted, if it will.
func (r *Record) Failed(failure Failure, retry time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.history) == historyLength {
		r.history = slices.Delete(r.history, 0, 1)
	}
	r.history, r.nextRetry, r.failing = append(r.history, failure), retry, true
}

// Recovered makes the last failure a matter of history.
func (r *Record) Recovered() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failing = false
}

// Restarted counts a restart.
func (r *Record) Restarted() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.restarts++
	r.nextRetry = time.Time{}
}

// Children returns the records under r, in no order.
func (r *Record) Children() []*Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.children))
}

// Find returns the record at a path below r. While an actor that is draining
// shares a name with its successor, the name means the successor.
func (r *Record) Find(at string) (*Record, error) {
	for name := range strings.FieldsFuncSeq(at, func(c rune) bool { return c == '/' }) {
		named := slices.DeleteFunc(r.Children(), func(child *Record) bool { return child.Name() != name })
		if len(named) == 0 {
			return nil, fmt.Errorf("%w: %q", ErrNotFound, at)
		}
		r = slices.MaxFunc(named, byAge)
	}
	return r, nil
}

func byAge(a, b *Record) int { return cmp.Compare(a.serial, b.serial) }

// Tree returns the part of the tree below r that the query chooses.
func (r *Record) Tree(query Query) (Node, error) {
	top, err := r.Find(query.Path)
	if err != nil {
		return Node{}, err
	}
	if query.Limit <= 0 {
		query.Limit = DefaultLimit
	}
	if query.Depth <= 0 {
		query.Depth = math.MaxInt
	}
	budget := MaxNodes - 1
	return top.render(query, &budget), nil
}

func (r *Record) render(query Query, budget *int) Node {
	node := r.describe()
	children := r.Children()
	if len(children) > 0 {
		node.ChildStates = map[string]int{}
	}
	for _, child := range children {
		node.ChildStates[child.subject.State()]++
	}
	children = slices.DeleteFunc(children, func(child *Record) bool { return !child.matches(&query) })
	if node.ChildTotal = len(children); query.Depth == 0 {
		return node
	}
	slices.SortFunc(children, byAge)
	page := children[min(max(query.Offset, 0), len(children)):]
	page = page[:min(len(page), query.Limit, *budget)]
	*budget -= len(page)
	for _, child := range page {
		node.Children = append(node.Children, child.render(Query{Limit: query.Limit, Depth: query.Depth - 1}, budget))
	}
	return node
}

func (r *Record) matches(query *Query) bool {
	if query.State != "" && r.subject.State() != query.State {
		return false
	}
	return strings.Contains(r.Name(), query.Name) || strings.Contains(r.describe().Peer, query.Name)
}

func (r *Record) describe() Node {
	node := Node{Name: r.Name(), Path: r.Path(), Kind: r.kind, State: r.subject.State(), Children: []Node{}}
	r.mu.Lock()
	node.Restarts, node.History, node.NextRetry = r.restarts, slices.Clone(r.history), r.nextRetry
	if r.failing {
		last := r.history[len(r.history)-1]
		node.LastError, node.LastCause = last.Reason+": "+last.Error, last.Cause
	}
	r.mu.Unlock()
	r.subject.Inspect(&node)
	return node
}
