//go:build linux

package cluster

import (
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// killTimer has the kernel kill this process at a set time. It fires even during
// SIGSTOP, when the process cannot close its own sockets.
type killTimer struct {
	id int32
	// clock is CLOCK_MONOTONIC as read just before origin.
	clock  int64
	origin time.Time
}

// sigevent is the kernel's struct. Its notify field of 0 asks for a signal.
type sigevent struct {
	_      uintptr
	signal int32
	_      [60]byte
}

func newKillTimer() (*killTimer, error) {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_MONOTONIC, &now); err != nil {
		return nil, fmt.Errorf("reading the clock for the kill timer: %w", err)
	}
	t := &killTimer{clock: now.Nano(), origin: time.Now()}
	event := sigevent{signal: int32(unix.SIGKILL)}
	_, _, errno := unix.Syscall(unix.SYS_TIMER_CREATE, unix.CLOCK_MONOTONIC,
		uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&t.id)))
	if errno != 0 {
		return nil, fmt.Errorf("creating the kill timer: %w", errno)
	}
	return t, nil
}

// arm sets an absolute time, which a freeze during this call cannot push back.
func (t *killTimer) arm(at time.Time) {
	t.set(unix.NsecToTimespec(t.clock + int64(at.Sub(t.origin))))
}

func (t *killTimer) disarm() { t.set(unix.Timespec{}) }

// Neither set nor close can fail on a timer that exists.
func (t *killTimer) set(at unix.Timespec) {
	spec := unix.ItimerSpec{Value: at}
	_, _, _ = unix.Syscall6(unix.SYS_TIMER_SETTIME, uintptr(t.id), unix.TIMER_ABSTIME, uintptr(unsafe.Pointer(&spec)), 0, 0, 0)
}

func (t *killTimer) close() { _, _, _ = unix.Syscall(unix.SYS_TIMER_DELETE, uintptr(t.id), 0, 0) }
