package actors

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/model"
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
		Control: load.Control, OTP: load.Classes[model.OTP],
		Transactional: load.Classes[model.Transactional], Marketing: load.Classes[model.Marketing],
	}
}

// props runs the actors that produce returns, one for each restart, on the node's mailbox.
func (n *node) props(produce actor.Producer) *actor.Props {
	return actor.PropsFromProducer(produce, actor.WithMailbox(func() actor.Mailbox { return &n.box }))
}

// resumable is an actor that is resumed after a panic and never restarted: the
// root, a channel or an account.
type resumable interface {
	actor.Actor
	base() *node
}

func propsOf(a resumable) *actor.Props { return a.base().props(func() actor.Actor { return a }) }

// retire asks the root, a channel or an account to stop once its children have.
type retire struct{ why reason }

// parent is the supervision that the root and the channels share.
type parent struct {
	node
	log      zerolog.Logger
	retiring atomic.Bool
	// children are keyed by the id of their PID.
	children map[string]*status.Record
}

func (p *parent) spawn(ctx actor.Context, child resumable) {
	if p.children == nil {
		p.children = map[string]*status.Record{}
	}
	p.children[ctx.Spawn(propsOf(child)).Id] = child.base().record
}

func (p *parent) stopIfRetired(ctx actor.Context) {
	if p.retiring.Load() && len(p.children) == 0 {
		ctx.Stop(ctx.Self())
	}
}

// HandleFailure resumes a child that panicked, since restarting a channel or an
// account would drop every session under it. The root is its own guardian.
func (p *parent) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	_ *actor.RestartStatistics, cause, _ any,
) {
	record := cmp.Or(p.children[child.Id], p.record)
	crash := endingOf(cause)
	crash.log(p.log.Error()).Str("actor", record.Path()).Msg("an actor panicked and was resumed")
	record.Failed(crash.failure(time.Now()), time.Time{})
	record.Restarted()
	supervisor.ResumeChildren(child)
}

// root is the actor at the top of the tree. It supervises the channels.
type root struct {
	parent
	stopped chan struct{}
}

// spawnChannel asks the root to run a new channel.
type spawnChannel struct{ channel *channel }

func newRoot(log zerolog.Logger) *root {
	r := &root{stopped: make(chan struct{})}
	r.log, r.record = log, (*status.Record)(nil).Add("gateway", "gateway", r)
	return r
}

// Receive implements actor.Actor.
func (r *root) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case spawnChannel:
		r.spawn(ctx, m.channel)
	case retire:
		r.retiring.Store(true)
	case *actor.Terminated:
		delete(r.children, m.Who.Id)
	case *actor.Stopped:
		close(r.stopped)
		return
	}
	r.stopIfRetired(ctx)
}

// State implements status.Subject.
func (r *root) State() string {
	if r.retiring.Load() {
		return stateDraining
	}
	return "running"
}
