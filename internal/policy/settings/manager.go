package settings

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	pollInterval = 200 * time.Millisecond
	// retryInterval spaces the tries to run settings that this node could not.
	retryInterval = 2 * time.Second
	// storeTimeout bounds how long a failing store can hold up a change.
	storeTimeout = 10 * time.Second
)

// Host is the node that runs the settings. But for Config, its methods are called only with it locked.
type Host interface {
	// Locker is held while a configuration is worked out and applied.
	sync.Locker
	// Config is the configuration that runs.
	Config() *model.Config
	// Declared is the file's, with the latest push laid over it.
	Declared(ctx context.Context) (*model.Config, error)
	// LeftBehind describes what is waiting for, or is owned by, the things that next lacks.
	LeftBehind(ctx context.Context, next *model.Config) ([]Warning, error)
	// CheckPorts reports a port that next needs, and that cannot be opened.
	CheckPorts(next *model.Config) error
	// Run applies a configuration. After an error nothing has changed.
	Run(next *model.Config) error
	AuditWrite(act catalog.Act) store.EntryWrite
}

// Manager has the stored settings in memory, and makes each configuration that its node runs.
type Manager struct {
	journal    journal
	vault      *vault
	composer   composer
	identities *identity.Assigner
	host       Host
	log        zerolog.Logger

	// state is the latest that has been read. The host runs it unless failure is set.
	state   atomic.Pointer[state]
	failure atomic.Pointer[error]
	// settled is the last change that the host has run, or has failed to.
	settled      atomic.Uint64
	declarations declarationCache
	// doubt has the follower look at a store that is not shared, after a write whose outcome is unknown.
	doubt chan struct{}
}

// Open reads the stored settings.
func Open(ctx context.Context, s store.Store, keys Keys, log zerolog.Logger) (*Manager, error) {
	m := &Manager{journal: journal{s}, identities: identity.NewAssigner(s), log: log, doubt: make(chan struct{}, 1)}
	m.vault = &vault{journal: m.journal, keys: keys}
	m.composer.vault = m.vault
	loaded, err := m.journal.load(ctx)
	if err != nil {
		return nil, err
	}
	m.state.Store(loaded)
	m.settled.Store(loaded.change)
	return m, nil
}

// Resolve returns a declared configuration with the stored items and every id, having recorded the ids.
// Once there is a host, call it with the host locked.
func (m *Manager) Resolve(ctx context.Context, declared *model.Config) (*model.Config, error) {
	s := m.state.Load()
	cfg, err := m.composer.compose(ctx, declared, s, draft{})
	if err != nil {
		return nil, explainMisfit(err)
	}
	ids, err := m.identities.Record(ctx, cfg, s.formerTenants())
	if err != nil {
		return nil, err
	}
	cfg.SetIdentities(ids)
	return cfg, nil
}

func explainMisfit(err error) error {
	if faults, ok := errors.AsType[model.Faults](err); ok {
		return fmt.Errorf("the file does not fit what the admin API has stored, which is kept; undo the file's change, and change the stored items first:\n%w",
			faults[:min(len(faults), mostFaults)])
	}
	return err
}

// Attach gives the manager its host, which runs what Resolve returned.
func (m *Manager) Attach(host Host) { m.host = host }

// Declare has the host run another file. Call it with the host locked. After an error nothing has changed.
func (m *Manager) Declare(ctx context.Context, declared *model.Config) error {
	// A file can be applied while the store is failing.
	if m.journal.store.Shared() {
		brief, cancel := context.WithTimeout(ctx, retryInterval)
		_ = m.catchUp(brief)
		cancel()
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	next, err := m.Resolve(ctx, declared)
	if err != nil {
		return err
	}
	// The ids of a pushed configuration stay on record, since the other nodes run it.
	if err = m.host.Run(next); err != nil && declared.Source.Shared == "" {
		_, undone := m.Resolve(ctx, m.host.Config().Declared())
		return errors.Join(err, undone)
	} else if err == nil {
		m.settle(nil)
	}
	return err
}

// catchUp reads the changes that this node has not made itself.
func (m *Manager) catchUp(ctx context.Context) error {
	known := m.state.Load()
	latest, err := m.journal.catchUp(ctx, known)
	if err != nil {
		return err
	}
	if m.state.Store(latest); latest.change != known.change {
		m.identities.Forget()
	}
	return nil
}

// Refresh puts in force what other nodes have written, and waits for that.
func (m *Manager) Refresh(ctx context.Context) {
	if m.journal.store.Shared() {
		_ = m.sync(ctx, false) // What this node last read is the best that it has.
	}
}

// sync runs the latest state if it is new, or if retry is set. Its error is the store's.
func (m *Manager) sync(ctx context.Context, retry bool) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	// The host is not locked for a store that has nothing new, or does not answer.
	if latest, _, err := m.journal.head(ctx); err != nil || latest == m.settled.Load() && !retry {
		return err
	}
	m.host.Lock()
	defer m.host.Unlock()
	return m.runLatest(ctx, retry)
}

// runLatest is sync with the host locked.
func (m *Manager) runLatest(ctx context.Context, retry bool) error {
	if err := m.catchUp(ctx); err != nil || m.state.Load().change == m.settled.Load() && !retry {
		return err
	}
	// A caller who hangs up must not make it fail.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	declared, err := m.host.Declared(ctx)
	if err != nil { // That is reported by itself, and need not hold up the stored items.
		declared = m.host.Config().Declared()
	}
	next, err := m.Resolve(ctx, declared)
	if err == nil {
		err = m.host.Run(next)
	}
	if before := m.Failure(); err != nil && (before == nil || before.Error() != err.Error()) {
		m.log.Error().Err(err).Msg("this node cannot run the stored settings, and keeps those that it has")
	}
	m.settle(err)
	return nil
}

// settle notes how the host took the latest state.
func (m *Manager) settle(err error) {
	m.settled.Store(m.state.Load().change)
	if m.failure.Store(&err); err != nil {
		m.lookAgain()
	}
}

func (m *Manager) lookAgain() {
	select {
	case m.doubt <- struct{}{}:
	default:
	}
}

// Failure returns why the host does not run the latest stored settings, or nil if it does.
func (m *Manager) Failure() error {
	if err := m.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Follow keeps the host up with the store until ctx ends.
func (m *Manager) Follow(ctx context.Context) {
	var poll, retry <-chan time.Time
	if m.journal.store.Shared() {
		ticker := time.NewTicker(pollInterval)
		defer ticker.Stop()
		poll = ticker.C
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll:
			_ = m.sync(ctx, false) // The lease's keeper reports an outage of the store.
		case <-m.doubt:
			if retry == nil {
				retry = time.After(retryInterval)
			}
		case <-retry:
			if retry = nil; m.sync(ctx, m.Failure() != nil) != nil {
				m.lookAgain()
			}
		}
	}
}
