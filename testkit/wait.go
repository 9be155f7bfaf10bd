package testkit

import (
	"context"
	"sync"
	"testing"
	"time"
)

// DefaultPatience is how long an expectation waits, in virtual or real time.
const DefaultPatience = 30 * time.Second

// Eventually fails the test unless done is true within timeout. It looks often
// at first and then less so, which keeps hours of virtual time cheap.
func Eventually(t testing.TB, timeout time.Duration, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); {
		waited := time.Since(start)
		if waited >= timeout {
			t.Fatalf("waited %v for %s", timeout, what)
		}
		time.Sleep(min(time.Millisecond+waited/50, timeout-waited))
	}
}

// signal wakes those who wait for a change. It costs little while nobody does.
type signal struct {
	mu      sync.Mutex
	changed chan struct{}
}

func (s *signal) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *signal) watch() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

func (s *signal) until(ctx context.Context, done func() bool) error {
	for {
		changed := s.watch()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *signal) within(timeout time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return s.until(ctx, done) == nil
}

// expectCount waits until list has n items or more, and returns them all.
func expectCount[T any](t testing.TB, s *signal, patience time.Duration, n int, what string, list func() []T) (items []T) {
	t.Helper()
	if !s.within(patience, func() bool { items = list(); return len(items) >= n }) {
		t.Fatalf("expected %d %s, and have %d after %v", n, what, len(items), patience)
	}
	return items
}
