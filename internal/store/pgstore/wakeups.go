package pgstore

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	// notifyPause gathers the queues of several commits into one notification.
	notifyPause = 3 * time.Millisecond
	// listenCheck is how long the listener may be silent before it is tested.
	listenCheck = 5 * time.Second
	listenRetry = 250 * time.Millisecond
)

// wakeups carries the names of queues between processes. They are sent after the
// commit, since NOTIFY inside it would make all nodes' commits sync one by one.
type wakeups struct {
	incoming chan string
	pending  chan struct{}

	mu       sync.Mutex
	outgoing map[string]struct{}
}

func newWakeups() *wakeups {
	return &wakeups{incoming: make(chan string, 1024), pending: make(chan struct{}, 1), outgoing: map[string]struct{}{}}
}

// Wakeups implements store.Store.
func (s *Store) Wakeups() <-chan string { return s.wakeups.incoming }

func (w *wakeups) announce(changes queueChanges) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for queue, change := range changes {
		if change.head.Valid {
			w.outgoing[queue] = struct{}{}
			offer(w.pending, struct{}{})
		}
	}
}

func (w *wakeups) drain() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer clear(w.outgoing)
	return slices.Collect(maps.Keys(w.outgoing))
}

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

func (s *Store) notify(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wakeups.pending:
		}
		err := s.data.exec(ctx, `SELECT pg_notify('shortwire', $1 || ':' || queue) FROM unnest($2::text[]) queue
			WHERE EXISTS (SELECT FROM leases WHERE process <> $1)`, s.process, s.wakeups.drain())
		if err != nil {
			s.options.Log.Debug().Err(err).Msg("could not wake other nodes")
		}
		time.Sleep(notifyPause)
	}
}

func (s *Store) subscribe(ctx context.Context) (*pgx.Conn, error) {
	return s.connectAlone(ctx, "LISTEN shortwire")
}

// listen passes on other processes' notifications, and reconnects when it must.
func (s *Store) listen(ctx context.Context, conn *pgx.Conn) {
	for {
		if conn != nil {
			for s.receive(ctx, conn) {
			}
			conn.Close(ctx)
		}
		if pause.For(ctx, listenRetry) != nil {
			return
		}
		conn, _ = s.subscribe(ctx) // Commits and beats report the outage.
	}
}

// receive waits for one notification, and reports whether conn still works.
func (s *Store) receive(ctx context.Context, conn *pgx.Conn) bool {
	wait, cancel := context.WithTimeout(ctx, listenCheck)
	defer cancel()
	notification, err := conn.WaitForNotification(wait)
	if err != nil {
		ping, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		return conn.Ping(ping) == nil
	}
	if sender, queue, _ := strings.Cut(notification.Payload, ":"); sender != s.process {
		offer(s.wakeups.incoming, queue)
	}
	return true
}
