//go:build !linux

package cluster

import "time"

// killTimer does nothing here: only Linux has a timer that fires during SIGSTOP.
type killTimer struct{}

func newKillTimer() (*killTimer, error) { return &killTimer{}, nil }

func (*killTimer) arm(time.Time) {}
func (*killTimer) disarm()       {}
func (*killTimer) close()        {}
