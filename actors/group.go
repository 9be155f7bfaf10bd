package actors

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/config"
)

// node is what every actor of the tree has.
type node struct {
	box    mailbox.Mailbox[part]
	record *status.Record
}

func (n *node) base() *node { return n }

func (n *node) post(m any) { n.box.PostUserMessage(m) }

// Inspect implements a part of status.Subject.
func (n *node) Inspect(shown *status.Node) {
	load := n.box.Load()
	shown.BusySince = load.BusySince
	shown.Mailbox = status.Mailbox{
		Control: load.Control, OTP: load.Classes[config.OTP],
		Transactional: load.Classes[config.Transactional], Marketing: load.Classes[config.Marketing],
	}
}

// member is an actor of the tree.
type member interface {
	actor.Actor
	base() *node
}

func propsOf(m member) *actor.Props {
	return actor.PropsFromProducer(func() actor.Actor { return m },
		actor.WithMailbox(func() actor.Mailbox { return &m.base().box }))
}

type (
	// adopt asks a group to spawn a child.
	adopt struct{ child member }
	// retire asks a group or an account to stop once its children have.
	retire struct{ why reason }
)

// group is the actor of the gateway and of each channel.
type group struct {
	node
	log      zerolog.Logger
	owner    *channel
	retiring atomic.Bool
	stopped  chan struct{}
	children map[string]*status.Record
}

func newGroup(parent *status.Record, name, kind string, log zerolog.Logger, owner *channel) *group {
	g := &group{log: log, owner: owner, stopped: make(chan struct{}), children: map[string]*status.Record{}}
	g.record = parent.Add(name, kind, g)
	return g
}

// Receive implements actor.Actor.
func (g *group) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case adopt:
		g.children[ctx.Spawn(propsOf(m.child)).Id] = m.child.base().record
	case retire:
		g.retiring.Store(true)
	case *actor.Terminated:
		delete(g.children, m.Who.Id)
	case *actor.Stopped:
		g.record.Remove()
		if g.owner != nil {
			g.owner.stopped()
		}
		close(g.stopped)
		return
	}
	if g.retiring.Load() && len(g.children) == 0 {
		ctx.Stop(ctx.Self())
	}
}

// HandleFailure resumes a child that panicked, since restarting a channel or an
// account would drop every session under it. The root is its own guardian.
func (g *group) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	_ *actor.RestartStatistics, cause, _ any,
) {
	record := cmp.Or(g.children[child.Id], g.record)
	crash := endingOf(cause)
	crash.log(g.log.Error()).Str("actor", record.Path()).Msg("an actor panicked and was resumed")
	record.Failed(crash.failure(time.Now()), time.Time{})
	record.Restarted()
	supervisor.ResumeChildren(child)
}

// State implements status.Subject.
func (g *group) State() string {
	switch {
	case g.retiring.Load():
		return stateDraining
	case g.owner != nil:
		return g.owner.state()
	default:
		return "running"
	}
}

// Inspect implements status.Subject.
func (g *group) Inspect(shown *status.Node) {
	g.node.Inspect(shown)
	if g.owner != nil {
		g.owner.inspect(shown)
	}
}
