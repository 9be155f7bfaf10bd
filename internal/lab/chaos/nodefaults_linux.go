package chaos

import (
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
)

// faults strike the nodes and their servers.
func (f *fleet) faults() []fault {
	takeover := rig.Parse(f.t, "{}").Cluster.Lease.Takeover
	faults := []fault{
		{"kill", 0, 2 * time.Second, true, f.ending(syscall.SIGKILL)},
		{"terminate", 0, time.Second, false, f.ending(syscall.SIGTERM)},
		{"freeze", time.Second / 2, 2 * time.Second, true, f.freeze},
		{"long-freeze", takeover + 2*time.Second, takeover + 3*time.Second, true, f.freeze},
		{"reload", 0, 0, false, f.reload},
	}
	if f.postgres == nil {
		return faults
	}
	return append(faults,
		fault{"postgres-cut", 0, 0, false, f.cutOff(link.Cut)},
		fault{"postgres-partition", takeover + 2*time.Second, takeover + 3*time.Second, true, f.cutOff(link.Stall)},
		fault{"postgres-restart", 0, takeover, true, f.restarting(f.postgres)},
		fault{"consul-restart", 0, 3 * time.Second, false, f.restarting(f.consul)},
	)
}

func (f *fleet) ending(signal syscall.Signal) func(int) func() {
	return func(target int) func() {
		m := f.member(target)
		m.signal(signal)
		_ = m.Wait(f.t.Context()) // revive judges how it ended.
		_, ended := m.ExitCode()
		assert.True(f.t, ended, "node %s outlived the signal %q", m.Name, signal)
		return f.revive
	}
}

func (f *fleet) freeze(target int) func() {
	m := f.member(target)
	m.signal(syscall.SIGSTOP)
	return func() {
		m.signal(syscall.SIGCONT)
		f.revive()
	}
}

func (f *fleet) reload(int) func() {
	const applied = `shortwire_config_reloads_total{result="applied"}`
	f.revive()
	f.reloads++
	for _, m := range f.members {
		before := f.metric(m, applied)
		f.configure(m)
		m.signal(syscall.SIGHUP)
		assert.NoError(f.t, m.Await(f.t.Context(), "a reload", func() bool { return f.metric(m, applied) > before }))
	}
	return func() {}
}

func (f *fleet) cutOff(how func(link)) func(int) func() {
	return func(target int) func() {
		link := f.member(target).toPostgres
		how(link)
		return func() {
			link.Heal()
			f.revive()
		}
	}
}

type server interface {
	Start() error
	Stop()
}

func (f *fleet) restarting(s server) func(int) func() {
	return func(int) func() {
		s.Stop()
		return func() {
			require.NoError(f.t, s.Start())
			f.revive()
		}
	}
}
