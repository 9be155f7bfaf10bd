package bench

import (
	"context"
	"fmt"
)

const turns = 4

// inTurns measures rows that are to be compared with each other. A shared machine's
// speed drifts by more than they differ, so each runs several times, in turn with the
// others, for half of the duration. It returns their means.
func (s *suite) inTurns(ctx context.Context, rows ...row) ([]measurement, error) {
	brief := &suite{SuiteOptions: s.SuiteOptions}
	brief.Duration /= 2
	means := make([]measurement, len(rows))
	for range turns {
		for i, r := range rows {
			brief.running = r.name
			m, err := r.run(ctx, brief)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.name, err)
			}
			mean := &means[i]
			mean.rate, mean.cpu, mean.peak = mean.rate+m.rate/turns, mean.cpu+m.cpu/turns, max(mean.peak, m.peak)
		}
	}
	return means, nil
}
