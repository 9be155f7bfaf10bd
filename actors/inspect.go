package actors

import (
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/actors/trace"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// Tree returns a part of the live tree, without waiting for any actor. The
// error is status.ErrNotFound when the path names nothing.
func (g *Gateway) Tree(query status.Query) (status.Node, error) { return g.root.record.Tree(query) }

// RestartSession logs out the session at a path of the tree. One that we dial
// comes back at once, even from a backoff; any other is for its peer to reopen.
func (g *Gateway) RestartSession(path string) error {
	record, err := g.root.record.Find(path)
	if err != nil {
		return err
	}
	s, isSession := record.Subject().(*handle)
	if !isSession {
		return fmt.Errorf("%w: %q is not a session", status.ErrNotFound, path)
	}
	s.account.post(restartAsked{s})
	return nil
}

// Trace records an account's PDUs for a time, after the lines of any earlier trace; a
// duration of 0 drops the trace. For a tenant, channel is a listener on which it
// has logged in.
func (g *Gateway) Trace(channel, account string, duration time.Duration) error {
	a, err := g.findAccount(channel, account)
	if err != nil {
		return err
	}
	switch ring, until := a.trace.Load(), time.Now().Add(duration); {
	case duration <= 0:
		a.trace.Store(nil)
	case ring == nil:
		a.trace.Store(trace.NewRing(until))
	default:
		ring.SetUntil(until)
	}
	return nil
}

// TraceUntil returns when an account's trace ends, or zero when none is running.
func (g *Gateway) TraceUntil(channel, account string) time.Time {
	if a, err := g.findAccount(channel, account); err == nil {
		if ring := a.trace.Load(); ring.On(time.Now()) {
			return ring.Until()
		}
	}
	return time.Time{}
}

// TraceLines returns the lines of an account's trace that are numbered above after.
func (g *Gateway) TraceLines(channel, account string, after uint64) ([]trace.Line, error) {
	a, err := g.findAccount(channel, account)
	if err != nil {
		return nil, err
	}
	return a.trace.Load().Lines(after), nil
}

func (g *Gateway) findAccount(channel, name string) (*account, error) {
	path := model.AccountPath(channel, name)
	if record, err := g.root.record.Find(path); err == nil {
		if a, ok := record.Subject().(*account); ok {
			return a, nil
		}
	}
	return nil, fmt.Errorf("%w: %q", status.ErrNotFound, path)
}
