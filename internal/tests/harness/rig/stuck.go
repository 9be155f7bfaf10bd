package rig

import (
	"io"

	"github.com/rs/zerolog"
)

// BlockingLog returns a log that blocks any account which reports a session down, until release is closed.
func BlockingLog() (_ zerolog.Logger, release chan struct{}) {
	release = make(chan struct{})
	return zerolog.New(io.Discard).Hook(zerolog.HookFunc(func(_ *zerolog.Event, _ zerolog.Level, message string) {
		if message == "session is down" {
			<-release
		}
	})), release
}
