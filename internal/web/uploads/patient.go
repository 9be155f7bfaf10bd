package uploads

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Delay is a refusal that will pass, such as that of a rate or a full queue.
type Delay struct {
	*view.Problem
	// Wait is 0 when it is not known.
	Wait time.Duration
}

func (d *Delay) Unwrap() error { return d.Problem }

// patient is a gateway that tries again for as long as rows are delayed, and says what delays them.
type patient struct {
	mailing.Gateway
	waiting *atomic.Pointer[string]
}

func (p patient) DryRun(ctx context.Context, send *view.Send, quotes int) (view.DryRun, error) {
	return persist(ctx, p.waiting, func() (view.DryRun, error) { return p.Gateway.DryRun(ctx, send, quotes) })
}

func (p patient) Send(ctx context.Context, idempotencyKey string, send *view.Send) (view.Sent, error) {
	return persist(ctx, p.waiting, func() (view.Sent, error) { return p.Gateway.Send(ctx, idempotencyKey, send) })
}

func persist[T any](ctx context.Context, waiting *atomic.Pointer[string], try func() (T, error)) (T, error) {
	for {
		answer, err := try()
		delay, delayed := errors.AsType[*Delay](err)
		if !delayed {
			waiting.Store(nil)
			return answer, err
		}
		waiting.Store(&delay.Code)
		if err := pause.For(ctx, max(delay.Wait, time.Second)); err != nil {
			return answer, err
		}
	}
}
