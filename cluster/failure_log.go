package cluster

import (
	"context"

	"github.com/rs/zerolog"
)

// failureLog logs when a repeated task starts and stops failing.
type failureLog struct {
	log     zerolog.Logger
	task    string
	failing bool
}

func (l *failureLog) note(ctx context.Context, err error) {
	if l.failing == (err != nil) || ctx.Err() != nil {
		return
	}
	if l.failing = err != nil; l.failing {
		l.log.Warn().Err(err).Msg(l.task + " fails; trying again")
	} else {
		l.log.Info().Msg(l.task + " works again")
	}
}
