package ledger

import (
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Each class is refused at its percentage of the queue limit and of the disk reserve.
var (
	queuePercent = [config.ClassCount]int64{config.OTP: 100, config.Transactional: 95, config.Marketing: 80}
	diskPercent  = [config.ClassCount]uint64{config.OTP: 100, config.Transactional: 150, config.Marketing: 200}
)

var (
	errQueueFull = &message.Refusal{Why: protocol.QueueFull, Code: "queue_full",
		Detail: "too many messages are waiting; try again later"}
	errDiskFull = &message.Refusal{Why: protocol.Unavailable, Code: "disk_full",
		Detail: "the gateway is short of disk space; try again later"}
)

// Overloaded returns a retryable refusal when no more of a class is to be accepted.
func (l *Ledger) Overloaded(class config.Class) *message.Refusal {
	limits := &l.latest.Load().Overload
	switch {
	case limits.MaxQueued > 0 && l.monitor.queued.Load()*100 >= limits.MaxQueued*queuePercent[class]:
		return errQueueFull
	case l.monitor.lacksDisk(limits, class):
		return errDiskFull
	}
	return nil
}

func (m *monitor) lacksDisk(limits *config.Overload, class config.Class) bool {
	return m.free.Load() < uint64(limits.MinFreeDisk)/100*diskPercent[class]
}

func (m *monitor) shortOfDisk(cfg *config.Config) bool {
	return m.lacksDisk(&cfg.Overload, config.Marketing)
}

// Health returns nil when messages can be stored, and otherwise why not.
func (l *Ledger) Health() error {
	if failure := l.monitor.failure.Load(); failure != nil {
		return *failure
	}
	if l.monitor.lacksDisk(&l.latest.Load().Overload, config.OTP) {
		return store.ErrFull
	}
	return nil
}

// noteHealth logs the start and the end of an outage, not every round of it.
func (l *Ledger) noteHealth(err error) {
	if err == nil {
		if l.monitor.failure.Swap(nil) != nil {
			l.log.Info().Msg("the store works again")
		}
		return
	}
	l.monitor.storeFailures.Inc()
	if l.monitor.failure.Swap(&err) == nil {
		l.log.Error().Err(err).Msg("the store has failed; submits are refused until it works again")
	}
}
