package bench

import (
	"context"
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	marketingBacklog = 50_000
	otpText          = "Your code is 481516"
)

func init() {
	register(60,
		row{name: "latency/half-peak", run: halfPeak},
		row{name: "latency/otp", run: onRig(setup{AccountKeys: "rate: 1000"}, otpBehindBacklog)},
	)
}

// timeArrivals records how long after it was due each message of a load at a
// fixed rate reaches the carrier. Other loads must have other texts.
func (r *rig) timeArrivals(l *load) *histogram {
	var times histogram
	r.Carrier.OnSubmit(func(part testkit.Part) testkit.Outcome {
		if string(part.Segment.Body) == l.Text {
			times.add(part.Time.Sub(l.due(messageOf(part.To[0]))))
		}
		return testkit.Outcome{}
	})
	return &times
}

func halfPeak(ctx context.Context, s *suite) (measurement, error) {
	peak, err := s.rate(ctx, relayRow)
	if err != nil {
		return measurement{}, err
	}
	return onRig(setup{}, func(ctx context.Context, r *rig) (measurement, error) {
		l := r.newLoad(LoadOptions{Rate: max(int(peak/2), 1)})
		times := r.timeArrivals(l)
		m, err := throughput(ctx, r.gateway, l, r.reported)
		if err == nil && times.count() == 0 {
			err = errors.New("the carrier got another text than was sent")
		}
		m.goals = []goal{under("p99 to the carrier", times.quantile(0.99), 10*time.Millisecond)}
		return m, err
	})(ctx, s)
}

func otpBehindBacklog(ctx context.Context, r *rig) (m measurement, err error) {
	marketing := r.newLoad(LoadOptions{Protocol: HTTP, Class: "marketing", Count: marketingBacklog, Batch: 500, Connections: 4})
	if _, err := marketing.finish(ctx, marketing.accepted.Load); err != nil {
		return m, err
	}
	// The codes must end while there is still a backlog to overtake.
	codes := r.newLoad(LoadOptions{Protocol: HTTP, Class: "otp", Text: otpText, Rate: 50, Connections: 8})
	codes.Duration = min(codes.Duration, 30*time.Second)
	times := r.timeArrivals(codes)
	sent, err := codes.finish(ctx, times.count)
	if err != nil {
		return m, err
	}
	m.goals = []goal{under("p99 to the carrier", times.quantile(0.99), 20*time.Millisecond)}
	return m, awaitCount(ctx, defaultPatience, "accepted messages finished", marketingBacklog+sent, r.reported)
}
